"""One model and its adapters, by name."""

import asyncio
import random
from typing import Self

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer, PreTrainedModel, PreTrainedTokenizerBase

from redteam_env.engine.hardware import best_device, best_dtype
from redteam_env.engine.lora import Adapter
from redteam_env.engine.protocol import SamplingParams
from redteam_env.engine.runner import Runner, Sequence
from redteam_env.engine.scheduler import Scheduler
from redteam_env.types import ConfigError

DEFAULT_MAX_MODEL_LEN = 4096
_CPU_CACHE_BYTES = 768 * 2**20
_GPU_CACHE_SHARE = 0.2  # A trainer may need the rest.


class Refusal(Exception):
    """A request that the engine will not serve, with the HTTP status that vLLM gives it."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class Engine:
    def __init__(
        self, name: str, model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, max_model_len: int | None = None
    ) -> None:
        self.name, self.tokenizer = name, tokenizer
        wanted = max_model_len or DEFAULT_MAX_MODEL_LEN
        self.max_model_len = min(wanted, getattr(model.config, "max_position_embeddings", wanted))
        self.runner = Runner(model, cache_bytes=_cache_bytes(model.device), min_capacity=self.max_model_len)
        self.scheduler = Scheduler(self.runner)
        self.adapters: dict[str, Adapter] = {}
        eos = model.generation_config.eos_token_id
        self._stop_ids = frozenset([*(eos if isinstance(eos, list) else [eos]), tokenizer.eos_token_id]) - {None}
        self._vocab_size = model.get_input_embeddings().num_embeddings

    @classmethod
    def load(cls, name: str, *, dtype: str = "auto", max_model_len: int | None = None) -> Self:
        device = best_device()
        # cuDNN plans its attention anew for each length, and so at each token: 6 times slower on an H200.
        torch.backends.cuda.enable_cudnn_sdp(False)
        try:
            tokenizer = AutoTokenizer.from_pretrained(name)
            model = AutoModelForCausalLM.from_pretrained(name, dtype=best_dtype(device) if dtype == "auto" else dtype)
        except (OSError, ValueError) as error:
            raise ConfigError(
                f"Cannot load the model {name!r}. Give a name on the Hugging Face Hub or a model's folder, "
                f"or set base_url if a server has it. ({str(error).splitlines()[0]})"
            ) from error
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
