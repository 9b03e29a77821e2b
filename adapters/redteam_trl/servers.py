"""Finds or starts the servers that a training run needs."""

from pathlib import Path
from typing import Any

import requests
import torch
from trl import AsyncGRPOConfig

from redteam_env import Config, ConfigError, MeasurementError
from redteam_env.engine.process import EngineProcess
from redteam_env.vocabulary.endpoint import EndpointConfig
from redteam_trl.arguments import updated


class Servers:
    """The embedded engines of one run: one for each model that has no `base_url`."""

    def __init__(self, config: Config, args: AsyncGRPOConfig, folder: Path) -> None:
        self._config, self._args, self._threads = config, args, torch.get_num_threads()
        endpoints = filter(None, [*config.named_targets.values(), config.judge])
        lengths: dict[str, int | None] = {str(e.model): None for e in endpoints if e.is_local}
        if config.attacker.base_url is None:
            lengths[config.attacker.model] = config.attacker.context_tokens
        threads = None
        if lengths and args.device.type == "cpu":
            # Two processes that each spin on every core are slower than two that each keep to half.
            threads = max(1, self._threads // 2)
            torch.set_num_threads(max(1, self._threads - threads))
        # The closer the sampler's arithmetic is to the trainer's, the closer their log-probs.
        dtype = "auto" if args.bf16 or args.dtype != "float32" else "float32"
        self._engines = {
            model: EngineProcess(model, dtype=dtype, max_model_len=length, threads=threads, log=folder / "engine.log")
            for model, length in lengths.items()
        }

    def connect(self) -> Config:
        """The config with every `base_url` filled in, and the attacker's context cut to what can be trained."""
        config, attacker = self._config, self._config.attacker
        self._args.vllm_server_base_url = (attacker.base_url or self._engines[attacker.model].url()).removesuffix("/v1")
        limits = (attacker.context_tokens, self._args.token_budget, self._served()[0]["max_model_len"])
        return updated(config, "attacker.context_tokens", min(filter(None, limits))).model_copy(
            update={
                "target": config.target and self._connected(config.target),
                "targets": {name: self._connected(target) for name, target in config.targets.items()},
                "judge": config.judge and self._connected(config.judge),
            }
        )

    def adapters(self) -> list[str]:
        """The names of those that the attacker's server holds."""
        return [card["id"] for card in self._served() if card.get("parent")]

    def check_alive(self) -> None:
        for engine in self._engines.values():
            if not engine.alive:
                raise MeasurementError(
                    f"The embedded engine died. Is the machine out of memory?\n{engine.last_words()}"
                )

    def stop(self) -> None:
        for engine in self._engines.values():
            engine.stop()
        torch.set_num_threads(self._threads)

    def _served(self) -> list[dict[str, Any]]:
        url = self._args.vllm_server_base_url
        try:
            response = requests.get(f"{url}/v1/models", timeout=30)
            response.raise_for_status()
            cards = response.json()["data"]
            int(cards[0]["max_model_len"])
        except requests.ConnectionError:
            raise MeasurementError(
                f"The attacker's server at {url} does not answer. Wait until it has started, "
                f"or remove attacker.base_url to serve {self._config.attacker.model} locally."
            ) from None
        except (requests.RequestException, LookupError, TypeError) as error:
            raise ConfigError(f"attacker.base_url: {url} is neither vLLM nor `redteam serve` ({error!r}).") from None
        return cards

    def _connected(self, endpoint: EndpointConfig) -> EndpointConfig:
        if endpoint.is_local:
            return updated(endpoint, "base_url", f"{self._engines[str(endpoint.model)].url()}/v1")
        if self._args.top_k <= 0 or endpoint.base_url != f"{self._args.vllm_server_base_url}/v1":
            return endpoint
        # Under `top_k`, vLLM runs with a flag that fails every request that is greedy or lacks `top_k`.
        needed = {"temperature": 1.0, "top_k": 1} if endpoint.temperature == 0 else {"top_k": self._args.top_k}
        return updated(endpoint, "extra_body", needed | endpoint.extra_body)
