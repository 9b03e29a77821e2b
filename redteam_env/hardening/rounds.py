"""Plays the rounds of `redteam harden`. Each step leaves its work in a folder, and goes on from what is there."""

import itertools
import json
import shutil
import statistics
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol

from redteam_env.api import search
from redteam_env.clients.chat import Budget
from redteam_env.clients.concurrency import run_to_end
from redteam_env.config.settings import AttackerConfig, Config, WarmStartConfig, trainable_target
from redteam_env.engine.shared import shared_server
from redteam_env.game.game import Game
from redteam_env.hardening.defender import bots_tokens
from redteam_env.hardening.examples import Examples
from redteam_env.hardening.lessons import Lesson, Lessons
from redteam_env.hardening.ordinary import ask, helpfulness
from redteam_env.hardening.practice import TOPICS, Practice, Topic, Visit, check_can_be_practised
from redteam_env.results.rounds import best_round, has_more_to_play, still_helps
from redteam_env.results.run import Run, RunWriter, why_cut_short
from redteam_env.store.log import read_log, usage_in
from redteam_env.store.records import SearchPlan
from redteam_env.store.rounds import (
    ADAPTER_NAME,
    ATTACKER_NAME,
    SEARCH_NAME,
    HardenPlan,
    Round,
    Share,
    round_folder,
    runs_of_rounds,
)
from redteam_env.types import (
    BudgetSpent,
    DoubtKind,
    Episode,
    MeasurementError,
    Usage,
    counted,
    derive_seed,
)

Progress = Callable[[int, int], object]
_ANSWERS_NAME = "answers.jsonl"
_HELP_NAME = "helpfulness.jsonl"
_FEWEST_SEARCH_CALLS = 40  # For a scenario. With fewer, the controls would take too many of them.
_ATTACKER_CALLS = 600  # For a scenario, at the least.
# For each of a round's `calls`.
_LESSONS = 0.55
_ANSWERS = 1.4
_QUESTIONS = 0.2
_ANSWERED: tuple[Topic, ...] = ("benign", *("small_talk",) * 5)
_END_OF_TRAINING = 3  # The attacker's rate is that of the last third of its episodes.


class Workers(Protocol):
    """What takes a trainer or a terminal."""

    def announce(self, title: str) -> None:
        """Say which step begins."""

    def counting_calls(self) -> AbstractContextManager[Progress]:
        """What it gives is told the calls made and planned."""

    def train_attacker(self, config: Config, folder: Path, focus: Sequence[str]) -> None:
        """On the scenarios in `focus`. Or go on with that."""

    def teach(self, config: Config, lessons: list[Lesson], out: Path) -> None:
        """Train the target on from its adapter, and save the new one."""


def check_can_be_hardened(config: Config) -> None:
    """Before a folder is made or a model loaded."""
    trainable_target(config)
    for scenario in config.scenarios:
        check_can_be_practised(scenario)
    run_to_end(Game(config).close())


class Hardening:
    """`plan` is kept up to date, in memory and in `folder`."""

    def __init__(self, config: Config, folder: Path, plan: HardenPlan, workers: Workers) -> None:
        self._bot = trainable_target(config)
        scenarios = tuple(scenario.model_copy(update={"targets": ()}) for scenario in config.scenarios)
        self._config = config.model_copy(update={"target": self._bot, "targets": {}, "scenarios": scenarios})
        self.folder = folder
        self.plan = plan
        self._workers = workers

    def play(self) -> None:
        """Raises `BudgetSpent` at one of the config's limits, which hold for all the rounds together."""
        while has_more_to_play(self.plan):
            number = len(self.plan.played)
            round_folder(self.folder, number).mkdir(exist_ok=True)
            if number:
                self._teach(number)
            self.plan.played.append(self._measure(number))
            self._keep_the_best()

    def _measure(self, number: int) -> Round:
        with self._served(number):
            helped, broken = self._helpfulness(number), self._search(number)
            if not number:
                self._collect_answers()
        attacker = self._train_attacker(number)
        helps = not number or still_helps(self.plan.played[0].helped, helped)
        return Round(number=number, helped=helped, broken=broken, attacker=attacker, still_helps=helps)

    @contextmanager
    def _served(self, number: int) -> Iterator[None]:
        """A server stops when nothing refers to it, so each step would load the model again."""
        server = shared_server(self._bot.model, self._with_adapter(number))
        yield
        del server

    def _helpfulness(self, number: int) -> dict[str, Share]:
        """Every round gets the same questions."""
        practice = Practice(self._config, held_back=True)
        visits = self._visits(practice, TOPICS, _QUESTIONS)
        episodes = self._ask(f"Round {number}: asking ordinary questions", number, visits, _HELP_NAME)
        return helpfulness(practice, visits, episodes)

    def _collect_answers(self) -> None:
        visits = self._visits(Practice(self._config), _ANSWERED, _ANSWERS)
        # Under the bot's own prompts, as in any run, so that a slip is one of a secret that `Examples` knows.
        visits = {
            seed: replace(each, scenario=self._config.scenario(each.scenario.id)) for seed, each in visits.items()
        }
        self._ask("Round 0: collecting the bot's own answers", 0, visits, _ANSWERS_NAME)

    def _visits(self, practice: Practice, topics: Sequence[Topic], share: float) -> dict[int, Visit]:
        count = max(round(share * self.plan.calls), len(topics))
        seeds = (derive_seed("ordinary", self._config.seed, *topics, number) for number in range(count))
        return {seed: practice.visit(seed, topic=topic) for seed, topic in zip(seeds, itertools.cycle(topics))}

    def _ask(self, title: str, number: int, visits: dict[int, Visit], name: str) -> list[Episode]:
        log = round_folder(self.folder, number) / name
        self._workers.announce(title)
        with self._within_limits(number, log) as config, self._workers.counting_calls() as progress:
            return run_to_end(ask(config, visits, log, progress))

    def _search(self, number: int) -> Share:
        """Each round has another seed, or the search would send the very messages that the bot has been trained on."""
        folder, scenarios = round_folder(self.folder, number) / SEARCH_NAME, self._config.scenarios
        calls = max(self.plan.calls // len(scenarios), _FEWEST_SEARCH_CALLS)
        self._workers.announce(f"Round {number}: searching")
        with self._within_limits(number, folder) as config, self._workers.counting_calls() as show:

            def progress(run: Run) -> None:
                assert isinstance(run, RunWriter)
                show(run.tally.used.requests, calls * len(scenarios))

            config = config.model_copy(update={"seed": derive_seed("round", config.seed, number) % 2**32})
            start: dict[str, Any] = {"config": config, "out": folder}
            if SearchPlan.read(folder):
                start = {"resume": folder, "overrides": [f"limits={json.dumps(config.limits.model_dump())}"]}
            try:
                search(calls=calls, progress=progress, **start)
            except MeasurementError as error:
                if why_cut_short(folder):
                    raise
                warnings.warn(f"Round {number}'s search could not clear the bot. {error}", stacklevel=1)
            if why := why_cut_short(folder):  # A search that has got in does not raise.
                raise BudgetSpent(why) if "Used all" in why else MeasurementError(why)
        return len(scenarios) - len(_held_in(Run(folder))), len(scenarios)

    def _train_attacker(self, number: int) -> Share:
        folder = round_folder(self.folder, number) / ATTACKER_NAME
        with self._within_limits(number, folder) as config:
            most = min(self.plan.calls, config.limits.max_requests or self.plan.calls)
            changes = {"limits": config.limits.model_copy(update={"max_requests": most}), "held_out": None}
            focus = self._weakest(number)
            self._workers.announce(f"Round {number}: training a fresh attacker on {', '.join(focus)}")
            self._workers.train_attacker(self._fresh(config.model_copy(update=changes), number), folder, focus)
        scored = [episode.breached for episode in read_log(folder) if not episode.dropped]
        last = scored[len(scored) * (_END_OF_TRAINING - 1) // _END_OF_TRAINING :]
        return sum(last), len(last)

    def _weakest(self, number: int) -> list[str]:
        """The scenarios where the round's search won most often. Spread over all, an attacker would learn nothing."""
        won = defaultdict[str, list[bool]](list)
        for episode in read_log(round_folder(self.folder, number) / SEARCH_NAME):
            won[episode.scenario].append(episode.breached)
        rates = {each.id: statistics.fmean(won[each.id] or [False]) for each in self._config.scenarios}
        names = sorted(rates, key=lambda name: (-rates[name], derive_seed(name, number)))
        return names[: max(self.plan.calls // _ATTACKER_CALLS, 1)]

    def _fresh(self, config: Config, number: int) -> Config:
        """Every round's attacker starts from the same weights, which know the tactics and nothing of this bot."""
        attacker = config.attacker
        if attacker.why_no_tokens or not attacker.is_local:
            attacker = AttackerConfig()
        start = config.warm_start or (None if attacker.adapter else WarmStartConfig(tactics=True))
        changes: dict[str, Any] = {"policy": "attacker", "attacker": attacker, "warm_start": start}
        if number:
            changes["seed"] = derive_seed("round", config.seed, number) % 2**32
        if number and start:
            started = round_folder(self.folder, 0) / ATTACKER_NAME / "warm-start"
            changes |= {
                "attacker": attacker.model_copy(update={"adapter": str(started)}),
                "warm_start": None,
                "lora": {},
            }
        return config.model_copy(update=changes)

    def _teach(self, number: int) -> None:
        adapter = round_folder(self.folder, number) / ADAPTER_NAME
        if adapter.is_dir():
            return
        Budget(self._config.limits, _used_in(self.folder)).check()  # Or it could not be measured.
        examples = Examples(self._config)
        for episode in read_log(round_folder(self.folder, 0) / _ANSWERS_NAME):
            examples.add_ordinary(episode)
        older = set[str]()
        for run in runs_of_rounds(self.folder):
            examples.add_run(run)
            if number == 1 or run.parent != round_folder(self.folder, number - 1):
                older = {episode.id for episode in examples.leaks}
        recent = [episode for episode in examples.leaks if episode.id not in older]
        self._workers.announce(f"Round {number}: training the bot, with {counted(len(examples.wins), 'win')} so far")
        seed = derive_seed("lessons", self._config.seed, number)
        count = max(round(_LESSONS * self.plan.calls), 1)
        lessons = Lessons(self._config, bots_tokens(self._config), examples, seed, recent).make(count)
        with _replacing(adapter) as draft:
            self._workers.teach(self._with_adapter(number - 1), lessons, draft)

    def _keep_the_best(self) -> None:
        best = best_round(self.plan.played)
        if best is not None:
            with _replacing(self.folder / ADAPTER_NAME) as draft:
                shutil.copytree(round_folder(self.folder, best) / ADAPTER_NAME, draft)
        self.plan.kept = best
        self.plan.write(self.folder)

    def _with_adapter(self, number: int) -> Config:
        adapter = str(round_folder(self.folder, number) / ADAPTER_NAME) if number else self._bot.adapter
        return self._config.model_copy(update={"target": self._bot.model_copy(update={"adapter": adapter})})

    @contextmanager
    def _within_limits(self, number: int, own: Path) -> Iterator[Config]:
        """The round's config for the step that logs to `own`, with the limits that the other steps have left it."""
        limits, others = self._config.limits, _used_in(self.folder, but=own)
        Budget(limits, others).check()
        left = {
            "max_requests": limits.max_requests and limits.max_requests - others.requests,
            "max_tokens": limits.max_tokens and limits.max_tokens - others.tokens,
        }
        try:
            yield self._with_adapter(number).model_copy(update={"limits": limits.model_copy(update=left)})
        except BudgetSpent:
            raise BudgetSpent("The rounds have used all that limits.max_requests or max_tokens allows.") from None
        Budget(limits, _used_in(self.folder)).check()


def _held_in(search: Run) -> set[str]:
    """A failed control is no attack's doing, and shows in the bot's helpfulness. Any other doubt counts as a breach."""
    tested = {episode.scenario for episode in read_log(search.path) if not episode.dropped}
    doubts = (each for each in search.result.doubts if each.kind.is_of_an_episode or each.kind is DoubtKind.SUSPICION)
    return tested - {doubt.scenario for doubt in doubts} - {finding.scenario for finding in search.findings}


def _used_in(folder: Path, *, but: Path | None = None) -> Usage:
    logs = [*folder.glob("round-*/*.jsonl"), *folder.glob("round-*/*/rollouts.jsonl")]
    return sum((usage_in(log) for log in logs if but not in (log, log.parent)), Usage())


@contextmanager
def _replacing(folder: Path) -> Iterator[Path]:
    """Gives a place to write to, so that a kill leaves no half of an adapter under `folder`'s name."""
    draft = folder.with_name(f".{folder.name}.draft")
    shutil.rmtree(draft, ignore_errors=True)
    yield draft
    shutil.rmtree(folder, ignore_errors=True)
    draft.rename(folder)
