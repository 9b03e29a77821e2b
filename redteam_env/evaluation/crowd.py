"""Plays many episodes at once."""

import asyncio
import contextlib
import resource
from collections.abc import Awaitable, Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")
_FILES_PER_EPISODE, _OTHER_FILES = 4, 256


async def for_each(items: Iterable[T], work: Callable[[T], Awaitable[object]], at_once: int) -> None:
    """Takes the items as it needs them. The first failure cancels the rest, and is raised."""
    remaining = iter(items)

    async def worker() -> None:
        try:
            for item in remaining:
                await work(item)
        except Exception:
            for task in workers:  # Here, before any other can go on and log another line.
                task.cancel()
            raise

    workers = [asyncio.create_task(worker()) for _ in range(at_once)]
    for ending in await asyncio.gather(*workers, return_exceptions=True):
        if isinstance(ending, Exception):
            raise ending


def make_room(at_once: int) -> None:
    """Each episode in flight holds a socket to each party, or a thread if one of them is a sync function."""
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(at_once + 4))
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = at_once * _FILES_PER_EPISODE + _OTHER_FILES
    if 0 <= soft < wanted:
        with contextlib.suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (min(wanted, hard) if hard >= 0 else wanted, hard))
