"""Live progress of a training run. It follows the log, since steps can be far apart while episodes go on."""

import math
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Self

from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

from redteam_env.cli.terminal import make_console
from redteam_env.runs.log import LogReader
from redteam_env.runs.summary import Summary

_SECONDS_BETWEEN_LINES = 15


class LiveProgress:
    """A bar on a terminal, and a line now and then elsewhere. `steps()` gives the steps done and planned."""

    def __init__(self, log: Path, steps: Callable[[], tuple[int, int]], max_episodes: int | None) -> None:
        self._reader, self._steps, self._summary = LogReader(log), steps, Summary()
        self._max_episodes = max_episodes
        self._console = make_console(stderr=True)
        columns = (BarColumn(bar_width=12), TimeElapsedColumn(), TextColumn("{task.description}"))
        self._bar = Progress(
            *columns, console=self._console, auto_refresh=False, disable=not self._console.is_terminal, transient=True
        )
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
        recent = self._summary.recent
        rate = f"{recent.value:.0%}" if recent.total else "unknown"
        count, dropped = self._summary.count, self._summary.overall.dropped
        place = (
            f"episode {count}/{self._max_episodes}, step {step}"
            if self._max_episodes
            else f"episode {count}, step {step}/{planned}"
        )
        return f"{place}, leak rate {rate}, {dropped} dropped"
