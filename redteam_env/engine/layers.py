"""Attention over a pool of cached keys and values, for one flat row of tokens from many sequences."""

from array import array
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface
from transformers.masking_utils import AttentionMaskInterface

from redteam_env.engine.lora import Adapter

POOLED_ATTENTION = "redteam_pooled"
_CPU_KEYS = 1280  # In one call. It reads a copy of them, which should stay in the processor's cache.


class Run(NamedTuple):
    """`length` tokens from `start` in the row: the last ones of the sequence whose slots are `path`."""

    start: int
    length: int
    path: "array[int]"


@dataclass
class Row:
    """The tokens of one forward pass, sorted by adapter. A slot stands in it once, however many sequences need it."""

    ids: list[int] = field(default_factory=list)
    positions: list[int] = field(default_factory=list)
    runs: list[Run] = field(default_factory=list)
    slices: list[tuple[Adapter, slice]] = field(default_factory=list)
    index: dict[int, int] = field(default_factory=dict)
    drawn: list[torch.Tensor] = field(default_factory=list)

    def filled(self, ids: torch.Tensor) -> torch.Tensor:
        """An id `~n` stands in for the `n`th that the last pass has `drawn`, which only the GPU knows yet."""
        return ids.where(ids >= 0, torch.cat(self.drawn)[(~ids).clamp(min=0)]) if self.drawn else ids

    def add(self, ids: list[int], path: "array[int]", length: int) -> None:
        """The last `length` tokens of a sequence."""
        self.runs.append(Run(len(self.ids), length, path))
        for position in range(len(ids) - length, len(ids)):
            self.index[path[position]] = len(self.ids)
            self.positions.append(position)
            self.ids.append(ids[position])


class Pool:
    """Keys and values by layer and slot. A layer's room is made when it first writes, in the shape that it writes."""

    def __init__(self) -> None:
        self.capacity = 0
        self.windows: dict[int, int | None] = {}  # How far back each layer reads.
        self.layers: dict[int, torch.Tensor] = {}

    def resize(self, capacity: int) -> None:
        """What it held is lost."""
        self.capacity = capacity
        self.layers = {layer: old.new_empty(capacity, *old.shape[1:]) for layer, old in self.layers.items()}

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
        slots = np.full((len(runs), keys), runs[0].path[0])
        for row, run in zip(slots, runs, strict=True):
            row[: len(run.path)] = run.path
        self.rows, self.slots = starts[:, None] + offsets, torch.from_numpy(slots).to(device)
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
    attend: Callable[[torch.Tensor, torch.Tensor, float | None, int | None], torch.Tensor]

    @classmethod
    def of(cls, runs: list[Run], pool: Pool, device: torch.device) -> Self:
        by_size = defaultdict(list)
        for run in runs:
            by_size[run.length.bit_length(), (len(run.path) // 256).bit_length()].append(run)
        slots = torch.tensor([slot for run in runs for slot in run.path[-run.length :]], device=device)
        parts = [part for alike in by_size.values() for part in _split(alike, device)]
        return cls(pool, slots, partial(_attend_by_bucket, [_Bucket(part, device) for part in parts]))


def _attend_by_bucket(
    buckets: list[_Bucket], query: torch.Tensor, pool: torch.Tensor, scale: float | None, window: int | None
) -> torch.Tensor:
    out = query.new_empty(query.shape)
    for bucket in buckets:
        out[bucket.rows] = bucket.attend(query, pool, scale, window)
    return out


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
    **_: Any,
) -> tuple[torch.Tensor, None]:
    """`survey` has read the window from the mask, and has refused any model that sets another option."""
    query, key, value = (states[0].transpose(0, 1) for states in (query, key, value))
    # Every write comes before any read, so a sequence may use a prefix that another computes in this same pass.
    pool = layout.pool.write(module.layer_idx, layout.slots, torch.stack([key, value], dim=1))
    return layout.attend(query, pool, scaling, layout.pool.windows[module.layer_idx])[None], None


AttentionInterface.register(POOLED_ATTENTION, _pooled_attention)
AttentionMaskInterface.register(POOLED_ATTENTION, lambda **_: None)
