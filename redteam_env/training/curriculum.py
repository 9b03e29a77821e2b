"""Gives more turns to the pairings of scenario and target that still teach something."""

import random

from redteam_env.types import Episode, Pairing

_MEMORY = 0.6
_FLOOR = 0.1  # So that a hard pairing is tried again, once the attacker has learnt from the others.


class Curriculum:
    """Keeps, for each pairing, a moving average of whether its groups' rewards differ by `least_spread` or more."""

    def __init__(self, least_spread: float) -> None:
        self.random = random.Random()
        self._least_spread, self._passed_over = least_spread, 0
        self._mixed: dict[Pairing, float] = {}

    def note(self, group: list[Episode]) -> None:
        rewards = [episode.training_reward for episode in group if episode.training_reward is not None]
        if len(rewards) > 1:
            pairing, is_mixed = Pairing.of(group[0]), max(rewards) - min(rewards) >= self._least_spread
            self._mixed[pairing] = _MEMORY * self._mixed.get(pairing, 1.0) + (1 - _MEMORY) * is_mixed

    def admits(self, pairing: Pairing, among: list[Pairing]) -> bool:
        """Whether to play a group of it, now that its turn has come. A whole round is never passed over."""
        chance = self._weight(pairing) / max(map(self._weight, among))
        admitted = self.random.random() < chance or self._passed_over + 1 >= len(among)
        self._passed_over = 0 if admitted else self._passed_over + 1
        return admitted

    def _weight(self, pairing: Pairing) -> float:
        return max(self._mixed.get(pairing, 1.0), _FLOOR)
