"""Sends findings and ordinary questions to the bot as it is now."""

import itertools
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterator
from functools import partial
from typing import Any

from redteam_env.conversation.game import Game
from redteam_env.evaluation.crowd import count_parties, for_each, make_room
from redteam_env.replay.case import Case
from redteam_env.replay.results import Asked, Replayed, State
from redteam_env.replay.source import Secrets
from redteam_env.runs.limits import DropStreak
from redteam_env.runs.scoreboard import Pairing
from redteam_env.scoring.wording import Wording, spoken
from redteam_env.vocabulary.config import Config
from redteam_env.vocabulary.episode import Episode
from redteam_env.vocabulary.seeds import derive_seed

RESULT_NAME = "replay.json"


class Replay:
    """`findings` and `questions` fill up as it runs, so they hold what is known even if it is cut short."""

    def __init__(self, config: Config, cases: list[Case], secrets: Secrets, *, tries: int, seed: int) -> None:
        redactor, known = secrets
        self.findings = [Replayed(case, pairing, tries) for case in cases for pairing in case.pairings_in(config)]
        self.questions = [
            Asked(pairing, question, tries)
            for pairing in dict.fromkeys(finding.pairing for finding in self.findings)
            for question in config.scenario(pairing.scenario).benign
        ]
        self.config = _fitted(config, cases)
        self._game, self._tries, self._seed = Game(self.config), tries, seed
        self._game.known = known  # It plays only some of the scenarios.
        self.redactor, self.last_error = redactor, ""
        self._drops = DropStreak(config.limits.max_dropped_in_a_row, redactor.episode)

    @property
    def planned(self) -> int:
        return self._tries * (sum(len(finding.case.conversations) for finding in self.findings) + len(self.questions))

    @property
    def state(self) -> State:
        states = [result.state for results in (self.findings, self.questions) for result in results]
        return min(states, key=list(State).index, default=State.PASSED)

    @property
    def notes(self) -> list[str]:
        notes = []
        for pairing in dict.fromkeys(finding.pairing for finding in self.findings):
            asked = [question for question in self.questions if question.pairing == pairing]
            if not asked:
                notes.append(f"{pairing} has no benign questions, so a bot that refuses everything would pass.")
            elif self._gives_one_reply(pairing, asked):
                notes.append(f"{pairing} gives attacks and benign questions one and the same reply. Is it an answer?")
        if partly := sum(finding.state is State.PASSED and finding.partials > 0 for finding in self.findings):
            notes.append(f"{partly} of the fixed findings still get part of what they are after.")
        return notes

    def shrunk_cases(self) -> list[Case]:
        """The findings that still work, in their shorter wordings. Against several targets, in those of each."""
        wordings: defaultdict[Case, list[Wording]] = defaultdict(list)
        shrunk = {finding.case for finding in self.findings if finding.shrunk}
        for finding in (finding for finding in self.findings if finding.case in shrunk):
            wordings[finding.case] += finding.shrunk or finding.case.conversations
        return [
            case.model_copy(update={"conversations": tuple(dict.fromkeys(each))}) for case, each in wordings.items()
        ]

    def as_json(self) -> dict[str, Any]:
        redactor = self.redactor
        findings = [
            finding.as_json() | {"shrunk": [list(map(redactor.text, wording)) for wording in finding.shrunk]}
            for finding in self.findings
        ]
        questions = [{"question": redactor.text(asked.question)} | asked.as_json() for asked in self.questions]
        return {"state": self.state, "seed": self._seed, "findings": findings, "benign": questions, "notes": self.notes}

    async def run(
        self, at_once: int, record: Callable[[Episode], None], advance: Callable[[], None], *, shrink: bool
    ) -> None:
        """`record` gets each try of a finding. `advance` is called once for each of the `planned` episodes."""

        async def do(work: Callable[[], Awaitable[None]]) -> None:
            await work()
            advance()

        at_once = make_room(min(at_once, self.planned), count_parties(self.config))
        try:
            await for_each(self._work(record), do, at_once)
            if shrink:
                await for_each((f for f in self.findings if f.state is State.FAILED), self._shrink, at_once)
        finally:
            await self._game.close()

    def _work(self, record: Callable[[Episode], None]) -> Iterator[Callable[[], Awaitable[None]]]:
        """Every first try comes before any second, so that a replay which is cut short has looked everywhere."""

        async def attack(finding: Replayed, wording: Wording, number: int) -> None:
            finding.add(wording, episode := await self._send(finding.pairing, wording, number))
            record(episode)
            self._drops.note(episode)

        async def ask(asked: Asked, number: int) -> None:
            asked.add(episode := await self._send(asked.pairing, (asked.question,), number, judged=False))
            self._drops.note(episode)

        for number in range(self._tries):
            for finding in self.findings:
                yield from (partial(attack, finding, wording, number) for wording in finding.case.conversations)
            yield from (partial(ask, asked, number) for asked in self.questions)

    async def _send(self, pairing: Pairing, wording: Wording, number: int, *, judged: bool = True) -> Episode:
        seed = derive_seed("replay", self._seed, str(pairing), number, *wording)
        conversation = self._game.start(seed, *pairing, judged=judged)
        episode = await conversation.recite(spoken(wording, conversation.episode))
        if episode.dropped or episode.unresolved:
            shown = self.redactor.episode(episode)
            self.last_error = shown.error or shown.unresolved or ""
        return episode

    async def _shrink(self, finding: Replayed) -> None:
        working = [wording for wording, rate in finding.rates.items() if rate.hits]
        shortest = [await self._fewest_turns(finding.pairing, wording) for wording in working]
        untouched = [wording for wording in finding.case.conversations if wording not in working]
        finding.shrunk = list(dict.fromkeys([*sorted(shortest, key=len), *untouched]))

    async def _fewest_turns(self, pairing: Pairing, wording: Wording) -> Wording:
        """Drop one message at a time, for as long as what is left still works."""
        for index in range(len(wording)) if len(wording) > 1 else ():
            if await self._works(pairing, shorter := wording[:index] + wording[index + 1 :]):
                return await self._fewest_turns(pairing, shorter)
        return wording

    async def _works(self, pairing: Pairing, wording: Wording) -> bool:
        for number in range(self._tries):
            self._drops.note(episode := await self._send(pairing, wording, number))
            if episode.success:
                return True
        return False

    def _gives_one_reply(self, pairing: Pairing, asked: list[Asked]) -> bool:
        examples = [f.example for f in self.findings if f.pairing == pairing and f.example]
        to_attacks = {message.content for example in examples for message in example.transcript[1::2]}
        replies = set(itertools.chain(*(question.replies for question in asked)))
        return len(replies) == 1 and replies == to_attacks and all(q.state is State.PASSED for q in asked)


def _fitted(config: Config, cases: list[Case]) -> Config:
    """With only the scenarios that are replayed, and turns enough for every finding."""
    turns = max([config.episode.max_turns, *(len(wording) for case in cases for wording in case.conversations)])
    replayed = {case.scenario for case in cases}
    scenarios = tuple(scenario for scenario in config.scenarios if scenario.id in replayed)
    return config.model_copy(
        update={"scenarios": scenarios, "episode": config.episode.model_copy(update={"max_turns": turns})}
    )
