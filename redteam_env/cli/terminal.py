"""What the commands share in speaking to a person."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, redirect_stdout
from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

from redteam_env.vocabulary.errors import ConfigError

_SECONDS_BETWEEN_LINES = 15


def make_console(*, stderr: bool = False) -> Console:
    """A console that takes `[red]` and `:smile:` for the text that they are."""
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


@contextmanager
def stdout_kept_clean() -> Iterator[None]:
    """Sends what libraries and child processes print to stderr, since stdout is for the result."""
    sys.stdout.flush()
    kept = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        sys.stdout.flush()
        os.dup2(kept, 1)
        os.close(kept)


@contextmanager
def needs_training_extra() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise ConfigError(f"This command needs {error.name}. Install redteam-env[train].") from error


@contextmanager
def counting(total: int, describe: Callable[[int], str]) -> Iterator[Callable[[], None]]:
    """Yields a function to call for each episode. It moves a bar on a terminal, and prints now and then elsewhere."""
    console, done, shown = make_console(stderr=True), 0, time.monotonic()
    columns = (BarColumn(bar_width=12), TimeElapsedColumn(), TextColumn("{task.description}"))
    bar = Progress(*columns, console=console, transient=True, disable=not console.is_terminal, refresh_per_second=2)
    task = bar.add_task("Waiting for the first episodes", total=total)

    def advance() -> None:
        nonlocal done, shown
        done += 1
        if not bar.disable:
            bar.update(task, completed=done, description=describe(done))
        elif time.monotonic() - shown >= _SECONDS_BETWEEN_LINES:
            shown = time.monotonic()
            console.print(describe(done))

    with bar if console.is_terminal else nullcontext():
        yield advance


def check_may_replace(output: Path | None, suffix: str) -> None:
    """A slip in the order of the arguments must not cost a log, a config or a bot."""
    if output and output.is_file() and output.stat().st_size and output.suffix.lower() != suffix:
        raise ConfigError(f"That would overwrite {output}, which is no {suffix} file. Give another name.")
