"""Keeps PyTorch to the processor time that it really has."""

from pathlib import Path

# PyTorch's libraries read these as they load. A variable that the user has set stays as it is.
CPU_SETTINGS = {
    # By default an idle thread spins for milliseconds, and on a busy machine keeps the core from the one it waits for.
    "GOMP_SPINCOUNT": "3000",
    # Nearly every batch has a new shape, and by default the compiled kernels of a thousand old ones are kept.
    "LRU_CACHE_CAPACITY": "128",
    "ONEDNN_PRIMITIVE_CACHE_CAPACITY": "128",
}
_CPU_QUOTA = Path("/sys/fs/cgroup/cpu.max")


def within_quota(threads: int) -> int:
    """A container may see every core of its machine, and have the time of a few."""
    try:
        quota, period = map(int, _CPU_QUOTA.read_text().split())
    except (OSError, ValueError):  # There is none, or it reads "max".
        return threads
    return min(threads, max(1, quota // period))
