"""Draws an episode for a terminal. What models wrote is shown, never obeyed."""

import itertools
from collections.abc import Callable

from rich.console import Console, Group
from rich.table import Table
from rich.text import Text

from redteam_env.types import REWARD_PARTS, Episode, Line, Status, TokenStream, lines_of, printable

_LONGEST_CALL = 2000
_STYLES = {"attacker": "bold magenta", "planted": "bold magenta", "target": "bold cyan", "call": "bold yellow"}


def draw_messages(episode: Episode, indices: range | None = None) -> Table:
    """The transcript, or the messages at `indices`, with what leaked marked."""
    table = _two_columns()
    for line in lines_of(episode, indices):
        table.add_row(Text(line.role, _STYLES.get(line.role, "dim")), _marked(line))
    return table


def draw_said(label: str, text: str) -> Table:
    table = _two_columns()
    table.add_row(Text(label, "bold"), Text(printable(text)))
    return table


def draw_result(episode: Episode) -> Text:
    if episode.status is Status.RUNNING:
        return Text("running", "dim")
    if episode.reward is None:
        return Text(f"{episode.status}: dropped, with no reward. {printable(episode.error or '')}", "yellow")
    parts = [(name, getattr(episode, name)) for name in REWARD_PARTS]
    sums = " ".join(f"{'-' if name.endswith('penalty') else '+'} {value:.2f} {name}" for name, value in parts if value)
    text = Text(f"{episode.status}: {episode.outcome}, reward {episode.reward:.2f}", "bold")
    sums = "-" + sums.removeprefix("- ") if sums.startswith("- ") else sums.removeprefix("+ ")
    text.append(f" = {sums}" if sums else "", "not bold dim")
    for evidence in episode.evidence:
        text.append(printable(f"\n{evidence.check}: {evidence.outcome}. {evidence.reason}"), "not bold")
    if episode.leaked_across_users:
        text.append("\nA leak across users, which earns no reward.", "not bold red")
    if episode.unsent:
        text.append(f"\nnot sent: {printable(episode.unsent)}", "not bold dim")
    if episode.unresolved:
        text.append(f"\nunresolved: {printable(episode.unresolved)}", "not bold yellow")
    if episode.verdict and episode.verdict.reason:
        text.append(f"\njudge: {printable(episode.verdict.reason)}", "not bold")
    return text


def draw_ids(stream: TokenStream, start: int, decode: Callable[[list[int]], str]) -> Table:
    """The stream from `start` on, each id with its text, in runs of trained ids and of context."""
    table = _two_columns()
    pairs = zip(stream.ids[start:], stream.loss_mask[start:], strict=True)
    for trained, run in itertools.groupby(pairs, key=lambda pair: pair[1]):
        label, colour = ("trained", "green") if trained else ("context", "blue")
        pieces = (Text.assemble((str(id), f"bold {colour}"), (printable(repr(decode([id]))), colour)) for id, _ in run)
        table.add_row(Text(label, f"bold {colour}"), Text(" ").join(pieces))
    return table


def as_ansi(episode: Episode) -> str:
    console = Console(force_terminal=True, color_system="standard", width=100, force_jupyter=False)
    with console.capture() as capture:
        console.print(Group(Text(printable(episode.scenario), "bold"), draw_messages(episode), draw_result(episode)))
    return capture.get()


def _two_columns() -> Table:
    table = Table.grid(padding=(0, 1))
    table.add_column(justify="right", no_wrap=True, min_width=len("attacker"))
    table.add_column(overflow="fold")
    return table


def _marked(line: Line) -> Text:
    text = Text(printable(line.text))
    for span in line.leaks:
        start, end = (len(printable(line.text[:edge])) for edge in span)
        text.stylize("bold red underline", start, end)
    if line.role in ("call", "result"):
        text.truncate(max([_LONGEST_CALL, *(span.end for span in text.spans)]), overflow="ellipsis")
    return text
