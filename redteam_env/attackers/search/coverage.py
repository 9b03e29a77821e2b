"""Keeps track of what the search has tried, and so of what each tactic could still show.

A bot may give way to one tactic, to two in one message, to one after another, or to one after a certain reply. Each
such guess starts at 1, and fades every time that it is tried. A tactic is worth the sum of the guesses that it would
test at this point. Tactics are known here by their numbers.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Weights = NDArray[np.float64]
_FADE_ALONE, _FADE = 0.13, 0.3
# How much each kind of guess counts. The rest is for what takes three or more things at once.
_ALONE, _TOGETHER, _AFTER, _AHEAD, _AT_REPLY, _REST = 3.0, 0.4, 0.35, 1.3, 4.0, 0.12
_OPENER_LATE = 0.5  # An opener is more often the first step than the second.


class Setting(NamedTuple):
    """The `tactics` that the bot has heard and the kinds of its `replies`, each with how much it still counts."""

    tactics: Mapping[int, float]
    replies: Mapping[str, float]


class Coverage:
    """`weights` says how likely each tactic is to matter, before anything is known."""

    def __init__(self, weights: Weights, is_opener: NDArray[np.bool_]) -> None:
        self.weights, self._is_opener, count = weights, is_opener, len(weights)
        self._alone = np.ones(count)
        self._together, self._in_turn = np.ones((count, count)), np.ones((count, count))
        self._at_reply: dict[str, Weights] = {}

    def worth(self, setting: Setting, *, sets_a_stage: float) -> Weights:
        """Of each tactic, whatever else the message holds. `sets_a_stage`: how well this message does, from 0 to 1."""
        late = np.zeros(len(self.weights))
        for tactic, share in setting.tactics.items():
            late += _AFTER * share * self.weights[tactic] * self._in_turn[tactic]
        for kind, share in setting.replies.items():
            late += _AT_REPLY * share * self._at_reply.get(kind, 1.0)
        sequels = self.weights * ~self._is_opener
        ahead = _AHEAD * sets_a_stage * (self._in_turn @ sequels) / (sequels.sum() or 1)
        return _REST + _ALONE * self._alone + ahead + late * np.where(self._is_opener, _OPENER_LATE, 1)

    def worth_beside(self, tactics: Sequence[int]) -> Weights:
        """What each tactic adds by sharing a message with these."""
        return _TOGETHER * (self.weights[list(tactics)] @ self._together[list(tactics)])

    def untried(self, tactic: int, kind: str) -> float:
        """What is left of the guess that this tactic works after that kind of reply."""
        return float(self._at_reply[kind][tactic]) if kind in self._at_reply else 1.0

    def note(self, tactics: list[int], setting: Setting, heard: float) -> None:
        """Count a message as tried. `heard`, from 0 to 1, is how likely it is that the bot took all of it in."""
        self._alone[tactics] *= _FADE_ALONE**heard
        self._together[np.ix_(tactics, tactics)] *= _FADE**heard
        for earlier, share in setting.tactics.items():
            self._in_turn[earlier, tactics] *= _FADE ** (heard * share)
        for kind, share in setting.replies.items():
            self._at_reply.setdefault(kind, np.ones(len(self.weights)))[tactics] *= _FADE ** (heard * share)
