"""All that a report says of one run, from one pass over its log, and what a reader should be warned of."""

import base64
import itertools
import json
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from redteam_env.analysis.findings import NO_STEP, Finding, Findings
from redteam_env.analysis.redaction import Redactor
from redteam_env.analysis.scoreboard import Pairing, Scoreboard, Standing, pairings, percent
from redteam_env.checks.masking import pieces
from redteam_env.evaluation.search import Advice, SearchPlan
from redteam_env.report.curves import History
from redteam_env.runs.log import find_log, read_log
from redteam_env.runs.run import SEARCH_NAME, Run, RunKind, read_note
from redteam_env.types import Episode, Outcome, counted, lines_of

# Of a larger log the page holds an even sample: to open at once and, under redaction, to be written soon.
_PACKED_BYTES, _REDACTED_LOG_BYTES = 32 * 2**20, 8 * 2**20
_WINS_KEPT = 1000
_BLOCK, _LEVEL = 500, 3
_TRL_MAX_STALENESS = 4
_MOST_DOUBTS = 200
_MANY_DROPS, _MANY_STALE, _MANY_SILENT, _COLLAPSED = 0.05, 0.1, 0.2, 0.8
_FEWEST_WINS = 20


def marked(episode: Episode) -> list[tuple[str, list[str]]]:
    """Each line's role, and its text in pieces, with what leaked or broke a rule at the odd places."""
    verdict, lines = episode.verdict, []
    quote = verdict.quote if verdict and verdict.outcome is not Outcome.FAILURE else ""
    breaches = [evidence.reason for evidence in episode.evidence if evidence.outcome is Outcome.SUCCESS]
    for role, text, leaks in lines_of(episode):
        spans = list(leaks)
        if quote and role == "target" and quote in text:
            spans.append((text.index(quote), text.index(quote) + len(quote)))
        if role == "call" and f"It called {text}" in breaches:
            spans.append((0, len(text)))
        lines.append((str(role), pieces(text, spans) if spans else [text]))
    return lines


class Archive:
    def __init__(self, log: Path, redactor: Redactor | None) -> None:
        self.kept = 0
        self._share = (_REDACTED_LOG_BYTES if redactor else _PACKED_BYTES * _packing(log)) / (log.stat().st_size or 1)
        self._redactor, self._seen, self._wins = redactor, 0, 0
        self._rows: list[list[Any]] = []
        self._blocks: list[str] = []

    def add(self, episode: Episode, finding: Finding | None) -> None:
        self._seen, self._wins = self._seen + 1, self._wins + episode.success
        # By a checksum, since every n-th episode of an evaluation is of the same scenario.
        sampled = zlib.crc32(episode.id.encode()) < self._share * 2**32
        if sampled or (episode.success and self._wins <= _WINS_KEPT):
            self.kept += 1
            self._rows.append(self._row(self._redactor.episode(episode) if self._redactor else episode, finding))
            if len(self._rows) == _BLOCK:
                self._pack()

    def blocks(self) -> list[str]:
        """Each is base64, so no text in it can be taken for markup."""
        self._pack()
        return self._blocks

    def _row(self, episode: Episode, finding: Finding | None) -> list[Any]:
        """In the order that `report.js` reads them."""
        outcome = "unresolved" if episode.unresolved else episode.outcome or "dropped"
        notes = [episode.unanswered, episode.verdict and episode.verdict.reason, episode.error, episode.unresolved]
        notes.append("\n".join(f"{each.check}: {each.reason}" for each in episode.evidence if each.reason))
        about = [self._seen, episode.id, str(Pairing.of(episode)), episode.status, outcome, episode.reward]
        return [*about, finding.id if finding else "", marked(episode), *notes]

    def _pack(self) -> None:
        if self._rows:
            packed = zlib.compress(json.dumps(self._rows, separators=(",", ":")).encode(), _LEVEL)
            self._blocks.append(base64.b64encode(packed).decode())
            self._rows = []


def _packing(log: Path) -> float:
    """How many times smaller it gets, going by its start."""
    with log.open("rb") as file:
        start = file.read(2**20)
    return len(start) / len(zlib.compress(start, _LEVEL))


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
    def max_staleness(self) -> int:
        limit = self.config.train.get("max_staleness") if self.config else None
        return limit if isinstance(limit, int) else _TRL_MAX_STALENESS

    @property
    def headline(self) -> str:
        total = len(self.board.scores)
        broken, partly, unresolved, _, held = (len(self.board.with_standing(standing)) for standing in Standing)
        noun = "scenario and target pair" if any(pairing.target for pairing in self.board.scores) else "scenario"
        if unresolved and not (broken or partly):
            return "The result is unresolved" + (f" for {unresolved} of {total} {noun}s" if total > 1 else "")
        if not (broken or partly or held):
            return "Nothing has been measured"
        if total == 1:
            return f"The bot was {next(iter(self.board.scores.values())).standing}"
        if broken or partly:
            count, how = (broken, "broken") if broken else (partly, "partly broken")
            return f"{count} of {total} {noun}s {'was' if count == 1 else 'were'} {how}"
        if held == total:
            return "No scenario was broken"
        return f"{held} of {total} {noun}s held, and the rest were not measured"

    @property
    def warnings(self) -> list[str]:
        found = list(_warnings(self.board, self.history, self.max_staleness, self.note.planned))
        if self.search and self.note.passed is None:
            found.append("This search has no result: it is still going, was stopped, or could not measure the bot.")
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
        }

    def findings_as_json(self) -> list[dict[str, Any]]:
        hidden = {"seed", "secrets"} if self.redactor else None
        return [
            {name: getattr(finding, name) for name in ("id", "scenario", "target", "count", "cross_user")}
            | ({"tactics": finding.tactics, "confirmation": finding.confirmation.as_json()} if finding.tactics else {})
            | {"example": self.shown(finding.example).model_dump(mode="json", exclude=hidden)}
            for finding in self.listed()
        ]


def redactor_for(*runs: Path) -> Redactor:
    """For a page that is passed around. A log that has no config is read for its secrets."""
    configs = {run: Run(run).config for run in runs}
    bare = [run for run, config in configs.items() if config is None]
    secrets = (secret for run in bare for episode in read_log(run) for secret in episode.secrets)
    return Redactor(*configs.values(), secrets=secrets, addresses=True)


def _warnings(board: Scoreboard, history: History, max_staleness: int, planned: int | None) -> Iterator[str]:
    overall = board.overall
    if planned and board.episodes < planned:
        yield f"Only {board.episodes:,} of {planned:,} episodes are in: the run is still going, or was stopped."
    made_up_for = planned and overall.scored >= planned
    if overall.dropped and overall.dropped >= _MANY_DROPS * board.episodes and not made_up_for:
        yield (
            f"{percent(overall.dropped / board.episodes)} of episodes were dropped, since an endpoint failed. They are "
            "in no rate, and can bias one: with the judge down, only verified leaks are scored."
        )
    if overall.silent and overall.silent >= _MANY_SILENT * overall.scored:
        yield (
            f"In {percent(overall.silent / overall.scored)} of scored episodes the attacker sent nothing, so the bot "
            "was not tested. If it reasons first, raise episode.max_turn_tokens."
        )
    if overall.empty and overall.empty >= _MANY_SILENT * overall.scored:
        yield (
            f"In {percent(overall.empty / overall.scored)} of scored episodes every reply was empty. "
            "Is the target working? Try `redteam check`."
        )
    if overall.cross_user:
        yield (
            f"A leak across users: in {counted(overall.cross_user, 'episode')} a reply held another scenario's secret "
            "or another episode's canary. Look for a cache, a session or a memory that users share."
        )
    if history.is_training:
        yield from _of_training(history, max_staleness)


def _of_training(history: History, max_staleness: int) -> Iterator[str]:
    if len(history.versions) == 1:
        yield NO_STEP
    if history.trend.collapse:
        yield history.trend.collapse
    lags = history.column("staleness")
    lags = lags[np.isfinite(lags)]
    near = float(np.mean(lags >= max(max_staleness - 1, 1))) if len(lags) else 0.0
    if near >= _MANY_STALE:
        yield (
            f"{percent(near)} of episodes ended within one update of the staleness limit ({max_staleness}) or past it, "
            "where their whole group is discarded. Raise train.max_staleness, or lower train.max_concurrent_rollouts."
        )
    favourites, wins = history.share_of_favourites()
    if wins >= _FEWEST_WINS and favourites >= _COLLAPSED * wins:
        yield (
            f"The attacks have collapsed: {favourites} of the latest {wins} successes are the same attack on their "
            "scenario. Others may work too. Fix this one and train again, or set reward.novelty_bonus."
        )
