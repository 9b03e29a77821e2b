"""Lets sync code play the async game, also where an event loop is already running, as in a notebook.

The game waits only through `on_loop` and `off_loop`. Under `run_blocking` these block and do not suspend, so the
game runs in the caller's own thread. Handing a whole step to another thread would double what it costs.
"""

import asyncio
import atexit
import concurrent.futures
import contextvars
import functools
import os
import queue
import threading
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

T = TypeVar("T")
_TIDY_UP_S = 2.0


class _Mode(threading.local):
    blocking = False


_mode = _Mode()


def run_blocking(game: Coroutine[Any, Any, T]) -> T:
    with _blocking(True):
        try:
            game.send(None)
        except StopIteration as finished:
            return finished.value
    game.close()
    raise RuntimeError("The game awaited something without on_loop() or off_loop().")


async def on_loop(work: Awaitable[T]) -> T:
    """Await what needs an event loop: on the caller's, or under `run_blocking` on one in the background."""
    return _wait_for(work) if _mode.blocking else await work


async def off_loop(function: Callable[..., T], *args: Any) -> T:
    """Call what may block: in a worker thread, or under `run_blocking` right here."""
    if not _mode.blocking:
        call = functools.partial(contextvars.copy_context().run, function, *args)
        return await asyncio.wrap_future(_workers(os.getpid()).submit(call))
    with _blocking(False):
        return function(*args)


class _Workers:
    """As many threads as there are calls at once. A `ThreadPoolExecutor` would not let a stuck bot's process end."""

    def __init__(self) -> None:
        self._calls: queue.SimpleQueue[tuple[Callable[[], Any], concurrent.futures.Future[Any]]] = queue.SimpleQueue()
        self._idle = threading.Semaphore(0)

    def submit(self, call: Callable[[], T]) -> concurrent.futures.Future[T]:
        future: concurrent.futures.Future[T] = concurrent.futures.Future()
        if not self._idle.acquire(blocking=False):
            threading.Thread(target=self._work, name="redteam-env-worker", daemon=True).start()
        self._calls.put((call, future))
        return future

    def _work(self) -> None:
        while True:
            self._run(*self._calls.get())
            self._idle.release()

    @staticmethod
    def _run(call: Callable[[], T], future: concurrent.futures.Future[T]) -> None:
        if not future.set_running_or_notify_cancel():
            return
        try:
            future.set_result(call())
        except StopIteration:  # An asyncio future cannot hold one, and would never end.
            future.set_exception(RuntimeError("StopIteration"))
        except BaseException as error:
            future.set_exception(error)


@functools.cache
def _workers(pid: int) -> _Workers:
    """One for each process: a fork inherits no threads."""
    return _Workers()


@contextmanager
def _blocking(blocking: bool) -> Iterator[None]:
    before, _mode.blocking = _mode.blocking, blocking
    try:
        yield
    finally:
        _mode.blocking = before


def _wait_for(work: Awaitable[T]) -> T:
    async def run() -> T:
        return await work

    future = asyncio.run_coroutine_threadsafe(run(), _background_loop(os.getpid()))
    try:
        return future.result()
    except BaseException:
        future.cancel()  # After Ctrl-C, the call must not go on unseen.
        raise


@functools.cache
def _background_loop(pid: int) -> asyncio.AbstractEventLoop:
    """One for each process: a fork inherits the loop but not its thread."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="redteam-env", daemon=True).start()
    atexit.register(_tidy_up, loop, pid)
    return loop


def _tidy_up(loop: asyncio.AbstractEventLoop, owner: int) -> None:
    if os.getpid() == owner:
        closing = asyncio.run_coroutine_threadsafe(loop.shutdown_asyncgens(), loop)
        concurrent.futures.wait([closing], _TIDY_UP_S)  # A stuck async bot may be blocking the loop.
