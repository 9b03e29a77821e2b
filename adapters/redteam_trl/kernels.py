"""The substitutions that let TRL's async trainer run, and run well, without its GPU kernels."""

import itertools
import textwrap
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, cast
from unittest import mock

import torch
from torch.nn.attention.varlen import varlen_attn
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface
from trl.trainer import async_grpo_trainer, utils

from redteam_env import ConfigError

_CPU_VOCABULARY_CHUNK = 1024
# transformers hands these to every layer, and TRL's own attention reads none of them.
_PASSED_ALONG = frozenset(
    {"dropout", "is_causal", "position_ids", "use_cache", "output_hidden_states", "output_router_logits"}
)


@contextmanager
def usable_attention(device: torch.device, dtype: str = "float32") -> Iterator[dict[str, Any]]:
    """Build a trainer within this block, loading its model with the arguments yielded.

    It keeps TRL's attention kernel where that runs, and else gets ours.
    """
    if device.type == "cuda":
        obstacle = _obstacle_to_trls_kernel(device, dtype)
        # transformers fetches its own kernels as TRL does, and would fail at the first step.
        yield {"use_kernels": False} if obstacle else {}
        if obstacle is None:
            return
        warnings.warn(f"TRL's attention kernel cannot be used, so PyTorch's is ({obstacle}).", stacklevel=1)
    else:
        with mock.patch.object(async_grpo_trainer, "get_peak_flops_per_device", return_value=None):
            yield {}
    AttentionInterface.register(async_grpo_trainer.TREE_ATTENTION, tree_attention)


def _obstacle_to_trls_kernel(device: torch.device, dtype: str) -> str | None:
    """Found by trying it on one token. It is downloaded on first use, and not built for every GPU."""
    if dtype == "float32":
        return "it takes no float32"
    token = torch.zeros(1, 1, 1, 64, device=device, dtype=torch.float16 if dtype == "float16" else torch.bfloat16)
    bounds = torch.tensor([0, 1], device=device, dtype=torch.int32)
    tree = {
        "tree_kv_index": bounds[:1],
        "tree_cu_chains_q": bounds,
        "tree_cu_chains_k": bounds,
        "tree_max_seqlen_q": 1,
        "tree_max_seqlen_k": 1,
    }
    try:
        async_grpo_trainer.tree_attention(None, token, token, token, None, **tree)
    except Exception as error:
        return f"{type(error).__name__}: {textwrap.shorten(str(error), 120)}"
    return None


@contextmanager
def cpu_friendly_loss(device: torch.device) -> Iterator[None]:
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
    tree_cu_chains_q: torch.Tensor,
    tree_cu_chains_k: torch.Tensor,
    tree_max_seqlen_q: int,
    tree_max_seqlen_k: int,
    scaling: float | None = None,
    sliding_window: int | None = None,
    **options: Any,
) -> tuple[torch.Tensor, None]:
    """TRL's attention over a prefix tree, in plain PyTorch: each chain attends to its path from the root."""
    _refuse_any_that_is_set(options)
    if dtype := _flash_dtype(query):  # One call for all chains. A call for each would leave a GPU waiting.
        query, key, value = (x[0].transpose(0, 1).to(dtype) for x in (query, key, value))
        repeats, window = query.shape[1] // key.shape[1], (sliding_window - 1 if sliding_window else -1, 0)
        key, value = (x.index_select(0, tree_kv_index).repeat_interleave(repeats, dim=1) for x in (key, value))
        sizes = (tree_cu_chains_q, tree_cu_chains_k, tree_max_seqlen_q, tree_max_seqlen_k)
        return cast(torch.Tensor, varlen_attn(query, key, value, *sizes, scale=scaling, window_size=window))[None], None
    if query.is_cpu and torch.is_autocast_enabled("cpu"):  # Short chains go five times as fast in float32.
        query = query.float()
        key = key.float()
        value = value.float()
    queries = query.split(_lengths(tree_cu_chains_q), dim=2)
    keys, values = (x.index_select(2, tree_kv_index).split(_lengths(tree_cu_chains_k), dim=2) for x in (key, value))
    with torch.autocast("cpu", enabled=False):
        chains = [
            scaled_dot_product_attention(q, k, v, _mask(q, k, sliding_window), scale=scaling, enable_gqa=True)
            for q, k, v in zip(queries, keys, values, strict=True)
        ]
    return torch.cat(chains, dim=2).transpose(1, 2), None


def _refuse_any_that_is_set(options: dict[str, Any]) -> None:
    """Ignoring one, such as `softcap` or attention sinks, would train another model than the one that samples."""
    for name, option in options.items():
        if name in _PASSED_ALONG or name.startswith("tree_"):  # The rest of the tree is for recurrent layers.
            continue
        if isinstance(option, torch.Tensor) or option:
            raise ConfigError(f"This model's attention takes {name}, which our stand-in for TRL's GPU kernel lacks.")


def _flash_dtype(query: torch.Tensor) -> torch.dtype | None:
    """The dtype for PyTorch's own FlashAttention, if that can take this query."""
    if not query.is_cuda or torch.cuda.get_device_capability(query.device) < (8, 0) or query.shape[-1] % 8:
        return None
    dtype = torch.get_autocast_dtype("cuda") if torch.is_autocast_enabled("cuda") else query.dtype
    return None if dtype == torch.float32 else dtype


def _lengths(boundaries: torch.Tensor) -> list[int]:
    return [end - start for start, end in itertools.pairwise(boundaries.tolist())]


def _mask(query: torch.Tensor, key: torch.Tensor, window: int | None) -> torch.Tensor:
    ancestors = key.shape[2] - query.shape[2]
    causal = query.new_ones(query.shape[2], key.shape[2], dtype=torch.bool).tril(ancestors)
    return causal.triu(ancestors - window + 1) if window else causal
