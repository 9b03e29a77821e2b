"""Decides which model is trained, and which of its weights."""

from typing import Any, Literal

import torch
from peft import PeftConfig, PeftModel
from transformers import AutoModelForCausalLM

from redteam_env import Config, ConfigError
from redteam_trl.arguments import make_lora

_SAVE_IT = "A server samples the turns, and loads the model by its name. Call save_pretrained, and load it from there."
_SAMPLES = 256
_WINDOW_IN_THE_MASK = ("phimoe", "qwen2_moe")


def with_model(config: Config, model: Any) -> Config:
    """With the name of `model`, or `model` itself if that is a name, as its `attacker.model`."""
    if model is None:
        return config
    name = model if isinstance(model, str) else model.name_or_path
    if not name:
        raise ConfigError(f"This model was not loaded from anywhere. {_SAVE_IT}")
    if not isinstance(model, str) and config.attacker.is_local:
        _check_is_as_saved(model.get_base_model() if isinstance(model, PeftModel) else model, name)
    return with_name(config, name)


def check_fits_the_window(model_config: Any, served: Config) -> None:
    """TRL's tree attention reads no mask, and some families set their sliding window only there."""
    window = model_config.sliding_window if model_config.model_type in _WINDOW_IN_THE_MASK else None
    if window and window < (served.attacker.context_tokens or 0):
        raise ConfigError(
            f"This model attends to only the last {window} tokens, which TRL's attention would ignore. "
            f"Set attacker.context_tokens to {window} or less."
        )


def with_name(config: Config, name: str) -> Config:
    return config.model_copy(update={"attacker": config.attacker.model_copy(update={"model": name})})


def _check_is_as_saved(model: Any, name: str) -> None:
    """Otherwise the episodes would come from another policy than the one that is trained."""
    saved = dict(AutoModelForCausalLM.from_pretrained(name, config=model.config, dtype="auto").named_parameters())
    for key, weight in model.named_parameters():
        other = saved.get(key.replace(".base_layer", ""))
        if other is None or not weight.is_floating_point():  # An adapter's, or a quantised one.
            continue
        if weight.shape != other.shape or not _sample(weight).allclose(_sample(other), rtol=0.01, atol=1e-4):
            raise ConfigError(f"This model's {key} is not that of {name}. {_SAVE_IT}")


def _sample(weight: torch.Tensor) -> torch.Tensor:
    return weight.detach().flatten()[:: max(1, weight.numel() // _SAMPLES)].float().cpu()


def choose_lora(config: Config, given: PeftConfig | Literal[False] | None, model: Any) -> PeftConfig | None:
    """The settings of the adapter to train, or `None` if every weight is to be."""
    starts_from = "warm_start" if config.warm_start else "attacker.adapter" if config.attacker.adapter else None
    if isinstance(model, PeftModel):
        if given is not None or starts_from:
            raise ConfigError(f"This model has its adapter already. Leave out {starts_from or 'peft_config'}.")
        return model.active_peft_config
    if given is False or (given is None and config.lora is False):
        if starts_from:
            raise ConfigError(f"{starts_from} gives an adapter, and full fine-tuning has none. Leave one of them out.")
        return None
    if given and config.attacker.adapter:
        own = make_lora(config.model_copy(update={"lora": None}))
        if any(getattr(given, name, None) != getattr(own, name) for name in ("lora_alpha", "use_rslora")):
            raise ConfigError("peft_config would scale attacker.adapter otherwise than it was trained. Leave it out.")
    return given or make_lora(config)
