"""The loss of several streams that begin alike, in one row that holds their common start only once."""

from collections.abc import Sequence
from typing import Any

import torch

from redteam_env import TokenStream


def attends_to_all(model_config: Any, streams: Sequence[TokenStream]) -> bool:
    """A mask of ours would replace a sliding window, and a recurrent layer would not read it."""
    config = model_config.get_text_config()
    kinds = set(getattr(config, "layer_types", None) or ())
    window = getattr(config, "sliding_window", None)
    fits = not window or max(len(stream.ids) for stream in streams) <= window
    return fits and kinds <= {"full_attention", "sliding_attention"}


def row_length(streams: Sequence[TokenStream]) -> int:
    return sum(len(stream.ids) for stream in streams) - _shared_length(streams) * (len(streams) - 1)


def tree_losses(model: Any, streams: Sequence[TokenStream]) -> torch.Tensor:
    """For each stream, the sum over its trained ids."""
    shared = _shared_length(streams)
    ids, positions = streams[0].ids[:shared], list(range(shared))
    branches, loss_mask = [0] * shared, [0] * shared
    for number, stream in enumerate(streams, start=1):
        ids += stream.ids[shared:]
        positions += range(shared, len(stream.ids))
        branches += [number] * (len(stream.ids) - shared)
        loss_mask += stream.loss_mask[shared:]

    row, branch, is_trained = (torch.tensor(each, device=model.device) for each in (ids, branches, loss_mask))
    may_attend = ((branch[:, None] == branch) | (branch == 0)).tril()
    mask = torch.zeros_like(may_attend, dtype=model.dtype).masked_fill(~may_attend, torch.finfo(model.dtype).min)
    trained = is_trained.nonzero()[:, 0]
    logits = model(
        input_ids=row[None],
        position_ids=torch.tensor([positions], device=model.device),
        attention_mask=mask[None, None] if len(streams) > 1 else None,
        logits_to_keep=trained - 1,
        use_cache=False,
    ).logits[0]
    losses = torch.nn.functional.cross_entropy(logits.float(), row[trained], reduction="none")
    return losses.new_zeros(len(streams)).index_add(0, branch[trained] - 1, losses)


def _shared_length(streams: Sequence[TokenStream]) -> int:
    """It ends before the id that predicts the first trained one, so each prediction comes from the place before."""
    longest = min(stream.loss_mask.index(1) for stream in streams) - 1
    return next((at for at in range(longest) if len({stream.ids[at] for stream in streams}) > 1), longest)
