"""`redteam eval`, `replay` and `report`: each calls the API and prints the result, masked, since CI keeps it."""

import itertools
import json
import shlex
from collections import Counter
from pathlib import Path
from typing import Any

import typer
from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from redteam_env.analysis.scoreboard import Pairing, Rate, Score, Standing, percent
from redteam_env.analysis.table import csv_lines, rows
from redteam_env.api import evaluate, replay
from redteam_env.cli.terminal import following, make_console, show_notes, show_paths
from redteam_env.envs.drawing import draw_messages, draw_said
from redteam_env.evaluation.evaluation import Plan
from redteam_env.regression.results import BenignResult, FindingResult, ReplayResult, ReplayState
from redteam_env.report.comparison import Comparison
from redteam_env.report.digest import Digest, redactor_for
from redteam_env.report.writer import REPORT_NAME, try_to_write_report, write_page
from redteam_env.runs.log import check_may_replace, read_log, write_whole
from redteam_env.runs.run import Run
from redteam_env.types import BudgetSpent, counted, printable

_SHOWN_WHOLE, _LISTED = 5, 30
_COLOURS = dict(zip(Standing, ("bold red", "yellow", "yellow", "yellow", "green"), strict=True))
_MOST_REASONS = 5


def run_evaluation(*, as_json: bool, **options: Any) -> None:
    played, failure = following(lambda progress: evaluate(report=False, progress=progress, **options), _describe_run)
    console, errors = make_console(stderr=as_json), make_console(stderr=True)
    plan, digest = Plan.load(played.path), Digest(played.path)
    unwritten = try_to_write_report(digest)
    if as_json:
        gate = None if plan.fail_above is None else {"limit": plan.fail_above, "passed": played.passed}
        print(json.dumps(digest.figures() | {"planned": plan.episodes, "gate": gate}))
    else:
        _show_digest(console, digest)
        show_paths(console, Report=None if unwritten else played.path / REPORT_NAME, Episodes=digest.log)

    if plan.fail_above is not None and not failure:
        words = "passed: the success rate is not above" if played.passed else "failed: the success rate is above"
        partials = digest.board.overall.partials
        aside = f" It leaves out {counted(partials, 'partial leak')}." if partials else ""
        style = "bold green" if played.passed else "bold red"
        console.print(f"\nThe gate {words} {100 * plan.fail_above:g}%.{aside}", style=style)
    if failure and digest.board.overall.scored < plan.episodes:
        how = ", with a higher limit in --set" if isinstance(failure, BudgetSpent) else ""
        show_notes(errors, [f"To go on{how}: redteam eval --resume {shlex.quote(str(played.path))}"])
    _raise_first(failure, typer.Exit(1) if played.passed is False else None, unwritten)


def _raise_first(*outcomes: BaseException | None) -> None:
    """The first problem decides the exit status. The others are printed."""
    problems = [problem for problem in outcomes if problem]
    if problems:
        show_notes(make_console(stderr=True), list(map(str, problems[1:])))
        raise problems[0]


def _describe_run(played: Run) -> tuple[str, float]:
    rate, planned = played.rate, played.planned or 1
    done = min(rate.total + rate.dropped, planned)
    return f"episode {done}/{planned}, success rate {percent(rate.value)}, {rate.beside}", done / planned


def run_replay(source: Path, *, as_json: bool, **options: Any) -> None:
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

    # An attack that works is a known failure, whatever else went wrong.
    still_works = result.state is ReplayState.FAILED and not isinstance(failure, KeyboardInterrupt)
    _raise_first(typer.Exit(1) if still_works else None, failure, unwritten)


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


def run_report(run: Path, later: Path | None, out: Path | None, csv: Path | None, redact: bool, as_json: bool) -> None:
    check_may_replace(csv, ".csv")
    with make_console(stderr=True).status("Reading the log"):
        redactor = redactor_for(*filter(None, [later, run])) if redact else None
        digest = Digest(later or run, redactor=redactor)
        comparison = Comparison(Digest(run, transcripts=False), digest) if later else None
        page = out or digest.log.parent
        if page.suffix.lower() not in (".html", ".htm") or page.is_dir():
            page /= "comparison.html" if comparison else REPORT_NAME
            if redact and page.parent.resolve() == digest.log.parent.resolve():  # The full page stays.
                page = page.with_suffix(".redacted.html")
        write_page(page, digest, comparison)
        if csv:
            episodes = itertools.islice(read_log(digest.log), digest.board.episodes)  # The run may have gone on since.
            write_whole(csv, csv_lines(rows(episodes, redactor)), private=not redact)
    if as_json:
        result = digest.figures() | {"report": str(page), "findings": digest.findings_as_json()}
        print(json.dumps(result | ({"comparison": comparison.as_json()} if comparison else {})))
        return
    console = make_console()
    _show_digest(console, digest)
    if comparison:
        _show_comparison(console, comparison)
    show_paths(console, Report=page, CSV=csv)


def _show_digest(console: Console, digest: Digest) -> None:
    board = digest.board
    table = _table("scenario", "verdict", "success", "95% interval", "won", "unresolved", "dropped", "calls/win")
    for pairing, score in board.worst_first():
        calls = f"{score.calls_per_success:.1f}" if score.calls_per_success else "-"
        verdict = Text(score.standing, _COLOURS[score.standing])
        table.add_row(
            printable(str(pairing)), verdict, *_rate(score.rate), str(score.unresolved), str(score.dropped), calls
        )
    console.print(f"\n{digest.headline}\n", style="bold")
    console.print(table)
    console.print(f"\nSuccess rate: {board.overall.rate}")
    console.print(board.overall.reception)
    if board.overall.wins:
        if within := [f"{tries}: {percent(chance)}" for tries, chance in board.within.items() if tries > 1]:
            console.print(f"Success within k tries, for k = {', '.join(within)}")
        if board.overall.calls_per_success:
            console.print(f"Target calls per success: {board.overall.calls_per_success:.1f}")
        console.print(f"Distinct attacks: {len(digest.findings)}")
    reasons = [
        f"Unresolved, {row['count']} in {Pairing(row['scenario'], row['target'])}: {row['reason']}"
        for row in digest.reasons[:_MOST_REASONS]
    ]
    show_notes(console, [*reasons, *digest.warnings])


def _show_comparison(console: Console, comparison: Comparison) -> None:
    table = _table("scenario", "change", "before", "after", "unresolved", "dropped", "difference")
    for change in comparison.changes:
        rates = [percent(score.rate.value) for score in (change.before, change.after)]
        dropped = f"{change.before.dropped}, {change.after.dropped}"
        unresolved = f"{change.before.unresolved}, {change.after.unresolved}"
        table.add_row(printable(str(change.pairing)), change.verdict, *rates, unresolved, dropped, change.points)
    console.print(printable(f"\nCompared with {comparison.before.name}\n"), style="bold")
    console.print(table)
    counts = (len(comparison.new), len(comparison.kept), len(comparison.gone))
    console.print("\nFindings: {} new, {} in both runs, {} not seen again".format(*counts))


def _table(*columns: str) -> Table:
    table = Table(box=None, pad_edge=False, padding=(0, 1), header_style="dim")
    for index, column in enumerate(columns):
        table.add_column(column, justify="left" if index < 2 else "right", overflow="fold", no_wrap=index > 0)
    return table


def _rate(rate: Rate) -> tuple[str, str, str]:
    interval = "{} to {}".format(*map(percent, rate.interval))
    return (percent(rate.value), interval, f"{rate.hits}/{rate.total}") if rate.total else ("-", "-", "0/0")
