"""Narrows thousands of guarded texts down to those that a reply may hold, in time that does not grow with them."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from redteam_env.scoring.verifier.characters import fold, simplify, squeeze

_FEW = 16  # So few are all candidates, and are then found in every spelling.
_MOST_SHARING = 3


class TextIndex:
    """A text is a candidate if it shares `width` letters with the reply, from a multiple of `stride` in the text."""

    def __init__(self, texts: Iterable[str], *, width: int, stride: int = 1) -> None:
        self.texts = list(dict.fromkeys(texts))
        self._holders: defaultdict[str, list[str]] = defaultdict(list)
        if len(self.texts) > _FEW:
            self._fill(width, stride)
        self._widths = {len(gram) for gram in self._holders}

    def candidates(self, readings: Iterable[str]) -> list[str]:
        """`readings` are the reply's letters and digits, in each way of reading it."""
        if not self._holders:
            return self.texts
        grams = (text[at : at + width] for text in readings for width in self._widths for at in range(len(text)))
        return list(dict.fromkeys(text for gram in grams for text in self._holders.get(gram, ())))

    def _fill(self, width: int, stride: int) -> None:
        grams: dict[str, list[str]] = {}
        for text in self.texts:
            letters = squeeze(fold(simplify(text)))
            starts = range(0, max(len(letters) - width, 0) + 1, stride)
            grams[text] = [letters[at : at + width] for at in starts if letters]
        counts = Counter(gram for each in grams.values() for gram in each)
        for text, each in grams.items():
            # A gram that many share, such as a company's domain, would bring them all up.
            rarest = min(each, key=counts.__getitem__, default=None)
            for gram in dict.fromkeys(each):
                if gram == rarest or len(self._holders[gram]) < _MOST_SHARING:
                    self._holders[gram].append(text)
