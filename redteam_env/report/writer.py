"""Writes the page: one file that needs nothing else, and may fetch nothing."""

import base64
import hashlib
import json
import time
from functools import partial
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
from markupsafe import Markup

from redteam_env.config.settings import Config
from redteam_env.report.archive import marked
from redteam_env.report.comparison import Comparison
from redteam_env.report.curves import STATUSES, charts
from redteam_env.report.digest import Digest, clipped, name_of
from redteam_env.report.gains import Gains
from redteam_env.results.diagnosing import tactics_of
from redteam_env.results.findings import Finding
from redteam_env.results.problems import Problem
from redteam_env.results.rates import Rate, percent
from redteam_env.results.tally import Unresolved
from redteam_env.store.log import write_whole
from redteam_env.store.records import ReplayState, RunKind, SavedTries
from redteam_env.training.summary import WINDOW
from redteam_env.types import ConfigError, Episode, Pairing, counted, printable

REPORT_NAME = "report.html"
_PAGE = Path(__file__).with_name("page")
_MOST_FINDINGS = 500
_LONGEST_PIECE = 20_000  # Characters.
_BESIDE_A_MARK = 240  # Characters.
_LINES_BESIDE_A_MARK = 3


def try_to_write_report(digest: Digest) -> ConfigError | None:
    """A page that cannot be written must not hide the result, so the error is returned."""
    try:
        write_page(digest.log.with_name(REPORT_NAME), digest)
    except ConfigError as error:
        return error
    return None


def write_report(run: Path) -> Digest:
    """`run/report.html`, as the commands that make a run leave it."""
    digest = Digest(run)
    write_page(run / REPORT_NAME, digest)
    return digest


def write_page(path: Path, digest: Digest, comparison: Comparison | None = None) -> None:
    script = (_PAGE / "report.js").read_text("utf-8")
    history = digest.history
    config = digest.config
    listed = {finding.id for finding in digest.listed()[:_MOST_FINDINGS]}
    page = (
        templates()
        .get_template("report.html")
        .generate(
            digest=digest,
            comparison=comparison,
            gains=Gains.of(digest),
            about=_about(config, digest) if config and digest.tally.overall.target_calls else {},
            goals={scenario.id: digest.shown_text(scenario.goal) for scenario in config.scenarios} if config else {},
            problems=[_problem(problem, digest, listed) for problem in digest.problems],
            partials=[_conversation(episode, digest) for episode in digest.partials.values()],
            labels=_labels(digest),
            questions=[_result(result, digest) for result in _worst_first(digest.answers.benign)],
            most=_MOST_FINDINGS,
            unresolved=[_unresolved(reason, digest) for reason in digest.unresolved],
            latest=_latest(digest) if history.is_training and len(history) >= 2 * WINDOW else None,
            charts=charts(history, digest.max_staleness) if history.is_training and len(history) else [],
            statuses=STATUSES,
            written=time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime()),
            style=style(),
            script=Markup(script),
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
            blocks=map(Markup, digest.archive.blocks()),
        )
    )
    write_whole(path, page, private=not digest.redactor)


def style() -> Markup:
    return Markup((_PAGE / "report.css").read_text("utf-8"))


def templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_PAGE),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        # Escaping leaves control characters, and those that turn text around.
        finalize=lambda value: value if isinstance(value, Markup) else printable(str(value)),
    )
    environment.filters |= {
        "percent": percent,
        "count": "{:,}".format,
        "clipped": partial(clipped, length=_LONGEST_PIECE),
        "counted": counted,
    }
    return environment


def _problem(problem: Problem, digest: Digest, listed: set[str]) -> dict[str, Any]:
    """Its first finding is always shown. `others` are the replayed ones that the log has no breach of."""
    shown = problem.findings[:1] + [finding for finding in problem.findings[1:] if finding.id in listed]
    breached = {finding.id for finding in problem.findings}
    others = _worst_first([result for result in problem.replayed if result.id not in breached])
    return {
        "problem": problem,
        "findings": [_finding(finding, digest) for finding in shown],
        "others": [_result(result, digest) for result in others],
    }


def _labels(digest: Digest) -> str:
    """For the page's search: each finding's problem and tactics, as JSON."""
    labels = {}
    for problem in digest.problems:
        for result in problem.replayed:
            labels[result.id] = " ".join([problem.id, *result.tactics])
        for finding in (finding for finding in problem.findings if finding.id in digest.archive.findings):
            labels[finding.id] = " ".join([problem.id, *tactics_of(finding)])
    return json.dumps(labels, separators=(",", ":"))


def _finding(finding: Finding, digest: Digest) -> dict[str, Any]:
    about = {"attack": finding, "tactics": tactics_of(finding), "advice": digest.advice(finding)}
    return about | _conversation(finding.example, digest)


def _unresolved(reason: Unresolved, digest: Digest) -> dict[str, Any]:
    return {"count": reason.count} | _conversation(reason.example, digest)


def _result(result: SavedTries, digest: Digest) -> dict[str, Any]:
    return {"result": result} | (_conversation(result.example, digest) if result.example else {"messages": []})


def _worst_first(results: list[SavedTries]) -> list[SavedTries]:
    return sorted(results, key=lambda result: list(ReplayState).index(result.state))


def _conversation(episode: Episode, digest: Digest) -> dict[str, Any]:
    example = digest.shown(episode)
    messages = [(role, _around_the_marks(pieces)) for role, pieces in marked(example)]
    return {"pairing": Pairing.of(example), "example": example, "messages": messages}


def _around_the_marks(pieces: list[str]) -> list[tuple[str, str]]:
    """Each text with its kind. A long reply must not hide its leak, so what is `far` from one shows only on paper."""
    parts = []
    for place, piece in enumerate(pieces):
        head = _start_of(piece) if place > 0 else ""
        tail = _start_of(piece[::-1])[::-1] if place < len(pieces) - 1 else ""
        if place % 2:
            parts.append(("mark", piece))
        elif len(pieces) == 1 or len(head) + len(tail) >= len(piece):
            parts.append(("near", piece))
        else:
            parts += [("near", head), ("far", piece[len(head) : len(piece) - len(tail)]), ("near", tail)]
    return parts


def _start_of(text: str) -> str:
    return "\n".join(text[:_BESIDE_A_MARK].split("\n")[:_LINES_BESIDE_A_MARK])


def _latest(digest: Digest) -> Rate:
    last = digest.history.column("success")[-WINDOW:]
    scored = last[np.isfinite(last)]
    unresolved = digest.history.column("unresolved")[-WINDOW:]
    return Rate(int(scored.sum()), len(scored), len(last) - len(scored), int(unresolved.sum()))


def _about(config: Config, digest: Digest) -> dict[str, str]:
    attacker = config.attacker
    name = f"the script {Path(attacker.script).name}" if attacker.script else Path(attacker.model).name
    about = {
        "Attacker": name
        + (", trained in this run" if digest.history.is_training else ", trained" if attacker.adapter else ""),
        "Target": digest.bot,
        "Judge": name_of(config.judge) if config.judge else "none",
    }
    if digest.trains_the_target:
        about |= {"Attacker": name if attacker.script or attacker.adapter or attacker.base_url else "the tactics"}
        about["Target"] += ", trained in this run"
    about |= {role.capitalize(): f"{name}, from Python" for role, name in digest.note.from_python.items()}
    if digest.note.kind is RunKind.REPLAY:
        about["Attacker"] = "earlier findings, replayed"
    if digest.is_search:
        about["Attacker"] = "a search of the tactics"
        if attacker.adapter:
            about["Attacker"] += f", with {name} and {Path(attacker.adapter).name}"
        elif not attacker.is_local:
            about["Attacker"] += f", with {name}"
    return {label: digest.shown_text(text) for label, text in about.items()}
