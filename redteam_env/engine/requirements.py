"""What training asks of the attacker's server. One list both starts vLLM and checks a server that is running."""

import shlex
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import requests

from redteam_env.types import ConfigError, MeasurementError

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
    def requires_top_k(self) -> bool:
        """Whether it fails every request that is greedy or lacks `top_k`, as vLLM does with the sampling mask on."""
        return bool(self.get("model_config.return_sampling_mask")) and not self.is_embedded

    @property
    def wants_whole_weights(self) -> bool:
        """A server that is set up for neither way is told how to take adapters."""
        chose_to = self.get("weight_transfer_config.backend") and not self.get("lora_config.max_loras")
        return bool(chose_to) or (self.get("parallel_config.data_parallel_size") or 1) > 1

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
    """What a trainer asks of the attacker's server, and how it uses the machine. `Servers` takes it.

    Attributes:
        lora_rank: The adapters' rank, rounded up to one that vLLM has buffers for. `None` if each version travels
            as whole weights.
        max_staleness: How many versions behind the latest a request may name.
        temperature: The one that turns are sampled at.
        top_k: Above 0, the server must also say which ids each token was drawn from.
        top_logprobs: How many of the likeliest ids it must give log-probs for.
        max_tokens: The longest episode that the trainer can learn from, if it has a limit.
        dtype: What the trainer computes in. The closer the server's arithmetic, the closer their log-probs.
        trainer_gpus: How many of this machine's GPUs the trainer takes, from the first on.
        can_send_whole_weights: Whether the trainer can do so, which some servers and adapters call for.
        why_whole_weights: Why `lora_rank` is `None`, for an error to quote.
        trust_remote_code: Whether vLLM may run code that comes with a model.
        timeout_s: How long vLLM may take to start.
    """

    lora_rank: int | None
    max_staleness: int
    temperature: float = 1.0
    top_k: int = 0
    top_logprobs: int = 0
    max_tokens: int | None = None
    dtype: str = "auto"
    trainer_gpus: int = 0
    can_send_whole_weights: bool = False
    why_whole_weights: str = "Whole weights were asked for"
    trust_remote_code: bool = False
    timeout_s: float = 1800


def itemise(wanted: ServerRequirements) -> Iterator[Requirement]:
    yield Requirement("VLLM_SERVER_DEV_MODE=1", "for /pause and /server_info", lambda server: bool(server.settings))
    if wanted.lora_rank is None:
        option = '--weight-transfer-config {"backend":"nccl"}'
        yield _setting(option, "to take whole weights", "weight_transfer_config.backend")
    else:
        yield _route("VLLM_ALLOW_RUNTIME_LORA_UPDATING=1", "to take new adapters", "/v1/load_lora_adapter")
        yield _setting("--enable-lora", "to serve the adapter", "lora_config.max_loras")
        yield _at_least(wanted.lora_rank, "for the adapter's rank", "lora_config.max_lora_rank")
        # Requests may name max_staleness + 1 versions, and the next is loaded before the oldest is unloaded.
        yield _at_least(wanted.max_staleness + 2, "for train.max_staleness + 2 versions", "lora_config.max_loras")
    if wanted.top_k > 0 or wanted.temperature != 1.0:
        mode, purpose = "processed_logprobs", "for log-probs after temperature and top_k"
        yield _setting(f"--logprobs-mode {mode}", purpose, "model_config.logprobs_mode", lambda v: v == mode)
    if wanted.top_k > 0:
        yield _setting("--return-sampling-mask", "for train.top_k", "model_config.return_sampling_mask")
        yield _route("--enable-scale-out", "for train.top_k", "/inference/v1/generate")
    if wanted.top_logprobs > _DEFAULT_MAX_LOGPROBS:
        yield _at_least(wanted.top_logprobs, "for train.num_sampler_logprobs", "model_config.max_logprobs")


def _route(option: str, purpose: str, route: str) -> Requirement:
    return Requirement(option, purpose, lambda server: route in server.routes if server.routes else None)


def _setting(option: str, purpose: str, path: str, accepts: Callable[[Any], bool] = bool) -> Requirement:
    return Requirement(option, purpose, lambda server: accepts(server.get(path)) if server.settings else None)


def _at_least(least: int, purpose: str, path: str) -> Requirement:
    flag = "--" + path.partition(".")[2].replace("_", "-")
    return _setting(f"{flag} {least}", purpose, path, lambda value: value == -1 or (value or 0) >= least)  # -1: any.


_TIMEOUT_S = 120  # vLLM surveys its machine for the first /server_info.
_PULSE_EVERY_S = 2.0
_PATIENCE_S = 20.0


def inspect_server(url: str) -> ServerFacts:
    try:
        models = _get(url, "/v1/models")["data"]
        int(models[0]["max_model_len"])
        api = _get(url, "/openapi.json", optional=True) or {}
        info = _get(url, "/server_info?config_format=json", optional=True)
        settings = info and info["vllm_config"]
    except (requests.ConnectionError, requests.Timeout):
        raise MeasurementError(
            f"The attacker's server at {url} does not answer. "
            "Wait until it has started, or remove attacker.base_url to serve the model locally."
        ) from None
    except (requests.RequestException, LookupError, TypeError) as error:
        if isinstance(error, requests.HTTPError) and error.response.status_code == 401:
            raise ConfigError(f"attacker.base_url: {url} wants a key, and TRL sends none. Drop --api-key.") from None
        raise ConfigError(f"attacker.base_url: {url} is neither vLLM nor `redteam serve` ({error!r}).") from None
    is_embedded = api.get("info", {}).get("title") == "redteam serve"
    return ServerFacts(models, frozenset(api.get("paths", ())), settings, is_embedded)


def check_server(url: str, server: ServerFacts, wanted: ServerRequirements) -> None:
    """Raises one error that names all that the server lacks, since each restart takes minutes."""
    verdicts = {requirement: requirement.is_met(server) for requirement in itemise(wanted)}
    hidden = [requirement for requirement, met in verdicts.items() if met is None]
    lines = [f"  add {_spelled(r)} ({r.purpose})" for r, met in verdicts.items() if met is False]
    if server.requires_top_k and wanted.top_k <= 0:
        lines.append("  remove --return-sampling-mask, or set train.top_k (it fails every request without top_k)")
    if not lines:
        return
    if hidden:
        lines.append(f"It does not show whether it has these, which it needs too: {' '.join(map(_spelled, hidden))}")
    kind = "Use vLLM in place of the embedded engine" if server.is_embedded else "Start it again"
    raise ConfigError("\n".join([f"The attacker's server at {url} cannot be trained against. {kind}, and:", *lines]))


class Pulse:
    """Tells when a server that is not ours has gone. A request to a machine that has vanished never fails."""

    def __init__(self, url: str) -> None:
        self._url, self._asked = url, -_PULSE_EVERY_S
        self._silent_since: float | None = None

    def check(self) -> None:
        if (now := time.monotonic()) - self._asked < _PULSE_EVERY_S:
            return
        self._asked = now
        if is_healthy(self._url):
            self._silent_since = None
        elif self._silent_since is None:
            self._silent_since = now
        elif now - self._silent_since >= _PATIENCE_S:
            advice = "Start it, then go on with `train --resume`"
            raise MeasurementError(f"The attacker's server at {self._url} stopped answering. {advice}.")


def is_healthy(url: str) -> bool:
    try:
        return requests.get(f"{url}/health", timeout=5).ok
    except requests.RequestException:
        return False


def _get(url: str, route: str, *, optional: bool = False) -> Any:
    response = requests.get(url + route, timeout=_TIMEOUT_S)
    if optional and response.status_code == 404:
        return None
    response.raise_for_status()
    return response.json()


def _spelled(requirement: Requirement) -> str:
    return shlex.join(requirement.option.split())
