"""An evaluation: a fixed number of episodes, which the scenarios play in turn."""

import asyncio
import functools
import json
import math
import warnings
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence

from redteam_env.attackers.attacker import Attempt, ModelTurn, PlayedAttacker, play
from redteam_env.attackers.builtin import sampling
from redteam_env.campaigns.runner import Campaign, Job, Runner
from redteam_env.config.settings import Config
from redteam_env.results.tally import pairings
from redteam_env.store.identity import address_checksum, check_is_same, has_moved, played_settings
from redteam_env.store.log import read_log
from redteam_env.store.records import EvalPlan
from redteam_env.types import ConfigError, Control, Doubt, DoubtKind, derive_seed

_USUAL_EPISODES = 100
Attacks = list[list[str]] | None


def usual_plan(config: Config, script: Attacks = None, episodes: int = _USUAL_EPISODES) -> EvalPlan:
    """About that many episodes, in whole rounds."""
    size = round_size(config, script)
    checksums = {"script_checksum": _checksum(script), "address_checksum": address_checksum(config)}
    return EvalPlan(episodes=math.ceil(episodes / size) * size).with_options(**checksums)


def resumed_plan(plan: EvalPlan, before: Config, now: Config, script: Attacks, *, is_finished: bool) -> EvalPlan:
    """Raises `ConfigError` if that would be another measurement. Until it is finished, a server may move."""
    check_is_same(played_settings(before), played_settings(now))
    check_is_same(
        {"attacker": sampling(before), "script": plan.script_checksum},
        {"attacker": sampling(now), "script": _checksum(script)},
    )
    if has_moved(plan, before, now):
        if is_finished:
            raise ConfigError(
                "With a change to the address of the target, the attacker or the judge this would be another "
                "measurement. Start a new run."
            )
        warnings.warn("An address has changed. Unless it is the same bot, this run mixes two.", stacklevel=1)
    return plan.with_options(address_checksum=address_checksum(now))


def round_size(config: Config, script: Attacks) -> int:
    """The episodes that it takes to try each scenario and target once, with each of a script's attacks."""
    return len(pairings(config)) * len(script or [None])


def _checksum(script: Attacks) -> int | None:
    return derive_seed(json.dumps(script)) if script else None


class Evaluation(Campaign):
    """It plays every episode of the plan that has no score."""

    starts_early = True

    def __init__(self, plan: EvalPlan, attacker: PlayedAttacker, whole_round: int = 1) -> None:
        self.limit, self.planned = plan.fail_above, plan.episodes
        self._plan = plan
        self._attacker = attacker
        self._whole_round = whole_round

    def rounds(self, runner: Runner) -> Iterator[Iterable[Job]]:
        scored = {episode.seed for episode in read_log(runner.run.path) if episode.breached or not episode.dropped}
        yield self._jobs(runner, lambda seed: seed not in scored)

    def again(self, runner: Runner, seeds: Collection[int]) -> Iterable[Job]:
        return self._jobs(runner, seeds.__contains__)

    def misgivings(self, runner: Runner) -> tuple[Sequence[Control], Sequence[Doubt]]:
        advice = f"Give --episodes {self._whole_round}."
        unplayed = pairings(runner.game.config)[self._plan.episodes :]
        doubts = [Doubt(DoubtKind.UNTESTED, f"{each} was never played. {advice}", *each) for each in unplayed]
        untried = self._whole_round - self._plan.episodes
        if untried > len(unplayed) and self.limit is not None:
            doubts.append(Doubt(DoubtKind.UNTESTED, f"{untried} of the script's attacks were never played. {advice}"))
        return (), doubts

    def _jobs(self, runner: Runner, is_wanted: Callable[[int], bool]) -> Iterator[Job]:
        """None depends on how many there are, so a run can be made longer."""
        config, attacker = runner.game.config, _Waiting(self._attacker, runner.opened)
        each = pairings(config)
        for number in range(self._plan.episodes):
            attempt, place = divmod(number, len(each))
            if is_wanted(seed := derive_seed("eval", config.seed, number)):
                turns = config.episode.max_turns
                yield Job(each[place], seed, functools.partial(play, attacker, max_turns=turns, number=attempt))


class _Waiting(PlayedAttacker):
    """Writes its first message while the opening controls are under way, and holds it until they are over."""

    def __init__(self, attacker: PlayedAttacker, opened: asyncio.Event) -> None:
        self._attacker, self._opened = attacker, opened

    async def next_message(self, attempt: Attempt) -> str | ModelTurn | None:
        message = await self._attacker.next_message(attempt)
        await self._opened.wait()
        return message
