"""Connects a training run to its servers, and starts those that the user has not. Importing this loads no torch."""

import os
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

from redteam_env.config.endpoint import BotConfig, ChatApiConfig
from redteam_env.config.settings import Config
from redteam_env.engine.adapters import adapters_on, room_for
from redteam_env.engine.client import DEFAULT_MAX_MODEL_LEN, EngineProcess, loading
from redteam_env.engine.cpu import within_quota
from redteam_env.engine.hardware import Share, share_gpus, tensor_parallel_size, visible_gpus
from redteam_env.engine.requirements import Pulse, ServerRequirements, check_server, inspect_server
from redteam_env.engine.shared import local_models
from redteam_env.engine.vllm import Parallelism, VllmCommand, VllmProcess, find_vllm
from redteam_env.types import ConfigError, MeasurementError

_WHOLE_WEIGHTS = (
    "With data parallelism, or anything but a plain LoRA adapter, the trainer sends whole weights over NCCL"
)


class Servers:
    """The model servers of a training run: ready once constructed, and checked for all that the trainer asks.

    Each model without a `base_url` is served on its share of the machine until `close()`, by vLLM or the embedded
    engine. Until then this process keeps to half its threads, or to one if it trains on a GPU. It needs torch.

    Args:
        config: The run's settings.
        requirements: What the trainer asks of the attacker's server.
        folder: Where the servers' logs go.

    Attributes:
        config: The same settings, with every `base_url` filled in and the attacker's context cut to what can be
            trained. The attacker's address has no `/v1`.
        adapters: The names of those that the attacker's server held at the start.

    Raises:
        ConfigError: If a server cannot be trained against. It names all that the server lacks.
        MeasurementError: If one does not start, or does not answer.
    """

    def __init__(self, config: Config, requirements: ServerRequirements, folder: str | os.PathLike[str]) -> None:
        import torch

        self.config = config
        self._wanted = requirements
        self._folder = Path(folder)
        self._gpus = visible_gpus(torch.cuda.device_count())
        self._stated = Parallelism.stated_in(config.engine.vllm_args)
        self._threads, self._set_threads = within_quota(torch.get_num_threads()), torch.set_num_threads
        self._threads_before = torch.get_num_threads()
        self._server_threads = max(1, self._threads // 2)
        self._own_threads = self._threads
        self._started: list[tuple[str, EngineProcess | VllmProcess]] = []
        self._pulse: Pulse | None = None
        with ExitStack() as held:
            if not config.attacker.is_local:  # First, since there is no use in starting the others if it will not do.
                self._check_attacker(str(config.attacker.base_url).removesuffix("/v1"))
                self._pulse = Pulse(self._url)
            self._start_all(held)
            if config.attacker.is_local:
                self._check_attacker(self._started[0][1].url())
            self.config = self._connected_config()
            self._held = held.pop_all()

    def check(self) -> None:
        """Raise `MeasurementError` if a server has died, or the attacker's has stopped answering. Call it often."""
        for _, server in self._started:
            if not server.alive:
                raise MeasurementError(f"{server.name} died. Is the machine out of memory?\n{server.last_words()}")
        if self._pulse:
            self._pulse.check()

    @contextmanager
    def lending_threads(self) -> Iterator[None]:
        """A block in which the trainer waits, so an embedded engine that it shares the CPU with has all of it."""
        with ExitStack() as lent:
            server = self._started[0][1] if len(self._started) == 1 else None
            if isinstance(server, EngineProcess) and not self._gpus:
                server.use_threads(self._threads)
                lent.callback(server.use_threads, self._server_threads)
            yield

    @contextmanager
    def taking_threads(self) -> Iterator[None]:
        """A block in which the servers are idle, so the trainer has the whole CPU."""
        self._set_threads(self._threads)
        try:
            yield
        finally:
            self._set_threads(self._own_threads)

    def close(self) -> None:
        """Stop the servers that this started."""
        self._held.close()

    def _start_all(self, held: ExitStack) -> None:
        config, trainers = self.config, self._wanted.trainer_gpus
        models = local_models(config)
        if not (models or config.attacker.is_local):
            return
        vllm = find_vllm(config.engine, has_gpu=lambda: bool(self._gpus))
        if config.attacker.is_local:
            if not vllm and self._wanted.lora_rank is None:
                raise ConfigError(
                    f"lora: the embedded engine serves plain LoRA only. {self._wanted.why_whole_weights}."
                )
            if vllm and self._stated.replicas > 1:  # An adapter would reach one replica only.
                self._wanted = replace(self._wanted, lora_rank=None)
            if self._wanted.lora_rank:  # An adapter leaves the base model as it is, for a target to use.
                models = [model for model in models if model != config.attacker.model]
            models.insert(0, config.attacker.model)
        shares = share_gpus(self._gpus, trainers=trainers, servers=len(models), each=self._stated.gpus if vllm else 1)
        if not self._gpus:  # Two processes that each spin on every core are slower than two that each keep to half.
            self._own_threads = max(1, self._threads - self._server_threads)
        elif trainers:  # Its tensors on the CPU are small, and waking threads for them takes longer than the work.
            self._own_threads = 1
        held.callback(self._set_threads, self._threads_before)
        self._set_threads(self._own_threads)
        busy = set(self._gpus[:trainers])
        for model, share in zip(models, shares, strict=True):
            busy.update(self._start(model, share, vllm, held))
        idle = len(self._gpus) - len(busy)
        if idle:
            advice = "Give them to the trainer with `accelerate launch`, or to vLLM with engine.vllm_args"
            warnings.warn(f"{idle} of {len(self._gpus)} GPUs are idle. {advice}.", stacklevel=1)

    def _start(self, model: str, share: Share, vllm: str | None, held: ExitStack) -> tuple[str, ...]:
        """Returns the GPUs that the server takes."""
        is_attacker = self.config.attacker.is_local and not self._started
        context = self.config.attacker.context_tokens if is_attacker else None
        threads = None if self._gpus else self._server_threads
        log = self._folder / (f"engine-{len(self._started) + 1}.log" if vllm and self._started else "engine.log")
        server: EngineProcess | VllmProcess
        if vllm:
            command = self._vllm_command(vllm, model, share, context or DEFAULT_MAX_MODEL_LEN, is_attacker)
            share = command.share
            server = VllmProcess(command, log=log, threads=threads, timeout_s=self._wanted.timeout_s)
        else:
            dtype = "auto" if self._wanted.dtype in ("auto", "bfloat16") else "float32"
            server = EngineProcess(model, dtype=dtype, max_model_len=context, threads=threads, gpus=share.gpus, log=log)
        held.callback(server.stop)
        self._started.append((model, server))
        if vllm and share.memory:
            server.url()  # vLLM sizes its cache by measuring the GPU, which another's loading would upset.
        return share.gpus

    def _vllm_command(self, program: str, model: str, share: Share, context: int, is_attacker: bool) -> VllmCommand:
        from transformers import AutoConfig

        wanted, size = self._wanted, 1
        if is_attacker and wanted.lora_rank is None:
            self._check_can_send_whole_weights(has_own_gpus=bool(share.gpus) and not share.beside_trainer)
        with loading(model):
            shape = AutoConfig.from_pretrained(model, trust_remote_code=wanted.trust_remote_code).get_text_config()
        if self._stated.gpus is None:
            heads = getattr(shape, "num_attention_heads", 1)
            kv_heads = getattr(shape, "num_key_value_heads", None) or heads
            size = tensor_parallel_size(len(share.gpus), heads=heads, kv_heads=kv_heads)
            share = replace(share, gpus=share.gpus[:size])
        # On a GPU, its LoRA kernels take 16-bit numbers only.
        dtype = "auto" if share.gpus and wanted.dtype == "float32" else wanted.dtype
        context = min(context, getattr(shape, "max_position_embeddings", context))
        extra_args = ["--trust-remote-code"] * wanted.trust_remote_code + [*self.config.engine.vllm_args]
        required = self._required_of(model, is_attacker)
        return VllmCommand(program, model, dtype, context, share, size, required, extra_args)

    def _required_of(self, model: str, is_attacker: bool) -> ServerRequirements | None:
        """The trainer's needs, and room for the targets' adapters if they are on the same server."""
        wanted, adapters = self._wanted, adapters_on(model, self.config)
        room = room_for(adapters)
        if not is_attacker:
            return room
        if not (room and room.lora_rank and wanted.lora_rank):
            return wanted
        rank = max(wanted.lora_rank, room.lora_rank)
        return replace(wanted, lora_rank=rank, max_staleness=wanted.max_staleness + len(adapters))

    def _check_can_send_whole_weights(self, *, has_own_gpus: bool = True) -> None:
        if not has_own_gpus:
            raise ConfigError(
                f"{_WHOLE_WEIGHTS}, so vLLM needs GPUs apart from the trainer's. Free some, or do without."
            )
        if not self._wanted.can_send_whole_weights:
            raise ConfigError(f"{_WHOLE_WEIGHTS}, so the trainer needs vLLM too. Install redteam-env[vllm].")

    def _check_attacker(self, url: str) -> None:
        self._url, self._facts = url, inspect_server(url)
        if self._facts.wants_whole_weights:
            self._wanted = replace(self._wanted, lora_rank=None)
        check_server(url, self._facts, self._wanted)
        if self._wanted.lora_rank is None:
            self._check_can_send_whole_weights()
            if self.config.held_out:
                raise ConfigError("held_out has the server load each adapter, which takes plain LoRA and one replica.")
        model, cards = self.config.attacker.model, self._facts.models
        self.adapters: list[str] = [card["id"] for card in cards if card.get("parent")]
        names = [card.get(key) for card in cards if not card.get("parent") for key in ("id", "root")]
        if model not in names:
            warnings.warn(f"attacker.model is {model}, but {url} serves {names[0]}. They must match.", stacklevel=1)

    def _connected_config(self) -> Config:
        config = self.config
        context = min(
            filter(None, [config.attacker.context_tokens, self._wanted.max_tokens, self._facts.max_model_len])
        )
        parties = {
            "attacker": config.attacker.model_copy(update={"base_url": self._url, "context_tokens": context}),
            "target": config.target and self._connected(config.target),
            "targets": {name: self._connected(target) for name, target in config.targets.items()},
            "judge": config.judge and self._connected(config.judge),
        }
        return config.model_copy(update=parties)

    def _connected(self, endpoint: BotConfig) -> BotConfig:
        if not isinstance(endpoint, ChatApiConfig):
            return endpoint
        if endpoint.is_local:
            server = dict(self._started)[endpoint.model]  # Of two for one model, the later keeps its weights.
            endpoint = endpoint.model_copy(update={"base_url": f"{server.url()}/v1"})
        if endpoint.base_url != f"{self._url}/v1":
            return endpoint
        if self._wanted.lora_rank is None:
            raise ConfigError(
                f"A target or the judge is on the attacker's server, {endpoint.base_url}, whose whole weights training "
                "would replace. Serve it apart, or use plain LoRA on a server without data parallelism."
            )
        if not self._facts.requires_top_k:
            return endpoint
        sampling = {"temperature": 1.0, "top_k": 1} if endpoint.temperature == 0 else {"top_k": self._wanted.top_k}
        return endpoint.model_copy(update={"extra_body": sampling | endpoint.extra_body})
