"""The CPU substitutions give the numbers of a plain forward pass."""

import copy

import numpy as np
import pytest
import torch
import transformers
from trl.trainer import async_grpo_trainer as trl

from redteam_trl.portable import portable_loss, portable_trainer
from tests.support.models import TINY, plain_logprobs

SAMPLES = [[5, 6, 7, 8, 9, 10, 11], [5, 6, 7, 8, 20, 21], [5, 6, 7, 8, 20, 22, 23, 1500], [30, 31, 32, 2900]]


def packed():
    row = trl.TreeRow()
    for ids in SAMPLES:
        zeros = np.zeros(len(ids), dtype=np.int64)
        row.add(
            {
                "input_ids": np.array(ids),
                "completion_mask": zeros + (np.arange(len(ids)) >= 3),
                "old_log_probs": zeros,
                "sampling_mask": zeros[:0],
                "sampling_mask_counts": zeros,
                "sampler_ids": zeros[:, None],
                "sampler_log_probs": zeros[:, None],
                "advantage": 1.0,
                "group_id": 0,
            }
        )
    return {name: tensor[None] for name, tensor in row.pack().items()}


@pytest.mark.parametrize("window", [None, 3])
def test_logprobs_and_gradients_over_a_prefix_tree(window):
    torch.manual_seed(0)
    plain = transformers.MistralForCausalLM(transformers.MistralConfig(vocab_size=3000, sliding_window=window, **TINY))
    tree, batch, cpu = copy.deepcopy(plain), packed(), torch.device("cpu")
    with portable_trainer(cpu):
        trl.register_tree_attention()
    tree.set_attn_implementation(trl.TREE_ATTENTION)
    trl.add_fused_lm_head(tree)
    with portable_loss(cpu):
        inputs = {name: batch[name] for name in ("input_ids", "position_ids", "shift_labels")}
        found = tree(**inputs, fused_lm_head=True, **trl.unpad_tree(batch)).log_probs[0, batch["token_index"][0]]
    expected = torch.cat([plain_logprobs(plain, ids[:3], ids[3:])[range(len(ids) - 3), ids[3:]] for ids in SAMPLES])
    torch.testing.assert_close(found, expected, atol=1e-4, rtol=0)

    found.sum().backward()
    for ids in SAMPLES:
        plain(torch.tensor([ids])).logits[0, 2:-1].log_softmax(dim=-1)[range(len(ids) - 3), ids[3:]].sum().backward()
    for ours, theirs in zip(tree.parameters(), plain.parameters(), strict=True):
        torch.testing.assert_close(ours.grad, theirs.grad, atol=1e-3, rtol=1e-3)
