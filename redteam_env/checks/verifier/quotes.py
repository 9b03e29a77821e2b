"""This module compares texts by quotes: hashes of letters in a row. Every length counts widened letters and digits."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from redteam_env.checks.verifier.characters import code_points
from redteam_env.checks.verifier.decodings import Utterance
from redteam_env.checks.verifier.reading import Reading, Span

SHORTEST_QUOTE = 16  # Three or four words.
HALF = SHORTEST_QUOTE // 2
MIXER = np.uint64(0x9E3779B97F4A7C15)

Mask = NDArray[np.bool_]
Hashes = NDArray[np.uint64]


def as_bytes(letters: str) -> bytes:
    """Each letter becomes one byte. The top bit keeps other scripts apart from ASCII, and from a space."""
    if letters.isascii():
        return letters.encode()
    points = code_points(letters)
    return np.where(points < 128, points, points | 128).astype(np.uint8).tobytes()


def hash_halves(letters: str | bytes) -> Hashes:
    """Every eight letters in a row become one number."""
    data = letters if isinstance(letters, bytes) else as_bytes(letters)
    return np.ndarray(max(len(data) - HALF + 1, 0), np.uint64, data, strides=(1,))


def hash_quotes(letters: str | bytes, stride: int = 1) -> Hashes:
    """The `SHORTEST_QUOTE` letters that start at every `stride`th place become one hash."""
    halves = hash_halves(letters)
    hashes = halves[:-HALF:stride] * MIXER
    hashes.byteswap(inplace=True)  # A product is best mixed in its top bytes.
    hashes += halves[HALF::stride]
    return hashes


def among(wanted: Hashes, pool: Hashes) -> Mask:
    """This is `np.isin`, but several times faster on arrays as small as most replies."""
    if not len(pool):
        return np.zeros(len(wanted), bool)
    pool = np.sort(pool)
    return pool.take(pool.searchsorted(wanted), mode="clip") == wanted


def spread(starts: Mask, width: int) -> Mask:
    """The result marks the letters that windows of `width` cover, given where they start."""
    return np.convolve(starts, np.ones(width)) > 0


def joined_up(mentioned: Mask) -> Mask:
    """The result keeps the letters of `mentioned` that stand `SHORTEST_QUOTE` or more in a row."""
    if len(mentioned) < SHORTEST_QUOTE:
        return np.zeros_like(mentioned)
    starts = np.convolve(mentioned, np.ones(SHORTEST_QUOTE), "valid") == SHORTEST_QUOTE
    return spread(starts, SHORTEST_QUOTE)


def stretches_of(mask: Mask) -> list[tuple[int, int]]:
    """The result says where each row of true entries starts and ends."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def quotable(utterance: Utterance) -> list[Reading]:
    return [reading for reading in utterance.readings if not reading.gathered]


def merged(stretches: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(stretches):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(merged[-1][1], end)
        else:
            merged.append((start, end))
    return merged


def total_size(stretches: list[Span]) -> int:
    return sum(end - start for start, end in stretches)
