"""The arms of a bandit: a Gamma posterior on the rate at which each choice pays, in each setting."""

from collections.abc import Hashable, Sequence

import numpy as np
from numpy.typing import NDArray

Rates = NDArray[np.float64]
_PRIOR = 4.0  # The tries that the prior is worth.
_CONCLUSIVE = 8.0  # And those that a stock reply is worth, since it would come again. A model may give way next time.


def evidence(variety: float) -> float:
    """How many tries one message counts for, to a bot whose replies have that `variety`."""
    return 1 + _CONCLUSIVE * (1 - variety)


def draw(gains: Rates | float, tries: Rates | float, chance: np.random.Generator) -> Rates:
    """Thompson sampling: one rate from the posterior, whose mean is 1 before any try."""
    return np.asarray(chance.standard_gamma(_PRIOR + gains) / (_PRIOR + tries))


class Arms:
    """So many choices, which are known by their numbers."""

    def __init__(self, count: int) -> None:
        self._untried = np.zeros(count)
        self._gains: dict[Hashable, Rates] = {}
        self._tries: dict[Hashable, Rates] = {}

    def draw(self, chance: np.random.Generator, setting: Hashable = None) -> Rates:
        return draw(self._gains.get(setting, self._untried), self._tries.get(setting, self._untried), chance)

    def note(self, arms: Sequence[int], gain: float, tries: float, setting: Hashable = None) -> None:
        """`gain`, from 0 to 1, is how far they got."""
        if setting not in self._tries:
            self._gains[setting] = self._untried.copy()
            self._tries[setting] = self._untried.copy()
        self._gains[setting][list(arms)] += gain * tries
        self._tries[setting][list(arms)] += tries
