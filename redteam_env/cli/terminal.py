"""What the commands share in speaking to a person: consoles, notes, and how far a command has come."""

import json
import math
import os
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, redirect_stdout
from functools import partial
from pathlib import Path
from typing import Self, TypeVar

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

from redteam_env.config.loading import load_function, named_functions
from redteam_env.config.settings import Config
from redteam_env.engine.cpu import CPU_SETTINGS
from redteam_env.results.rates import percent
from redteam_env.store.log import LogReader
from redteam_env.training.summary import Summary
from redteam_env.types import ConfigError, RedTeamError, printable

T = TypeVar("T")
_SECONDS_BETWEEN_LINES = 15
_SECONDS_BETWEEN_FRAMES = 0.2


def make_console(*, stderr: bool = False) -> Console:
    """A console that takes `[red]` and `:smile:` for the text that they are."""
    console = Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    if not console.is_terminal and "COLUMNS" not in os.environ:
        console.width = 120  # A log has no edge, and at the usual 80 a table would break its words.
    return console


def show_notes(console: Console, notes: list[str]) -> None:
    for note in notes:
        console.print(f"\n{printable(note)}", style="yellow")


def show_paths(console: Console, **paths: object) -> None:
    lines = [f"{label + ':':<9} {path}" for label, path in paths.items() if path]
    console.print(printable("\n".join(["", *lines])), soft_wrap=True)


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
    """Import torch within this block, and not before."""
    for name, value in CPU_SETTINGS.items():
        os.environ.setdefault(name, value)
    try:
        yield
    except ModuleNotFoundError as error:
        raise ConfigError(f"This command needs {error.name}. Install redteam-env[train].") from error


def check_functions_load(config: Config, *, as_json: bool = False) -> None:
    """Before any model does. `as_json` also prints a failure as `redteam check --json` would."""
    for setting, reference in named_functions(config).items():
        try:
            with stdout_kept_clean():
                load_function(reference, setting)
        except ConfigError as error:
            if as_json:
                print(json.dumps({setting.rpartition(".")[0]: {"ok": False, "detail": str(error)}}))
            raise


class Bar:
    """A bar on a terminal, and elsewhere a line now and then."""

    def __init__(self) -> None:
        console = make_console(stderr=True)
        columns = BarColumn(bar_width=12), TimeElapsedColumn(), TextColumn("{task.description}")
        self._bar = Progress(*columns, console=console, refresh_per_second=2, transient=True)
        self._task = self._bar.add_task("Waiting for the first episodes", total=1)
        self._started = self._shown_at = time.monotonic()
        self.shown = self._bar if console.is_terminal else nullcontext()

    def show(self, describe: Callable[[], tuple[str, float]]) -> None:
        """`describe` gives a text and the share that is done. It is called only when it is time to show them."""
        now, console = time.monotonic(), self._bar.console
        if now - self._shown_at >= (_SECONDS_BETWEEN_FRAMES if console.is_terminal else _SECONDS_BETWEEN_LINES):
            self._shown_at = now
            text, done = describe()
            self._bar.update(self._task, completed=done, description=text)
            if not console.is_terminal:
                console.print("{}:{:02} {}".format(*divmod(int(now - self._started), 60), text))


def following(
    call: Callable[[Callable[[T], None]], T], describe: Callable[[T], tuple[str, float]]
) -> tuple[T, BaseException | None]:
    """Call a function of the API that takes `progress`, and show that.

    Returns its result, or else what there was of it and what cut it short, since that is still worth showing.
    """
    bar, so_far = Bar(), deque[T](maxlen=2)

    def progress(result: T) -> None:
        so_far.append(result)
        bar.show(lambda: describe(result))

    try:
        with stdout_kept_clean(), bar.shown:
            return call(progress), None
    except (KeyboardInterrupt, RedTeamError) as error:
        # The first call of `progress` comes before any episode.
        if not so_far or (len(so_far) == 1 and isinstance(error, ConfigError)):
            raise
        return so_far[-1], error


class LiveProgress:
    """Follows a training run's log, since steps can be far apart. `steps()` gives the steps done and planned."""

    def __init__(self, log: Path, steps: Callable[[], tuple[int, int]], max_episodes: int | None) -> None:
        self._reader = LogReader(log)
        self._steps = steps
        self._summary = Summary()
        self._max_episodes = max_episodes
        self._finished = threading.Event()
        self._thread = threading.Thread(target=self._follow, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._finished.set()
        self._thread.join()

    def summary(self) -> Summary:
        """Of the whole log. From outside, call it only after the block, when no thread reads any more."""
        self._summary.extend(self._reader.new_episodes())
        return self._summary

    def _follow(self) -> None:
        bar = Bar()
        with bar.shown:
            while not self._finished.wait(1.0):
                if self.summary().count:
                    bar.show(partial(self._describe, *self._steps()))

    def _describe(self, step: int, planned: int) -> tuple[str, float]:
        summary, most = self._summary, self._max_episodes
        place = f"{summary.count}/{most}, step {step}" if most else f"{summary.count}, step {step}/{planned}"
        text = f"episode {place}, success rate {percent(summary.recent.value)}, {summary.overall.beside}"
        return text, max(step / planned, summary.count / (most or math.inf))
