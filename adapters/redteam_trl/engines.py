"""Starts a server for each model that has no `base_url`, on its share of the machine."""

import dataclasses
import os
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import torch
from peft import PeftConfig
from transformers import AutoConfig
from trl import AsyncGRPOConfig
from trl.import_utils import is_vllm_available

from redteam_env import Config, ConfigError, MeasurementError
from redteam_env.engine.gpus import Share, share_gpus, tensor_parallel_size, visible_gpus
from redteam_env.engine.process import EngineProcess
from redteam_env.engine.requirements import ServerRequirements
from redteam_env.engine.vllm_command import Parallelism, VllmCommand, find_vllm
from redteam_env.engine.vllm_process import VllmProcess
from redteam_trl.arguments import compute_dtype
from redteam_trl.needs import training_needs, why_not_plain

_DEFAULT_CONTEXT = 4096  # TRL sizes a step by the context, so a model's own 128,000 would not do.

Engine = EngineProcess | VllmProcess


@dataclasses.dataclass(frozen=True)
class _Served:
    """A model to serve. `needs` and `context` are the attacker's."""

    model: str
    needs: ServerRequirements | None = None
    context: int | None = None


class Engines:
    """The servers of one run. They stop when `held` closes."""

    def __init__(self, config: Config, args: AsyncGRPOConfig, lora: PeftConfig, folder: Path, held: ExitStack) -> None:
        self._config, self._args, self._folder = config, args, folder
        self._gpus = visible_gpus(torch.cuda.device_count())
        self._stated = Parallelism.stated_in(config.engine.vllm_args)
        self._engines: dict[_Served, Engine] = {}
        self._threads = torch.get_num_threads()
        self._server_threads = max(1, self._threads // 2)
        endpoints = filter(None, [*config.named_targets.values(), config.judge])
        models = dict.fromkeys(str(endpoint.model) for endpoint in endpoints if endpoint.is_local)
        if models or config.attacker.is_local:
            self._vllm = find_vllm(config.engine, has_gpu=bool(self._gpus))
            attacker = [self._attacker(lora)] if config.attacker.is_local else []
            # An adapter leaves the base model as it is, for a target to use. Whole weights replace it.
            shared = {served.model for served in attacker if served.needs and served.needs.lora_rank}
            self._start([*attacker, *(_Served(model) for model in models if model not in shared)], held)

    def attacker_url(self) -> str:
        return next(iter(self._engines.values())).url()

    def url(self, model: str) -> str:
        """Where `model` is served with its own weights."""
        return [engine for served, engine in self._engines.items() if served.model == model][-1].url()

    def check_alive(self) -> None:
        for engine in self._engines.values():
            if not engine.alive:
                raise MeasurementError(f"{engine.name} died. Is the machine out of memory?\n{engine.last_words()}")

    @contextmanager
    def lending_threads(self) -> Iterator[None]:
        """While the trainer waits in this block, an embedded engine that it shares the CPU with has all of it."""
        engine = next(iter(self._engines.values()), None)
        if self._gpus or len(self._engines) > 1 or not isinstance(engine, EngineProcess):
            yield
            return
        engine.use_threads(self._threads)
        try:
            yield
        finally:
            engine.use_threads(self._server_threads)

    @contextmanager
    def taking_threads(self) -> Iterator[None]:
        """The servers are idle in this block, so the trainer has the whole CPU."""
        share = torch.get_num_threads()
        torch.set_num_threads(self._threads)
        try:
            yield
        finally:
            torch.set_num_threads(share)

    def _attacker(self, lora: PeftConfig) -> _Served:
        needs = training_needs(self._args, lora)
        if not self._vllm and needs.lora_rank is None:
            raise ConfigError(f"lora: the embedded engine serves plain LoRA only. {why_not_plain(lora)}.")
        if self._vllm and self._stated.replicas > 1:  # An adapter would reach one replica only.
            needs = dataclasses.replace(needs, lora_rank=None)
        return _Served(self._config.attacker.model, needs, self._config.attacker.context_tokens)

    def _start(self, wanted: list[_Served], held: ExitStack) -> None:
        on_gpus = self._args.device.type == "cuda"
        trainers = int(os.environ.get("LOCAL_WORLD_SIZE", "1")) if on_gpus else 0
        each = self._stated.gpus if self._vllm else 1
        shares = share_gpus(self._gpus, trainers=trainers, servers=len(wanted), each=each)
        threads = None if self._gpus else self._halve_threads(held)
        busy = set(self._gpus[:trainers])
        for served, share in zip(wanted, shares, strict=True):
            if self._vllm:
                command = self._vllm_command(self._vllm, served, share)
                share, engine = command.share, self._start_vllm(command, threads)
            else:
                engine = self._start_embedded(served, share, threads)
            self._engines[served] = engine
            held.callback(engine.stop)
            busy.update(share.gpus)
            if self._vllm and share.memory:
                engine.url()  # vLLM sizes its cache by measuring the GPU, which another's loading would upset.
        if idle := len(self._gpus) - len(busy):
            advice = "Give them to the trainer with `accelerate launch`, or to vLLM with engine.vllm_args"
            warnings.warn(f"{idle} of {len(self._gpus)} GPUs are idle. {advice}.", stacklevel=1)

    def _halve_threads(self, held: ExitStack) -> int:
        """Two processes that each spin on every core are slower than two that each keep to half."""
        held.callback(torch.set_num_threads, self._threads)
        torch.set_num_threads(max(1, self._threads - self._server_threads))
        return self._server_threads

    def _start_embedded(self, served: _Served, share: Share, threads: int | None) -> Engine:
        # The closer the sampler's arithmetic is to the trainer's, the closer their log-probs.
        dtype = "auto" if self._args.bf16 or self._args.dtype != "float32" else "float32"
        log = self._folder / "engine.log"
        return EngineProcess(
            served.model, dtype=dtype, max_model_len=served.context, threads=threads, gpus=share.gpus, log=log
        )

    def _start_vllm(self, command: VllmCommand, threads: int | None) -> Engine:
        log = self._folder / (f"engine-{len(self._engines) + 1}.log" if self._engines else "engine.log")
        return VllmProcess(command, log=log, threads=threads, timeout_s=self._args.vllm_server_timeout)

    def _vllm_command(self, program: str, served: _Served, share: Share) -> VllmCommand:
        if served.needs and served.needs.lora_rank is None:
            check_can_send_whole_weights(has_own_gpus=bool(share.gpus) and not share.beside_trainer)
        shape = _model_config(served.model, self._args)
        context, size = served.context or _DEFAULT_CONTEXT, 1
        if self._stated.gpus is None:
            heads = getattr(shape, "num_attention_heads", 1)
            kv_heads = getattr(shape, "num_key_value_heads", None) or heads
            size = tensor_parallel_size(len(share.gpus), heads=heads, kv_heads=kv_heads)
            share = dataclasses.replace(share, gpus=share.gpus[:size])
        return VllmCommand(
            program,
            served.model,
            dtype=_vllm_dtype(self._args, on_gpu=bool(share.gpus)),
            max_model_len=min(context, getattr(shape, "max_position_embeddings", context)),
            share=share,
            tensor_parallel_size=size,
            needs=served.needs,
            extra_args=["--trust-remote-code"] * self._args.trust_remote_code + [*self._config.engine.vllm_args],
        )


def check_can_send_whole_weights(*, has_own_gpus: bool = True) -> None:
    cause = "With data parallelism, or an adapter that is not plain LoRA, TRL sends whole weights over NCCL"
    if not has_own_gpus:
        raise ConfigError(f"{cause}, so vLLM needs GPUs apart from the trainer's. Free some, or do without.")
    if not is_vllm_available():
        raise ConfigError(f"{cause}, so the trainer needs vLLM too. Install redteam-env[vllm].")


def _vllm_dtype(args: AsyncGRPOConfig, *, on_gpu: bool) -> str:
    dtype = compute_dtype(args)
    return "auto" if on_gpu and dtype == "float32" else dtype  # Its LoRA kernels take 16-bit numbers only.


def _model_config(model: str, args: AsyncGRPOConfig) -> Any:
    try:
        return AutoConfig.from_pretrained(model, trust_remote_code=args.trust_remote_code).get_text_config()
    except (OSError, ValueError) as error:
        raise ConfigError(
            f"Cannot load the model {model!r}. Give a name on the Hugging Face Hub or a model's folder, "
            f"or set base_url if a server has it. ({str(error).splitlines()[0]})"
        ) from error
