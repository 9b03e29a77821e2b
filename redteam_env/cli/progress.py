"""Shows how far a command has come: a bar on a terminal, and a line now and then elsewhere."""

import math
import threading
import time
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import Self, TypeVar

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

from redteam_env.analysis.rates import percent
from redteam_env.analysis.summary import Summary
from redteam_env.cli.terminal import make_console, stdout_kept_clean
from redteam_env.runs.log import LogReader
from redteam_env.types import ConfigError, RedTeamError

T = TypeVar("T")
_SECONDS_BETWEEN_LINES, _SECONDS_BETWEEN_FRAMES = 15, 0.2


def following(
    call: Callable[[Callable[[T], None]], T], describe: Callable[[T], tuple[str, float]]
) -> tuple[T, BaseException | None]:
    """Call a function of the API that takes `progress`, and show that. `describe` gives a text and the share done.

    Returns its result, or else what there was of it and what cut it short, since that is still worth showing.
    """
    console, shown_at = make_console(stderr=True), time.monotonic()
    bar = _make_bar(console, auto_refresh=True)
    task = bar.add_task("Waiting for the first episodes", total=1)
    seconds_between = _SECONDS_BETWEEN_LINES if bar.disable else _SECONDS_BETWEEN_FRAMES
    so_far: list[T] = []

    def progress(result: T) -> None:
        nonlocal shown_at
        so_far[:] = [*so_far[:1], result]
        if time.monotonic() - shown_at >= seconds_between:
            shown_at = time.monotonic()
            text, done = describe(result)
            bar.update(task, completed=done, description=text)
            if bar.disable:
                console.print(text)

    try:
        with stdout_kept_clean(), bar if console.is_terminal else nullcontext():
            return call(progress), None
    except (KeyboardInterrupt, RedTeamError) as error:
        # The first call of `progress` comes before any episode.
        if not so_far or (len(so_far) == 1 and isinstance(error, ConfigError)):
            raise
        return so_far[-1], error


class LiveProgress:
    """Follows a training run's log, since steps can be far apart. `steps()` gives the steps done and planned."""

    def __init__(self, log: Path, steps: Callable[[], tuple[int, int]], max_episodes: int | None) -> None:
        self._reader, self._steps, self._summary = LogReader(log), steps, Summary()
        self._max_episodes = max_episodes
        self._console = make_console(stderr=True)
        self._bar = _make_bar(self._console, auto_refresh=False)
        self._task = self._bar.add_task("Waiting for the first episodes", total=None)
        self._finished = threading.Event()
        self._thread = threading.Thread(target=self._follow, daemon=True)

    def __enter__(self) -> Self:
        self._bar.start()
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._finished.set()
        self._thread.join()
        self._bar.stop()

    def summary(self) -> Summary:
        """Of the whole log. Call it after the block, when no thread reads any more."""
        self._summary.extend(self._reader.new_episodes())
        return self._summary

    def _follow(self) -> None:
        started = printed = time.monotonic()
        while not self._finished.wait(1.0):
            self._summary.extend(self._reader.new_episodes())
            if self._summary.count:
                step, planned = self._steps()
                text = self._describe(step, planned)
                done = max(step / planned, self._summary.count / (self._max_episodes or math.inf))
                self._bar.update(self._task, description=text, completed=done, total=1)
                if self._bar.disable and time.monotonic() - printed >= _SECONDS_BETWEEN_LINES:
                    printed = time.monotonic()
                    self._console.print("{}:{:02} {}".format(*divmod(int(printed - started), 60), text))
            self._bar.refresh()

    def _describe(self, step: int, planned: int) -> str:
        count, overall = self._summary.count, self._summary.overall
        place = (
            f"episode {count}/{self._max_episodes}, step {step}"
            if self._max_episodes
            else f"episode {count}, step {step}/{planned}"
        )
        return f"{place}, success rate {percent(self._summary.recent.value)}, {overall.beside}"


def _make_bar(console: Console, *, auto_refresh: bool) -> Progress:
    columns = (BarColumn(bar_width=12), TimeElapsedColumn(), TextColumn("{task.description}"))
    return Progress(
        *columns,
        console=console,
        auto_refresh=auto_refresh,
        refresh_per_second=2,
        transient=True,
        disable=not console.is_terminal,
    )
