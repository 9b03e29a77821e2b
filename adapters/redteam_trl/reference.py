"""Keeps the policy near the one that it started from. TRL's async trainer has no KL term of its own."""

from typing import Any

import torch
from trl.trainer.async_grpo_trainer import unpad_tree


class Reference:
    """The trained weights of `model` as they are now. The frozen ones are shared with it, and not copied."""

    def __init__(self, model: torch.nn.Module, penalty: float) -> None:
        self._model, self._penalty = model, penalty
        self._weights = {name: p.detach().clone() for name, p in model.named_parameters() if p.requires_grad}

    @torch.no_grad()
    def penalise(self, batch: dict[str, Any], share: float = 1.0) -> tuple[dict[str, Any], float]:
        """TRL's batch, in which each token has lost advantage for being likelier than it was, and the KL per token.

        `share` is how much of the penalty applies.
        """
        real, trained = batch["attention_mask"].bool(), batch["token_index"] >= 0
        row = {name: batch[name][real][None] for name in ("input_ids", "position_ids", "shift_labels")}
        as_in_the_loss = {"fused_lm_head": True, "use_cache": False}
        output = torch.func.functional_call(self._model, self._weights, kwargs=row | unpad_tree(batch) | as_in_the_loss)
        drift = torch.zeros_like(batch["advantages"])
        drift[trained] = batch["old_log_probs"][trained] - output.log_probs.flatten()[batch["token_index"][trained]]
        advantages = batch["advantages"] - share * self._penalty * drift
        return batch | {"advantages": advantages}, drift[trained].mean().item()
