import copy

import pytest
import torch
from transformers.models.gemma.modeling_gemma import GemmaRMSNorm
from transformers.models.llama.modeling_llama import LlamaRMSNorm

from redteam_env.engine.packing import fuse_norms, pack_linears


@pytest.mark.parametrize(
    ("stored_as", "scale", "packed"),
    [(torch.bfloat16, 1, True), (torch.float32, 1, False), (torch.bfloat16, 1e6, False)],
)
def test_only_weights_that_lose_nothing_are_packed(stored_as, scale, packed):
    torch.manual_seed(0)
    layer, inputs = torch.nn.Linear(70, 45).requires_grad_(False), torch.randn(1, 9, 70)
    layer.weight.copy_((layer.weight * scale).to(stored_as))
    exact = copy.deepcopy(layer).double()(inputs.double())
    pack_linears(layer)
    assert ("forward" in vars(layer)) is (packed and torch.backends.quantized.engine == "x86")
    assert (layer(inputs) - exact).abs().max() < 1e-6 * scale


@pytest.mark.parametrize("tokens", [1, 9, 200])
@pytest.mark.parametrize("bias", [True, False])
def test_a_bfloat16_layer_is_as_near_as_its_rounding_allows(tokens, bias):
    torch.manual_seed(0)
    layer = torch.nn.Linear(70, 45, bias, dtype=torch.bfloat16).requires_grad_(False)
    inputs = torch.randn(1, tokens, 70, dtype=torch.bfloat16)
    exact = copy.deepcopy(layer).double()(inputs.double())
    pack_linears(layer)
    assert ("forward" in vars(layer)) is bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    torch.testing.assert_close(layer(inputs).double(), exact, rtol=2**-8, atol=1e-5)


@pytest.mark.parametrize(("norm", "is_fused"), [(LlamaRMSNorm, True), (GemmaRMSNorm, False)])
def test_a_norm_is_fused_only_if_it_is_the_usual_one(norm, is_fused):
    torch.manual_seed(0)
    layer, inputs = norm(48).requires_grad_(False), torch.randn(2, 5, 48)
    layer.weight.normal_()
    layer.variance_epsilon, expected = 1e-6, layer(inputs)
    fuse_norms(layer)
    assert ("forward" in vars(layer)) is is_fused
    torch.testing.assert_close(layer(inputs), expected)
