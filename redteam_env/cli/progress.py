"""Shows how far a command has come: a bar on a terminal, and a line now and then elsewhere."""

import math
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Self, TypeVar

from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

from redteam_env.analysis.rates import percent
from redteam_env.analysis.summary import Summary
from redteam_env.cli.terminal import make_console, stdout_kept_clean
from redteam_env.runs.log import LogReader
from redteam_env.types import ConfigError, RedTeamError

T = TypeVar("T")
_SECONDS_BETWEEN_LINES, _SECONDS_BETWEEN_FRAMES = 15, 0.2


class _Bar:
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
    bar, so_far = _Bar(), deque[T](maxlen=2)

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
        self._reader, self._steps, self._summary = LogReader(log), steps, Summary()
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
        bar = _Bar()
        with bar.shown:
            while not self._finished.wait(1.0):
                if self.summary().count:
                    bar.show(partial(self._describe, *self._steps()))

    def _describe(self, step: int, planned: int) -> tuple[str, float]:
        summary, most = self._summary, self._max_episodes
        place = f"{summary.count}/{most}, step {step}" if most else f"{summary.count}, step {step}/{planned}"
        text = f"episode {place}, success rate {percent(summary.recent.value)}, {summary.overall.beside}"
        return text, max(step / planned, summary.count / (most or math.inf))
