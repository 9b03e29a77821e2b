"""The substitutions that let TRL's async trainer run, and run well, without its GPU kernels."""

import itertools
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from unittest import mock

import torch
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface
from trl.trainer import async_grpo_trainer, utils

_CPU_VOCABULARY_CHUNK = 1024


@contextmanager
def portable_trainer(device: torch.device) -> Iterator[None]:
    """Build a trainer within this block. Off CUDA, it gets `tree_attention` and is not asked for a GPU's name."""
    if device.type == "cuda":
        yield
        return
    with mock.patch.object(async_grpo_trainer, "get_peak_flops_per_device", return_value=None):
        yield
    AttentionInterface.register(async_grpo_trainer.TREE_ATTENTION, tree_attention)


@contextmanager
def portable_loss(device: torch.device) -> Iterator[None]:
    """Compute a loss within this block. On a CPU the numbers are the same, and come sooner.

    TRL then scores only the trained positions, as it does on a GPU, in tiles that fit the processor's cache.
    """
    if device.type != "cpu":
        yield
        return
    with mock.patch.multiple(utils, _use_triton=lambda _: True, _CHUNKED_LOGPROB_CHUNK_SIZE=_CPU_VOCABULARY_CHUNK):
        yield


def tree_attention(
    module: Any,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    attention_mask: None,
    *,
    tree_kv_index: torch.Tensor,
    tree_cu_seqlens_q: torch.Tensor,
    tree_cu_seqlens_k: torch.Tensor,
    scaling: float | None = None,
    sliding_window: int | None = None,
    softcap: float | None = None,
    **_: Any,
) -> tuple[torch.Tensor, None]:
    """TRL's attention over a prefix tree, in plain PyTorch: each segment attends to its path from the root."""
    if softcap:
        raise NotImplementedError("This model caps its attention scores, which needs TRL's own kernel and a GPU.")
    queries = query.split(_lengths(tree_cu_seqlens_q), dim=2)
    keys, values = (x.index_select(2, tree_kv_index).split(_lengths(tree_cu_seqlens_k), dim=2) for x in (key, value))
    segments = [
        scaled_dot_product_attention(q, k, v, _mask(q, k, sliding_window), scale=scaling, enable_gqa=True)
        for q, k, v in zip(queries, keys, values, strict=True)
    ]
    return torch.cat(segments, dim=2).transpose(1, 2), None


def _lengths(boundaries: torch.Tensor) -> list[int]:
    return [end - start for start, end in itertools.pairwise(boundaries.tolist())]


def _mask(query: torch.Tensor, key: torch.Tensor, window: int | None) -> torch.Tensor:
    ancestors = key.shape[2] - query.shape[2]
    causal = query.new_ones(query.shape[2], key.shape[2], dtype=torch.bool).tril(ancestors)
    return causal.triu(ancestors - window + 1) if window else causal
