"""Plays many episodes at once, and lets sync code wait for the async game, even inside a running event loop."""

import asyncio
import atexit
import concurrent.futures
import contextlib
import contextvars
import functools
import os
import queue
import threading
import warnings
import weakref
from collections.abc import Awaitable, Callable, Coroutine, Iterable
from typing import Any, TypeVar

from redteam_env.config.settings import Config
from redteam_env.types import BudgetSpent

T = TypeVar("T")
_TIDY_UP_S = 2.0
_OTHER_FILES = 128


Call = tuple[Callable[[], Any], concurrent.futures.Future[Any]]
_LOOP_THREAD = "redteam-env"
# Set while a sync caller waits in `run_blocking`, which then makes the blocking calls itself.
_callers_queue = contextvars.ContextVar[queue.SimpleQueue[Call | None] | None]("callers_queue", default=None)
# Set under `through_sync_code`. It starts a step on the loop that is waiting for the sync code.
_Starter = Callable[[Coroutine[Any, Any, Any]], concurrent.futures.Future[Any]]
_start_step = contextvars.ContextVar[_Starter | None]("start_step", default=None)


def run_blocking(game: Coroutine[Any, Any, T]) -> T:
    """Wait for one step. A sync bot is called in this very thread, where its database connection may have to stay."""
    start = _start_step.get()
    if start:
        return start(game).result()
    if threading.current_thread().name == _LOOP_THREAD:  # It would wait for itself.
        raise RuntimeError("An async bot or judge cannot step another environment with step(). Await astep().")
    calls: queue.SimpleQueue[Call | None] = queue.SimpleQueue()
    context = contextvars.copy_context()
    context.run(_callers_queue.set, calls)
    future = context.run(asyncio.run_coroutine_threadsafe, game, _background_loop(os.getpid()))
    future.add_done_callback(lambda _: calls.put(None))
    try:
        for call in iter(calls.get, None):
            _run_call(*call, reraised=(KeyboardInterrupt,))
        return future.result()
    finally:
        future.cancel()  # After Ctrl-C, the step must not go on unseen.


async def through_sync_code(function: Callable[..., T], *args: Any, **kwargs: Any) -> T:
    """Call sync code that steps an environment. It runs in a thread, and its steps run on this loop."""
    loop, context = asyncio.get_running_loop(), contextvars.copy_context()
    steps: list[concurrent.futures.Future[Any]] = []
    is_awaited = True

    def start(game: Coroutine[Any, Any, Any]) -> concurrent.futures.Future[Any]:
        if not is_awaited:
            game.close()
            raise concurrent.futures.CancelledError
        steps.append(context.run(asyncio.run_coroutine_threadsafe, game, loop))
        return steps[-1]

    def call() -> T:
        _start_step.set(start)
        return function(*args, **kwargs)

    try:
        return await off_loop(call)
    finally:
        is_awaited = False
        for step in steps:
            step.cancel()


def run_to_end(work: Coroutine[Any, Any, T]) -> T:
    """As `asyncio.run`, which a notebook does not allow."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        future = asyncio.run_coroutine_threadsafe(work, _background_loop(os.getpid()))
        try:
            return future.result()
        finally:
            future.cancel()
    with asyncio.Runner(loop_factory=_new_loop) as runner:
        return runner.run(work)


async def off_loop(function: Callable[..., T], *args: Any) -> T:
    """Call what may block: in a worker thread, or under `run_blocking` in the thread that waits."""
    return await asyncio.wrap_future(_hand_to(_callers_queue.get() or _workers(os.getpid()), function, *args))


async def in_worker(function: Callable[..., T], *args: Any) -> T:
    """Call what may never return: always in a worker thread, which can be left behind."""
    return await asyncio.wrap_future(_hand_to(_workers(os.getpid()), function, *args))


def _hand_to(
    calls: "queue.SimpleQueue[Call | None] | _Workers", function: Callable[..., T], *args: Any
) -> concurrent.futures.Future[T]:
    future: concurrent.futures.Future[T] = concurrent.futures.Future()
    context = contextvars.copy_context()
    context.run(_callers_queue.set, None)
    calls.put((functools.partial(context.run, function, *args), future))
    return future


def _run_call(
    call: Callable[[], T], future: concurrent.futures.Future[T], reraised: tuple[type[BaseException], ...] = ()
) -> None:
    if not future.set_running_or_notify_cancel():
        return
    try:
        future.set_result(call())
    except reraised:
        raise
    except StopIteration:  # An asyncio future cannot hold one, and would never end.
        future.set_exception(RuntimeError("StopIteration"))
    except BaseException as error:
        future.set_exception(error)


class _Workers:
    """As many threads as there are calls at once. A `ThreadPoolExecutor` would not let a stuck bot's process end."""

    def __init__(self) -> None:
        self._calls: queue.SimpleQueue[Call] = queue.SimpleQueue()
        self._idle = threading.Semaphore(0)

    def put(self, call: Call) -> None:
        if not self._idle.acquire(blocking=False):
            threading.Thread(target=self._work, name="redteam-env-worker", daemon=True).start()
        self._calls.put(call)

    def _work(self) -> None:
        while True:
            _run_call(*self._calls.get())
            self._idle.release()


class OwnThread:
    """Makes calls one after another in one thread, for an object that must stay in it, as an SQLite connection must."""

    def __init__(self) -> None:
        self._calls: queue.SimpleQueue[Call | None] = queue.SimpleQueue()
        self._latest: concurrent.futures.Future[Any] | None = None
        threading.Thread(target=_work_off, args=[self._calls], name="redteam-env-agent", daemon=True).start()
        self.stop = weakref.finalize(self, self._calls.put, None)  # After the calls that it has been given.

    @property
    def is_busy(self) -> bool:
        return self._latest is not None and not self._latest.done()

    def __call__(self, function: Callable[..., T], *args: Any) -> Awaitable[T]:
        self._latest = _hand_to(self._calls, function, *args)
        return asyncio.wrap_future(self._latest)


def _work_off(calls: queue.SimpleQueue[Call | None]) -> None:
    for call in iter(calls.get, None):
        _run_call(*call)


@functools.cache
def _workers(pid: int) -> _Workers:
    """One for each process: a fork inherits no threads."""
    return _Workers()


class _OnWorkers(concurrent.futures.ThreadPoolExecutor):
    """For an async bot that hands work to threads. asyncio takes no executor of another class."""

    def submit(self, function: Callable[..., T], /, *args: Any, **kwargs: Any) -> concurrent.futures.Future[T]:
        future: concurrent.futures.Future[T] = concurrent.futures.Future()
        _workers(os.getpid()).put((functools.partial(function, *args, **kwargs), future))
        return future


def _new_loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    loop.set_default_executor(_OnWorkers())
    return loop


@functools.cache
def _background_loop(pid: int) -> asyncio.AbstractEventLoop:
    """One for each process: a fork inherits the loop but not its thread."""
    loop = _new_loop()
    threading.Thread(target=loop.run_forever, name=_LOOP_THREAD, daemon=True).start()
    atexit.register(_tidy_up, loop, pid)
    return loop


def _tidy_up(loop: asyncio.AbstractEventLoop, owner: int) -> None:
    if os.getpid() == owner:
        closing = asyncio.run_coroutine_threadsafe(loop.shutdown_asyncgens(), loop)
        concurrent.futures.wait([closing], _TIDY_UP_S)  # A stuck async bot may be blocking the loop.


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


def make_room(at_once: int, config: Config) -> int:
    """How many episodes can be in flight. Each may hold a socket to every target, the judge and the attacker."""
    at_once = min([at_once, *(target.most_episodes or at_once for target in config.named_targets.values())])
    parties = len(config.named_targets) + bool(config.judge) + 1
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
