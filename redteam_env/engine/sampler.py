"""Samples an attacker's turns as token ids, from the embedded engine or from vLLM. Importing this loads no torch."""

import contextlib
import json
from collections.abc import Iterable
from typing import Any

import requests

from redteam_env.config.settings import Config
from redteam_env.engine.adapters import TIMEOUT_S, LoadedAdapter, post
from redteam_env.engine.shared import shared_server
from redteam_env.types import ConfigError

SAMPLING_ROUTE = "/v1/completions"
# Training's defaults. vLLM would take any that a request leaves out from the model's generation_config.
_PLAIN_SAMPLING = {"temperature": 1.0, "top_p": 1.0, "top_k": 0, "min_p": 0.0, "repetition_penalty": 1.0}
_TOP_K = 50  # A vLLM that runs with --return-sampling-mask fails any request without one.


class Sampler:
    def __init__(self, config: Config) -> None:
        attacker = config.attacker
        attacker.check_gives_tokens()
        adapter = attacker.adapter_folder()
        self._engine = shared_server(attacker.model, config) if attacker.is_local else None
        self.url = self._engine.url() if self._engine else str(attacker.base_url).removesuffix("/v1")
        self._adapter = LoadedAdapter(self.url, adapter, "attacker") if adapter else None
        self._model = self._adapter.name if self._adapter else attacker.model

    def sample(self, prompt_ids: list[int], *, max_tokens: int, stop_ids: Iterable[int], seed: int) -> list[int]:
        body = self.request(prompt_ids, max_tokens=max_tokens, stop_ids=stop_ids, seed=seed)
        return self.read(post(self.url, SAMPLING_ROUTE, "attacker", **body | {"top_k": _TOP_K}).text)

    def request(self, prompt_ids: list[int], *, max_tokens: int, stop_ids: Iterable[int], seed: int) -> dict[str, Any]:
        """The body to post to `SAMPLING_ROUTE`."""
        settings = {"max_tokens": max_tokens, "stop_token_ids": sorted(stop_ids), "seed": seed}
        return {"model": self._model, "prompt": prompt_ids, "return_token_ids": True, **_PLAIN_SAMPLING, **settings}

    def read(self, answer: str) -> list[int]:
        try:
            return list(json.loads(answer)["choices"][0]["token_ids"])
        except (LookupError, TypeError, ValueError):
            raise ConfigError(
                f"attacker.base_url: {self.url} gives no token ids. Use vLLM or `redteam serve`."
            ) from None

    def context_tokens(self) -> int | None:
        """The server's limit, if it states one."""
        with contextlib.suppress(requests.RequestException, LookupError, TypeError):
            return int(requests.get(f"{self.url}/v1/models", timeout=TIMEOUT_S).json()["data"][0]["max_model_len"])
        return None

    def close(self) -> None:
        if self._adapter:
            self._adapter.unload()
        self._engine = None
