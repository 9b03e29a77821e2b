"""Samples an attacker's turns as token ids, from the embedded engine or from vLLM. Importing this loads no torch."""

import contextlib
import json
import uuid
from collections.abc import Iterable
from typing import Any

import requests

from redteam_env.config.settings import Config
from redteam_env.engine.shared import shared_server
from redteam_env.types import ConfigError, MeasurementError

SAMPLING_ROUTE = "/v1/completions"
_TIMEOUT_S = 600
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
        self._adapter_name = f"redteam-{uuid.uuid4().hex[:8]}" if adapter else None
        self._model = self._adapter_name or attacker.model
        if adapter:
            self._post("/v1/load_lora_adapter", lora_name=self._adapter_name, lora_path=adapter)

    def sample(self, prompt_ids: list[int], *, max_tokens: int, stop_ids: Iterable[int], seed: int) -> list[int]:
        body = self.request(prompt_ids, max_tokens=max_tokens, stop_ids=stop_ids, seed=seed)
        return self.read(self._post(SAMPLING_ROUTE, **body | {"top_k": _TOP_K}).text)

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
            return int(requests.get(f"{self.url}/v1/models", timeout=_TIMEOUT_S).json()["data"][0]["max_model_len"])
        return None

    def close(self) -> None:
        if self._adapter_name:
            with contextlib.suppress(ConfigError, MeasurementError):
                self._post("/v1/unload_lora_adapter", lora_name=self._adapter_name)
        self._engine = None

    def _post(self, route: str, **body: Any) -> requests.Response:
        try:
            response = requests.post(self.url + route, json=body, timeout=_TIMEOUT_S)
        except requests.RequestException:
            raise MeasurementError(f"The attacker's server at {self.url} does not answer.") from None
        if not response.ok:
            kind = ConfigError if response.status_code < 500 else MeasurementError
            raise kind(f"The attacker's server refused {route}: HTTP {response.status_code}: {response.text[:300]}")
        return response
