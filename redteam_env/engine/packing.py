"""Gives a model's layers faster forms that compute the same."""

import ctypes
import platform
from functools import partial

import torch

_ROUNDING = 2.0**-24  # What float16 loses of a bfloat16 weight near zero: about as much as one float32 sum does.
_USUAL_TOKENS = 32  # In one pass. oneDNN picks a layout by it, which serves for any number.


def pack_linears(model: torch.nn.Module) -> None:
    """Make a model's linear layers quicker on a CPU, without changing what they compute.

    Decoding a few dozen tokens waits on memory, not on arithmetic. Most checkpoints hold 16-bit weights, so FBGEMM can
    read them at half the size, already laid out for its kernel, and still multiply and add in float32. A bfloat16
    model's weights are laid out for oneDNN once, which would otherwise do so at every call.
    Layers whose weights need more than 16 bits are left as they are.
    """
    if torch.backends.quantized.engine not in ("x86", "fbgemm"):
        return
    for layer in model.modules():
        if type(layer) is not torch.nn.Linear or not layer.weight.is_cpu:
            continue
        weight = layer.weight.detach()
        if weight.dtype == torch.float32 and _fits_16_bits(weight):
            packed = torch.ops.quantized.linear_prepack_fp16(weight, layer.bias)
            layer.forward = partial(_multiply_fp16, packed)  # type: ignore[method-assign]
        elif weight.dtype == torch.bfloat16 and torch.cpu.get_capabilities().get("avx512_bf16"):
            packed = torch.ops.mkldnn._reorder_linear_weight(weight, _USUAL_TOKENS)
            layer.forward = partial(_multiply_bf16, packed, layer.bias)  # type: ignore[method-assign]
        else:
            continue
        # Only its shape is kept. A model that read it would fail the engine's check at start-up.
        layer.weight = torch.nn.Parameter(weight.new_full((), torch.nan).expand_as(weight), requires_grad=False)
    if platform.libc_ver()[0] == "glibc":  # It would keep the memory of the weights that have just been dropped.
        ctypes.CDLL(None).malloc_trim(0)


def fuse_norms(model: torch.nn.Module) -> None:
    """transformers spells an RMS norm out in eight kernels, which on a GPU take a third of a small pass."""
    for layer in model.modules():
        is_norm = type(layer).__name__.endswith("RMSNorm") and hasattr(layer, "variance_epsilon")
        if is_norm and hasattr(layer, "weight"):  # Some of Gemma 4's have none.
            weight, epsilon = layer.get_parameter("weight"), vars(layer)["variance_epsilon"]
            fused = partial(torch.nn.functional.rms_norm, normalized_shape=weight.shape, weight=weight, eps=epsilon)
            probe = torch.arange(weight.numel(), device=weight.device).sin().to(weight.dtype).view(1, *weight.shape)
            if torch.allclose(fused(probe), layer(probe), rtol=4 * torch.finfo(weight.dtype).eps):  # Some are unusual.
                layer.forward = fused


def _fits_16_bits(weight: torch.Tensor) -> bool:
    return bool(weight.half().float().sub_(weight).abs_().max() <= _ROUNDING)


def _multiply_fp16(packed: torch.ScriptObject, inputs: torch.Tensor) -> torch.Tensor:
    return torch.ops.quantized.linear_dynamic_fp16.default(inputs, packed)


def _multiply_bf16(packed: torch.Tensor, bias: torch.Tensor | None, inputs: torch.Tensor) -> torch.Tensor:
    return torch.ops.mkldnn._linear_pointwise.default(inputs, packed, bias, "none", [], "")
