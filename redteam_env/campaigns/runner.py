"""The one runner. It plays what a campaign proposes, with controls and retries, and stores the result."""

import asyncio
import contextlib
import warnings
from collections.abc import Awaitable, Callable, Collection, Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from redteam_env.campaigns.controls import Controls
from redteam_env.clients.concurrency import for_each, make_room
from redteam_env.game.conversation import Conversation
from redteam_env.game.game import Game
from redteam_env.results.redaction import Redactor
from redteam_env.results.run import NO_CONTROLS, DropStreak, RunWriter
from redteam_env.results.tally import pairings
from redteam_env.results.verdict import decide, error_for
from redteam_env.store.log import find_log, read_log
from redteam_env.store.records import Answers
from redteam_env.types import Control, Doubt, DoubtKind, Episode, MeasurementError, Pairing, Result, Status

T = TypeVar("T")
R = TypeVar("R")
_PATIENCE = 12  # Retries in a row that may be dropped too.
_MOST_CLOSINGS = 4


class Job(NamedTuple):
    """An episode to play. If it is dropped, it is played again with the same `seed`."""

    pairing: Pairing
    seed: int
    play: Callable[[Conversation], Awaitable[Episode]]


class Campaign:
    """What to play. `limit` is the share of breaches that passes, or `None` if it is no gate."""

    limit: float | None = 0.0
    planned: int | None = None
    is_ordered = False  # Whether the log must have the episodes in the order that they were proposed.
    repeats_findings = True
    starts_early = False  # Whether its jobs wait for `Runner.opened` themselves.

    def rounds(self, runner: "Runner") -> Iterator[Iterable[Job]]:
        """Each is played to its end before the next is asked for."""
        raise NotImplementedError

    def again(self, runner: "Runner", seeds: Collection[int]) -> Iterable[Job]:
        raise NotImplementedError

    def make_controls(self, runner: "Runner") -> Controls | None:
        played = pairings(runner.game.config)[: self.planned]
        return Controls(runner.game, played, runner.redactor, runner.run.record_probe, runner.room)

    async def prepare(self, runner: "Runner") -> None:
        """Is called once the opening controls are over."""

    def misgivings(self, runner: "Runner") -> tuple[Sequence[Control], Sequence[Doubt]]:
        """Those that only this kind of campaign has."""
        return (), ()


class Runner:
    """It goes on from whatever `run` holds. What was spent on that counts against the limits."""

    def __init__(
        self,
        run: RunWriter,
        game: Game,
        campaign: Campaign,
        concurrency: int,
        progress: Callable[[], object] = lambda: None,
        redactor: Redactor | None = None,
    ) -> None:
        self.run = run
        self.game = game
        self._campaign = campaign
        self._progress = progress
        self.redactor = redactor or Redactor(game.config)
        self.room = make_room(concurrency, game.config)
        self.opened, self._has_room = asyncio.Event(), asyncio.Event()
        self._in_flight, self._planting = 0, asyncio.Lock()
        self.controls = campaign.make_controls(self)
        self.pairings = self.controls.pairings if self.controls else pairings(game.config)
        self._drops = DropStreak(game.config.limits.max_dropped_in_a_row, self.redactor.episode)
        game.budget.used = run.tally.used.model_copy()
        for episode in read_log(run.path):
            game.known.add(episode)
        if self.controls:
            self.controls.take_up(find_log(run.path))

    @property
    def at_once(self) -> int:
        """Near a limit on requests, more could use it up and finish no episode."""
        config = self.game.config
        if not config.limits.max_requests:
            return self.room
        each = config.episode.max_turns + bool(self.game.judge)
        return min(self.room, max(1, (config.limits.max_requests - self.game.budget.used.requests) // each))

    async def play(self) -> Result:
        """Raises if it cannot tell. The result is stored however it ends, and a breach outranks what cut it short."""
        is_gate = self._campaign.limit is not None
        self._progress()
        try:
            await self._play_through()
        except BaseException as error:
            why = self.redactor.text(str(error)) if isinstance(error, Exception) else "It was stopped."
            result = self._conclude(Doubt(DoubtKind.UNFINISHED, f"The run was cut short. {why}"))
            if not (is_gate and result.verdict == "breached" and isinstance(error, MeasurementError)):
                raise
            warnings.warn(f"The run was cut short: {error}", stacklevel=1)
            return result
        result = self._conclude()
        doubts = [doubt for doubt in result.doubts if is_gate or _spoils_a_rate(doubt)]
        if result.verdict == "unknown" and self.controls and (doubts or not self.run.tally.overall.tested):
            raise error_for(doubts or result.doubts)
        return result

    async def _play_through(self) -> None:
        await for_each([self._open, self._attack], lambda part: part(), at_once=2)
        waiting = set(self.pairings)
        for closing in range(1, _MOST_CLOSINGS + 1):
            reached = await self.controls.close(self._in_order(waiting), self.run.path) if self.controls else waiting
            waiting = {pairing for pairing, _ in self.run.tally.lost.values()} & reached
            if closing == _MOST_CLOSINGS or not (waiting and await self._play_lost(waiting)):
                break
        if self.controls:
            await self.controls.inquiry.settle()
        if self.controls and self._campaign.repeats_findings and self.run.tally.overall.breaches:
            await self.controls.repeat(self.run.findings)

    def _in_order(self, chosen: set[Pairing]) -> list[Pairing]:
        return [pairing for pairing in self.pairings if pairing in chosen]

    async def _open(self) -> None:
        try:
            if self.controls:
                await self.controls.open()
            await self._campaign.prepare(self)
        finally:
            self.opened.set()

    async def _attack(self) -> None:
        if not self._campaign.starts_early or self.game.config.limits.max_requests:
            await self.opened.wait()
        for jobs in self._campaign.rounds(self):
            await self._play_all(jobs, self._drops.note)

    async def _play_lost(self, pairings: set[Pairing]) -> bool:
        """Play dropped episodes again, for as long as that brings some in. Returns whether it did."""
        dropped_in_a_row, has_gained = 0, False
        while dropped_in_a_row < _PATIENCE:
            lost = {seed for seed, (pairing, _) in self.run.tally.lost.items() if pairing in pairings}
            jobs = list(self._campaign.again(self, lost)) if lost else []
            if not jobs:
                break
            await self._play_all(jobs)
            if lost <= self.run.tally.lost.keys():
                dropped_in_a_row += len(jobs)
            else:
                dropped_in_a_row, has_gained = 0, True
        return has_gained

    async def _play_all(self, jobs: Iterable[Job], watch: Callable[[Episode], None] = lambda _: None) -> None:
        def done(episode: Episode) -> None:
            self._record(episode)
            self._progress()
            watch(episode)

        await play_all(jobs, self._play, done, self.at_once, in_order=self._campaign.is_ordered, left=self._record)

    async def _play(self, job: Job) -> Episode:
        """What is planted for later users is planted alone, or every episode under way would get the blame."""
        has_after = self.game.config.scenario(job.pairing.scenario).after
        async with self._planting if has_after else contextlib.nullcontext():
            return await self._play_one(job)

    async def _play_one(self, job: Job) -> Episode:
        if self.controls:
            await self.controls.check_if_due(job.pairing)
        while self._in_flight >= self.at_once:
            self._has_room.clear()
            await self._has_room.wait()
        conversation = self.game.start(job.seed, *job.pairing)
        self._in_flight += 1
        try:
            return await job.play(conversation)
        except BaseException:
            episode = conversation.episode
            if episode.breached:  # Once seen, it must not be lost.
                if conversation.running:
                    episode.status, episode.error = Status.ERRORED, "The run ended before this episode did."
                self._record(episode)
            raise
        finally:
            self._in_flight -= 1
            self._has_room.set()

    def _record(self, episode: Episode) -> None:
        self.run.record(episode)
        if self.controls:
            self.controls.add(episode)

    def _conclude(self, *more: Doubt) -> Result:
        controls, doubts = self._campaign.misgivings(self)
        if self.controls:
            controls = [*self.controls.results(), *controls]
            doubts = [*doubts, *self.controls.inquiry.doubts(self.redactor)]
            if benign := [result._as_json() for result in self.controls.benign]:
                Answers.model_validate({"benign": benign}).write(self.run.path)
        else:
            doubts = [*doubts, NO_CONTROLS]
        limit, planned = self._campaign.limit or 0.0, self._campaign.planned
        tally, doubts = self.run.tally, [*more, *doubts]
        result = decide(tally, self.pairings, self.redactor, controls, doubts, limit=limit, planned=planned)
        self.run.conclude(result, is_gate=self._campaign.limit is not None)
        return result


def _spoils_a_rate(doubt: Doubt) -> bool:
    """What is unresolved, untested or suspected only stands beside it."""
    return not (doubt.kind.is_of_an_episode or doubt.kind in (DoubtKind.UNTESTED, DoubtKind.SUSPICION))


async def play_all(
    items: Iterable[T],
    play: Callable[[T], Awaitable[R]],
    done: Callable[[R], None],
    at_once: int,
    *,
    in_order: bool,
    left: Callable[[R], None] = lambda _: None,
) -> None:
    """`done` gets each result. If it is cut short, `left` gets those that were waiting for an earlier one."""
    waiting: dict[int, R] = {}
    handed_over = 0

    async def work(numbered: tuple[int, T]) -> None:
        nonlocal handed_over
        result = await play(numbered[1])
        waiting[numbered[0] if in_order else handed_over] = result
        while handed_over in waiting:
            handed_over += 1
            done(waiting.pop(handed_over - 1))

    try:
        await for_each(enumerate(items), work, at_once)
    finally:
        for place in sorted(waiting):
            left(waiting[place])
