"""Adds LoRA adapters' updates to a model's linear layers, each to its own tokens of one flat row.

PEFT's mixed batches choose an adapter per batch row, by index lists built anew in every layer. This row is sorted by
adapter, so here an adapter is two matrix products on a slice.
"""

import itertools
import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import torch
from peft import LoraConfig, PeftConfig, load_peft_weights
from peft.utils.other import get_pattern_key

_SEATS = 4
Updates = Callable[[str, torch.Tensor, torch.Tensor], None]  # Adds to a named layer's outputs, given its inputs.
Factors = tuple[torch.Tensor, torch.Tensor]
_roots = itertools.count(-1, -1)


@dataclass(frozen=True, eq=False)
class Adapter:
    """Low-rank factors by module name, scaled and transposed. With none it is the base model."""

    path: str = ""
    factors: dict[str, Factors] = field(default_factory=dict)
    cache_root: int = field(default_factory=lambda: next(_roots))


class LoraLayers:
    """Adds adapters' updates to the outputs of a model's linear layers."""

    def __init__(self, model: torch.nn.Module) -> None:
        self._linears = {name: m for name, m in model.named_modules() if isinstance(m, torch.nn.Linear)}
        self._linears.pop("lm_head", None)  # It sees the sampled positions only.
        self._updates: Updates | None = None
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
        alike = defaultdict[tuple[torch.Size, torch.Size, float], dict[str, Factors]](dict)
        for key in names:
            name, a, b = key.removeprefix("base_model.model."), *(weights[f"{key}.lora_{f}.weight"] for f in "AB")
            alike[a.shape, b.shape, self._scale(name, a, b, config)][name] = a, b
        return Adapter(path, dict(pair for (*_, scale), layers in alike.items() for pair in self._fit(layers, scale)))

    @contextmanager
    def applied(self, updates: Updates) -> Iterator[None]:
        self._updates = updates
        try:
            yield
        finally:
            self._updates = None

    def _scale(self, name: str, a: torch.Tensor, b: torch.Tensor, config: LoraConfig) -> float:
        linear = self._linears.get(name)
        if linear is None or linear.weight.shape != (b.shape[0], a.shape[1]):
            base = config.base_model_name_or_path or "the model that it was trained on"
            raise ValueError(f"its weights for {name} fit no linear layer of the model being served. Use it on {base}")
        alpha = config.alpha_pattern.get(get_pattern_key(config.alpha_pattern, name), config.lora_alpha)
        return float(alpha / (math.sqrt(len(a)) if config.use_rslora else len(a)))

    def _fit(self, layers: dict[str, Factors], scale: float) -> Iterator[tuple[str, Factors]]:
        """Layers of one shape go together. Each small operation would wait its turn beside the forward passes."""
        like = self._linears[next(iter(layers))].weight
        a, b = (torch.stack(factors).to(like.device).mT for factors in zip(*layers.values(), strict=True))
        a, b = (stack.to(like.dtype).contiguous() for stack in (a, b * scale))
        return zip(layers, zip(a, b, strict=True), strict=True)

    def _add_updates(self, name: str, _: torch.nn.Module, inputs: tuple[torch.Tensor], output: torch.Tensor) -> None:
        if self._updates:
            self._updates(name, inputs[0][0], output[0])


def by_slice(slices: list[tuple[Adapter, slice]]) -> Updates:
    """Each slice of the row's tokens runs with its adapter."""

    def add(name: str, inputs: torch.Tensor, outputs: torch.Tensor) -> None:
        for adapter, tokens in slices:
            if factors := adapter.factors.get(name):
                outputs[tokens].addmm_(inputs[tokens] @ factors[0], factors[1])

    return add


class Seats:
    """Copies of the latest few adapters, at addresses that stay put, so that a new version needs no new CUDA graph.

    A token is multiplied by all of them, side by side, and the ranks of the other seats are masked.
    """

    def __init__(self) -> None:
        self._factors: dict[str, Factors] = {}  # By seat, rank and feature.
        self._rank = 0
        self._seated: dict[int, int] = {}  # Seats by cache root, the longest unused first.

    def can_take(self, adapters: list[Adapter]) -> bool:
        return sum(bool(adapter.factors) for adapter in adapters) <= _SEATS

    def make_room(self, adapters: list[Adapter]) -> bool:
        """Whether that took new tensors, for a higher rank or another layer."""
        new = [item for each in adapters if each.cache_root not in self._seated for item in each.factors.items()]
        rank = max([self._rank, *(len(b) for _, (_, b) in new)])
        if rank == self._rank and all(name in self._factors for name, _ in new):
            return False
        like = {name: (a[0], b[0]) for name, (a, b) in self._factors.items()} | {n: (a.T, b) for n, (a, b) in new}
        self._factors = {
            name: (a.new_zeros(_SEATS, rank, a.shape[1]), b.new_zeros(_SEATS, rank, b.shape[1]))
            for name, (a, b) in like.items()
        }
        self._rank, self._seated = rank, {}
        return True

    def take(self, adapters: list[Adapter]) -> list[int]:
        """The seat of each. The base model's is -1."""
        roots = {adapter.cache_root for adapter in adapters}
        self._seated = dict(sorted(self._seated.items(), key=lambda seated: seated[0] in roots))
        for adapter in adapters:
            if adapter.factors and adapter.cache_root not in self._seated:
                seat = len(self._seated) if len(self._seated) < _SEATS else self._seated.pop(next(iter(self._seated)))
                self._copy(adapter, seat)
                self._seated[adapter.cache_root] = seat
        return [self._seated.get(adapter.cache_root, -1) for adapter in adapters]

    def updates(self, seats: torch.Tensor) -> Updates:
        """`seats` has one for each token."""
        of_others = seats[:, None] != torch.arange(_SEATS * self._rank, device=seats.device) // max(self._rank, 1)

        def add(name: str, inputs: torch.Tensor, outputs: torch.Tensor) -> None:
            if factors := self._factors.get(name):
                a, b = (factor.flatten(0, 1) for factor in factors)
                outputs.addmm_((inputs @ a.T).masked_fill_(of_others, 0), b)

        return add

    def _copy(self, adapter: Adapter, seat: int) -> None:
        torch._foreach_zero_([factor[seat] for factors in self._factors.values() for factor in factors])
        for name, (a, b) in adapter.factors.items():
            self._factors[name][0][seat, : len(b)] = a.T
            self._factors[name][1][seat, : len(b)] = b
