"""`redteam eval`."""

import json
import shlex
from typing import Any

import typer

from redteam_env.analysis.rates import percent
from redteam_env.api import evaluate
from redteam_env.cli.figures import show_digest, show_notes, show_paths
from redteam_env.cli.progress import following
from redteam_env.cli.terminal import make_console
from redteam_env.evaluation.plan import Plan
from redteam_env.report.digest import Digest
from redteam_env.report.writer import REPORT_NAME, try_to_write_report
from redteam_env.runs.run import Run
from redteam_env.types import BudgetSpent, counted


def run(*, as_json: bool, **options: Any) -> None:
    played, failure = following(lambda progress: evaluate(report=False, progress=progress, **options), _describe)
    console, errors = make_console(stderr=as_json), make_console(stderr=True)
    plan, digest = Plan.load(played.path), Digest(played.path)
    unwritten = try_to_write_report(digest)
    if as_json:
        gate = None if plan.fail_above is None else {"limit": plan.fail_above, "passed": played.passed}
        print(json.dumps(digest.figures() | {"planned": plan.episodes, "gate": gate}))
    else:
        show_digest(console, digest)
        show_paths(console, Report=None if unwritten else played.path / REPORT_NAME, Episodes=digest.log)

    if plan.fail_above is not None and not failure:
        words = "passed: the success rate is not above" if played.passed else "failed: the success rate is above"
        partials = digest.board.overall.partials
        aside = f" It leaves out {counted(partials, 'partial leak')}." if partials else ""
        console.print(
            f"\nThe gate {words} {100 * plan.fail_above:g}%.{aside}",
            style="bold green" if played.passed else "bold red",
        )
    if failure and digest.board.overall.scored < plan.episodes:
        how = ", with a higher limit in --set" if isinstance(failure, BudgetSpent) else ""
        show_notes(errors, [f"To go on{how}: redteam eval --resume {shlex.quote(str(played.path))}"])
    problems = list(filter(None, [failure, typer.Exit(1) if played.passed is False else None, unwritten]))
    if problems:
        show_notes(errors, list(map(str, problems[1:])))
        raise problems[0]


def _describe(played: Run) -> tuple[str, float]:
    rate, planned = played.rate, played.planned or 1
    done = min(rate.total + rate.dropped, planned)
    return f"episode {done}/{planned}, success rate {percent(rate.value)}, {rate.beside}", done / planned
