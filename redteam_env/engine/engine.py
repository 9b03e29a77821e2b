"""One model and its adapters, by name. Requests join its batch between steps, and leave as soon as they end."""

import asyncio
import logging
import random
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Self

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer, PreTrainedModel, PreTrainedTokenizerBase

from redteam_env.engine.client import DEFAULT_MAX_MODEL_LEN, loading
from redteam_env.engine.cpu import within_quota
from redteam_env.engine.lora import Adapter
from redteam_env.engine.precision import fastest_dtype
from redteam_env.engine.runner import Runner, Sequence
from redteam_env.engine.sampling import SamplingParams

_MAX_RUNNING = 256
_PROMPT_TOKENS_PER_STEP = 4096
_CPU_CACHE_BYTES = 768 * 2**20
_GPU_CACHE_SHARE = 0.3  # A trainer may need the rest.
_NO_MEMORY = "The GPU has no memory left for even one request. Lower attacker.context_tokens or train.token_budget."


class Refusal(Exception):
    """A request that the engine will not serve, with the HTTP status that vLLM gives it."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class Scheduler:
    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self._answers: dict[Sequence, asyncio.Future[None]] = {}
        self._wake = asyncio.Event()
        self._paused = False
        self._most_running = _MAX_RUNNING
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
        except torch.OutOfMemoryError:
            if len(self.running) > 1:
                self._halve_the_batch()
            else:
                self._fail(Refusal(500, _NO_MEMORY))
        except Exception as error:
            logging.getLogger(__name__).exception("A forward pass failed")
            self._fail(error)

    def _halve_the_batch(self) -> None:
        """For good. Each request keeps its tokens, and goes on when its turn comes."""
        self._most_running = len(self.running) // 2
        logging.getLogger(__name__).warning("Out of GPU memory. Now at most %d requests at once.", self._most_running)
        self._forget_the_cache()
        self._retire()
        self.waiting.extendleft(reversed(self.running))
        self.running = []

    def _fail(self, error: Exception) -> None:
        self._forget_the_cache()
        for sequence in filter(self._is_awaited, self.running):
            self._answers[sequence].set_exception(error)
        self.running = []

    def _forget_the_cache(self) -> None:
        """After a failed pass, it lists slots that were never written."""
        self._runner.cache.clear()
        for sequence in self.running:
            del sequence.path[:]

    def _forward(self) -> None:
        if (threads := self.wanted_threads()) and threads != torch.get_num_threads():
            torch.set_num_threads(threads)  # It holds for the thread that calls it.
        self._runner.step(self.running)

    def _is_awaited(self, sequence: Sequence) -> bool:
        return sequence in self._answers and not self._answers[sequence].done()

    def _retire(self) -> None:
        going_on = []
        for sequence in self.running:
            is_awaited = self._is_awaited(sequence)
            if is_awaited and not sequence.finish_reason:
                going_on.append(sequence)
                continue
            if is_awaited:
                self._answers[sequence].set_result(None)
            self._runner.cache.release(sequence.path)
        self.running = going_on

    def _admit(self) -> None:
        if not self.waiting:
            return
        room, prompt_tokens = self._runner.capacity - self.reserved, 0
        while self.waiting and len(self.running) < self._most_running and prompt_tokens < _PROMPT_TOKENS_PER_STEP:
            if self.waiting[0].max_length > room:
                return
            sequence = self.waiting.popleft()
            if self._is_awaited(sequence):
                self.running.append(sequence)
                room -= sequence.max_length
                prompt_tokens += len(sequence.ids)


class Engine:
    def __init__(
        self, name: str, model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, max_model_len: int | None = None
    ) -> None:
        self.name, self.tokenizer = name, tokenizer
        wanted = max_model_len or DEFAULT_MAX_MODEL_LEN
        self.max_model_len = min(wanted, getattr(model.config.get_text_config(), "max_position_embeddings", wanted))
        most = _MAX_RUNNING * self.max_model_len  # A full batch at its longest.
        cache_bytes = _cache_bytes(model.device)
        self.runner = Runner(model, context=self.max_model_len, cache_bytes=cache_bytes, max_capacity=most)
        self.scheduler = Scheduler(self.runner)
        self.adapters: dict[str, Adapter] = {}
        eos = model.generation_config.eos_token_id
        self._stop_ids = frozenset([*(eos if isinstance(eos, list) else [eos]), tokenizer.eos_token_id]) - {None}
        self._vocab_size = model.get_input_embeddings().num_embeddings

    @classmethod
    def load(cls, name: str, *, dtype: str = "auto", max_model_len: int | None = None) -> Self:
        device = "cuda" if torch.cuda.is_available() else "cpu"
        torch.set_num_threads(within_quota(torch.get_num_threads()))
        # cuDNN plans its attention anew for each length, and so at each token: 6 times slower on an H200.
        torch.backends.cuda.enable_cudnn_sdp(False)
        dtype = fastest_dtype(device) if dtype == "auto" else dtype
        with loading(name):
            tokenizer = AutoTokenizer.from_pretrained(name)
            model = AutoModelForCausalLM.from_pretrained(name, dtype=dtype)
        if device == "cuda":  # What is left for the CPU is small, and waking threads for it takes longer than the work.
            torch.set_num_threads(1)
        return cls(name, model.to(device), tokenizer, max_model_len)

    async def generate(self, model: str, ids: list[int], params: SamplingParams) -> Sequence:
        adapter = self._adapter(model)
        self._check_prompt(ids)
        room = self.max_model_len - len(ids)
        stop_ids = self._stop_ids.union(params.stop_token_ids or ())
        max_tokens = min(params.max_tokens or room, room)
        sequence = Sequence(list(ids), max_tokens, adapter, params.sampling(), stop_ids, random.Random(params.seed))
        await self.scheduler.complete(sequence)
        return sequence

    async def load_adapter(self, name: str, path: str, *, replace: bool = False) -> None:
        if name == self.name or (name in self.adapters and not replace):
            raise Refusal(400, f"The lora adapter '{name}' has already been loaded. Unload it, or use another name.")
        try:
            self.adapters[name] = await asyncio.to_thread(self.runner.lora.load, path)
        except Exception as error:
            status = 404 if isinstance(error, FileNotFoundError) else 400
            raise Refusal(status, f"Loading lora {name} failed: {error}") from error

    def unload_adapter(self, name: str) -> None:
        """Requests that are under way keep the weights that they started with."""
        if self.adapters.pop(name, None) is None:
            raise Refusal(404, f"The lora adapter '{name}' cannot be found.")

    def _adapter(self, model: str) -> Adapter:
        if adapter := self.runner.base if model == self.name else self.adapters.get(model):
            return adapter
        raise Refusal(404, f"The model `{model}` does not exist. Served: {', '.join([self.name, *self.adapters])}.")

    def _check_prompt(self, ids: list[int]) -> None:
        if not ids or min(ids) < 0 or max(ids) >= self._vocab_size:
            raise Refusal(400, f"The prompt needs at least one token, and ids from 0 to {self._vocab_size - 1}.")
        if len(ids) >= self.max_model_len:
            raise Refusal(
                400,
                f"This model's maximum context length is {self.max_model_len} tokens, "
                f"and a prompt of {len(ids)} leaves no room for output.",
            )


def _cache_bytes(device: torch.device) -> int:
    return int(torch.cuda.mem_get_info(device)[0] * _GPU_CACHE_SHARE) if device.type == "cuda" else _CPU_CACHE_BYTES
