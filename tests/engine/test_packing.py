import copy

import pytest
import torch

from redteam_env.engine.packing import pack_linears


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
