"""Replays small forward passes from CUDA graphs. Launching a pass's kernels takes ten times as long as running them.

A graph has fixed shapes, so a row is padded to one of a few lengths. Each token attends alone to its own path, which
lets one graph serve any mix of prompts and decoding, at any length of context.
"""

import logging
from array import array
from collections.abc import Callable
from functools import partial

import numpy as np
import torch
from transformers import PreTrainedModel

from redteam_env.engine.layers import Layout, Pool, Row
from redteam_env.engine.lora import LoraLayers, Seats

_LENGTHS = (32, 64, 128, 192, 256, 384, 512, 768, 1024, 1536, 2048)
_MOST_LOGITS = 256
_FIELDS = 6  # For each token: id, position, slot, seat, where its path starts, and a token whose logits are wanted.


class Graphs:
    """Off a GPU it runs the same padded passes without capturing them, given an `attend` that runs there."""

    def __init__(
        self, model: PreTrainedModel, lora: LoraLayers, pool: Pool, attend: Callable[..., torch.Tensor] | None = None
    ) -> None:
        self._model = model
        self._lora = lora
        self._pool = pool
        self._attend = attend
        self._seats = Seats()
        self._graphs: dict[int, Callable[[], torch.Tensor]] = {}
        self._memory = torch.cuda.graph_pool_handle() if model.device.type == "cuda" else None
        self._inputs = torch.zeros(_FIELDS * _LENGTHS[-1] + pool.capacity, dtype=torch.int64, device=model.device)
        # transformers passes a ready mask through. Making one would wait for the GPU, and nothing reads it.
        self._no_mask = torch.empty(1, 1, 0, 0, device=model.device)
        self._works = True

    def logits(self, row: Row, wanted: list[int]) -> torch.Tensor | None:
        """Those of the `wanted` tokens, or `None` if the pass is too large, or the model cannot be captured."""
        length = next((length for length in _LENGTHS if length >= len(row.ids)), None)
        adapters = [adapter for adapter, _ in row.slices]
        if not (self._works and length and len(wanted) <= _MOST_LOGITS and self._seats.can_take(adapters)):
            return None
        if self._seats.make_room(adapters):  # The graphs read the tensors that have just been replaced.
            self._graphs.clear()
            self._memory = self._memory and torch.cuda.graph_pool_handle()
        inputs = _inputs(row, wanted, self._seats.take(adapters), length)
        self._inputs[: len(inputs)].copy_(inputs, non_blocking=True)
        self._inputs[:length] = row.filled(self._inputs[:length])
        if length not in self._graphs and not self._capture(length):
            return None
        return self._graphs[length]()[: len(wanted)]

    def _capture(self, length: int) -> bool:
        try:
            if not self._attend:
                from redteam_env.engine.paged import attend_to_paths

                self._attend = attend_to_paths
            run = partial(self._forward, length, self._attend)
            self._graphs[length] = _captured(run, self._memory) if self._memory else run
        except Exception as error:  # Such as a mixture of experts, whose kernels depend on the data, or no Triton.
            logging.getLogger(__name__).warning("Going on without CUDA graphs: %s", error)
            self._works = False
            self._graphs.clear()
        return self._works

    def _forward(self, length: int, attend: Callable[..., torch.Tensor]) -> torch.Tensor:
        ids, positions, slots, seats, starts, wanted = self._inputs[: _FIELDS * length].view(_FIELDS, length)
        with self._lora.applied(self._seats.updates(seats)):
            output = self._model(
                input_ids=ids[None],
                position_ids=positions[None],
                attention_mask=self._no_mask,
                layout=Layout(self._pool, slots, partial(attend, self._inputs, starts, positions)),
                logits_to_keep=wanted[:_MOST_LOGITS],
                use_cache=False,
            )
        return output.logits[0]


def _inputs(row: Row, wanted: list[int], seats: list[int], length: int) -> torch.Tensor:
    """The fields and then the paths, so that it takes one copy. Padding repeats a real token, to no effect."""
    fields, real = np.zeros((_FIELDS, length), dtype=np.int64), len(row.ids)
    paths = array("q")
    slots = array("q")
    starts = list[int]()
    for _, count, path in row.runs:
        starts += [fields.size + len(paths)] * count
        slots += path[-count:]
        paths += path
    fields[0, :real], fields[1, :real], fields[2, :real], fields[4, :real] = row.ids, row.positions, slots, starts
    for (_, among), seat in zip(row.slices, seats, strict=True):
        fields[3, among] = seat
    fields[:, real:] = fields[:, :1]
    fields[5, : len(wanted)] = wanted
    return torch.from_numpy(np.concatenate([fields.ravel(), paths]))


def _captured(run: Callable[[], torch.Tensor], memory: "torch.cuda._POOL_HANDLE") -> Callable[[], torch.Tensor]:
    run()  # Libraries set themselves up at a first call, which cannot be captured.
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph, memory, capture_error_mode="thread_local"):  # Another thread loads adapters.
        output = run()

    def replay() -> torch.Tensor:
        graph.replay()
        return output

    return replay
