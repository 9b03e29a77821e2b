"""Connects a training run to its servers, whether it started them or the user did."""

import dataclasses
import warnings
from contextlib import ExitStack
from pathlib import Path

from peft import PeftConfig
from trl import AsyncGRPOConfig

from redteam_env import Config, ConfigError
from redteam_env.config.endpoint import EndpointConfig
from redteam_env.engine.inspection import Pulse, check_server, inspect_server
from redteam_env.engine.requirements import ServerFacts
from redteam_trl.arguments import updated
from redteam_trl.engines import Engines, check_can_send_whole_weights
from redteam_trl.needs import training_needs


class Servers:
    """Ready once constructed, and checked for all that training needs. Those that it starts stop when `held` closes.

    `config` has every `base_url` filled in, and the attacker's context cut to what can be trained.
    """

    def __init__(self, config: Config, args: AsyncGRPOConfig, lora: PeftConfig, folder: Path, held: ExitStack) -> None:
        self._args, self._needs = args, training_needs(args, lora)
        theirs = None if config.attacker.is_local else str(config.attacker.base_url).removesuffix("/v1")
        self._pulse = Pulse(theirs) if theirs else None
        if theirs:  # First, since there is no use in starting the others if it will not do.
            self._check(theirs, config.attacker.model)
        self.engines = Engines(config, args, lora, folder, held)
        if not theirs:
            self._check(self.engines.attacker_url(), config.attacker.model)
        if config.held_out and self._needs.lora_rank is None:
            raise ConfigError("held_out has the server load each adapter, which takes plain LoRA and one replica.")
        self.config = self._connect(config)

    def adapters(self) -> list[str]:
        """The names of those that the attacker's server held when it was checked."""
        return [card["id"] for card in self._server.models if card.get("parent")]

    def check_alive(self) -> None:
        self.engines.check_alive()
        if self._pulse:
            self._pulse.check()

    def _check(self, url: str, model: str) -> None:
        self._args.vllm_server_base_url, self._server = url, inspect_server(url)
        if _wants_whole_weights(self._server):
            self._needs = dataclasses.replace(self._needs, lora_rank=None)
        check_server(url, self._server, self._needs)
        if self._needs.lora_rank is None:
            check_can_send_whole_weights()
        names = [card.get(key) for card in self._server.models if not card.get("parent") for key in ("id", "root")]
        if model not in names:
            warnings.warn(f"attacker.model is {model}, but {url} serves {names[0]}. They must match.", stacklevel=1)

    def _connect(self, config: Config) -> Config:
        limits = (config.attacker.context_tokens, self._args.token_budget, self._server.max_model_len)
        return updated(config, "attacker.context_tokens", min(filter(None, limits))).model_copy(
            update={
                "target": config.target and self._connected(config.target),
                "targets": {name: self._connected(target) for name, target in config.targets.items()},
                "judge": config.judge and self._connected(config.judge),
            }
        )

    def _connected(self, endpoint: EndpointConfig) -> EndpointConfig:
        if endpoint.is_local:
            endpoint = updated(endpoint, "base_url", f"{self.engines.url(str(endpoint.model))}/v1")
        if endpoint.base_url != f"{self._args.vllm_server_base_url}/v1":
            return endpoint
        if self._needs.lora_rank is None:
            raise ConfigError(
                f"A target or the judge is on the attacker's server, {endpoint.base_url}, whose whole weights training "
                "would replace. Serve it apart, or use plain LoRA on a server without data parallelism."
            )
        if not self._server.needs_top_k:
            return endpoint
        needed = {"temperature": 1.0, "top_k": 1} if endpoint.temperature == 0 else {"top_k": self._args.top_k}
        return updated(endpoint, "extra_body", needed | endpoint.extra_body)


def _wants_whole_weights(server: ServerFacts) -> bool:
    """As TRL decides it. A server that is set up for neither way is told how to take adapters."""
    chose_to = server.get("weight_transfer_config.backend") and not server.get("lora_config.max_loras")
    return bool(chose_to) or (server.get("parallel_config.data_parallel_size") or 1) > 1
