"""Writes the page: one file that needs nothing else, and may fetch nothing."""

import base64
import hashlib
import time
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
from markupsafe import Markup

from redteam_env.analysis.findings import WINDOW, Finding, confirmation_of
from redteam_env.analysis.scoreboard import Pairing, Rate, percent
from redteam_env.config.endpoint import EndpointConfig
from redteam_env.config.settings import Config
from redteam_env.report.comparison import Comparison
from redteam_env.report.curves import STATUSES, charts
from redteam_env.report.digest import Digest, Doubt, marked
from redteam_env.runs.log import write_whole
from redteam_env.runs.run import RunKind
from redteam_env.types import ConfigError, printable

REPORT_NAME = "report.html"
_PAGE = Path(__file__).with_name("page")
_MOST_FINDINGS, _LONGEST_PIECE = 200, 1200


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
    script, history, config = (_PAGE / "report.js").read_text("utf-8"), digest.history, digest.config
    findings = digest.listed()[: max(_MOST_FINDINGS, len(digest.by_pairing))]
    page = (
        _templates()
        .get_template("report.html")
        .generate(
            digest=digest,
            comparison=comparison,
            about=_about(config, digest) if config and digest.board.overall.target_calls else {},
            goals={scenario.id: digest.shown_text(scenario.goal) for scenario in config.scenarios} if config else {},
            severities={scenario.id: scenario.severity for scenario in config.scenarios} if config else {},
            findings=[_finding(finding, digest) for finding in findings],
            doubts=[_doubt(doubt, digest) for doubt in digest.doubts],
            latest=_latest(digest) if history.is_training and len(history) >= 2 * WINDOW else None,
            charts=charts(history, digest.max_staleness) if history.is_training and len(history) else [],
            statuses=STATUSES,
            written=time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime()),
            style=Markup((_PAGE / "report.css").read_text("utf-8")),
            script=Markup(script),
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
            blocks=map(Markup, digest.archive.blocks()),
        )
    )
    write_whole(path, page, private=not digest.redactor)


def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_PAGE),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        # Escaping leaves control characters, and those that turn text around.
        finalize=lambda value: value if isinstance(value, Markup) else printable(str(value)),
    )
    templates.filters |= {"percent": percent, "count": "{:,}".format, "clipped": _clipped}
    return templates


def _finding(finding: Finding, digest: Digest) -> dict[str, Any]:
    example = digest.shown(finding.example)
    about = {"attack": finding, "pairing": Pairing.of(finding), "confirmation": confirmation_of(finding)}
    return about | {"example": example, "messages": marked(example), "advice": digest.advice(finding)}


def _doubt(doubt: Doubt, digest: Digest) -> dict[str, Any]:
    example = digest.shown(doubt.example)
    return {"pairing": Pairing.of(example), "count": doubt.count, "example": example, "messages": marked(example)}


def _clipped(text: str) -> str:
    half = _LONGEST_PIECE // 2
    return text if len(text) <= _LONGEST_PIECE else f"{text[:half]} [...] {text[-half:]}"


def _latest(digest: Digest) -> Rate:
    last = digest.history.column("success")[-WINDOW:]
    scored = last[np.isfinite(last)]
    unresolved = digest.history.column("unresolved")[-WINDOW:]
    return Rate(int(scored.sum()), len(scored), len(last) - len(scored), int(unresolved.sum()))


def _about(config: Config, digest: Digest) -> dict[str, str]:
    attacker = config.attacker
    name = f"the script {Path(attacker.script).name}" if attacker.script else Path(attacker.model).name
    about = {
        "Attacker": name + (", in training" if digest.history.is_training else ", trained" if attacker.adapter else ""),
        "Target": ", ".join(config.targets) or (_name(config.target) if config.target else "a function"),
        "Judge": _name(config.judge) if config.judge else "none",
    }
    about |= {role.capitalize(): f"{name}, from Python" for role, name in digest.note.from_python.items()}
    if digest.note.kind is RunKind.REPLAY:
        about["Attacker"] = "earlier findings, replayed"
    if digest.is_search:
        about["Attacker"] = "a search of the tactics" + ("" if attacker.is_local else f", with {name}")
    return {label: digest.shown_text(text) for label, text in about.items()}


def _name(endpoint: EndpointConfig) -> str:
    """Never an address, which is more than a page that is passed around should tell."""
    return Path(endpoint.agent or endpoint.function or endpoint.model or "an HTTP bot").name
