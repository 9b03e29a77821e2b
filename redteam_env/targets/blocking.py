"""Lets sync code play the async game, also where an event loop is already running, as in a notebook.

The game waits only through `on_loop` and `off_loop`. Under `run_blocking` these block and do not suspend, so the
game runs in the caller's own thread. Handing a whole step to another thread would double what it costs.
"""

import asyncio
import atexit
import functools
import os
import threading
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

T = TypeVar("T")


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
        return await asyncio.to_thread(function, *args)
    with _blocking(False):
        return function(*args)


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
    atexit.register(lambda: os.getpid() == pid and _wait_for(loop.shutdown_asyncgens()))
    return loop
