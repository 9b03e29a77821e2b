"""Makes TRL's and PEFT's configs from ours, and keeps the settings that both sides have in agreement."""

import dataclasses
import difflib
import os
import warnings
from types import SimpleNamespace
from typing import Any

import torch
from peft import LoraConfig, PeftConfig
from pydantic import TypeAdapter, ValidationError
from trl import AsyncGRPOConfig
from trl.import_utils import is_vllm_available
from trl.trainer.async_grpo_trainer import round_lora_rank, validate_lora_for_vllm_sync

from redteam_env import Config, ConfigError, ServerRequirements, TrainingRun, fastest_dtype

DEFAULT_MAX_STEPS = 100
# A GPU samples many more in the same time. TRL itself starts no more than the trainer and the cache can take.
_IN_FLIGHT = {"cpu": 32, "cuda": 64}
_TRL_DEFAULTS = {field.name: field.default for field in dataclasses.fields(AsyncGRPOConfig)}
SAMPLING = ("temperature", "top_k", "top_p", "min_p")
_SHARED = {
    "seed": "seed",
    "max_completion_length": "episode.max_turn_tokens",
    "chat_template_kwargs": "attacker.chat_template_kwargs",
    "vllm_server_base_url": "attacker.base_url",
}


def check_settings(config: Config) -> None:
    """Raise `ConfigError` if `train` or `lora` has a wrong one."""
    make_lora(config)
    reconcile(config, make_args(config), stated=config.train)


def make_lora(config: Config) -> LoraConfig:
    if config.attacker.adapter:
        if config.lora:
            raise ConfigError("attacker.adapter brings its own LoRA settings. Remove the lora section.")
        earlier = LoraConfig.from_pretrained(config.attacker.adapter_folder())
        earlier.inference_mode = False
        return earlier
    defaults = {"r": 8, "lora_alpha": 16, "target_modules": "all-linear", "task_type": "CAUSAL_LM"}
    return _build(LoraConfig, "lora", defaults, config.lora or {})


def make_args(config: Config, *, is_adapter: bool = True) -> AsyncGRPOConfig:
    device = "cuda" if torch.cuda.is_available() else "cpu"
    is_bf16 = config.train.get("bf16", fastest_dtype(device) == "bfloat16" and not config.train.get("fp16"))
    defaults = {
        "output_dir": str(TrainingRun.fresh_folder()),
        "use_cpu": device == "cpu",
        "bf16": is_bf16,
        "max_concurrent_rollouts": _IN_FLIGHT[device],
        "save_steps": 25,
        "save_total_limit": 2,
    }
    if is_adapter:
        defaults["learning_rate"] = 1e-4  # TRL's is for full weights, and would leave an adapter where it is.
        defaults["dtype"] = "bfloat16" if is_bf16 else "float32"  # Of the frozen weights only.
    if config.attacker.temperature:
        defaults["temperature"] = config.attacker.temperature
    return _build(AsyncGRPOConfig, "train", defaults, config.train)


def reconcile(config: Config, args: AsyncGRPOConfig, *, stated: dict[str, Any] | None) -> Config:
    """Give a setting that one side states to the other. `args` changes in place, as it does under any `Trainer`.

    `stated` is what `args` was made from. Without it, a field counts as stated if it differs from TRL's default.
    """
    for theirs, path in _SHARED.items():
        value = _comparable(theirs, getattr(args, theirs))
        ours, we_state = _look_up(config, path)
        ours = _comparable(theirs, ours)
        they_state = theirs in stated if stated is not None else getattr(args, theirs) != _TRL_DEFAULTS[theirs]
        if they_state and we_state and value != ours:
            raise ConfigError(f"train.{theirs} is {value!r}, but {path} is {ours!r}. Set only {path}.")
        if they_state and value is not None:
            config = _updated(config, path, value)
        elif ours is not None:
            setattr(args, theirs, ours)
    if stated is None:  # So that the run's saved config has `redteam eval` sample in the same way.
        others = {name: value for name, value in config.train.items() if name not in SAMPLING}
        sampling = {name: getattr(args, name) for name in SAMPLING if getattr(args, name) != _TRL_DEFAULTS[name]}
        config = _updated(config, "train", others | sampling)
    if config.advantage.kl_penalty and (args.top_k or args.min_p or args.top_p < 1):
        raise ConfigError("advantage.kl_penalty compares whole distributions. Leave out train.top_k, top_p and min_p.")
    has_epochs = args.num_train_epochs != _TRL_DEFAULTS["num_train_epochs"] or (stated or {}).get("num_train_epochs")
    if args.max_steps <= 0 and not has_epochs:
        args.max_steps = DEFAULT_MAX_STEPS  # TRL's three epochs would be three groups of one scenario.
    if args.bf16 and fastest_dtype(args.device.type) != "bfloat16":
        warnings.warn("On this hardware bfloat16 is slower than float32. Set bf16=False.", stacklevel=3)
    return config


def server_requirements(args: AsyncGRPOConfig, lora: PeftConfig | None) -> ServerRequirements:
    """What TRL will ask of the attacker's server, worked out before any model is loaded."""
    rank, why_merged = _served_rank(lora)
    return ServerRequirements(
        lora_rank=rank,
        max_staleness=args.max_staleness,
        temperature=args.temperature,
        top_k=args.top_k,
        top_logprobs=args.num_sampler_logprobs if args.score_centering else 0,
        max_tokens=args.token_budget,
        dtype=compute_dtype(args),
        trainer_gpus=int(os.environ.get("LOCAL_WORLD_SIZE", "1")) if args.device.type == "cuda" else 0,
        can_send_whole_weights=is_vllm_available(),
        why_whole_weights=why_merged,
        trust_remote_code=args.trust_remote_code,
        timeout_s=args.vllm_server_timeout,
    )


def _served_rank(lora: PeftConfig | None) -> tuple[int | None, str]:
    """Or `None`, and why whole weights must be sent."""
    if lora is None:
        return None, "Full fine-tuning takes vLLM, on a GPU of its own"
    try:
        # TRL's check takes a model, but reads no more of it than this.
        validate_lora_for_vllm_sync(SimpleNamespace(active_adapters=["policy"], peft_config={"policy": lora}))
    except ValueError as error:
        return None, str(error).rpartition(". ")[0]
    return int(round_lora_rank(max([lora.r, *lora.rank_pattern.values()]))), ""


def compute_dtype(args: AsyncGRPOConfig) -> str:
    """What the trainer's forward pass runs in."""
    loaded = (args.model_init_kwargs or {}).get("dtype", args.dtype)
    return "bfloat16" if args.bf16 else "float16" if args.fp16 else str(loaded).removeprefix("torch.")


def _updated(section: Any, path: str, value: Any) -> Any:
    """A copy of a config with the setting at the dotted `path` replaced."""
    name, _, rest = path.partition(".")
    return section.model_copy(update={name: _updated(getattr(section, name), rest, value) if rest else value})


def _look_up(section: Any, path: str) -> tuple[Any, bool]:
    name, _, rest = path.partition(".")
    value = getattr(section, name)
    return _look_up(value, rest) if rest else (value, name in section.model_fields_set and value not in (None, {}))


def _comparable(field: str, value: Any) -> Any:
    return value.rstrip("/").removesuffix("/v1") if field == "vllm_server_base_url" and value else value


def _build(cls: Any, section: str, defaults: dict[str, Any], settings: dict[str, Any]) -> Any:
    types = {field.name: field.type for field in dataclasses.fields(cls) if field.init}
    for key, value in settings.items():
        if key not in types:
            (nearest,) = difflib.get_close_matches(str(key).lower(), types, n=1, cutoff=0)
            raise ConfigError(f"{section}: unknown key {key!r}. Did you mean {nearest!r}?")
        _check_type(f"{section}.{key}", value, types[key])
    try:
        return cls(**defaults | settings)
    except (TypeError, ValueError) as error:
        raise ConfigError(f"{section}: {error}") from error


def _check_type(name: str, value: Any, annotation: Any) -> None:
    """Dataclasses check no types, so a wrong one would surface minutes later, deep in training."""
    kind = {"int": int, "float": float, "bool": bool, "str": str}.get(annotation, annotation)
    if kind in (int, float, bool, str, int | None, float | None):
        try:
            TypeAdapter(kind).validate_python(value, strict=True)
        except ValidationError as error:
            raise ConfigError(f"{name}: {error.errors()[0]['msg']}, but is {value!r}.") from None
