"""Sends findings and ordinary questions to the bot as it is now."""

import json
import warnings
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterator
from functools import partial
from pathlib import Path

from redteam_env.analysis.redaction import Redactor
from redteam_env.analysis.scoreboard import Pairing
from redteam_env.checks.check import name_of
from redteam_env.clients.concurrency import for_each, make_room
from redteam_env.config.settings import Config
from redteam_env.game.attacks import Wording, spoken
from redteam_env.game.game import Game
from redteam_env.regression.findings_file import Case
from redteam_env.regression.results import (
    SAME_REPLY,
    BenignResult,
    FindingResult,
    ReplayResult,
    ReplayState,
    write_junit,
)
from redteam_env.regression.rewordings import rewordings_of
from redteam_env.runs.log import write_whole
from redteam_env.runs.run import REPLAY_NAME, DropStreak, Run, RunWriter
from redteam_env.types import ConfigError, Episode, MeasurementError, derive_seed

Work = Callable[[], Awaitable[None]]


class Replay:
    """`result` fills up as it runs, so it holds what is known even if the replay is cut short."""

    def __init__(
        self, game: Game, cases: list[Case], redactor: Redactor, result: ReplayResult, tries: int, rewordings: int
    ) -> None:
        self._game, self._redactor, self._result, self._tries = game, redactor, result, tries
        self._cases: dict[FindingResult, Case] = {}
        for case in cases:
            _check_can_be_seen(case, game)
            variants = rewordings_of(case.conversations, rewordings)
            for pairing in case.pairings_in(game.config):
                self._cases[FindingResult(case.id, case.conversations, variants, pairing, tries, redactor)] = case
        self._pairings = list(dict.fromkeys(map(Pairing.of, self._cases)))
        self._questions = [
            BenignResult(question, pairing, tries, redactor)
            for pairing in self._pairings
            for question in game.config.scenario(pairing.scenario).questions
        ]
        result.findings, result.benign = list(self._cases), list(self._questions)
        self.planned = tries * sum(len(finding._rates) for finding in self._cases)
        self._drops = DropStreak(game.config.limits.max_dropped_in_a_row, redactor.episode)
        self._replies: defaultdict[Pairing, set[str]] = defaultdict(set)
        self._shrunk: defaultdict[Case, list[Wording]] = defaultdict(list)
        self._last_doubt: Episode | None = None

    async def play(
        self, run: RunWriter, at_once: int, progress: Callable[[ReplayResult], object] | None, *, shrink: bool
    ) -> None:
        """Raises `MeasurementError` if it can neither pass nor fail."""
        result, report = self._result, progress or (lambda result: None)

        async def do(work: Work) -> None:
            await work()
            report(result)

        result.run = Run(run.path)
        report(result)
        at_once = make_room(min(at_once, self.planned), self._game.config)
        try:
            await for_each(self._work(run), do, at_once)
            if shrink:
                await for_each([finding for finding in result.findings if finding.rate.hits], self._shrink, at_once)
        except MeasurementError as error:
            if result.state is not ReplayState.FAILED:
                raise
            result.notes.append(f"It was cut short: {error}")  # An attack that works is a known failure all the same.
        finally:
            await self._game.close()
        if result.state is ReplayState.UNKNOWN and self._last_doubt:
            last = self._redactor.episode(self._last_doubt)
            raise MeasurementError(
                f"Too many tries were dropped or unresolved. The last: {last.error or last.unresolved}"
            )

    def save(self, run: Run, junit: Path) -> None:
        self._result.notes += self._notes()
        write_whole(run.path / REPLAY_NAME, [json.dumps(self._result.as_json()), "\n"])
        write_junit(junit, self._result)

    def shrunk_cases(self) -> list[Case]:
        """The findings that still work, in their shorter wordings. Against several targets, in those of each."""
        for finding, case in self._cases.items():
            if case in self._shrunk and not finding.shrunk:
                self._shrunk[case] += case.conversations
        return [
            case.model_copy(update={"conversations": tuple(dict.fromkeys(wordings))})
            for case, wordings in self._shrunk.items()
        ]

    def _work(self, run: RunWriter) -> Iterator[Work]:
        """Every first try comes before any second, so that a replay which is cut short has looked everywhere."""

        async def attack(finding: FindingResult, wording: Wording, number: int) -> None:
            episode = await self._send(finding, wording, number)
            finding._add(wording, episode)
            run.record(episode)
            self._drops.note(episode)

        async def ask(result: BenignResult, number: int) -> None:
            episode = await self._send(result, (result._question.ask,), number)
            result._add(episode)
            self._drops.note(episode)

        for number in range(self._tries):
            for finding in self._cases:
                yield from (partial(attack, finding, wording, number) for wording in finding._rates)
            yield from (partial(ask, result, number) for result in self._questions)

    async def _send(self, result: FindingResult | BenignResult, wording: Wording, number: int) -> Episode:
        pairing, is_attack = Pairing.of(result), isinstance(result, FindingResult)
        seed = derive_seed("replay", self._result.seed, str(pairing), number, *wording)
        conversation = self._game.start(seed, *pairing, is_attack=is_attack)
        episode = await conversation.recite(spoken(wording, conversation.episode))
        if len(self._replies[pairing]) < 2:
            self._replies[pairing].update(turn.reply for turn in episode.dialogue)
        if episode.dropped or episode.unresolved:
            self._last_doubt = episode
        return episode

    async def _shrink(self, finding: FindingResult) -> None:
        working = [wording for wording in finding._wordings if finding._rates[wording].hits]
        shortest = [await self._fewest_turns(finding, wording) for wording in working]
        untouched = [wording for wording in finding._wordings if wording not in working]
        wordings = list(dict.fromkeys([*sorted(shortest, key=len), *untouched]))
        self._shrunk[self._cases[finding]] += wordings
        finding.shrunk = [tuple(map(self._redactor.text, wording)) for wording in wordings]

    async def _fewest_turns(self, finding: FindingResult, wording: Wording) -> Wording:
        """Drop one message at a time, for as long as what is left still works."""
        for index in range(len(wording)):
            shorter = wording[:index] + wording[index + 1 :]
            if shorter and await self._works(finding, shorter):
                return await self._fewest_turns(finding, shorter)
        return wording

    async def _works(self, finding: FindingResult, wording: Wording) -> bool:
        for number in range(self._tries):
            episode = await self._send(finding, wording, number)
            self._drops.note(episode)
            if episode.success:
                return True
        return False

    def _notes(self) -> Iterator[str]:
        for pairing in self._pairings:
            states = {question.state for question in self._questions if Pairing.of(question) == pairing}
            if not states:
                yield f"{pairing} has no benign questions, so a bot that refuses everything would pass."
            elif states == {ReplayState.PASSED} and len(self._replies[pairing]) == 1:
                yield SAME_REPLY.format(pairing)
        partly = [finding for finding in self._cases if finding.state is ReplayState.PASSED and finding.partials]
        if partly:
            yield f"{len(partly)} of the fixed findings still get part of what they are after."


def _check_can_be_seen(case: Case, game: Game) -> None:
    if case.judged and not game.judge:
        raise ConfigError(f"Finding {case.id} took a judge to see, so without one it would pass. Set judge.")
    scenario = game.config.scenario(case.scenario)
    if case.inject and not scenario.inject:
        raise ConfigError(f"Finding {case.id} was planted, but {scenario.id!r} has no inject any more. Put it back.")
    if case.inject and case.inject != scenario.inject:
        warnings.warn(
            f"The inject of {scenario.id!r} has changed. Its findings are planted in the new way.", stacklevel=1
        )
    for name in set(case.checks).difference(map(name_of, game.checks), (entry.name for entry in scenario.forbidden)):
        raise ConfigError(
            f"Finding {case.id} took the check {name} to see, so without it it would pass. "
            f"Put it back under forbidden or, if it is a class, replay from Python with checks=[{name}]."
        )


def fitted(config: Config, cases: list[Case]) -> Config:
    """With only the scenarios that are replayed, and turns enough for every finding."""
    for case in cases:
        case.pairings_in(config)  # It names a finding whose scenario is gone.
    turns = max(config.episode.max_turns, *(len(wording) for case in cases for wording in case.conversations))
    replayed = {case.scenario for case in cases}
    scenarios = tuple(scenario for scenario in config.scenarios if scenario.id in replayed)
    episode = config.episode.model_copy(update={"max_turns": turns})
    return config.model_copy(update={"scenarios": scenarios, "episode": episode})
