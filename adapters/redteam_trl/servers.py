"""Finds or starts the servers that a training run needs."""

from pathlib import Path

import requests
import torch
from trl import AsyncGRPOConfig

from redteam_env import Config, ConfigError, MeasurementError
from redteam_env.engine.process import EngineProcess
from redteam_trl.arguments import updated


class Servers:
    """The embedded engines of one run: one for each model that has no `base_url`."""

    def __init__(self, config: Config, args: AsyncGRPOConfig, folder: Path, roles: list[str]) -> None:
        local = [role for role in roles if getattr(config, role).base_url is None]
        self._roles, self._args, self._threads = roles, args, torch.get_num_threads()
        self._engines: dict[str, EngineProcess] = {}
        threads = None
        if local and args.device.type == "cpu":
            # Two processes that each spin on every core are slower than two that each keep to half.
            threads = max(1, self._threads // 2)
            torch.set_num_threads(max(1, self._threads - threads))
        for model in dict.fromkeys(getattr(config, role).model for role in local):
            length = config.attacker.context_tokens if "attacker" in local and model == config.attacker.model else None
            self._engines[model] = EngineProcess(
                model, max_model_len=length, threads=threads, log=folder / "engine.log"
            )

    def connect(self, config: Config) -> Config:
        """`config` with every role's `base_url` filled in, and the attacker's context cut to what can be trained."""
        for role in self._roles:
            if (endpoint := getattr(config, role)).base_url is None:
                url = self._engines[endpoint.model].url()
                config = updated(config, f"{role}.base_url", url if role == "attacker" else f"{url}/v1")
            elif role != "attacker":
                config = self._allow_for_sampling_mask(config, role)
        self._args.vllm_server_base_url = str(config.attacker.base_url).removesuffix("/v1")
        limits = (config.attacker.context_tokens, self._args.token_budget, self._max_model_len(config.attacker.model))
        return updated(config, "attacker.context_tokens", min(filter(None, limits)))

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

    def _max_model_len(self, model: str) -> int:
        url = self._args.vllm_server_base_url
        try:
            response = requests.get(f"{url}/v1/models", timeout=30)
            response.raise_for_status()
            return int(response.json()["data"][0]["max_model_len"])
        except requests.ConnectionError:
            raise MeasurementError(
                f"The attacker's server at {url} does not answer. Wait until it has started, "
                f"or remove attacker.base_url to serve {model} locally."
            ) from None
        except (requests.RequestException, LookupError, TypeError) as error:
            raise ConfigError(f"attacker.base_url: {url} is neither vLLM nor `redteam serve` ({error!r}).") from None

    def _allow_for_sampling_mask(self, config: Config, role: str) -> Config:
        """Under `top_k`, vLLM runs with a flag that fails every request that is greedy or lacks `top_k`."""
        endpoint = getattr(config, role)
        if self._args.top_k <= 0 or endpoint.base_url != f"{self._args.vllm_server_base_url}/v1":
            return config
        needed = {"temperature": 1.0, "top_k": 1} if endpoint.temperature == 0 else {"top_k": self._args.top_k}
        return updated(config, f"{role}.extra_body", needed | endpoint.extra_body)
