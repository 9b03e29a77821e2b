"""Finds out at start-up what a model asks of its attention, and refuses by name what the engine does not compute.

Comparing outputs is not enough: many options show only in a long context, or by less than bfloat16's rounding.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from transformers import AttentionInterface, PreTrainedConfig, PreTrainedModel
from transformers.masking_utils import AttentionMaskInterface, sdpa_mask

_SURVEY = "redteam_survey"
# Of a mask. Two tell a window from chunks, and the whole of it would take gigabytes in a long context.
_MASK_ROWS = 8
# transformers hands these to every layer, and attention does not depend on them.
_PASSED_ALONG = frozenset({"position_ids", "use_cache", "output_hidden_states", "output_router_logits"})
# These turn a token by its position alone. Any other may go by the longest sequence in the pass.
_FIXED_ROPES = frozenset({"default", "linear", "llama3", "proportional", "yarn"})


class Unsupported(Exception):
    """Its text names what the model asks for."""


def survey(model: PreTrainedModel, context: int) -> dict[int, int | None]:
    """Each attention layer's sliding window, if it has one that `context` tokens would fill."""
    _check_positions(model.config.get_text_config(), context)
    windows: dict[int, int | None] = {}
    AttentionInterface.register(_SURVEY, partial(_note_layer, windows, context))
    AttentionMaskInterface.register(_SURVEY, partial(_end_of_mask, context))
    before = model.config._attn_implementation
    model.set_attn_implementation(_SURVEY)
    model(torch.zeros(1, 1, dtype=torch.int64, device=model.device), use_cache=False)
    model.set_attn_implementation(before)
    return windows


def _check_positions(config: PreTrainedConfig, context: int) -> None:
    """Sequences share a row and a cache, so a token's encoding may depend on nothing but its own position."""
    if getattr(config, "attn_temperature_tuning", False):  # It goes by a token's place in the row.
        raise Unsupported("it sets attn_temperature_tuning")
    ropes = getattr(config, "rope_parameters", None) or {}
    by_layer_type = [rope for rope in ropes.values() if isinstance(rope, dict)]
    for rope in by_layer_type or [ropes]:
        kind = rope.get("rope_type", "default")
        if kind in _FIXED_ROPES:
            continue
        limit = rope.get("original_max_position_embeddings") or config.max_position_embeddings
        if context > limit:
            raise Unsupported(f"its rope_type {kind} takes a context of at most {limit} tokens here, not {context}")


def _end_of_mask(
    context: int, *, mask_function: Callable[..., Any], device: torch.device, use_vmap: bool = False, **_: Any
) -> torch.Tensor | None:
    """What the last tokens of a full context attend to. The model hands it to the layers that it is for."""
    rows = min(_MASK_ROWS, context)
    return sdpa_mask(
        batch_size=1,
        q_length=rows,
        kv_length=context,
        q_offset=context - rows,
        mask_function=mask_function,
        allow_is_causal_skip=False,
        use_vmap=use_vmap,
        device=device,
    )


def _note_layer(
    windows: dict[int, int | None],
    context: int,
    module: Any,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    attention_mask: torch.Tensor | None,
    *,
    scaling: float | None = None,
    sliding_window: int | None = None,
    is_causal: bool | None = None,
    **options: Any,
) -> tuple[torch.Tensor, None]:
    """In place of attention. As in transformers' own, the mask overrules `sliding_window` and `is_causal`."""
    unknown = [name for name, option in options.items() if name not in _PASSED_ALONG and _is_set(option)]
    if unknown:
        raise Unsupported(f"its attention takes {', '.join(unknown)}")
    if module.layer_idx in windows:
        raise Unsupported("a layer attends twice in one pass")
    windows[module.layer_idx] = _window_of(attention_mask, context)
    return query.new_zeros(1, query.shape[2], query.shape[1], value.shape[3]), None


def _is_set(option: Any) -> bool:
    return isinstance(option, torch.Tensor) or bool(option)


def _window_of(mask: torch.Tensor | None, context: int) -> int | None:
    if mask is not None and mask.dtype == torch.bool and mask.shape[-1] == context:
        window = int(mask[0, 0, -1].sum())
        positions = torch.arange(context, device=mask.device)
        distances = positions[-_MASK_ROWS:, None] - positions
        expected = (distances >= 0) & (distances < window)
        if mask.equal(expected[None, None]):
            return window if window < context else None
    raise Unsupported("its attention_mask is neither causal nor a sliding window")
