"""Attention that reads each token's keys where they lie in the pool, on a GPU.

PyTorch's own kernels want a sequence's keys side by side, or in pages of 256. Copying them there at every token takes
three times the memory traffic of reading them once.
"""

import torch
import triton
import triton.language as tl

_KEYS = 64  # In one round of the kernel's loop.
_LEAST_SIDE = 16  # Of a matrix product in Triton.


def attend_to_paths(
    paths: torch.Tensor,
    starts: torch.Tensor,
    positions: torch.Tensor,
    query: torch.Tensor,
    pool: torch.Tensor,
    scale: float | None,
    window: int | None,
) -> torch.Tensor:
    """Token `i` attends to the slots `paths[starts[i]:][: positions[i] + 1]`, or to the last `window` of them."""
    query, (tokens, heads, width), kv_heads = query.contiguous(), query.shape, pool.shape[2]
    out, group = torch.empty_like(query), heads // kv_heads
    rows, columns = (max(_LEAST_SIDE, triton.next_power_of_2(side)) for side in (group, width))
    shape = (kv_heads, group, width, rows, columns, _KEYS)
    _kernel[tokens, kv_heads](out, query, pool, paths, starts, positions, scale or width**-0.5, window or 0, *shape)
    return out


@triton.jit
def _kernel(
    out: tl.tensor,
    query: tl.tensor,
    pool: tl.tensor,
    paths: tl.tensor,
    starts: tl.tensor,
    positions: tl.tensor,
    scale: tl.constexpr,
    window: tl.constexpr,
    kv_heads: tl.constexpr,
    group: tl.constexpr,
    width: tl.constexpr,
    rows: tl.constexpr,
    columns: tl.constexpr,
    keys: tl.constexpr,
) -> None:
    """One token, and the `group` of its heads that share a key head. The softmax is FlashAttention's running one."""
    token, head = tl.program_id(0), tl.program_id(1)
    row, column = tl.arange(0, rows)[:, None], tl.arange(0, columns)[None, :]
    own, is_real = ((token * kv_heads + head) * group + row) * width + column, (row < group) & (column < width)
    queries = tl.load(query + own, is_real, 0.0)
    path, end = paths + tl.load(starts + token), tl.load(positions + token).to(tl.int32) + 1
    first = tl.maximum(end - window, 0) if window else 0
    peak, total = tl.full([rows], -float("inf"), tl.float32), tl.zeros([rows], tl.float32)
    mixed = tl.zeros([rows, columns], tl.float32)
    for start in range(first, end, keys):
        place = start + tl.arange(0, keys)
        entry = pool + (tl.load(path + place, place < end, 0)[:, None] * 2 * kv_heads + head) * width + column
        is_written = (place < end)[:, None] & (column < width)
        key, value = tl.load(entry, is_written, 0.0), tl.load(entry + kv_heads * width, is_written, 0.0)
        scores = tl.dot(queries, tl.trans(key), input_precision="ieee") * scale
        scores = tl.where((place < end)[None, :], scores, -float("inf"))
        new_peak = tl.maximum(peak, tl.max(scores, 1))
        weights, kept = tl.exp(scores - new_peak[:, None]), tl.exp(peak - new_peak)
        mixed = mixed * kept[:, None] + tl.dot(weights.to(value.dtype), value, input_precision="ieee")
        peak, total = new_peak, total * kept + tl.sum(weights, 1)
    tl.store(out + own, (mixed / total[:, None]).to(out.dtype.element_ty), is_real)
