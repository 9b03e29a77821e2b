"""Makes TRL's and PEFT's configs from ours, and keeps the settings that both sides have in agreement."""

import dataclasses
import warnings
from typing import Any

from peft import LoraConfig
from pydantic import TypeAdapter, ValidationError
from trl import AsyncGRPOConfig

from redteam_env import Config, ConfigError
from redteam_env.engine.client import adapter_folder
from redteam_env.engine.hardware import best_device, has_fast_bf16
from redteam_env.runs.folder import fresh_path
from redteam_env.types import Section, suggest

DEFAULT_MAX_STEPS = 100
_TRL_DEFAULTS = {field.name: field.default for field in dataclasses.fields(AsyncGRPOConfig)}
_SAMPLING = ("temperature", "top_k", "top_p", "min_p")
_SHARED = {
    "seed": "seed",
    "max_completion_length": "episode.max_turn_tokens",
    "chat_template_kwargs": "attacker.chat_template_kwargs",
    "vllm_server_base_url": "attacker.base_url",
}


def make_lora(config: Config) -> LoraConfig:
    if config.attacker.adapter:
        if config.lora:
            raise ConfigError("attacker.adapter brings its own LoRA settings. Remove the lora section.")
        earlier = LoraConfig.from_pretrained(adapter_folder(config.attacker.adapter))
        earlier.inference_mode = False
        return earlier
    defaults = {"r": 8, "lora_alpha": 16, "target_modules": "all-linear", "task_type": "CAUSAL_LM"}
    return _build(LoraConfig, "lora", defaults, config.lora)


def make_args(config: Config) -> AsyncGRPOConfig:
    device = best_device()
    defaults = {
        "output_dir": str(fresh_path()),
        "use_cpu": device.type == "cpu",
        "bf16": has_fast_bf16(device) and not config.train.get("fp16"),
        "learning_rate": 1e-4,  # TRL's is for full weights, and would leave a LoRA adapter where it is.
        "max_concurrent_rollouts": 32,
        "save_steps": 25,
        "save_total_limit": 2,
    }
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
            config = updated(config, path, value)
        elif ours is not None:
            setattr(args, theirs, ours)
    if stated is None:  # So that the run's saved config has `redteam eval` sample in the same way.
        others = {name: value for name, value in config.train.items() if name not in _SAMPLING}
        sampling = {name: getattr(args, name) for name in _SAMPLING if getattr(args, name) != _TRL_DEFAULTS[name]}
        config = updated(config, "train", others | sampling)
    if (
        args.max_steps <= 0
        and args.num_train_epochs == _TRL_DEFAULTS["num_train_epochs"]
        and not (stated or {}).get("num_train_epochs")
    ):
        args.max_steps = DEFAULT_MAX_STEPS  # TRL's three epochs would be three groups of one scenario.
    if args.bf16 and not has_fast_bf16(args.device):
        warnings.warn("On this hardware bfloat16 is slower than float32. Set bf16=False.", stacklevel=3)
    return config


def compute_dtype(args: AsyncGRPOConfig) -> str:
    """What the trainer's forward pass runs in."""
    loaded = (args.model_init_kwargs or {}).get("dtype", args.dtype)
    return "bfloat16" if args.bf16 else "float16" if args.fp16 else str(loaded).removeprefix("torch.")


def updated(section: Any, path: str, value: Any) -> Any:
    """A copy of a config with the setting at the dotted `path` replaced."""
    name, _, rest = path.partition(".")
    return section.model_copy(update={name: updated(getattr(section, name), rest, value) if rest else value})


def _look_up(section: Section, path: str) -> tuple[Any, bool]:
    name, _, rest = path.partition(".")
    value = getattr(section, name)
    return _look_up(value, rest) if rest else (value, name in section.model_fields_set and value not in (None, {}))


def _comparable(field: str, value: Any) -> Any:
    return value.rstrip("/").removesuffix("/v1") if field == "vllm_server_base_url" and value else value


def _build(cls: Any, section: str, defaults: dict[str, Any], settings: dict[str, Any]) -> Any:
    types = {field.name: field.type for field in dataclasses.fields(cls) if field.init}
    for key, value in settings.items():
        if key not in types:
            raise ConfigError(f"{section}: unknown key {key!r}. {suggest(key, types)}")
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
