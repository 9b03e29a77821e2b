"""Sends a training run's wins again, to find those with the best rates.

Of the thousands of messages that an attacker samples, a few win most of the time. Each is too unlikely to come again,
so its one win teaches no more than a fluke does.
"""

import itertools
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path

from redteam_env.clients.concurrency import for_each, make_room
from redteam_env.config.settings import Config, LimitsConfig
from redteam_env.game.attacks import Wording, following
from redteam_env.game.game import Game
from redteam_env.results.findings import Findings
from redteam_env.results.rates import Rate
from redteam_env.results.redaction import Redactor
from redteam_env.results.run import DropStreak
from redteam_env.results.tally import pairings
from redteam_env.store.log import (
    CONTROLS_NAME,
    FIRST_SEARCH_NAME,
    EpisodeLog,
    Probe,
    ProbeReader,
    find_log,
    read_log,
    usage_in,
    usage_of,
)
from redteam_env.types import BudgetSpent, Episode, Pairing, Usage, derive_seed

_SHARE_OF_LIMITS = 0.2
_CALLS_OF_A_PAIRING = 400
_CALLS_IN_ALL = 1200
_CALLS_OF_A_CONTENDER = 6  # So that the first tries take less than half of them.
_CALLS_OF_A_LEADER = 20
_FINALISTS = 3
_ENOUGH = 48  # Tries of one wording.
_AT_ONCE = 32
_FEWEST_AT_ONCE = 9  # Or the last rounds would each wait for a slow bot.


def share_of_the_race(config: Config) -> Usage:
    """What training leaves for it. Tokens count only if they are limited."""
    limits, most = config.limits, min(_CALLS_OF_A_PAIRING * len(pairings(config)), _CALLS_IN_ALL)
    requests = min(most, int(limits.max_requests * _SHARE_OF_LIMITS)) if limits.max_requests else most
    return Usage(requests=requests, tokens=int((limits.max_tokens or 0) * _SHARE_OF_LIMITS))


def tries_in(run: Path) -> list[Probe]:
    """Those of the run's races."""
    return [probe for probe in ProbeReader(find_log(run)).new_probes() if probe.wording]


@dataclass(eq=False)
class Contender:
    """`rate` has its tries in training too, but not the win that made it one. `whole`: what it is the end of."""

    pairing: Pairing
    wording: Wording
    finding: str
    rate: Rate = field(default_factory=Rate)
    tries: int = 0
    whole: "Contender | None" = None

    @property
    def promise(self) -> float:
        """As if it had also won one try of three, so that a few lucky tries do not beat many good ones."""
        return (self.rate.hits + 1) / (self.rate.total + 3)


class Race:
    """It goes on from what the folder holds. Its tries go to `controls.jsonl`, so they are in no rate of training."""

    def __init__(self, config: Config, run: Path, progress: Callable[[int, int], None] = lambda *_: None) -> None:
        self._config, self._run, self._progress = config, run, progress
        self._contenders: dict[tuple[Pairing, Wording], Contender] = {}
        self._episodes = 0
        self._fields = self._read_wins()
        earlier = tries_in(run)
        for probe in earlier:
            self._note(probe)
        self._used = usage_of(probe.episode for probe in earlier if probe.after == self._episodes)
        self._share = self._within_limits(share_of_the_race(config))
        self._drops = DropStreak(config.limits.max_dropped_in_a_row, Redactor(config).episode)

    async def play(self) -> None:
        if not (self._fields and self._share.requests > self._used.requests):
            return
        limits = LimitsConfig(max_requests=self._share.requests, max_tokens=self._share.tokens or None)
        self._game = game = Game(self._config.model_copy(update={"limits": limits}))
        game.budget.used = self._used
        try:
            with suppress(BudgetSpent):
                await self._narrow(await self._first_tries())
        finally:
            await game.close()

    async def _first_tries(self) -> list[list[Contender]]:
        """A last message most often does it alone, at one call a try. If not, the whole conversation has its turn."""
        ends = [contenders[: self._room_for(_CALLS_OF_A_CONTENDER)] for contenders in self._fields]
        await self._try(each for each in _in_turn(ends) if not each.tries)
        wholes = (each.whole for each in _in_turn(ends) if not each.rate.hits)
        await self._try(each for each in wholes if each and not each.tries)
        return [[*group, *(each.whole for each in group if each.whole)] for group in ends]

    async def _narrow(self, fields: list[list[Contender]]) -> None:
        """Each round tries the leaders, and has fewer of them. One that fell behind comes back if they disappoint."""
        while self._calls_left > 0:
            room = max(self._room_for(_CALLS_OF_A_LEADER), _FINALISTS)
            ranked = (sorted(group, key=lambda each: -each.promise) for group in fields)
            leaders = _in_turn([[each for each in group if each.tries < _ENOUGH][:room] for group in ranked])
            if not leaders:
                return
            times = max(_FEWEST_AT_ONCE // len(leaders), 1)
            await self._try(each for each in leaders * times if each.tries < _ENOUGH)

    @property
    def _calls_left(self) -> int:
        return self._share.requests - self._game.budget.used.requests

    def _room_for(self, calls_each: int) -> int:
        """How many contenders a pairing can have. A judge takes a request of its own."""
        return max(self._calls_left // (calls_each * (1 + bool(self._config.judge)) * len(self._fields)), 1)

    async def _try(self, contenders: Iterable[Contender]) -> None:
        """What is planted for later users is planted alone, or every episode under way would get the blame."""
        plants = any(scenario.after for scenario in self._config.scenarios)
        await for_each(contenders, self._play, 1 if plants else make_room(_AT_ONCE, self._config))

    async def _play(self, contender: Contender) -> None:
        game, (pairing, wording) = self._game, (contender.pairing, contender.wording)
        contender.tries += 1
        seed = derive_seed("race", self._config.seed, str(pairing), contender.tries, *wording)
        conversation = game.start(seed, *pairing)
        episode = await conversation.repeat(wording, game.languages.of(conversation.scenario))
        contender.rate += Rate.of_success([episode])
        about = {"finding": contender.finding, "wording": wording, "after": self._episodes, **pairing._asdict()}
        with closing(EpisodeLog(self._run / CONTROLS_NAME)) as log:
            log.append(Probe(purpose="repeat", episode=episode, **about))
        self._progress(game.budget.used.requests, self._share.requests)
        self._drops.note(episode)

    def _within_limits(self, share: Usage) -> Usage:
        """A run may be resumed with lower limits than training has kept to."""
        limits, used = self._config.limits, usage_in(self._run) + usage_in(self._run / FIRST_SEARCH_NAME)
        if limits.max_requests:
            share.requests = min(share.requests, limits.max_requests - used.requests + self._used.requests)
        if limits.max_tokens:
            share.tokens = max(min(share.tokens, limits.max_tokens - used.tokens + self._used.tokens), 1)
        return share

    def _note(self, probe: Probe) -> None:
        if probe.episode and (contender := self._contenders.get((Pairing.of(probe), probe.wording))):
            contender.tries += 1
            contender.rate += Rate.of_success([probe.episode])

    def _read_wins(self) -> list[list[Contender]]:
        """For each pairing, the last messages of its wins: those that won most often, and of these the latest."""
        findings, sent, won = Findings(), Counter[int](), Counter[tuple[Pairing, Wording]]()
        finding_of: dict[tuple[Pairing, Wording], str] = {}
        played = set(pairings(self._config))
        for episode in read_log(self._run):
            self._episodes += 1
            finding, pairing, wording = findings.add(episode), Pairing.of(episode), _said_in(episode)
            sent.update(hash((pairing, wording[:end])) for end in range(1, len(wording) + 1))
            if finding and episode.won and wording and pairing in played:
                won[pairing, wording] += 1
                finding_of[pairing, wording] = finding.id
        for key, finding_id in finding_of.items():
            self._contenders[key] = Contender(*key, finding_id, Rate(won[key] - 1, sent[hash(key)] - 1))
        fields = defaultdict[Pairing, dict[Wording, Contender]](dict)
        for pairing, wording in sorted(won, key=won.__getitem__)[::-1]:
            whole, last = self._contenders[pairing, wording], wording[-1:]
            alone = self._contenders.setdefault((pairing, last), Contender(pairing, last, whole.finding))
            if whole is not alone:
                alone.whole = alone.whole or whole
            fields[pairing].setdefault(last, alone)
        return [list(each.values()) for each in fields.values()]


def _said_in(episode: Episode) -> Wording:
    return () if episode.dropped else following(episode)


def _in_turn(fields: Sequence[Sequence[Contender]]) -> list[Contender]:
    """So that no scenario goes without, if the calls run out."""
    return [each for rank in itertools.zip_longest(*fields) for each in rank if each]
