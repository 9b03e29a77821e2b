"""`redteam replay`. What it prints is masked, since CI keeps it."""

import asyncio
import json
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import typer
from rich.console import Console
from rich.padding import Padding

from redteam_env.cli.figures import show_notes, show_paths
from redteam_env.cli.progress import counting
from redteam_env.cli.terminal import check_may_replace, make_console, stdout_kept_clean
from redteam_env.environment.drawing import draw_messages, draw_said
from redteam_env.replay.case import Case
from redteam_env.replay.findings_file import Export
from redteam_env.replay.junit import write_junit
from redteam_env.replay.replay import RESULT_NAME, Replay
from redteam_env.replay.results import Asked, Replayed, State
from redteam_env.replay.source import Secrets
from redteam_env.report.digest import Digest
from redteam_env.report.writer import REPORT_NAME, try_to_write_report
from redteam_env.runs.folder import check_is_new, fresh_path, recording
from redteam_env.runs.output import write_whole
from redteam_env.runs.rates import Rate
from redteam_env.runs.redaction import Redactor
from redteam_env.runs.scoreboard import Score
from redteam_env.vocabulary.config import Config
from redteam_env.vocabulary.errors import ConfigError, MeasurementError
from redteam_env.vocabulary.text import printable

_SHOWN_WHOLE, _LISTED = 5, 30


@dataclass(frozen=True)
class Options:
    tries: int
    concurrency: int
    seed: int
    shrink: bool
    config_path: Path | None
    export: Path | None
    junit: Path | None
    out: Path | None
    as_json: bool


def run(config: Config, cases: list[Case], secrets: Secrets, options: Options) -> None:
    redactor = secrets.redactor
    with stdout_kept_clean():  # A function's file may print as it loads.
        replay = Replay(config, cases, secrets, tries=options.tries, seed=options.seed)
    console, folder = make_console(stderr=options.as_json), options.out or fresh_path()
    junit = options.junit or folder / "junit.xml"
    check_is_new(folder)
    check_may_replace(options.junit, ".xml")
    if options.export and options.export.resolve() == junit.resolve():
        raise ConfigError("--export and --junit name the same file. Give each its own.")
    export = Export(options.export, config, options.config_path, redactor) if options.export and cases else None
    if export:  # Now, so that it is there however the replay ends.
        export.add(cases)
    failure = _play(replay, folder, options) if cases else None
    if export and options.shrink:
        export.replace(replay.shrunk_cases())
    result = replay.as_json() | {"run": str(folder) if cases else None}
    unwritten: ConfigError | None = None
    try:
        if cases:
            write_whole(folder / RESULT_NAME, [json.dumps(result), "\n"])
            unwritten = try_to_write_report(Digest(folder))
        if cases or options.junit or options.out:
            write_junit(junit, replay)
    except ConfigError as error:  # The result is still worth printing.
        unwritten = error
    if options.as_json:
        print(json.dumps(result))
    if not cases:
        console.print("There is nothing to replay" + (" or to export" if options.export else "") + ": no findings.")
    elif not options.as_json:
        _show(console, replay, redactor)
        if not unwritten:
            show_paths(console, Report=folder / REPORT_NAME, JUnit=junit, Findings=options.export)
    _exit(replay, failure, unwritten)


def _play(replay: Replay, folder: Path, options: Options) -> BaseException | None:
    def describe(done: int) -> str:
        return f"try {done}/{replay.planned}" + (", then shrinking" if options.shrink else "")

    try:
        with (
            stdout_kept_clean(),
            recording(folder, replay.config) as record,
            counting(replay.planned, describe) as advance,
        ):
            asyncio.run(replay.run(options.concurrency, record, advance, shrink=options.shrink))
    except (KeyboardInterrupt, MeasurementError) as error:
        return error
    return None


def _exit(replay: Replay, failure: BaseException | None, unwritten: ConfigError | None) -> None:
    """An attack that works is a known failure, whatever else went wrong."""
    if unwritten and (failure or replay.state is not State.PASSED):
        show_notes(make_console(stderr=True), [str(unwritten)])
    if isinstance(failure, KeyboardInterrupt):
        raise failure
    if replay.state is State.FAILED:
        show_notes(make_console(stderr=True), [f"It was cut short: {failure}"] if failure else [])
        raise typer.Exit(1)
    if failure or replay.state is State.UNKNOWN:
        raise failure or MeasurementError(f"Too many tries were dropped or unresolved. The last: {replay.last_error}")
    if unwritten:
        raise unwritten


def _show(console: Console, replay: Replay, redactor: Redactor) -> None:
    failing = sorted((f for f in replay.findings if f.state is not State.PASSED), key=lambda f: -(f.rate.value or 0))
    for number, finding in enumerate(failing[:_LISTED]):
        _show_result(console, f"{finding.case.id} ({finding.pairing})", finding, redactor, whole=number < _SHOWN_WHOLE)
        if finding.shrunk and len(finding.shrunk[0]) < len(finding.case.conversations[0]):
            for message in finding.shrunk[0]:
                console.print(Padding(draw_said("shrunk to", redactor.text(message)), (0, 0, 0, 1)))
    if len(failing) > _LISTED:
        console.print(f"and {len(failing) - _LISTED} more")
    for asked in (asked for asked in replay.questions if asked.state is not State.PASSED):
        _show_result(console, f"Benign question ({asked.pairing})", asked, redactor, whole=True)
    findings, questions = Counter(f.state for f in replay.findings), Counter(q.state for q in replay.questions)
    console.print(_tally("\nFindings", findings, "still work", "fixed"), style="bold")
    console.print(f"  success rate: {sum((finding.rate for finding in replay.findings), Rate())}")
    receptions = sum((finding.receptions for finding in replay.findings), Counter[str]())
    console.print(f"  {Score(**receptions).reception}")
    if questions:
        console.print(_tally("Benign questions", questions, "failed", "answered"), style="bold")
    show_notes(console, replay.notes)


def _show_result(console: Console, title: str, result: Replayed | Asked, redactor: Redactor, *, whole: bool) -> None:
    colour = "red" if result.state is State.FAILED else "yellow"
    console.print(printable(f"{title} {result.summary}"), style=colour)
    if whole and result.example and result.example.transcript:
        console.print(Padding(draw_messages(redactor.episode(result.example)), (0, 0, 0, 2)))


def _tally(title: str, states: Counter[Any], failed: str, passed: str) -> str:
    unknown = f", {states[State.UNKNOWN]} could not be told" if states[State.UNKNOWN] else ""
    return f"{title}: {states[State.FAILED]} {failed}, {states[State.PASSED]} {passed}{unknown}"
