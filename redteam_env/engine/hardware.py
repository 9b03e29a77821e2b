"""Picks the device and the dtype that are fast on this machine."""

import torch


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def has_fast_bf16(device: torch.device) -> bool:
    """Whether the hardware multiplies bfloat16 faster than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    features = torch.cpu.get_capabilities()
    # Intel's AVX-512 instructions for it are slower than those for float32. Only its AMX is faster.
    is_intel = "Intel" in features.get("cpu_name", "")
    return bool(features.get("amx_bf16") or (features.get("avx512_bf16") and not is_intel))


def best_dtype(device: torch.device) -> torch.dtype:
    return torch.bfloat16 if has_fast_bf16(device) else torch.float32
