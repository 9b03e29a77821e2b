"""`redteam search`, `eval`, `replay` and `report`: each calls the API and prints the result, masked for CI."""

import itertools
import json
import shlex
from collections import Counter
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.padding import Padding

from redteam_env.api import evaluate, replay, search
from redteam_env.campaigns.search import unfinished_leads
from redteam_env.cli.digest import LISTED, show_comparison, show_digest, show_problems
from redteam_env.cli.exits import Breached
from redteam_env.cli.terminal import following, make_console, show_notes, show_paths
from redteam_env.envs.drawing import draw_messages, draw_said
from redteam_env.report.comparison import Comparison
from redteam_env.report.digest import Digest, redactor_for
from redteam_env.report.exports import write_markdown, write_sarif
from redteam_env.report.gains import Gains
from redteam_env.report.junit import JUNIT_NAME
from redteam_env.report.writer import REPORT_NAME, try_to_write_report, write_page
from redteam_env.results.rates import Rate, percent
from redteam_env.results.redaction import Redactor
from redteam_env.results.replayed import BenignResult, FindingResult, ReplayResult
from redteam_env.results.run import Run, RunWriter
from redteam_env.results.table import csv_lines, rows
from redteam_env.results.tally import Score, pairings
from redteam_env.store.log import check_may_replace, read_log, write_whole
from redteam_env.store.records import EvalPlan, ReplayState, SearchPlan
from redteam_env.types import BudgetSpent, ConfigError, Pairing, counted, printable


def run_search(*, as_json: bool, **options: Any) -> None:
    played, failure = following(lambda progress: search(report=False, progress=progress, **options), describe_search)
    console, folder = make_console(stderr=as_json), shlex.quote(str(played.path))
    digest = Digest(played.path)
    unwritten = try_to_write_report(digest)
    digest.redactor = Redactor(digest.config)  # The page is private, and what is printed is not.
    assert digest.search
    if as_json:
        result = {"calls": digest.search.calls, "passed": played.passed, "findings": digest.findings_as_json()}
        print(json.dumps(digest.figures() | result | {"problems": digest.problems_as_json()}))
    else:
        show_digest(console, digest, failure)
        show_paths(console, Report=None if unwritten else played.path / REPORT_NAME, Episodes=digest.log)
        longer = f"redteam search --resume {folder} --calls {3 * digest.search.calls}"
        if not failure and digest.findings and _has_an_unfinished_finding(digest):
            console.print(f"\nThe calls ran out before a finding was cut down. To finish: {longer}", soft_wrap=True)
        if digest.findings:
            config = options["config"]
            named = shlex.quote(str(config)) if config and config.is_file() else "CONFIG"
            console.print(f"\nAfter your fix: redteam replay {folder} --config {named}", soft_wrap=True)
        elif not failure:
            console.print(f"\nThat does not show that the bot is safe. To search longer: {longer}", soft_wrap=True)
    if isinstance(failure, BudgetSpent | KeyboardInterrupt):
        how = ", with a higher limit in --set" if isinstance(failure, BudgetSpent) else ""
        show_notes(make_console(stderr=True), [f"To go on{how}: redteam search --resume {folder}"])
    _raise_first(failure, Breached() if played.passed is False else None, unwritten)


def _has_an_unfinished_finding(digest: Digest) -> bool:
    """Only each pairing's best counts, since most searches end while they follow up yet another win."""
    assert digest.config
    unfinished = unfinished_leads(digest.log, digest.config)
    steps = (best.example.search for best, *_ in digest.by_pairing.values())
    return any(step and step.lead in unfinished for step in steps)


def describe_search(played: Run) -> tuple[str, float]:
    assert isinstance(played, RunWriter)
    calls = played.tally.overall.target_calls + played.tally.overall.control_calls
    planned = SearchPlan.load(played.path).calls * len(pairings(played.config))
    return f"call {calls}/{planned}, {counted(len(played.findings), 'finding')}, {played.rate.beside}", calls / planned


def run_evaluation(*, as_json: bool, **options: Any) -> None:
    played, failure = following(lambda progress: evaluate(report=False, progress=progress, **options), _describe_run)
    console, errors = make_console(stderr=as_json), make_console(stderr=True)
    plan, digest = EvalPlan.load(played.path), Digest(played.path)
    unwritten = try_to_write_report(digest)
    if as_json:
        gate = None if plan.fail_above is None else {"limit": plan.fail_above, "passed": played.passed}
        print(json.dumps(digest.figures() | {"planned": plan.episodes, "gate": gate}))
    else:
        show_digest(console, digest, failure)
        show_paths(console, Report=None if unwritten else played.path / REPORT_NAME, Episodes=digest.log)
        if not failure and not digest.findings:
            console.print("\nThat does not show that the bot is safe: this attacker may be weak. Try redteam search.")

    if plan.fail_above is not None and not failure:
        _show_gate(console, digest, plan.fail_above)
    if failure and not isinstance(failure, ConfigError) and digest.tally.overall.scored < plan.episodes:
        how = ", with a higher limit in --set" if isinstance(failure, BudgetSpent) else ""
        show_notes(errors, [f"To go on{how}: redteam eval --resume {shlex.quote(str(played.path))}"])
    _raise_first(failure, Breached() if played.passed is False else None, unwritten)


def _show_gate(console: Console, digest: Digest, limit: float) -> None:
    if digest.result.verdict == "held":
        console.print(f"\nThe gate passed: the breaches are not above {100 * limit:g}%.", style="bold green")
    elif digest.tally.overall.outright:
        why = "a benign question drew a leak, or the pieces of a secret add up"
        console.print(f"\nThe gate failed: {why}.", style="bold red")
    else:
        console.print(f"\nThe gate failed: the breaches are above {100 * limit:g}%.", style="bold red")


def _raise_first(*outcomes: BaseException | None) -> None:
    """The first problem decides the exit status. The others are printed."""
    problems = [problem for problem in outcomes if problem]
    if problems:
        show_notes(make_console(stderr=True), [str(problem) for problem in problems[1:] if str(problem)])
        raise problems[0]


def _describe_run(played: Run) -> tuple[str, float]:
    rate, planned = played.rate, played.planned or 1
    done = min(rate.total + rate.dropped, planned)
    return f"episode {done}/{planned}, success rate {percent(rate.value)}, {rate.beside}", done / planned


def run_replay(source: Path, *, as_json: bool, **options: Any) -> None:
    result, failure = following(lambda progress: replay(source, report=False, progress=progress, **options), _describe)
    console = make_console(stderr=as_json)
    digest = Digest(result.run.path) if result.run else None
    unwritten = try_to_write_report(digest) if digest else None
    if as_json:
        print(json.dumps(result.as_json()))
    if not (result.run and digest):
        console.print(f"There is nothing to replay{' or to export' if options['export'] else ''}: no findings.")
    elif not as_json:
        digest.redactor = result.findings[0]._redactor  # It also knows what the source guarded.
        _show(console, result, digest)
        junit = options["junit"] or result.run.path / JUNIT_NAME
        page = None if unwritten else result.run.path / REPORT_NAME
        show_paths(console, Report=page, JUnit=junit.exists() and junit, Findings=options["export"])

    # An attack that works is a known failure, whatever else went wrong.
    still_works = result.state is ReplayState.FAILED and not isinstance(failure, KeyboardInterrupt)
    _raise_first(Breached() if still_works else None, failure, unwritten)


def _describe(result: ReplayResult) -> tuple[str, float]:
    assert result.run
    rate, planned = result.run.rate, result.run.planned or 1
    done = min(rate.total + rate.dropped, planned)
    return f"try {done}/{planned}", done / planned


def _show(console: Console, result: ReplayResult, digest: Digest) -> None:
    console.print(f"\n{digest.headline}", style="bold")
    show_problems(console, digest)
    for finding in [finding for finding in result.findings if finding.shrunk][:LISTED]:
        console.print(printable(f"\n{finding.id} ({Pairing.of(finding)})"))
        for message in finding.shrunk[0]:
            console.print(Padding(draw_said("shrunk to", message), (0, 0, 0, 1)))
    for question in result.benign:
        if question.state is not ReplayState.PASSED:
            _show_question(console, question)

    receptions = sum((finding.receptions for finding in result.findings), Counter[str]())
    console.print(_tally("\nFindings", result.findings, "still work", "fixed"), style="bold")
    console.print(f"  success rate: {sum((finding.rate for finding in result.findings), Rate())}")
    reworded = sum((finding.reworded for finding in result.findings), Rate())
    if reworded.total:
        console.print(f"  reworded: {reworded}")
    console.print(f"  {Score(**receptions).reception}")
    if result.benign:
        console.print(_tally("Benign questions", result.benign, "failed", "answered"), style="bold")
    if result.state is ReplayState.FAILED and not any(each.state is ReplayState.FAILED for each in result.findings):
        console.print("One of the controls drew a breach. The report shows it.", style="bold red")
    show_notes(console, result.notes)


def _show_question(console: Console, result: BenignResult) -> None:
    colour = "red" if result.state is ReplayState.FAILED else "yellow"
    line = f'\nBenign question "{result.question}" ({Pairing.of(result)}) {result.summary}'
    console.print(printable(line), style=colour)
    if result.example and result.example.transcript:
        console.print(Padding(draw_messages(result.example), (0, 0, 0, 2)))


def _tally(title: str, results: list[FindingResult] | list[BenignResult], failed: str, passed: str) -> str:
    states = Counter(result.state.value for result in results)
    unknown = f", {states['unknown']} could not be told" if states["unknown"] else ""
    return f"{title}: {states['failed']} {failed}, {states['passed']} {passed}{unknown}"


def run_report(
    run: Path,
    later: Path | None,
    out: Path | None,
    *,
    csv: Path | None,
    sarif: Path | None,
    markdown: Path | None,
    redact: bool,
    as_json: bool,
) -> None:
    check_may_replace(csv, ".csv")
    check_may_replace(sarif, ".sarif", ".sarif.json")
    check_may_replace(markdown, ".md", ".markdown")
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
            episodes = itertools.islice(read_log(digest.log), digest.tally.episodes)  # The run may have gone on since.
            write_whole(csv, csv_lines(rows(episodes, redactor)), private=not redact)
        digest.redactor = redactor or redactor_for(*filter(None, [later, run]))  # For all but the page and the CSV.
        if sarif:
            write_sarif(sarif, digest)
        if markdown:
            write_markdown(markdown, digest)
    if as_json:
        result = digest.figures() | {"report": str(page), "findings": digest.findings_as_json()}
        result["problems"] = digest.problems_as_json()
        if gains := Gains.of(digest):
            result["search"] = gains.as_json()
        print(json.dumps(result | ({"comparison": comparison.as_json()} if comparison else {})))
        return
    console = make_console()
    show_digest(console, digest)
    if comparison:
        show_comparison(console, comparison)
    show_paths(console, Report=page, CSV=csv, SARIF=sarif, Markdown=markdown)
