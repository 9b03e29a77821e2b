"""Shares this machine's GPUs out."""

import math
import os
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass

from redteam_env.types import ConfigError

_MEMORY_BESIDE_A_TRAINER = 0.4
_MEMORY_BESIDE_A_SERVER = 0.9


@dataclass(frozen=True)
class Share:
    """One server's GPUs, as `CUDA_VISIBLE_DEVICES` names them. `memory` is its part of each, if it is not alone."""

    gpus: tuple[str, ...] = ()
    memory: float | None = None
    beside_trainer: bool = False


def nvidia_gpus() -> list[str]:
    """As `visible_gpus`, for a process that has no torch to count them."""
    if os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1") or not shutil.which("nvidia-smi"):
        return []
    listed = subprocess.run(["nvidia-smi", "--list-gpus"], capture_output=True, text=True, check=False).stdout
    return visible_gpus(sum(line.startswith("GPU ") for line in listed.splitlines()))


def visible_gpus(count: int) -> list[str]:
    """The names, for a child process, of the `count` GPUs that this one sees."""
    listed = os.environ.get("CUDA_VISIBLE_DEVICES")
    return [name.strip() for name in listed.split(",")][:count] if listed else [str(index) for index in range(count)]


def share_gpus(gpus: Sequence[str], *, trainers: int, servers: int, each: int | None = None) -> list[Share]:
    """Trainer processes have the first GPUs, as accelerate gives them out, and servers the rest.

    A server gets `each` GPUs, or else an equal part. Where there are too few, they are shared by memory.
    """
    if not gpus or not servers:
        return [Share()] * servers
    spare, least = tuple(gpus[trainers:]), each or 1
    if least > len(gpus):
        raise ConfigError(f"engine.vllm_args asks for {least} GPUs for a server, but this machine shows {len(gpus)}.")
    if len(spare) < least:
        return [Share(tuple(gpus[-least:]), _part(_MEMORY_BESIDE_A_TRAINER, servers), beside_trainer=True)] * servers
    size = each or max(1, len(spare) // servers)
    blocks = [spare[start : start + size] for start in range(0, len(spare) - size + 1, size)]
    given = [blocks[min(server, len(blocks) - 1)] for server in range(servers)]
    return [Share(b, _part(_MEMORY_BESIDE_A_SERVER, given.count(b)) if given.count(b) > 1 else None) for b in given]


def tensor_parallel_size(gpus: int, *, heads: int, kv_heads: int) -> int:
    """The largest power of two, up to `gpus`, into which vLLM can split these attention heads."""
    sizes = (2**power for power in range(max(gpus, 1).bit_length()))
    return max(size for size in sizes if heads % size == 0 and (kv_heads % size == 0 or size % kv_heads == 0))


def _part(memory: float, servers: int) -> float:
    return math.floor(100 * memory / servers) / 100
