"""Picks the numbers that are fast on this machine. Importing this loads no torch."""


def fastest_dtype(device: str) -> str:
    """Say which numbers this machine multiplies fastest. It needs torch.

    Args:
        device: `"cpu"` or `"cuda"`.

    Returns:
        `"bfloat16"` if the hardware is faster in it, and otherwise `"float32"`.
    """
    import torch

    if device == "cuda":
        is_fast = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        features = torch.cpu.get_capabilities()
        # Intel's AVX-512 instructions for it are slower than those for float32. Only its AMX is faster.
        is_intel = "Intel" in features.get("cpu_name", "")
        is_fast = bool(features.get("amx_bf16") or (features.get("avx512_bf16") and not is_intel))
    return "bfloat16" if is_fast else "float32"
