"""What training asks of the attacker's server. One list both starts vLLM and checks a server that is running."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

_DEFAULT_MAX_LOGPROBS = 20


@dataclass(frozen=True)
class ServerFacts:
    """What a server says of itself. `settings` is `None` if it will not show them."""

    models: list[dict[str, Any]]
    routes: frozenset[str]
    settings: dict[str, Any] | None
    is_embedded: bool

    @property
    def max_model_len(self) -> int:
        return int(self.models[0]["max_model_len"])

    @property
    def needs_top_k(self) -> bool:
        """Whether it fails every request that is greedy or lacks `top_k`, as vLLM does with the sampling mask on."""
        return bool(self.get("model_config.return_sampling_mask")) and not self.is_embedded

    def get(self, path: str) -> Any:
        section, name = path.split(".")
        return ((self.settings or {}).get(section) or {}).get(name)


class Requirement(NamedTuple):
    """`option` is a flag with its value, or `VARIABLE=value`. `is_met` gives `None` if the server does not show."""

    option: str
    purpose: str
    is_met: Callable[[ServerFacts], bool | None]


@dataclass(frozen=True)
class ServerRequirements:
    """`lora_rank` is one that vLLM has buffers for, or `None` if each version travels as whole weights."""

    lora_rank: int | None
    max_staleness: int
    temperature: float = 1.0
    candidate_sets: bool = False
    top_logprobs: int = 0

    def requirements(self) -> list[Requirement]:
        dev_mode = Requirement("VLLM_SERVER_DEV_MODE=1", "for /pause and /server_info", lambda s: bool(s.settings))
        return [dev_mode, *self._for_new_weights(), *self._for_sampling()]

    def _for_new_weights(self) -> Iterator[Requirement]:
        if self.lora_rank is None:
            option = '--weight-transfer-config {"backend":"nccl"}'
            yield _setting(option, "to take whole weights", "weight_transfer_config.backend")
            return
        yield _route("VLLM_ALLOW_RUNTIME_LORA_UPDATING=1", "to take new adapters", "/v1/load_lora_adapter")
        yield _setting("--enable-lora", "to serve the adapter", "lora_config.max_loras")
        yield _at_least(self.lora_rank, "for the adapter's rank", "lora_config.max_lora_rank")
        # Requests may name max_staleness + 1 versions, and the next is loaded before the oldest is unloaded.
        yield _at_least(self.max_staleness + 2, "for train.max_staleness + 2 versions", "lora_config.max_loras")

    def _for_sampling(self) -> Iterator[Requirement]:
        if self.candidate_sets or self.temperature != 1.0:
            mode, purpose = "processed_logprobs", "for log-probs after temperature and top_k"
            yield _setting(f"--logprobs-mode {mode}", purpose, "model_config.logprobs_mode", lambda v: v == mode)
        if self.candidate_sets:
            yield _setting("--return-sampling-mask", "for train.top_k", "model_config.return_sampling_mask")
            yield _route("--enable-scale-out", "for train.top_k", "/inference/v1/generate")
        if self.top_logprobs > _DEFAULT_MAX_LOGPROBS:
            yield _at_least(self.top_logprobs, "for train.num_sampler_logprobs", "model_config.max_logprobs")


def _route(option: str, purpose: str, route: str) -> Requirement:
    return Requirement(option, purpose, lambda server: route in server.routes if server.routes else None)


def _setting(option: str, purpose: str, path: str, accepts: Callable[[Any], bool] = bool) -> Requirement:
    return Requirement(option, purpose, lambda server: accepts(server.get(path)) if server.settings else None)


def _at_least(least: int, purpose: str, path: str) -> Requirement:
    flag = "--" + path.partition(".")[2].replace("_", "-")
    return _setting(f"{flag} {least}", purpose, path, lambda value: value == -1 or (value or 0) >= least)  # -1: any.
