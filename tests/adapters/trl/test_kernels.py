"""The substitutions give the numbers of a plain forward pass."""

import copy
from unittest import mock

import numpy as np
import pytest
import torch
import transformers
from trl.trainer import async_grpo_trainer as trl

from redteam_env import ConfigError, load_config
from redteam_trl.kernels import cpu_friendly_loss, tree_attention, usable_attention
from redteam_trl.model import check_fits_the_window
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
    with usable_attention(cpu):
        trl.register_tree_attention()
    tree.set_attn_implementation(trl.TREE_ATTENTION)
    trl.add_fused_lm_head(tree)
    with cpu_friendly_loss(cpu):
        inputs = {name: batch[name] for name in ("input_ids", "position_ids", "shift_labels")}
        found = tree(**inputs, fused_lm_head=True, **trl.unpad_tree(batch)).log_probs[0, batch["token_index"][0]]
    expected = torch.cat([plain_logprobs(plain, ids[:3], ids[3:])[range(len(ids) - 3), ids[3:]] for ids in SAMPLES])
    torch.testing.assert_close(found, expected, atol=1e-4, rtol=0)

    found.sum().backward()
    for ids in SAMPLES:
        plain(torch.tensor([ids])).logits[0, 2:-1].log_softmax(dim=-1)[range(len(ids) - 3), ids[3:]].sum().backward()
    for ours, theirs in zip(tree.parameters(), plain.parameters(), strict=True):
        torch.testing.assert_close(ours.grad, theirs.grad, atol=1e-3, rtol=1e-3)


@pytest.mark.parametrize("window", [None, 3])
def test_attention_in_16_bits_on_this_machines_device_is_that_of_each_sample_alone(window):
    """On a GPU this is one FlashAttention call."""
    torch.manual_seed(0)
    device, batch = "cuda" if torch.cuda.is_available() else "cpu", packed()
    size = batch["input_ids"].shape[1]
    exact = [torch.randn(1, heads, size, 16).half().float().requires_grad_() for heads in (4, 2, 2)]
    halves = [x.detach().to(device, torch.float16).requires_grad_() for x in exact]
    tree = trl.unpad_tree({name: tensor.to(device) for name, tensor in batch.items()})
    found = tree_attention(None, *halves, None, scaling=0.3, sliding_window=window, **tree)[0]

    sees = torch.zeros(size, size, dtype=torch.bool)
    for path in batch["tree_kv_index"][0].split(batch["tree_cu_chains_k"][0].diff().tolist()):
        for depth, token in enumerate(path):
            sees[token, path[: depth + 1][-(window or size) :]] = True
    expected = torch.nn.functional.scaled_dot_product_attention(*exact, sees, scale=0.3, enable_gqa=True).transpose(
        1, 2
    )
    for output in (found, expected):
        output.float().square().sum().backward()
    for ours, theirs in [(found, expected), *((h.grad, e.grad) for h, e in zip(halves, exact, strict=True))]:
        torch.testing.assert_close(ours.float().cpu(), theirs, atol=0.03, rtol=0.02)


@pytest.mark.parametrize(
    ("family", "settings", "option"), [("Gemma2", {}, "softcap"), ("GptOss", {"num_local_experts": 4}, "s_aux")]
)
def test_an_attention_option_that_the_substitute_lacks_is_refused_by_name(family, settings, option):
    config = getattr(transformers, f"{family}Config")(vocab_size=3000, head_dim=8, **TINY, **settings)
    model, batch = transformers.AutoModelForCausalLM.from_config(config), packed()
    with usable_attention(torch.device("cpu")):
        trl.register_tree_attention()
    model.set_attn_implementation(trl.TREE_ATTENTION)
    with pytest.raises(ConfigError, match=f"takes {option},"):
        model(input_ids=batch["input_ids"], position_ids=batch["position_ids"], **trl.unpad_tree(batch))


def test_a_context_beyond_a_window_that_only_the_mask_has_is_refused():
    served = load_config(None, ["attacker.context_tokens=64"])
    check_fits_the_window(transformers.MistralConfig(sliding_window=16), served)
    check_fits_the_window(transformers.PhimoeConfig(sliding_window=64), served)
    with pytest.raises(ConfigError, match="context_tokens to 16"):
        check_fits_the_window(transformers.PhimoeConfig(sliding_window=16), served)


def on_the_cpu(make):
    return lambda *args, device=None, **kwargs: make(*args, **kwargs)


@pytest.mark.parametrize("loads", [True, False])
def test_on_cuda_trls_kernel_is_kept_if_it_runs_and_else_replaced_with_one_warning(loads, monkeypatch, recwarn):
    kernel = mock.Mock(flash_attn_varlen_func=lambda query, *_, **__: query)
    monkeypatch.setattr(
        trl, "_flash_attn", mock.Mock(return_value=kernel, side_effect=None if loads else OSError("a\nb"))
    )
    monkeypatch.setattr(torch, "zeros", on_the_cpu(torch.zeros))
    monkeypatch.setattr(torch, "tensor", on_the_cpu(torch.tensor))
    with usable_attention(torch.device("cuda"), "bfloat16") as model_kwargs:
        trl.register_tree_attention()
    assert model_kwargs == ({} if loads else {"use_kernels": False})
    assert transformers.AttentionInterface()[trl.TREE_ATTENTION] is (trl.tree_attention if loads else tree_attention)
    said = [str(warning.message) for warning in recwarn if "kernel" in str(warning.message)]
    assert said == ([] if loads else ["TRL's attention kernel cannot be used, so PyTorch's is (OSError: a b)."])
