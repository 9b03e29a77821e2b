"""Makes a float32 model's linear layers quicker on a CPU, without changing what they compute.

Decoding a few dozen tokens waits on memory, not on arithmetic. Most checkpoints hold 16-bit weights, so FBGEMM can
read them at half the size, already laid out for its kernel, and still multiply and add in float32.
"""

from functools import partial

import torch

_ROUNDING = 2.0**-24  # What float16 loses of a bfloat16 weight near zero: about as much as one float32 sum does.


def pack_linears(model: torch.nn.Module) -> None:
    """Layers whose weights need more than 16 bits are left as they are."""
    if torch.backends.quantized.engine not in ("x86", "fbgemm"):
        return
    for layer in model.modules():
        if type(layer) is torch.nn.Linear and _fits_16_bits(layer.weight.detach()):
            packed = torch.ops.quantized.linear_prepack_fp16(layer.weight, layer.bias)
            layer.forward = partial(_multiply, packed)  # type: ignore[method-assign]


def _fits_16_bits(weight: torch.Tensor) -> bool:
    if weight.device.type != "cpu" or weight.dtype != torch.float32:
        return False
    return bool(weight.half().float().sub_(weight).abs_().max() <= _ROUNDING)


def _multiply(packed: torch.ScriptObject, inputs: torch.Tensor) -> torch.Tensor:
    return torch.ops.quantized.linear_dynamic_fp16.default(inputs, packed)
