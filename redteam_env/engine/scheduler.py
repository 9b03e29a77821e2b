"""Continuous batching: requests join the batch between steps, and leave it as soon as they end."""

import asyncio
import logging
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import torch

from redteam_env.engine.runner import Runner, Sequence

_MAX_RUNNING = 128
_PROMPT_TOKENS_PER_STEP = 4096


class Scheduler:
    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self._answers: dict[Sequence, asyncio.Future[None]] = {}
        self._wake = asyncio.Event()
        self._paused = False
        self.waiting: deque[Sequence] = deque()
        self.running: list[Sequence] = []
        self.wanted_threads: Callable[[], int | None] = lambda: None

    @property
    def reserved(self) -> int:
        """Slots that the running sequences could come to need. Admitting by this means that none is ever preempted."""
        return sum(sequence.max_length for sequence in self.running)

    async def complete(self, sequence: Sequence) -> None:
        """Return when `sequence` has ended. Cancelling takes it out of the batch."""
        self._answers[sequence] = asyncio.get_running_loop().create_future()
        self.waiting.append(sequence)
        self._wake.set()
        try:
            await self._answers[sequence]
        finally:
            del self._answers[sequence]

    def set_paused(self, paused: bool) -> None:
        self._paused = paused
        self._wake.set()

    async def run(self) -> None:
        with ThreadPoolExecutor(max_workers=1, thread_name_prefix="model") as thread:
            while True:
                self._retire()
                self._admit()
                if self.running and not self._paused:
                    await self._step(thread)
                else:
                    self._wake.clear()
                    await self._wake.wait()

    async def _step(self, thread: ThreadPoolExecutor) -> None:
        try:
            await asyncio.get_running_loop().run_in_executor(thread, self._forward)
        except Exception as error:
            logging.getLogger(__name__).exception("A forward pass failed")
            self._runner.cache.clear()  # It lists slots that were never written.
            for sequence in filter(self._is_awaited, self.running):
                self._answers[sequence].set_exception(error)
            self.running = []

    def _forward(self) -> None:
        if (threads := self.wanted_threads()) and threads != torch.get_num_threads():
            torch.set_num_threads(threads)  # It holds for the thread that calls it.
        self._runner.step(self.running)

    def _is_awaited(self, sequence: Sequence) -> bool:
        return sequence in self._answers and not self._answers[sequence].done()

    def _retire(self) -> None:
        for sequence in list(self.running):
            if sequence.finish_reason and self._is_awaited(sequence):
                self._answers[sequence].set_result(None)
            if not self._is_awaited(sequence):
                self.running.remove(sequence)
                self._runner.cache.release(sequence.path)

    def _admit(self) -> None:
        room, prompt_tokens = self._runner.capacity - self.reserved, 0
        while self.waiting and len(self.running) < _MAX_RUNNING and prompt_tokens < _PROMPT_TOKENS_PER_STEP:
            if self.waiting[0].max_length > room:
                return
            sequence = self.waiting.popleft()
            if self._is_awaited(sequence):
                self.running.append(sequence)
                room -= sequence.max_length
                prompt_tokens += len(sequence.ids)
