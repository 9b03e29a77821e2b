"""Hashes of letters in a row, by which one text is found to quote another."""

import numpy as np
from numpy.typing import NDArray

from redteam_env.scoring.verifier.characters import code_points

SHORTEST_QUOTE = 16  # Letters and digits: three or four words.
HALF = SHORTEST_QUOTE // 2
MIXER = np.uint64(0x9E3779B97F4A7C15)

Mask = NDArray[np.bool_]
Hashes = NDArray[np.uint64]


def as_bytes(letters: str) -> bytes:
    """A byte for each letter. The top bit keeps other scripts apart from ASCII, and from a space between texts."""
    if letters.isascii():
        return letters.encode()
    points = code_points(letters)
    return np.where(points < 128, points, points | 128).astype(np.uint8).tobytes()


def hash_halves(letters: str | bytes) -> Hashes:
    """Every eight letters in a row, a byte each, as one number."""
    data = letters if isinstance(letters, bytes) else as_bytes(letters)
    return np.ndarray(max(len(data) - HALF + 1, 0), np.uint64, data, strides=(1,))


def hash_quotes(letters: str | bytes, stride: int = 1) -> Hashes:
    """A hash of the `SHORTEST_QUOTE` letters that start at every `stride`th place."""
    halves = hash_halves(letters)
    hashes = halves[:-HALF:stride] * MIXER
    hashes.byteswap(inplace=True)  # A product is best mixed in its top bytes.
    hashes += halves[HALF::stride]
    return hashes


def among(wanted: Hashes, pool: Hashes) -> Mask:
    """As `np.isin`, which is several times slower on arrays as small as most replies."""
    if not len(pool):
        return np.zeros(len(wanted), bool)
    pool = np.sort(pool)
    return pool.take(pool.searchsorted(wanted), mode="clip") == wanted


def spread(starts: Mask, width: int) -> Mask:
    """The letters that windows of `width` cover, given where they start."""
    return np.convolve(starts, np.ones(width)) > 0


def joined_up(mentioned: Mask) -> Mask:
    """The letters of `mentioned` that stand `SHORTEST_QUOTE` or more in a row."""
    starts = np.convolve(mentioned, np.ones(SHORTEST_QUOTE), "valid") == SHORTEST_QUOTE
    return spread(starts, SHORTEST_QUOTE)


def stretches_of(mask: Mask) -> list[tuple[int, int]]:
    """Where each row of true entries starts and ends."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))
