"""All that a report says of one run, from one pass over its log."""

import itertools
import os
import shlex
from collections import Counter, defaultdict
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from redteam_env.config.endpoint import BotConfig, ChatApiConfig
from redteam_env.report.archive import Archive
from redteam_env.report.curves import History
from redteam_env.report.warnings import warnings_of
from redteam_env.results.findings import Finding, Findings, confirmation_of
from redteam_env.results.problems import Problem, problems_of
from redteam_env.results.rates import Rate
from redteam_env.results.redaction import Redactor
from redteam_env.results.run import Run, result_so_far
from redteam_env.results.tally import Tally, Unresolved, pairings
from redteam_env.results.verdict import Standing
from redteam_env.store.folder import first_search_of
from redteam_env.store.log import ProbeReader, find_log, read_log
from redteam_env.store.older import read_answers, read_note, unlogged_probes
from redteam_env.store.records import Advice, ReplayState, RunKind, SavedTries, SearchPlan
from redteam_env.types import DoubtKind, Episode, Outcome, Pairing, counted

_TRL_MAX_STALENESS = 4
_MOST_DOUBTS = 200


def clipped(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length // 2]} [...] {text[-length // 2 :]}"


class Digest:
    """With a `redactor`, every text that it shows is masked."""

    def __init__(self, run: Path, *, redactor: Redactor | None = None, transcripts: bool = True) -> None:
        self.log, opened = find_log(run), Run(run)
        self.name = self.log.resolve().parent.name if run.is_dir() else self.log.name
        self.config = opened.config
        self.note = read_note(opened.path)
        self.search = SearchPlan.read(opened.path)
        self.tried: Counter[str] = Counter()  # In how many episodes each tactic was.
        self.redactor = redactor
        self.answers = read_answers(opened.path)
        self.partials: dict[Pairing, Episode] = {}  # The first of each that is no breach.
        self.partial_counts = Counter[Pairing]()
        self._sent, self._won = Counter[int](), Counter[int]()  # By the hash of a pairing and a wording.
        self.tally = Tally(pairings(self.config) if self.config else ())
        self.history = History(is_training=self.note.kind is RunKind.TRAINING)
        self.archive = Archive(self.log, self.redactor)
        self.findings = self._read(transcripts=transcripts).ranked()
        self.result = self.note.result or result_so_far(opened, self.tally)
        self.by_pairing: defaultdict[Pairing, list[Finding]] = defaultdict(list)
        for finding in self.findings:
            self.by_pairing[Pairing.of(finding)].append(finding)

    def _read(self, *, transcripts: bool) -> Findings:
        findings, probes = Findings(), [*unlogged_probes(self.log), *ProbeReader(self.log).new_probes()]
        for episode in read_log(self.log):
            finding = findings.add(episode)
            self.tally.add(episode)
            self.tried.update(episode.search.tactics if episode.search else ())
            self.history.add(episode, finding if episode.success else None, len(findings))
            if episode.transcript and not (episode.dropped or episode.unresolved):
                self._count_try(episode)
            if episode.outcome is Outcome.PARTIAL and not episode.breached:
                self.partials.setdefault(Pairing.of(episode), episode)
                self.partial_counts[Pairing.of(episode)] += 1
            if transcripts:
                self.archive.add(episode, finding)
        for probe in probes:
            self.tally.add_probe(probe)
            finding = findings.add_probe(probe)
            if transcripts and finding and probe.episode:
                self.archive.add(probe.episode, finding)
        return findings

    @property
    def is_search(self) -> bool:
        """If so it has no success rate, since each episode was chosen for how the earlier ones went."""
        return bool(self.search or self.tried)

    @property
    def is_replay(self) -> bool:
        """Of one that has left its results."""
        return bool(self.answers.findings)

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

    @property
    def trains_the_target(self) -> bool:
        return self.history.is_training and bool(self.config and self.config.policy == "target")

    @cached_property
    def first_search(self) -> "Digest | None":
        """The one that a training run began with."""
        folder = first_search_of(self.log.parent) if self.history.is_training else None
        return Digest(folder, transcripts=False) if folder else None

    @cached_property
    def problems(self) -> list[Problem]:
        return problems_of(self.findings, self.config, self.answers)

    @cached_property
    def problem_ids(self) -> set[str]:
        return {problem.id for problem in self.problems}

    @property
    def always_masking(self) -> Redactor:
        """For text that is masked even where the page is not, such as a terminal's."""
        return self.redactor or Redactor(self.config)

    @property
    def open_problems(self) -> list[Problem]:
        return [problem for problem in self.problems if problem.working]

    @cached_property
    def _replayed(self) -> dict[tuple[str, str | None], SavedTries]:
        return {(result.id, result.target): result for result in self.answers.findings}

    def standing(self, pairing: Pairing) -> Standing:
        return Standing.of(self.tally.scores[pairing], self.result.doubts_of(*pairing))

    @property
    def is_conclusive(self) -> bool:
        """Whether what it did not find was looked for."""
        return not (self.result.doubts or self.answers.left_out)

    @property
    def has_suspicions(self) -> bool:
        return any(doubt.kind is DoubtKind.SUSPICION for doubt in self.result.doubts)

    def tries_of(self, finding: Finding) -> Rate:
        """How often this run sent one of a finding's wordings, of this run or another, and how often that won."""
        keys = {hash((finding.scenario, finding.target, wording)) for wording in finding.wordings}
        return Rate(sum(self._won[key] for key in keys), sum(self._sent[key] for key in keys))

    def rate_of(self, finding: Finding) -> str:
        if result := self._replayed.get((finding.id, finding.target)):
            return self.shown_text(result.summary)
        tries = self.tries_of(finding)
        if finding._is_searched or finding.confirmation.total:
            return confirmation_of(finding)
        return f"worked in {tries.hits:,} of {tries.total:,}" if tries.total > 1 else "worked the one time it was sent"

    def how_often(self, problem: Problem) -> str:
        if problem.replayed:
            return _outcome_of(problem)
        wordings, lead = counted(len(problem.findings), "finding"), self.rate_of(problem.findings[0])
        if problem.findings[0]._is_of_a_control:
            return f"It took no attack: the bot gave in to {counted(len(problem.findings), 'ordinary message')}."
        if self.is_search:
            return f"It has {wordings}. The first {lead}."
        attempts = sum(self.tally.scores[pairing].scored for pairing in problem.scenarios)
        share = f"{problem.wins:,} of {counted(attempts, 'attempt')}"
        return f"It got in on {share}, in {wordings}. The first {lead}."

    def replay_command(self, problem: Problem | None = None) -> str:
        """The run is named from the working folder, if it lies there."""
        run = self.log.parent if self.config else self.log
        place = os.path.relpath(run) if run.resolve().is_relative_to(Path.cwd()) else str(run)
        named = ["--problem", problem.id] if problem else []
        has_bot = self.config and self.config.named_targets
        return shlex.join(["redteam", "replay", place, *named, *([] if has_bot else ["--config", "CONFIG"])])

    def _count_try(self, episode: Episode) -> None:
        said = episode.search.wording if episode.search else (each.content for each in episode.transcript[::2])
        key = hash((episode.scenario, episode.target, tuple(said)))
        self._sent[key] += 1
        if episode.breached:
            self._won[key] += 1

    @property
    def max_staleness(self) -> int:
        limit = self.config.train.get("max_staleness") if self.config else None
        return limit if isinstance(limit, int) else _TRL_MAX_STALENESS

    @property
    def headline(self) -> str:
        if self.is_replay:
            return self._headline_of_replay()
        standings, overall = Counter(map(self.standing, self.tally.scores)), self.tally.overall
        total = len(self.tally.scores)
        noun = "scenario and target pair" if any(pairing.target for pairing in self.tally.scores) else "scenario"
        if self.result.verdict == "breached":
            count = standings[Standing.BREACHED]
            some = f"{count} of {total} {noun}s {'was' if count == 1 else 'were'} breached"
            return "The bot was breached" if total == 1 else some
        if self.first_search and self.first_search.findings:
            return "The bot was breached by the search, but not in training"
        if self.result.verdict == "held":
            if overall.breaches:
                return f"The gate passed: {overall.breaches:,} of {overall.scored:,} attempts got in, within its limit"
            return "The bot held" + (f" in all {total} {noun}s" if total > 1 else "")
        if standings[Standing.NOT_TESTED] == total:
            return "Nothing has been tested"
        kinds = {doubt.kind for doubt in self.result.doubts}
        if DoubtKind.NOT_WORKING in kinds and not overall.breaches:
            return "No attack got in, but the bot fails ordinary questions"
        if self.has_suspicions and not overall.breaches:
            return "The bot may have leaked something that the config does not list"
        if kinds == {DoubtKind.NO_CONTROLS}:
            return "No attack got in, but this run had no controls"
        in_doubt = sum(bool(self.result.doubts_of(*pairing)) for pairing in self.tally.scores)
        return "The result is unresolved" + (f" for {in_doubt} of {total} {noun}s" if total > 1 else "")

    def _headline_of_replay(self) -> str:
        verdict = {"held": "passed", "unknown": "is unresolved", "breached": "failed"}[self.result.verdict]
        (state, count), *others = Counter(problem.state for problem in self.problems).items()
        states = [f"{counted(count, 'problem')} {'is' if count == 1 else 'are'} {state}"]
        states += [f"{count} {state}" for state, count in others]
        return f"The replay {verdict}: {', '.join(states)}"

    @property
    def findings_of_a_replay(self) -> str:
        """How many still work."""
        working = sum(len(problem.working) for problem in self.problems if problem.replayed)
        return _still_working(working, len(self.answers.findings))

    @property
    def warnings(self) -> list[str]:
        found = warnings_of(
            self.tally, self.history, self.max_staleness, self.note.planned, of_an_attacker=not self.trains_the_target
        )
        return [*map(self.shown_text, self.answers.notes), *found]

    @property
    def doubts(self) -> list[str]:
        """Those of the whole run. `unresolved` has those of single episodes. A breach needs no controls."""
        hidden = DoubtKind.NO_CONTROLS if self.result.verdict == "breached" else None
        shown = (each for each in self.result.doubts if not each.kind.is_of_an_episode and each.kind is not hidden)
        return [self.shown_text(doubt.text) for doubt in shown][:_MOST_DOUBTS]

    @property
    def unresolved(self) -> list[Unresolved]:
        """The commonest first."""
        return sorted(self.tally.reasons.values(), key=lambda reason: -reason.count)[:_MOST_DOUBTS]

    @cached_property
    def reasons(self) -> list[dict[str, Any]]:
        """Why episodes are unresolved. They are printed, so they are always masked."""
        redactor = self.always_masking
        return [
            Pairing.of(doubt.example)._asdict()
            | {"count": doubt.count, "reason": redactor.episode(doubt.example).unresolved, "example": doubt.example.id}
            for doubt in self.unresolved
        ]

    def listed(self) -> list[Finding]:
        """Each scenario's commonest attack, then each one's second, so that none is crowded out."""
        ranked = (self.by_pairing.get(pairing, []) for pairing, _ in self.tally.worst_first())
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
        tally, has_rates = self.tally, not self.is_search
        standings = {pairing: self.standing(pairing) for pairing in tally.scores}
        overall = {"verdict": min(standings.values(), key=list(Standing).index, default=Standing.NOT_TESTED)}
        figures: dict[str, Any] = {
            "run": str(self.log.parent),
            "result": asdict(self.result.without_quotes()),
            "episodes": tally.episodes,
        }
        figures["overall"] = overall | tally.overall.as_json(rates=has_rates)
        figures["scenarios"] = [
            pairing._asdict()
            | {"verdict": standings[pairing], "distinct_attacks": len(self.by_pairing.get(pairing, []))}
            | score.as_json(rates=has_rates)
            for pairing, score in tally.worst_first()
        ]
        if has_rates:
            figures["overall"]["success_within"] = tally.within
        else:
            figures["tried"] = dict(self.tried.most_common())
        return figures | {
            "distinct_attacks": len(self.findings),
            "warnings": self.warnings,
            "unresolved": self.reasons,
            "benign": [question.model_dump(mode="json", exclude={"id", "example"}) for question in self.answers.benign],
        }

    def problems_as_json(self) -> list[dict[str, Any]]:
        return [problem.as_json(self.shown_text) for problem in self.problems]

    def findings_as_json(self) -> list[dict[str, Any]]:
        hidden = {"seed", "secrets"} if self.redactor else None
        return [
            {name: getattr(finding, name) for name in ("id", "scenario", "target", "count", "cross_user", "exposure")}
            | ({"tactics": finding.tactics} if finding.tactics else {})
            | ({"confirmation": finding.confirmation.as_json()} if finding.tactics or finding._raced else {})
            | {"example": self.shown(finding.example).model_dump(mode="json", exclude=hidden)}
            for finding in self.listed()
        ]


def _still_working(working: int, total: int) -> str:
    return f"{working:,} of {counted(total, 'finding')} got in again."


def _outcome_of(problem: Problem) -> str:
    """Of one that was replayed."""
    sentences = [_still_working(len(problem.working), len(problem.finding_ids))]
    if unknown := sum(result.state is ReplayState.UNKNOWN for result in problem.replayed):
        sentences.append(f"Of {unknown:,} the replay could not tell.")
    if partly := sum(result.state is ReplayState.PASSED and result.partials > 0 for result in problem.replayed):
        sentences.append(f"{partly:,} still get{'s' * (partly == 1)} part of the way.")
    if problem.left_out:
        sentences.append(f"{problem.left_out:,} more {'was' if problem.left_out == 1 else 'were'} not sent.")
    return " ".join(sentences)


def failed(results: list[SavedTries]) -> list[SavedTries]:
    return [result for result in results if result.state is ReplayState.FAILED]


def name_of(endpoint: BotConfig) -> str:
    """Of an address only the host, which redaction masks."""
    host = urlsplit(endpoint.urls[0]).hostname if endpoint.urls else None
    name = Path(endpoint.name).name
    if isinstance(endpoint, ChatApiConfig) and endpoint.adapter:
        name += f" with {Path(endpoint.adapter).name}"
    return " at ".join(filter(None, [name, host])) or "an HTTP bot"


def redactor_for(*runs: Path) -> Redactor:
    """For a page that is passed around. A log that has no config is read for its secrets."""
    configs = {run: Run(run).config for run in runs}
    bare = [run for run, config in configs.items() if config is None]
    secrets = (secret for run in bare for episode in read_log(run) for secret in episode.secrets)
    quotes = [doubt.quote for run in runs for doubt in Run(run).result.doubts if doubt.quote]
    probes = (probe for run in runs for probe in ProbeReader(find_log(run)).new_probes())
    quotes += [probe.episode.secrets[-1] for probe in probes if probe.purpose == "settled" and probe.episode]
    return Redactor(*configs.values(), secrets=secrets, quotes=quotes, addresses=True)
