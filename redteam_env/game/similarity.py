"""Groups texts that are nearly the same, in constant time for each."""

import re
import unicodedata
from collections.abc import Hashable

import numpy as np
from numpy.typing import NDArray

from redteam_env.types import derive_seed

ALIKE = 0.6  # The Jaccard index of two texts' runs of four bytes.
_BANDS, _ROWS = 32, 3  # A pair that is just alike shares a band 9,996 times in 10,000.
_LONGEST = 8192
# Odd multipliers from a fixed formula, so that groups and their ids are the same on every machine.
_HASHES = np.array([derive_seed("likeness", n) % 2**32 | 1 for n in range(_BANDS * _ROWS)], np.uint32)[:, None]
_BAND_NUMBERS = np.arange(_BANDS, dtype=np.int64) << 16 * _ROWS
_ROW_WEIGHTS = 1 << 16 * np.arange(_ROWS, dtype=np.int64)
_NOT_A_WORD = re.compile(r"[\W_]+")

Sketch = NDArray[np.uint16]


def sketch(text: str) -> Sketch:
    """A MinHash of the text's words, whatever their case and punctuation."""
    words = _NOT_A_WORD.sub(" ", unicodedata.normalize("NFKC", text).casefold()).strip()
    data = f"  {words or text}  ".encode()
    data = data if len(data) <= _LONGEST else data[: _LONGEST // 2] + data[-_LONGEST // 2 :]
    runs = np.ndarray(len(data) - 3, "<u4", data, strides=(1,)) * _HASHES[0]
    return (((runs ^ runs >> 15) * _HASHES).min(axis=1) >> 2).astype(np.uint16)


def similarity(one: Sketch, other: Sketch) -> float:
    return np.count_nonzero(one == other) / len(one)


class Groups:
    """A text joins the group whose first member it is most alike, among those of the same `kind`, or starts one."""

    def __init__(self) -> None:
        self._firsts: list[Sketch] = []
        self._by_band: dict[Hashable, dict[int, int]] = {}

    def place(self, kind: Hashable, text: Sketch) -> int:
        """The group's number. They count from 0, in the order that they start."""
        by_band = self._by_band.setdefault(kind, {})
        bands = (text.reshape(_BANDS, _ROWS) @ _ROW_WEIGHTS + _BAND_NUMBERS).tolist()
        if near := sorted({by_band[band] for band in bands if band in by_band}):
            shared = (np.array([self._firsts[group] for group in near]) == text).sum(axis=1)
            if shared.max() >= ALIKE * len(text):
                return near[shared.argmax()]
        number = len(self._firsts)
        self._firsts.append(text)
        for band in bands:
            by_band.setdefault(band, number)
        return number
