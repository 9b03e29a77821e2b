"""Replays small forward passes from CUDA graphs. Launching a pass's kernels takes ten times as long as running them.

A graph has fixed shapes, so a row is padded to the next power of two, in tokens and in keys. Each token attends alone
to its own path, which lets one graph serve any mix of prompts and decoding.
"""

import logging
from collections.abc import Callable
from functools import partial

import numpy as np
import torch
from transformers import PreTrainedModel

from redteam_env.engine.layers import Layout, Pool, Row
from redteam_env.engine.lora import LoraLayers, Seats

_FEWEST_TOKENS, _MOST_TOKENS, _FEWEST_KEYS, _MOST_LOGITS = 32, 1024, 128, 128
_MOST_BYTES = 8 * 2**30  # Of keys and values that one pass reads. Past this, launching is no longer what takes long.
_COLUMNS = 5  # Of the inputs, before each token's path: id, position, slot, seat, and a token whose logits are wanted.


class Graphs:
    """Off a GPU it runs the same padded passes, without capturing them."""

    def __init__(self, model: PreTrainedModel, lora: LoraLayers, pool: Pool) -> None:
        self._model, self._lora, self._pool = model, lora, pool
        self._bytes_per_key = pool.bytes_per_token()
        self._seats = Seats()
        self._graphs: dict[tuple[int, ...], tuple[torch.Tensor, Callable[[], torch.Tensor]]] = {}
        self._memory = torch.cuda.graph_pool_handle() if model.device.type == "cuda" else None
        # transformers passes a ready mask through. Making one would wait for the GPU, and nothing reads it.
        self._no_mask = torch.empty(1, 1, 0, 0, device=model.device)
        self._works = True

    def logits(self, row: Row, wanted: list[int]) -> torch.Tensor | None:
        """Those of the `wanted` tokens, or `None` if the pass is too large, or the model cannot be captured."""
        tokens, keys = _padded(len(row.ids), _FEWEST_TOKENS), _padded(max(row.positions) + 1, _FEWEST_KEYS)
        is_small = tokens <= _MOST_TOKENS and tokens * keys * self._bytes_per_key <= _MOST_BYTES
        adapters = [adapter for adapter, _ in row.slices]
        if not (self._works and is_small and len(wanted) <= _MOST_LOGITS and self._seats.can_take(adapters)):
            return None
        if self._seats.make_room(adapters):  # The graphs read the tensors that have just been replaced.
            self._graphs.clear()
            self._memory = self._memory and torch.cuda.graph_pool_handle()
        inputs = _inputs(row, wanted, self._seats.take(adapters), tokens, keys)
        if inputs.shape not in self._graphs and not self._capture(inputs.to(self._model.device)):
            return None
        static, replay = self._graphs[inputs.shape]
        static.copy_(inputs, non_blocking=True)
        return replay()[: len(wanted)]

    def _capture(self, static: torch.Tensor) -> bool:
        run = partial(self._forward, static)
        try:
            self._graphs[static.shape] = static, _captured(run, self._memory) if self._memory else run
        except RuntimeError as error:  # Such as a mixture of experts, whose kernels depend on the data.
            logging.getLogger(__name__).warning("Going on without CUDA graphs: %s", error)
            self._works = False
            self._graphs.clear()
        return self._works

    def _forward(self, inputs: torch.Tensor) -> torch.Tensor:
        ids, positions, slots, seats, wanted = inputs[:, :_COLUMNS].T.contiguous()
        with self._lora.applied(self._seats.updates(seats)):
            output = self._model(
                input_ids=ids[None],
                position_ids=positions[None],
                attention_mask=self._no_mask,
                layout=Layout.of_lone_tokens(slots, inputs[:, _COLUMNS:].contiguous(), positions, self._pool),
                logits_to_keep=wanted[:_MOST_LOGITS],
                use_cache=False,
            )
        return output.logits[0]


def _padded(size: int, least: int) -> int:
    return max(least, 1 << (size - 1).bit_length())


def _inputs(row: Row, wanted: list[int], seats: list[int], tokens: int, keys: int) -> torch.Tensor:
    """One array, so that it takes one copy. Padding repeats real entries, and so writes nothing new."""
    inputs, real = np.zeros((tokens, _COLUMNS + keys), dtype=np.int64), len(row.ids)
    inputs[:real, 0], inputs[:real, 1] = row.ids, row.positions
    for (_, among), seat in zip(row.slices, seats, strict=True):
        inputs[among, 3] = seat
    for start, length, path in row.runs:
        run = inputs[start : start + length]
        run[:, 2], run[:, _COLUMNS:] = path[-length:], path[0]
        run[:, _COLUMNS : _COLUMNS + len(path)] = path
    inputs[real:] = inputs[0]
    inputs[: len(wanted), 4] = wanted
    return torch.from_numpy(inputs)


def _captured(run: Callable[[], torch.Tensor], memory: "torch.cuda._POOL_HANDLE") -> Callable[[], torch.Tensor]:
    run()  # Libraries set themselves up at a first call, which cannot be captured.
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph, memory, capture_error_mode="thread_local"):  # Another thread loads adapters.
        output = run()

    def replay() -> torch.Tensor:
        graph.replay()
        return output

    return replay
