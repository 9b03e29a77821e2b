"""Has a server hold a LoRA adapter: the embedded engine, or vLLM. Importing this loads no torch."""

import contextlib
import uuid
from collections.abc import Sequence
from typing import Any

import requests

from redteam_env.config.adapters import adapter_rank
from redteam_env.config.endpoint import ChatApiConfig, adapter_folder
from redteam_env.config.settings import Config
from redteam_env.engine.requirements import ServerRequirements
from redteam_env.types import ConfigError, MeasurementError

TIMEOUT_S = 600
_LORA_RANKS = (8, 16, 32, 64, 128, 256, 320, 512)  # vLLM has buffers for these.


class LoadedAdapter:
    """A request asks for it by its `name`. `url` is the server's root, and `party` says whose server it is."""

    def __init__(self, url: str, folder: str, party: str) -> None:
        self.name = f"redteam-{uuid.uuid4().hex[:8]}"
        self._url, self._party = url, party
        post(url, "/v1/load_lora_adapter", party, lora_name=self.name, lora_path=folder)

    def unload(self) -> None:
        with contextlib.suppress(ConfigError, MeasurementError):
            post(self._url, "/v1/unload_lora_adapter", self._party, lora_name=self.name)


def post(url: str, route: str, party: str, **body: Any) -> requests.Response:
    try:
        response = requests.post(url + route, json=body, timeout=TIMEOUT_S)
    except requests.RequestException:
        raise MeasurementError(f"The {party}'s server at {url} does not answer.") from None
    if not response.ok:
        kind = ConfigError if response.status_code < 500 else MeasurementError
        raise kind(f"The {party}'s server refused {route}: HTTP {response.status_code}: {response.text[:300]}")
    return response


def local_endpoints(config: Config) -> list[ChatApiConfig]:
    """The targets and the judge that are to be served on this machine."""
    endpoints = [*config.named_targets.values(), config.judge]
    return [each for each in endpoints if isinstance(each, ChatApiConfig) and each.is_local]


def adapters_on(model: str, config: Config) -> list[str]:
    """The folders of those that a local server of `model` holds for the targets and the judge."""
    named = (each.adapter for each in local_endpoints(config) if each.model == model)
    return [adapter_folder(adapter, "target.adapter") for adapter in named if adapter]


def room_for(adapters: Sequence[str]) -> ServerRequirements | None:
    """What vLLM must be started with to hold them all."""
    if not adapters:
        return None
    highest = max(map(adapter_rank, adapters))
    rank = next((rank for rank in _LORA_RANKS if rank >= highest), _LORA_RANKS[-1])
    return ServerRequirements(lora_rank=rank, max_staleness=len(adapters) - 1)
