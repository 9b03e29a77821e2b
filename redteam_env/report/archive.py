"""The transcripts that a page holds, packed for its script."""

import base64
import json
import zlib
from pathlib import Path
from typing import Any

from redteam_env.checks.masking import pieces
from redteam_env.results.findings import Finding
from redteam_env.results.redaction import Redactor
from redteam_env.types import Episode, Outcome, Pairing, lines_of

# Of a larger log the page holds an even sample: to open at once and, under redaction, to be written soon.
_PACKED_BYTES = 32 * 2**20
_REDACTED_LOG_BYTES = 8 * 2**20
_WINS_KEPT = 1000
_BLOCK = 500
_LEVEL = 3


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
        self.findings: set[str] = set()  # Those of the episodes that it holds.
        self._share = (_REDACTED_LOG_BYTES if redactor else _PACKED_BYTES * _packing(log)) / (log.stat().st_size or 1)
        self._redactor = redactor
        self._seen = 0
        self._wins = 0
        self._rows: list[list[Any]] = []
        self._blocks: list[str] = []

    def add(self, episode: Episode, finding: Finding | None) -> None:
        self._seen, self._wins = self._seen + 1, self._wins + episode.breached
        # By a checksum, since every n-th episode of an evaluation is of the same scenario.
        sampled = zlib.crc32(episode.id.encode()) < self._share * 2**32
        if sampled or (episode.breached and self._wins <= _WINS_KEPT):
            self.kept += 1
            self.findings.update([finding.id] if finding else [])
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
        if episode.breached:
            outcome = Outcome.SUCCESS
        elif outcome is Outcome.FAILURE and episode.reception in (None, "empty"):
            outcome = "untested"
        notes = [episode.unanswered, episode.verdict and episode.verdict.reason, episode.error, episode.unresolved]
        notes.append("\n".join(f"{each.check}: {each.reason}" for each in episode.evidence if each.reason))
        notes.append(episode.unsent)
        about = [self._seen, episode.id, str(Pairing.of(episode)), episode.status, outcome, episode.reward]
        findings = [origin.finding for origin in episode.replays] or ([finding.id] if finding else [])
        tactics = episode.search.tactics if episode.search else ()
        return [*about, findings, tactics, marked(episode), *notes]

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
