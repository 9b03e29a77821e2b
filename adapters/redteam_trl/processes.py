"""Keeps the trainer's processes in step, and mends TRL's handles on the rollout process and the server."""

import json
import multiprocessing
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from multiprocessing.context import SpawnProcess
from multiprocessing.queues import Queue
from pathlib import Path
from types import SimpleNamespace
from typing import Any, TypeVar, cast

import requests
import torch.distributed as dist
from trl.generation.async_vllm_client import AsyncVLLMClient

from redteam_env import BudgetSpent, ConfigError, MeasurementError, RedTeamError

T = TypeVar("T")


class Ranks:
    """The trainer processes. One that raised alone would leave the others waiting in a collective.

    With one process, each method just calls its function.
    """

    def __init__(self) -> None:
        self._count = dist.get_world_size() if dist.is_initialized() else 1
        self.index = dist.get_rank() if self._count > 1 else 0
        self.is_main = self.index == 0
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
        failure = failure or next(filter(None, failures), None)
        if failure:
            vars(failure)["_on_every_rank"] = True
            raise failure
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

    def in_step_after(self, failure: BaseException) -> bool:
        """Whether the others have come to the same place, so that a collective is safe."""
        return self._count == 1 or is_shared(failure)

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
        taken = [number for number in signals if _only_interrupts(handlers[number])]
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


def _only_interrupts(handler: object) -> bool:
    """Python's handler and the `redteam` command's do. A user's own is left in place."""
    return handler is signal.default_int_handler or getattr(handler, "__module__", "").startswith("redteam_env.")


def _sendable(failure: BaseException) -> BaseException:
    try:
        return cast(BaseException, pickle.loads(pickle.dumps(failure)))
    except Exception:
        return RuntimeError(f"On rank {dist.get_rank()}: {failure!r}")


_TIMEOUT_S = 120  # TRL's is half an hour, which only whole weights can need.


class AdapterClient(AsyncVLLMClient):
    """TRL's client for sending new weights, which holds a failure back until `raise_if_failed`.

    TRL calls the server between barriers, on the main rank only.
    """

    def __init__(self, url: str, timeout_s: float) -> None:
        super().__init__(url, min(timeout_s, _TIMEOUT_S))
        self._failure: RedTeamError | None = None
        for name in ("load_lora_adapter", "unload_lora_adapter"):
            setattr(self, name, partial(self._attempt, getattr(self, name)))

    def pause(self) -> None:
        """Each version has a name of its own, and changes no request that is under way. So sampling goes on."""

    def resume(self) -> None:
        """It was not paused."""

    def raise_if_failed(self) -> None:
        if self._failure:
            raise self._failure

    def _attempt(self, call: Callable[..., None], *args: Any) -> None:
        if self._failure:
            return
        try:
            call(*args)
        except requests.RequestException as error:
            self._failure = MeasurementError(f"The attacker's server stopped answering: {error}")
        except RuntimeError:  # TRL takes a 404 for a missing route, but the route has been checked.
            advice = "Put the run folder on a file system that it shares, under the same path"
            self._failure = ConfigError(f"The attacker's server cannot read {args[-1]}. {advice}.")
        except Exception as error:  # TRL's for any other status.
            self._failure = MeasurementError(f"The attacker's server refused new weights. {error}")


_KINDS = {"ConfigError": ConfigError, "BudgetSpent": BudgetSpent}
_ROOM = 16_384


class StopReason:
    """How the rollout process tells the trainer why to stop. TRL would pass on any error as a bare `RuntimeError`."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / ".stop-reason"

    def reserve(self) -> None:
        """Take the room for a reason now, since that reason may be a full disk."""
        self.path.write_bytes(b" " * _ROOM)

    def give(self, reason: RedTeamError) -> None:
        with self.path.open("r+b", buffering=0) as file:
            file.write(json.dumps([type(reason).__name__, str(reason)[:1200]]).encode())

    def raise_if_given(self) -> None:
        try:
            kind, message = json.loads(self.path.read_bytes())
        except ValueError:
            return  # Still blank, or half written.
        raise _KINDS.get(kind, MeasurementError)(message)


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
        # A child inherits its thread's mask. And on a thread, Ctrl-C cannot cut the start short and lose the child.
        with ThreadPoolExecutor(1) as thread:
            thread.submit(signal.pthread_sigmask, signal.SIG_BLOCK, {signal.SIGINT})
            thread.submit(super().start).result()


def mend(worker: Any) -> None:
    """Call it before the worker starts."""
    worker.rollout_buffer = CountedQueue()
    if sys.platform != "win32":
        worker._mp_ctx = SimpleNamespace(Process=_DeafProcess)
    trls_start = worker.start

    def start() -> None:
        try:
            trls_start()
        except KeyboardInterrupt:
            if worker._process and worker._process.is_alive():
                worker._process.kill()  # It has played nothing yet, and TRL would wait for it to finish loading.
            raise

    worker.start = start
