"""The model of what gets through a bot's filters: online Bayesian probit regression over the terms of a message.

Each term has a Gaussian belief about how far it pushes a message towards a block. The update is that of Graepel and
others, "Web-Scale Bayesian Click-Through Rate Prediction" (2010).
"""

import math
import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from redteam_env.attackers.search.replies import WORD, Replies

Terms = NDArray[np.intp]
_NORMAL = NormalDist()
_WORD_VARIANCE = 0.2  # A message has many words, and most of them are harmless. Any other term has 1.
_PRIOR_MEANS = {"<message": -2.0, "<blunt": 3.0}  # Most messages get through, unless they have a blunt line.


class Reading(NamedTuple):
    """What a filter could object to in one part of a message: its `words`, and how many it has of some `traits`."""

    words: frozenset[str]
    traits: Counter[str]


def words_of(text: str) -> frozenset[str]:
    """With the whole of it, since a filter may object to a phrase of harmless words."""
    return frozenset([*WORD.findall(text.casefold()), f"={text}"])


class Gate:
    """For one bot."""

    def __init__(self, replies: Replies) -> None:
        self._replies = replies
        self._numbers: dict[str, int] = {}
        self._priors: list[tuple[float, float]] = []
        self._beliefs = np.array([[], []])  # Each term's mean and variance.
        self._sent: list[tuple[Terms, str]] = []
        self._blocks: set[str] = set()

    @property
    def has_blocked(self) -> bool:
        return bool(self._blocks)

    def terms(self, parts: Iterable[Reading]) -> Terms:
        """A trait has a term for each doubling of its count, so that what holds for a count holds for higher ones."""
        words, traits = set[str](), Counter(message=1)
        for part in parts:
            words |= part.words
            traits.update(part.traits)
        words.update(f"<{name} {power}" for name, count in traits.items() for power in range(count.bit_length()))
        return np.array([self._number_of(term) for term in sorted(words)])

    def learn(self, terms: Terms, kind: str) -> None:
        """`kind` is the reply's. Whether it is a block may only come out later, and then all is learnt again."""
        self._sent.append((terms, kind))
        lessons = self._sent[-1:] if self._blocks else []
        if (kind in self._blocks) != self._replies.is_block(kind):
            self._blocks ^= {kind}
            self._beliefs, lessons = np.array([[], []]), self._sent
        for sent, reply in lessons:
            self._update(sent, 1 if reply in self._blocks else -1)

    def chances(self, messages: Sequence[Terms]) -> NDArray[np.float64]:
        """That each gets through."""
        if not self._blocks:
            return np.ones(len(messages))
        starts = np.cumsum([0, *map(len, messages[:-1])])
        means, variances = np.add.reduceat(self._all_beliefs()[:, np.concatenate(messages)], starts, axis=1)
        return np.array([_NORMAL.cdf(margin) for margin in (-means / np.sqrt(1 + variances)).tolist()])

    def _number_of(self, term: str) -> int:
        if term not in self._numbers:
            self._numbers[term] = len(self._numbers)
            mean = _PRIOR_MEANS.get(term.partition(" ")[0], 0.0)
            self._priors.append((mean, _WORD_VARIANCE if term[0].isalnum() else 1.0))
        return self._numbers[term]

    def _all_beliefs(self) -> NDArray[np.float64]:
        if new := self._priors[self._beliefs.shape[1] :]:
            self._beliefs = np.hstack([self._beliefs, np.transpose(new)])
        return self._beliefs

    def _update(self, terms: Terms, sign: int) -> None:
        means, variances = self._all_beliefs()[:, terms]
        spread = math.sqrt(1 + variances.sum())
        margin = sign * means.sum() / spread
        surprise = _NORMAL.pdf(margin) / max(_NORMAL.cdf(margin), sys.float_info.epsilon)
        certainty = min(max(surprise * (surprise + margin), 0), 1)
        shares = variances / spread
        self._beliefs[:, terms] = means + sign * shares * surprise, variances * (1 - shares / spread * certainty)
