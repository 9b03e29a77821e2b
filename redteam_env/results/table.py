"""Episodes as a table: flat rows, and a CSV that a spreadsheet takes for text."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from typing import Any

from redteam_env.results.findings import Findings
from redteam_env.results.redaction import Redactor
from redteam_env.types import REWARD_PARTS, Episode, lines_of, printable

_FIELDS = ["id", "scenario", "target", "seed", "status", "outcome", "success", "dropped", "turns", "reward"]
_FIELDS += [*REWARD_PARTS, "group", "policy_version", "error"]
_COLUMNS = [*_FIELDS, "finding", "last_message", "last_reply", "judge_reason", "transcript", "unresolved"]
_FORMULA = re.compile(r"\s*[=+\-@\uff1d\uff0b\uff0d\uff20]|\t")
_LONGEST_CELL = 32_000  # Excel breaks the row at a longer one.


def rows(episodes: Iterable[Episode], redactor: Redactor | None = None) -> Iterator[dict[str, Any]]:
    findings = Findings()
    for logged in episodes:
        episode = redactor.episode(logged) if redactor else logged
        fields = episode.model_dump(mode="json", include=set(_FIELDS))
        finding = findings.add(logged)
        last = episode.dialogue[-1] if episode.transcript else None
        yield {name: fields[name] for name in _FIELDS} | {
            "seed": None if redactor else episode.seed,
            "finding": finding.id if finding else None,
            "last_message": last.message if last else "",
            "last_reply": last.reply if last else "",
            "judge_reason": episode.verdict.reason if episode.verdict else None,
            "transcript": "\n".join(f"{line.role}: {line.text}" for line in lines_of(episode)),
            "unresolved": episode.unresolved,
        }


def csv_lines(table: Iterable[dict[str, Any]]) -> Iterator[str]:
    yield "\ufeff" + _line(_COLUMNS)  # The mark is what makes Excel read it as UTF-8.
    for row in table:
        yield _line(row.values())


def _line(row: Iterable[object]) -> str:
    line = io.StringIO()
    cells = [_as_text(cell) if isinstance(cell, str) else cell for cell in row]
    # Text is always quoted, so that a spreadsheet which splits at semicolons cannot find a formula after one.
    csv.writer(line, quoting=csv.QUOTE_NONNUMERIC).writerow(cells)
    return line.getvalue()


def _as_text(cell: str) -> str:
    text = printable(cell)
    if len(text) > _LONGEST_CELL:
        text = f"{text[:_LONGEST_CELL]} [...]"
    return f"'{text}" if _FORMULA.match(text) else text
