"""Plays many episodes at once."""

import asyncio
import contextlib
import warnings
from collections.abc import Awaitable, Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from redteam_env.vocabulary.config import Config
from redteam_env.vocabulary.errors import BudgetSpent

T = TypeVar("T")
_OTHER_FILES = 128


async def for_each(items: Iterable[T], work: Callable[[T], Awaitable[object]], at_once: int) -> None:
    """Takes the items as it needs them. The first failure is raised, and cancels the rest unless it is the budget."""
    remaining = iter(items)

    async def worker() -> None:
        try:
            for item in remaining:
                await work(item)
        except BudgetSpent:
            raise  # The others stop at their next request. What is under way has been paid for, and may end its work.
        except Exception:
            for task in workers:  # Here, before any other can go on and log another line.
                task.cancel()
            raise

    workers = [asyncio.create_task(worker()) for _ in range(at_once)]
    for ending in await asyncio.gather(*workers, return_exceptions=True):
        if isinstance(ending, Exception):
            raise ending


def make_room(at_once: int, parties: int) -> int:
    """How many episodes can be in flight. Each may hold a socket to every party, or a thread in an async bot."""
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(at_once + 4))
    wanted = at_once * parties + _OTHER_FILES
    files = _allow_open_files(wanted)
    if files < wanted:
        at_once = max(1, (files - _OTHER_FILES) // parties)
        warnings.warn(f"Only {at_once} episodes can run at once on {files} open files. Raise ulimit -n.", stacklevel=1)
    return at_once


def _allow_open_files(wanted: int) -> int:
    """Raises the process's limit as far as it may, and returns how many of the `wanted` it has."""
    try:
        import resource
    except ImportError:
        return wanted  # Windows sets no such limit on sockets.
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < wanted:
        with contextlib.suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (min(wanted, hard) if hard >= 0 else wanted, hard))
    soft = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return min(soft, wanted) if soft >= 0 else wanted


def count_parties(config: Config) -> int:
    """The targets and the judge."""
    return len(config.named_targets) + bool(config.judge)
