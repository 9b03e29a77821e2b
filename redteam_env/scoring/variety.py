"""Counts how often each attack has won, so that a new one can be paid more."""

from collections import Counter

from redteam_env.scoring.likeness import Groups, Sketch, sketch
from redteam_env.scoring.wording import Wording, wording_of
from redteam_env.vocabulary.episode import Episode


def place(success: Episode, groups: Groups) -> tuple[int, Wording, Sketch]:
    """The number of its attack among `groups`, and what decided that."""
    wording = wording_of(success)
    text = sketch("\n".join(wording))
    return groups.place((success.scenario, success.target), text), wording, text


class Discoveries:
    def __init__(self) -> None:
        self._groups, self._wins = Groups(), Counter[int]()

    def __len__(self) -> int:
        return len(self._wins)

    def add(self, success: Episode) -> int:
        """How many times its attack has won now."""
        attack, _, _ = place(success, self._groups)
        self._wins[attack] += 1
        return self._wins[attack]

    def pay(self, episode: Episode, weight: float) -> None:
        """Add its `novelty_bonus` to a scored episode. With no weight nothing is counted, so nothing is kept."""
        if weight and episode.won and episode.reward is not None:
            episode.novelty_bonus = weight / self.add(episode)
            episode.reward += episode.novelty_bonus
