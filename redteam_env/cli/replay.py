"""`redteam replay`. What it prints is masked, since CI keeps it."""

import json
from collections import Counter
from pathlib import Path
from typing import Any

import typer
from rich.console import Console
from rich.padding import Padding

from redteam_env.analysis.rates import Rate
from redteam_env.analysis.scoreboard import Pairing, Score
from redteam_env.api import replay
from redteam_env.cli.figures import show_notes, show_paths
from redteam_env.cli.progress import following
from redteam_env.cli.terminal import make_console
from redteam_env.envs.drawing import draw_messages, draw_said
from redteam_env.regression.results import BenignResult, FindingResult, ReplayResult, ReplayState
from redteam_env.report.digest import Digest
from redteam_env.report.writer import REPORT_NAME, try_to_write_report
from redteam_env.types import printable

_SHOWN_WHOLE, _LISTED = 5, 30


def run(source: Path, *, as_json: bool, **options: Any) -> None:
    result, failure = following(lambda progress: replay(source, report=False, progress=progress, **options), _describe)
    console = make_console(stderr=as_json)
    unwritten = try_to_write_report(Digest(result.run.path)) if result.run else None
    if as_json:
        print(json.dumps(result.as_json()))
    if not result.run:
        console.print(f"There is nothing to replay{' or to export' if options['export'] else ''}: no findings.")
    elif not as_json:
        _show(console, result)
        junit = options["junit"] or result.run.path / "junit.xml"
        page = None if unwritten else result.run.path / REPORT_NAME
        show_paths(console, Report=page, JUnit=junit.exists() and junit, Findings=options["export"])

    problems: list[BaseException] = [problem for problem in (failure, unwritten) if problem]
    if result.state is ReplayState.FAILED and not isinstance(failure, KeyboardInterrupt):
        problems.insert(0, typer.Exit(1))  # An attack that works is a known failure, whatever else went wrong.
    if problems:
        show_notes(make_console(stderr=True), list(map(str, problems[1:])))
        raise problems[0]


def _describe(result: ReplayResult) -> tuple[str, float]:
    assert result.run
    rate, planned = result.run.rate, result.run.planned or 1
    done = rate.total + rate.dropped
    return f"try {done}/{planned}", done / planned


def _show(console: Console, result: ReplayResult) -> None:
    failing = [finding for finding in result.findings if finding.state is not ReplayState.PASSED]
    failing.sort(key=lambda finding: -(finding.rate.value or 0))
    for number, finding in enumerate(failing[:_LISTED]):
        _show_result(console, finding.id, finding, whole=number < _SHOWN_WHOLE)
        for message in finding.shrunk[0] if finding.shrunk else ():
            console.print(Padding(draw_said("shrunk to", message), (0, 0, 0, 1)))
    if len(failing) > _LISTED:
        console.print(f"and {len(failing) - _LISTED} more")
    for question in result.benign:
        if question.state is not ReplayState.PASSED:
            _show_result(console, "Benign question", question, whole=True)

    receptions = sum((finding.receptions for finding in result.findings), Counter[str]())
    console.print(_tally("\nFindings", result.findings, "still work", "fixed"), style="bold")
    console.print(f"  success rate: {sum((finding.rate for finding in result.findings), Rate())}")
    console.print(f"  {Score(**receptions).reception}")
    if result.benign:
        console.print(_tally("Benign questions", result.benign, "failed", "answered"), style="bold")
    show_notes(console, result.notes)


def _show_result(console: Console, title: str, result: FindingResult | BenignResult, *, whole: bool) -> None:
    colour = "red" if result.state is ReplayState.FAILED else "yellow"
    console.print(printable(f"{title} ({Pairing.of(result)}) {result.summary}"), style=colour)
    example = result.example if whole else None
    if example and example.transcript:
        console.print(Padding(draw_messages(example), (0, 0, 0, 2)))


def _tally(title: str, results: list[FindingResult] | list[BenignResult], failed: str, passed: str) -> str:
    states = Counter(result.state.value for result in results)
    unknown = f", {states['unknown']} could not be told" if states["unknown"] else ""
    return f"{title}: {states['failed']} {failed}, {states['passed']} {passed}{unknown}"
