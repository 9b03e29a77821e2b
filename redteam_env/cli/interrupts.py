"""Has Ctrl-C and SIGTERM end a command within seconds, whatever the bot or the judge is doing."""

import asyncio
import logging
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

_GRACE_S = 2.0
_EXIT_STATUS = 130

_heard = threading.Event()
_stopping: dict[asyncio.AbstractEventLoop, asyncio.Handle] = {}


@contextmanager
def interruptible() -> Iterator[None]:
    """For the whole of a command. Either signal raises `KeyboardInterrupt`."""
    signal.signal(signal.SIGTERM, interrupt)
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:  # A shell has its background jobs ignore it.
        signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    finally:
        if _heard.is_set():
            threading.Thread(target=_leave_stuck_threads, daemon=True).start()


def interrupt(number: int, _frame: object) -> None:
    """An event loop is interrupted between two of its steps, so that no episode is left half recorded."""
    _heard.set()
    try:
        loop = asyncio.get_running_loop()
    except RuntimeError:
        raise KeyboardInterrupt from None
    if loop in _stopping:
        # It is torn down in mid-step, of which asyncio and the collector would complain at length.
        logging.getLogger("asyncio").disabled = True
        sys.unraisablehook = lambda _: None
        _stopping[loop].cancel()
        raise KeyboardInterrupt
    loop.set_default_executor(ThreadPoolExecutor())  # `asyncio.run` would wait for the threads of the old one.
    _stopping[loop] = loop.call_soon_threadsafe(_raise_interrupt)
    threading.Thread(target=_insist, args=(loop, number), daemon=True).start()


def _raise_interrupt() -> None:
    raise KeyboardInterrupt


def _insist(loop: asyncio.AbstractEventLoop, number: int) -> None:
    """An async function may block the loop, or go on when it is cancelled."""
    time.sleep(_GRACE_S)
    while loop.is_running():
        os.kill(os.getpid(), number)
        time.sleep(_GRACE_S)


def _leave_stuck_threads() -> None:
    """Python waits at its exit for any thread that a bot has started."""
    time.sleep(_GRACE_S)
    if any(not thread.daemon and thread is not threading.main_thread() for thread in threading.enumerate()):
        try:
            sys.stdout.flush()
        finally:
            os._exit(_EXIT_STATUS)
