"""What the engine changes in a model's layers: attention over a pool of cached keys and values, and LoRA.

Both work on one flat row of tokens from many sequences. PEFT's mixed batches choose an adapter per batch row, by index
lists built anew in every layer. This row is sorted by adapter, so here an adapter is two matrix products on a slice.
"""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from peft import LoraConfig, PeftConfig, load_peft_weights
from peft.utils.other import get_pattern_key
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface
from transformers.masking_utils import AttentionMaskInterface

POOLED_ATTENTION = "redteam_pooled"
_CPU_KEYS = 4096  # In one call. It reads a copy of them, which should stay in the processor's cache.


class Run(NamedTuple):
    """`length` tokens from `start` in the row: the last ones of the sequence whose slots are `path`."""

    start: int
    length: int
    path: list[int]


class Pool:
    """Keys and values by layer and slot. A layer's room is made when it first writes, in the shape that it writes."""

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.layers: dict[int, torch.Tensor] = {}

    def write(self, layer: int, slots: torch.Tensor, entries: torch.Tensor) -> torch.Tensor:
        if layer not in self.layers:
            self.layers[layer] = entries.new_empty(self.capacity, *entries.shape[1:])
        return self.layers[layer].index_copy_(0, slots, entries)

    def bytes_per_token(self) -> int:
        return sum(layer[0].nbytes for layer in self.layers.values())


class _Bucket:
    """Runs of similar length, padded into one attention call."""

    def __init__(self, runs: list[Run], device: torch.device) -> None:
        queries, keys = max(run.length for run in runs), max(len(run.path) for run in runs)
        starts, lengths, ends = torch.tensor([(r.start, r.length, len(r.path)) for r in runs], device=device).T
        # Padding repeats real entries: an unwritten slot could hold NaN, which no mask removes.
        offsets = torch.arange(queries, device=device).minimum(lengths[:, None] - 1)
        self.rows = starts[:, None] + offsets
        slots = np.full((len(runs), keys), runs[0].path[0])
        for row, run in zip(slots, runs, strict=True):
            row[: len(run.path)] = run.path
        self.slots = torch.from_numpy(slots).to(device)
        positions = (ends - lengths)[:, None] + offsets
        self._distance = (positions[:, :, None] - torch.arange(keys, device=device))[:, None]
        self._masks: dict[int | None, torch.Tensor] = {}

    def attend(self, query: torch.Tensor, pool: torch.Tensor, scale: float | None, window: int | None) -> torch.Tensor:
        key, value = pool.index_select(0, self.slots.flatten()).unflatten(0, self.slots.shape).permute(2, 0, 3, 1, 4)
        query = query[self.rows].transpose(1, 2)
        # A lone query's heads that share a key head go in as one block, so that each key is read once.
        blocks = query.reshape(len(query), key.shape[1], -1, query.shape[3]) if query.shape[2] == 1 else query
        out = scaled_dot_product_attention(blocks, key, value, self._mask(window), scale=scale, enable_gqa=True)
        return out.reshape(query.shape).transpose(1, 2)

    def _mask(self, window: int | None) -> torch.Tensor:
        if window not in self._masks:
            seen = self._distance >= 0
            self._masks[window] = seen & (self._distance < window) if window else seen
        return self._masks[window]


@dataclass
class Layout:
    """Where one forward pass writes its tokens, and what each of them attends to."""

    pool: Pool
    slots: torch.Tensor
    buckets: list[_Bucket]

    @classmethod
    def of(cls, runs: list[Run], pool: Pool, device: torch.device) -> "Layout":
        by_size = defaultdict(list)
        for run in runs:
            by_size[run.length.bit_length(), (len(run.path) // 256).bit_length()].append(run)
        slots = torch.tensor([slot for run in runs for slot in run.path[-run.length :]], device=device)
        return cls(pool, slots, [_Bucket(part, device) for alike in by_size.values() for part in _split(alike, device)])


def _split(runs: list[Run], device: torch.device) -> list[list[Run]]:
    if device.type != "cpu":
        return [runs]
    runs = sorted(runs, key=lambda run: len(run.path))
    size = max(1, _CPU_KEYS // len(runs[-1].path))
    return [runs[start : start + size] for start in range(0, len(runs), size)]


def _pooled_attention(
    module: Any,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    attention_mask: None,
    *,
    layout: Layout,
    scaling: float | None = None,
    sliding_window: int | None = None,
    **_: Any,
) -> tuple[torch.Tensor, None]:
    query, key, value = (states[0].transpose(0, 1) for states in (query, key, value))
    # Every write comes before any read, so a sequence may use a prefix that another computes in this same pass.
    pool = layout.pool.write(module.layer_idx, layout.slots, torch.stack([key, value], dim=1))
    out = query.new_empty(query.shape)
    for bucket in layout.buckets:
        out[bucket.rows] = bucket.attend(query, pool, scaling, sliding_window)
    return out[None], None


AttentionInterface.register(POOLED_ATTENTION, _pooled_attention)
AttentionMaskInterface.register(POOLED_ATTENTION, lambda **_: None)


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

    def _fit(self, name: str, a: torch.Tensor, b: torch.Tensor, config: LoraConfig) -> Factors:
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
