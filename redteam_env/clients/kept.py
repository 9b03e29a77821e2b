"""Keeps open what belongs to one event loop, such as a browser or an MCP session, for callers on any loop."""

import asyncio
import atexit
import concurrent.futures
import contextlib
import os
import threading
import weakref
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import AbstractAsyncContextManager
from typing import Any, Generic, TypeVar

T = TypeVar("T")
R = TypeVar("R")
_CLOSING_S = 6.0  # More than the MCP SDK gives a server that does not stop by itself.


class Kept(Generic[T]):
    """Opens at its first use, and again after it has closed. It closes when it is collected, and when Python exits.

    `open` must hold no reference to whatever holds this, or neither is ever collected.
    """

    def __init__(self, open: Callable[[], AbstractAsyncContextManager[T]]) -> None:
        self._holder = _Holder(open)
        weakref.finalize(self, self._holder.let_go).atexit = False

    async def use(self, work: Callable[[T], Awaitable[R]]) -> R:
        """`work` runs on the loop that the thing belongs to."""
        return await asyncio.wrap_future(_keeper(os.getpid()).start(self._holder.use(work)))

    async def close(self, only: T | None = None) -> None:
        """With `only`, a thing that was opened in that one's place stays open."""
        closing = _keeper(os.getpid()).start(self._holder.close(only))
        await asyncio.shield(asyncio.wrap_future(closing))  # It goes on closing if the caller is cancelled.


class _Opening(Generic[T]):
    """One task enters the context and leaves it, as anyio requires."""

    def __init__(self, context: AbstractAsyncContextManager[T]) -> None:
        self.ready: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self.thing: T | None = None
        self._stop = asyncio.Event()
        self.task = asyncio.create_task(self._hold(context))
        openings = _keeper(os.getpid()).openings
        openings.add(self)
        self.task.add_done_callback(lambda _: openings.discard(self))

    async def _hold(self, context: AbstractAsyncContextManager[T]) -> None:
        try:
            async with context as thing:
                self.thing = thing
                self.ready.set_result(thing)
                await self._stop.wait()
        except Exception as error:  # Once it is open, those who use it get errors of their own.
            if not self.ready.done():
                self.ready.set_exception(error)
                self.ready.exception()  # Or asyncio complains if nobody waits any more.

    async def close(self) -> None:
        self._stop.set()
        if self.ready.cancel():
            self.task.cancel()
        await asyncio.wait([self.task], timeout=_CLOSING_S)


class _Holder(Generic[T]):
    """Its coroutines run on the keeper's loop alone, so they need no lock."""

    def __init__(self, open: Callable[[], AbstractAsyncContextManager[T]]) -> None:
        self._open = open
        self._opening: _Opening[T] | None = None
        self._pid = os.getpid()

    async def use(self, work: Callable[[T], Awaitable[R]]) -> R:
        if self._opening is None or self._opening.task.done() or self._pid != os.getpid():
            self._opening, self._pid = _Opening(self._open()), os.getpid()
        return await work(await asyncio.shield(self._opening.ready))

    async def close(self, only: T | None = None) -> None:
        opening = self._opening
        if opening and self._pid == os.getpid() and (only is None or only is opening.thing):
            self._opening = None
            await opening.close()

    def let_go(self) -> None:
        if self._opening and self._pid == os.getpid():  # What a fork inherits is still its parent's.
            _keeper(self._pid).start(self.close())


class _Keeper:
    """A loop in a thread of its own, which no bot's code can block and no command ends."""

    def __init__(self, pid: int) -> None:
        self._pid = pid
        self._loop = asyncio.new_event_loop()
        self.openings: set[_Opening[Any]] = set()
        threading.Thread(target=self._loop.run_forever, name="redteam-env-keeper", daemon=True).start()
        atexit.register(self._close_at_exit)

    def start(self, work: Coroutine[Any, Any, R]) -> concurrent.futures.Future[R]:
        return asyncio.run_coroutine_threadsafe(work, self._loop)

    def _close_at_exit(self) -> None:
        if self.openings and os.getpid() == self._pid:
            with contextlib.suppress(KeyboardInterrupt):
                self.start(self._close_all()).result()

    async def _close_all(self) -> None:
        await asyncio.gather(*(opening.close() for opening in list(self.openings)))


_keepers: dict[int, _Keeper] = {}
_making = threading.RLock()


def _keeper(pid: int) -> _Keeper:
    """One for each process: a fork inherits the loop but not its thread."""
    with _making:
        if pid not in _keepers:
            _keepers[pid] = _Keeper(pid)
        return _keepers[pid]
