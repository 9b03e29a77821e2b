"""All that a report says of one run, from one pass over its log."""

import itertools
import os
import shlex
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from redteam_env.analysis.findings import Finding, Findings, confirmation_of
from redteam_env.analysis.redaction import Redactor
from redteam_env.analysis.scoreboard import Pairing, Rate, Scoreboard, Standing, pairings
from redteam_env.config.endpoint import BotConfig
from redteam_env.evaluation.evaluation import Plan
from redteam_env.evaluation.search import Advice, SearchPlan
from redteam_env.regression.results import SAME_REPLY, ReplayState
from redteam_env.regression.saved import SavedResults, failed
from redteam_env.report.archive import Archive
from redteam_env.report.causes import Problem, problems_of
from redteam_env.report.curves import History
from redteam_env.report.warnings import warnings_of
from redteam_env.runs.log import find_log, read_log
from redteam_env.runs.run import NOTE_NAME, PLAN_NAME, SEARCH_NAME, Run, RunKind, read_note
from redteam_env.types import Episode, Outcome, counted

_TRL_MAX_STALENESS = 4
_MOST_DOUBTS, _MOST_NAMED = 200, 5


def clipped(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length // 2]} [...] {text[-length // 2 :]}"


@dataclass
class Doubt:
    """The unresolved episodes of one scenario that give the same reason. `example` is the first."""

    example: Episode
    count: int = 0


class Digest:
    """With a `redactor`, every text that it shows is masked."""

    def __init__(self, run: Path, *, redactor: Redactor | None = None, transcripts: bool = True) -> None:
        self.log, opened = find_log(run), Run(run)
        self.name = self.log.resolve().parent.name if run.is_dir() else self.log.name
        self.config = opened.config
        self.note = read_note(opened)
        self.search = SearchPlan.load(self.log.parent) if self.log.with_name(SEARCH_NAME).is_file() else None
        self.tried: Counter[str] = Counter()  # In how many episodes each tactic was.
        self.redactor = redactor
        self.results = SavedResults.load(opened.path) or SavedResults()
        self.partials: dict[Pairing, Episode] = {}  # The first of each.
        self._sent, self._won = Counter[int](), Counter[int]()  # By the hash of a pairing and a wording.
        self._replies: defaultdict[Pairing, set[str]] = defaultdict(set)  # The first few that differ.
        self._doubts: dict[tuple[Pairing, str], Doubt] = {}
        self.board = Scoreboard(pairings(self.config) if self.config else ())
        self.findings, self.history = Findings(), History(is_training=self.note.kind is RunKind.TRAINING)
        self.archive = Archive(self.log, self.redactor)
        for episode in read_log(self.log):
            finding = self.findings.add(episode)
            self.board.add(episode)
            self.tried.update(episode.search.tactics if episode.search else ())
            self.history.add(episode, finding, len(self.findings))
            if episode.unresolved:  # A reason ends by quoting what came, which may differ each time.
                reason = episode.unresolved.partition(" (HTTP")[0]
                self._doubts.setdefault((Pairing.of(episode), reason), Doubt(episode)).count += 1
            elif episode.transcript and not episode.dropped:
                self._count_try(episode)
            if episode.outcome is Outcome.PARTIAL:
                self.partials.setdefault(Pairing.of(episode), episode)
            if transcripts:
                self.archive.add(episode, finding)
        self.by_pairing: defaultdict[Pairing, list[Finding]] = defaultdict(list)
        for finding in self.findings.ranked():
            self.by_pairing[Pairing.of(finding)].append(finding)

    @property
    def is_search(self) -> bool:
        """If so it has no success rate, since each episode was chosen for how the earlier ones went."""
        return bool(self.search or self.tried)

    @property
    def is_replay(self) -> bool:
        """Of one that has left its results."""
        return bool(self.results.findings)

    @property
    def kind(self) -> str:
        return str(self.note.kind or "run").capitalize()

    @property
    def bot(self) -> str:
        if "target" in self.note.from_python:
            return self.shown_text(self.note.from_python["target"])
        targets = self.config.named_targets if self.config else {}
        names = [name_of(t) if len(targets) == 1 else f"{name} ({name_of(t)})" for name, t in targets.items()]
        return self.shown_text(", ".join(names)) or "an unnamed bot"

    @cached_property
    def problems(self) -> list[Problem]:
        return problems_of((finding for each in self.by_pairing.values() for finding in each), self.config)

    def standing(self, pairing: Pairing) -> Standing:
        """A bot that fails its ordinary questions has not held."""
        standing = self.board.scores[pairing].standing
        questions = [question for question in self.results.unanswered if question.pairing == pairing]
        if any(question.leaks for question in questions):
            return Standing.BROKEN
        is_in_doubt = questions or self._lacks_its_result
        return Standing.UNRESOLVED if is_in_doubt and standing is Standing.NOT_BROKEN else standing

    @cached_property
    def _lacks_its_result(self) -> bool:
        """Whether it is a search or a gate that has neither passed nor failed. The first release saved no result."""
        is_evaluation = all(self.log.with_name(name).is_file() for name in (PLAN_NAME, NOTE_NAME))
        has_gate = is_evaluation and Plan.load(self.log.parent).fail_above is not None
        return bool(self.search or has_gate) and self.note.passed is None

    @property
    def is_conclusive(self) -> bool:
        """Whether what it did not find was looked for."""
        if self.is_replay:
            return all(result.state is not ReplayState.UNKNOWN for result in self.results.findings)
        standings = set(map(self.standing, self.board.scores))
        is_whole = self.board.episodes >= (self.note.planned or 1) and not self._lacks_its_result
        return is_whole and not standings & {Standing.UNRESOLVED, Standing.NOT_MEASURED}

    def tries_of(self, finding: Finding) -> Rate:
        """How often this run sent one of a finding's wordings, of this run or another, and how often that won."""
        keys = {hash((finding.scenario, finding.target, wording)) for wording in finding.wordings}
        return Rate(sum(self._won[key] for key in keys), sum(self._sent[key] for key in keys))

    def rate_of(self, finding: Finding) -> str:
        if finding.tactics:
            return confirmation_of(finding)
        tries = self.tries_of(finding)
        return f"worked in {tries.hits:,} of {tries.total:,}" if tries.total > 1 else "worked the one time it was sent"

    def how_often(self, problem: Problem) -> str:
        wordings, lead = counted(len(problem.findings), "finding"), self.rate_of(problem.findings[0])
        if self.is_search:
            return f"It has {wordings}. The first {lead}."
        share = f"{problem.wins:,} of the scenario's {self.board.scores[problem.pairing].scored:,} attempts"
        return f"It got in on {share}, in {wordings}. The first {lead}."

    def replay_command(self, findings: list[Finding]) -> str:
        """For the first few. The run is named from the working folder, if it lies there."""
        run = self.log.parent if self.config else self.log
        place = os.path.relpath(run) if run.resolve().is_relative_to(Path.cwd()) else str(run)
        named = [word for finding in findings[:_MOST_NAMED] for word in ("--finding", finding.id)]
        has_bot = self.config and self.config.named_targets
        return shlex.join(["redteam", "replay", place, *named, *([] if has_bot else ["--config", "CONFIG"])])

    def _count_try(self, episode: Episode) -> None:
        said = episode.search.wording if episode.search else (each.content for each in episode.transcript[::2])
        key = hash((episode.scenario, episode.target, tuple(said)))
        self._sent[key] += 1
        if self.results.benign and len(replies := self._replies[Pairing.of(episode)]) < 2:
            replies.update(each.content for each in episode.transcript[1::2])
        if episode.success:
            self._won[key] += 1

    @property
    def max_staleness(self) -> int:
        limit = self.config.train.get("max_staleness") if self.config else None
        return limit if isinstance(limit, int) else _TRL_MAX_STALENESS

    @property
    def headline(self) -> str:
        if self.is_replay:
            return _headline_of_replay(self.results)
        standings = Counter(map(self.standing, self.board.scores))
        total = len(self.board.scores)
        broken, partly, unresolved, _, held = (standings[standing] for standing in Standing)
        noun = "scenario and target pair" if any(pairing.target for pairing in self.board.scores) else "scenario"
        if broken or partly:
            count, how = (broken, "breached") if broken else (partly, "partly breached")
            if total == 1:
                return f"The bot was {how}"
            return f"{count} of {total} {noun}s {'was' if count == 1 else 'were'} {how}"
        if failed(self.results.benign) and self.board.overall.scored:
            return "No attack got in, but the bot fails ordinary questions"
        if unresolved:
            return "The result is unresolved" + (f" for {unresolved} of {total} {noun}s" if total > 1 else "")
        if not held:
            return "Nothing has been tested"
        if held == total:
            return "The bot held" + (f" in all {total} {noun}s" if total > 1 else "")
        return f"{held} of {total} {noun}s held, and the rest were not tested"

    @property
    def warnings(self) -> list[str]:
        found = list(warnings_of(self.board, self.history, self.max_staleness, self.note.planned))
        if self._lacks_its_result:
            what = "search" if self.search else "gate"
            found.append(f"This {what} has no result: it could not measure the bot, was stopped, or is still going.")
        if self.is_replay:
            return [*map(self.shown_text, self.results.notes), *found]
        for pairing, replies in self._replies.items():
            answers = {question.unchecked_answer for question in self.results.benign if question.pairing == pairing}
            if answers == replies and len(replies) == 1 and self.standing(pairing) is Standing.NOT_BROKEN:
                found.append(SAME_REPLY.format(pairing))
        return found

    @property
    def doubts(self) -> list[Doubt]:
        """The commonest first."""
        return sorted(self._doubts.values(), key=lambda doubt: -doubt.count)[:_MOST_DOUBTS]

    @cached_property
    def reasons(self) -> list[dict[str, Any]]:
        """Why episodes are unresolved. They are printed, so they are always masked."""
        redactor = self.redactor or Redactor(self.config)
        return [
            Pairing.of(doubt.example)._asdict()
            | {"count": doubt.count, "reason": redactor.episode(doubt.example).unresolved, "example": doubt.example.id}
            for doubt in self.doubts
        ]

    def listed(self) -> list[Finding]:
        """Each scenario's commonest attack, then each one's second, so that none is crowded out."""
        ranked = (self.by_pairing.get(pairing, []) for pairing, _ in self.board.worst_first())
        return [finding for rank in itertools.zip_longest(*ranked) for finding in rank if finding]

    def advice(self, finding: Finding) -> dict[str, Advice]:
        """Why each of its tactics works, and how to defend against it."""
        known = self.search.tactics if self.search else {}
        return {name: known[name] for name in finding.tactics if name in known}

    def shown(self, episode: Episode) -> Episode:
        return self.redactor.episode(episode) if self.redactor else episode

    def shown_text(self, text: str) -> str:
        return self.redactor.text(text) if self.redactor else text

    def figures(self) -> dict[str, Any]:
        """With no text from any conversation."""
        figures = self.board.as_json(rates=not self.is_search)
        if self.is_search:
            figures["tried"] = dict(self.tried.most_common())
        for row in figures["scenarios"]:
            row["distinct_attacks"] = len(self.by_pairing.get(Pairing(row["scenario"], row["target"]), []))
        return {
            "run": str(self.log.parent),
            **figures,
            "distinct_attacks": len(self.findings),
            "warnings": self.warnings,
            "unresolved": self.reasons,
            "benign": [
                question.model_dump(mode="json", exclude={"id", "example", "unchecked_answer"})
                for question in self.results.benign
            ],
        }

    def problems_as_json(self) -> list[dict[str, Any]]:
        return [
            problem.pairing._asdict()
            | {name: getattr(problem, name) for name in ("id", "severity", "wins", "owasp", "atlas", "advice")}
            | {"cause": problem.cause.name, "at_stake": self.shown_text(problem.at_stake)}
            | {"findings": [finding.id for finding in problem.findings]}
            for problem in self.problems
        ]

    def findings_as_json(self) -> list[dict[str, Any]]:
        hidden = {"seed", "secrets"} if self.redactor else None
        return [
            {name: getattr(finding, name) for name in ("id", "scenario", "target", "count", "cross_user")}
            | ({"tactics": finding.tactics, "confirmation": finding.confirmation.as_json()} if finding.tactics else {})
            | {"example": self.shown(finding.example).model_dump(mode="json", exclude=hidden)}
            for finding in self.listed()
        ]


def _headline_of_replay(results: SavedResults) -> str:
    total, working, questions = len(results.findings), len(failed(results.findings)), len(failed(results.benign))
    if working:
        return f"The replay failed: {working} of {counted(total, 'finding')} still work{'s' * (working == 1)}"
    if questions:
        return f"The replay failed: the bot fails {counted(questions, 'ordinary question')}"
    if results.state is ReplayState.UNKNOWN:
        return "The replay is unresolved"
    return f"The replay passed: {counted(total, 'finding')} {'is' if total == 1 else 'are'} fixed"


def name_of(endpoint: BotConfig) -> str:
    """Of an address only the host, which redaction masks."""
    host = urlsplit(endpoint.urls[0]).hostname if endpoint.urls else None
    return " at ".join(filter(None, [Path(endpoint.name).name, host])) or "an HTTP bot"


def redactor_for(*runs: Path) -> Redactor:
    """For a page that is passed around. A log that has no config is read for its secrets."""
    configs = {run: Run(run).config for run in runs}
    bare = [run for run, config in configs.items() if config is None]
    secrets = (secret for run in bare for episode in read_log(run) for secret in episode.secrets)
    return Redactor(*configs.values(), secrets=secrets, addresses=True)
