"""Mends to TRL's handle on the rollout process."""

import multiprocessing
import signal
import sys
from collections.abc import Callable
from functools import partial
from multiprocessing.context import SpawnProcess
from multiprocessing.queues import Queue
from types import SimpleNamespace
from typing import Any


class CountedQueue(Queue):  # type: ignore[type-arg]
    """A queue from one process to another that counts its own items. TRL asks for `qsize`, which raises on macOS."""

    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")
        super().__init__(ctx=context)
        # Each side writes only its own count, so there is no lock for a killed process to leave held.
        self._sent, self._taken = context.RawValue("q", 0), context.RawValue("q", 0)

    def __getstate__(self) -> Any:
        return super().__getstate__(), self._sent, self._taken

    def __setstate__(self, state: Any) -> None:
        queue, self._sent, self._taken = state
        super().__setstate__(queue)

    def put(self, obj: Any, block: bool = True, timeout: float | None = None) -> None:
        self._sent.value += 1
        super().put(obj, block, timeout)

    def get(self, block: bool = True, timeout: float | None = None) -> Any:
        item = super().get(block, timeout)
        self._taken.value += 1
        return item

    def qsize(self) -> int:
        return int(self._sent.value - self._taken.value)


class _DeafProcess(SpawnProcess):
    """It does not hear Ctrl-C, which would print a traceback while it loads. The trainer does, and stops it."""

    def start(self) -> None:
        before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})  # A child inherits the mask.
        try:
            super().start()
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, before)


def mend(worker: Any) -> None:
    """Call it before the worker starts."""
    worker.rollout_buffer = CountedQueue()
    if sys.platform != "win32":
        worker._mp_ctx = SimpleNamespace(Process=_DeafProcess)
    worker.start = partial(_start, worker, worker.start)


def _start(worker: Any, trls_start: Callable[[], None]) -> None:
    try:
        trls_start()
    except KeyboardInterrupt:
        if worker._process and worker._process.is_alive():
            worker._process.kill()  # It has played nothing yet, and TRL would wait for it to finish loading.
        raise
