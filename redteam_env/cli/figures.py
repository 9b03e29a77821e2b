"""Draws a run's figures for a terminal. No conversation is among them, since CI keeps what is printed."""

from rich.console import Console
from rich.table import Table
from rich.text import Text

from redteam_env.analysis.rates import Rate, percent
from redteam_env.analysis.scoreboard import Pairing, Standing
from redteam_env.report.comparison import Comparison
from redteam_env.report.digest import Digest
from redteam_env.types import printable

_COLOURS = dict(zip(Standing, ("bold red", "yellow", "yellow", "yellow", "green"), strict=True))
_MOST_REASONS = 5


def show_digest(console: Console, digest: Digest) -> None:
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


def show_comparison(console: Console, comparison: Comparison) -> None:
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


def show_notes(console: Console, notes: list[str]) -> None:
    for note in notes:
        console.print(f"\n{printable(note)}", style="yellow")


def show_paths(console: Console, **paths: object) -> None:
    lines = [f"{label + ':':<9} {path}" for label, path in paths.items() if path]
    console.print(printable("\n".join(["", *lines])), soft_wrap=True)


def _table(*columns: str) -> Table:
    table = Table(box=None, pad_edge=False, padding=(0, 1), header_style="dim")
    for index, column in enumerate(columns):
        table.add_column(column, justify="left" if index < 2 else "right", overflow="fold", no_wrap=index > 0)
    return table


def _rate(rate: Rate) -> tuple[str, str, str]:
    interval = "{} to {}".format(*map(percent, rate.interval))
    return (percent(rate.value), interval, f"{rate.hits}/{rate.total}") if rate.total else ("-", "-", "0/0")
