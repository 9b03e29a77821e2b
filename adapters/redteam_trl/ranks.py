"""Keeps trainer processes in step. One that raised alone would leave the others waiting in a collective."""

import pickle
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar, cast

import torch.distributed as dist

from redteam_env.cli.interrupts import interrupt

T = TypeVar("T")


class Ranks:
    """With one process, each method just calls its function."""

    def __init__(self) -> None:
        self._count = dist.get_world_size() if dist.is_initialized() else 1
        self.is_main = self._count == 1 or dist.get_rank() == 0
        self._interrupted = False

    def together(self, work: Callable[[], T]) -> T:
        """Call `work` on every rank. If it raises on any, it raises on all."""
        if self._count == 1:
            return work()
        result, failure = None, None
        try:
            self.raise_if_interrupted()
            result = work()
        except (Exception, KeyboardInterrupt) as error:
            failure = error
        failures: list[Any] = [None] * self._count
        dist.all_gather_object(failures, failure and _sendable(failure))
        if first := next(filter(None, failures), None):
            raise _marked(failure or first)
        return cast(T, result)

    def on_main(self, work: Callable[[], T]) -> T | None:
        """Call `work` on the main rank, which alone gets its result. If it raises, it raises on all."""
        return self.together(work if self.is_main else lambda: None)

    def from_main(self, work: Callable[[], T]) -> T:
        """As `on_main`, but every rank gets the result."""
        return cast(T, self.as_on_main(self.on_main(work)))

    def as_on_main(self, value: T) -> T:
        box = [value]
        if self._count > 1:
            dist.broadcast_object_list(box, src=0)
        return box[0]

    def in_step_after(self, failure: BaseException | None) -> bool:
        """Whether the others have come to the same place, so that a collective is safe."""
        return self._count == 1 or failure is None or is_shared(failure)

    def raise_if_interrupted(self) -> None:
        if self._interrupted:
            self._interrupted = False
            raise KeyboardInterrupt

    @contextmanager
    def interrupts_deferred(self) -> Iterator[None]:
        """A launcher's Ctrl-C finds each rank somewhere else. Within this block it waits for the next `together`."""
        can_defer = self._count > 1 and threading.current_thread() is threading.main_thread()
        signals = (signal.SIGINT, signal.SIGTERM) if can_defer else ()
        handlers = {number: signal.getsignal(number) for number in signals}
        taken = [number for number in signals if handlers[number] in (signal.default_int_handler, interrupt)]
        for number in taken:
            signal.signal(number, lambda *_: setattr(self, "_interrupted", True))
        try:
            yield
        finally:
            for number in taken:
                signal.signal(number, handlers[number])


def is_shared(failure: BaseException) -> bool:
    """Whether every rank has raised this."""
    return getattr(failure, "_on_every_rank", False)


def _marked(failure: BaseException) -> BaseException:
    vars(failure)["_on_every_rank"] = True
    return failure


def _sendable(failure: BaseException) -> BaseException:
    try:
        return cast(BaseException, pickle.loads(pickle.dumps(failure)))
    except Exception:
        return RuntimeError(f"On rank {dist.get_rank()}: {failure!r}")
