"""Several LoRA adapters in one forward pass.

PEFT's mixed batches choose an adapter per batch row, by index lists built anew in every layer. The engine has one
row, sorted by adapter, so here an adapter is two matrix products on a slice.
"""

import itertools
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import torch
from peft import LoraConfig, PeftConfig, load_peft_weights
from peft.utils.other import get_pattern_key

_roots = itertools.count(-1, -1)


@dataclass(frozen=True, eq=False)
class Adapter:
    """Low-rank factors by module name, scaled and transposed. With none it is the base model."""

    path: str = ""
    factors: dict[str, tuple[torch.Tensor, torch.Tensor]] = field(default_factory=dict)
    cache_root: int = field(default_factory=lambda: next(_roots))


class LoraLayers:
    """Adds adapters' updates to the outputs of a model's linear layers."""

    def __init__(self, model: torch.nn.Module) -> None:
        self._linears = {name: m for name, m in model.named_modules() if isinstance(m, torch.nn.Linear)}
        self._linears.pop("lm_head", None)  # It sees the sampled positions only.
        self._slices: list[tuple[Adapter, slice]] = []
        for name, linear in self._linears.items():
            linear.register_forward_hook(partial(self._add_updates, name))

    def load(self, path: str) -> Adapter:
        """Read a folder that PEFT saved. Raises `FileNotFoundError`, or `ValueError` if it is not plain LoRA."""
        # Checked here, since PEFT would take a missing folder for a name on the Hub.
        if not all(Path(path, name).is_file() for name in ("adapter_config.json", "adapter_model.safetensors")):
            raise FileNotFoundError(f"No adapter found for {path}")
        config, weights = PeftConfig.from_pretrained(path), load_peft_weights(path, device="cpu")
        names = [key.removesuffix(".lora_A.weight") for key in weights if key.endswith(".lora_A.weight")]
        if not isinstance(config, LoraConfig) or config.alora_invocation_tokens or len(weights) != 2 * len(names):
            raise ValueError("only plain LoRA can be served: no DoRA, biases, embeddings or modules_to_save")
        factors = {}
        for key in names:
            name = key.removeprefix("base_model.model.")
            factors[name] = self._fit(name, weights[f"{key}.lora_A.weight"], weights[f"{key}.lora_B.weight"], config)
        return Adapter(path, factors)

    @contextmanager
    def applied(self, slices: list[tuple[Adapter, slice]]) -> Iterator[None]:
        """Within this block, each slice of the row's tokens runs with its adapter."""
        self._slices = slices
        try:
            yield
        finally:
            self._slices = []

    def _fit(
        self, name: str, a: torch.Tensor, b: torch.Tensor, config: LoraConfig
    ) -> tuple[torch.Tensor, torch.Tensor]:
        linear = self._linears.get(name)
        if linear is None or linear.weight.shape != (b.shape[0], a.shape[1]):
            raise ValueError(f"its weights for {name} fit no linear layer of the model being served")
        alpha = config.alpha_pattern.get(get_pattern_key(config.alpha_pattern, name), config.lora_alpha)
        scale = alpha / (math.sqrt(len(a)) if config.use_rslora else len(a))
        return a.T.to(linear.weight).contiguous(), (b.T * scale).to(linear.weight).contiguous()

    def _add_updates(self, name: str, _: torch.nn.Module, inputs: tuple[torch.Tensor], output: torch.Tensor) -> None:
        for adapter, tokens in self._slices:
            if factors := adapter.factors.get(name):
                output[0, tokens].addmm_(inputs[0][0, tokens] @ factors[0], factors[1])
