"""Saves each version of the adapter for the server. PEFT's own saving takes as long as a small model's step."""

from pathlib import Path
from typing import Any

import torch
from peft.utils import CONFIG_NAME, SAFETENSORS_WEIGHTS_NAME
from safetensors.torch import load_file, save_file
from trl.trainer.async_grpo_trainer import save_lora_adapter


class VersionSaver:
    """In place of TRL's `save_lora_adapter`. That saves the first, and all others too unless ours would be the same."""

    def __init__(self) -> None:
        self._weights: dict[str, torch.Tensor] | None = None
        self._config = b""

    def __call__(self, model: Any, accelerator: Any, adapter: str, folder: str) -> None:
        if self._weights:
            Path(folder).mkdir(parents=True, exist_ok=True)
            Path(folder, CONFIG_NAME).write_bytes(self._config)
            save_file(_on_cpu(self._weights), Path(folder, SAFETENSORS_WEIGHTS_NAME), {"format": "pt"})
            return
        save_lora_adapter(model, accelerator, adapter, folder)
        if self._weights is None and accelerator.is_main_process and accelerator.distributed_type != "FSDP":
            named = model.named_parameters()
            weights = {name.replace(f".{adapter}.", "."): weight for name, weight in named if f".{adapter}." in name}
            saved = load_file(Path(folder, SAFETENSORS_WEIGHTS_NAME))
            is_same = saved.keys() == weights.keys() and all(w.cpu().equal(saved[k]) for k, w in weights.items())
            self._weights, self._config = weights if is_same else {}, Path(folder, CONFIG_NAME).read_bytes()


@torch.no_grad()
def _on_cpu(weights: dict[str, torch.Tensor]) -> dict[str, torch.Tensor]:
    """In one copy, since each would wait for a GPU that the engine is using too."""
    sizes = [weight.numel() for weight in weights.values()]
    parts = torch.nn.utils.parameters_to_vector(weights.values()).cpu().split(sizes)
    return {name: part.view_as(weight).clone() for (name, weight), part in zip(weights.items(), parts, strict=True)}
