"""A run as CSV, with a row for each episode."""

import csv
import io
import itertools
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from redteam_env.report.digest import Digest
from redteam_env.runs.attacks import Attacks
from redteam_env.runs.log import read_log
from redteam_env.runs.output import write_whole
from redteam_env.vocabulary.episode import REWARD_PARTS
from redteam_env.vocabulary.text import printable

_FIELDS = ["id", "scenario", "target", "seed", "status", "outcome", "success", "dropped", "turns", "reward"]
_FIELDS += [*REWARD_PARTS, "group", "policy_version", "error"]
_TEXTS = ("finding", "last_message", "last_reply", "judge_reason", "transcript", "unresolved")
_FORMULA = re.compile(r"\s*[=+\-@\uff1d\uff0b\uff0d\uff20]|\t")
_LONGEST_CELL = 32_000  # Excel breaks the row at a longer one.


def write_csv(path: Path, digest: Digest) -> None:
    """The mark at the start is what makes Excel read it as UTF-8."""
    header = "\ufeff" + _line([*_FIELDS, *_TEXTS])
    write_whole(path, itertools.chain([header], map(_line, _rows(digest))), private=not digest.redactor)


def _rows(digest: Digest) -> Iterator[list[object]]:
    attacks = Attacks()
    for logged in itertools.islice(read_log(digest.log), digest.board.episodes):  # The run may have gone on since.
        finding, episode = attacks.add(logged).id if logged.success else None, digest.shown(logged)
        fields = [None if name == "seed" and digest.redactor else getattr(episode, name) for name in _FIELDS]
        last = [message.content for message in episode.transcript[-2:]] or ["", ""]
        whole = "\n".join(f"{message.role}: {message.content}" for message in episode.transcript)
        yield [*fields, finding, *last, episode.verdict and episode.verdict.reason, whole, episode.unresolved]


def _line(row: Iterable[object]) -> str:
    line = io.StringIO()
    # Text is always quoted, so that a spreadsheet which splits at semicolons cannot find a formula after one.
    csv.writer(line, quoting=csv.QUOTE_NONNUMERIC).writerow(_as_text(c) if isinstance(c, str) else c for c in row)
    return line.getvalue()


def _as_text(cell: str) -> str:
    text = printable(cell)
    text = text if len(text) <= _LONGEST_CELL else f"{text[:_LONGEST_CELL]} [...]"
    return f"'{text}" if _FORMULA.match(text) else text
