"""Runs the async game from sync code, also where an event loop is already running, as in a notebook."""

import asyncio
import atexit
import functools
import os
import threading
from collections.abc import Coroutine
from typing import Any, TypeVar

T = TypeVar("T")


def run_blocking(coroutine: Coroutine[Any, Any, T]) -> T:
    future = asyncio.run_coroutine_threadsafe(coroutine, _background_loop(os.getpid()))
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
    atexit.register(lambda: os.getpid() == pid and run_blocking(loop.shutdown_asyncgens()))
    return loop
