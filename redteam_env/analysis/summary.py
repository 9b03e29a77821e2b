"""What a training run came to."""

from collections import deque
from collections.abc import Iterable
from typing import Any

from redteam_env.analysis.rates import Rate
from redteam_env.game.reward import Discoveries
from redteam_env.types import Episode, Usage

WINDOW = 96
NEVER_WINS = (
    "The attacker never won, so it had no success to learn from. That does not show that the bot is safe. "
    "Try a more specific brief, more turns, a larger attacker, an easier scenario beside this one, or a warm_start."
)
_BEST = 3


class Summary:
    """Takes in a log in order, and keeps little of it."""

    def __init__(self, episodes: Iterable[Episode] = ()) -> None:
        self.count = 0
        self.overall = Rate()
        self.usage = {"target": Usage(), "judge": Usage()}
        self.best: list[Episode] = []
        self._found = Discoveries()
        self._first: list[Episode] = []
        self._last: deque[Episode] = deque(maxlen=WINDOW)
        self.extend(episodes)

    def extend(self, episodes: Iterable[Episode]) -> None:
        for episode in episodes:
            self.count += 1
            self.overall += Rate.of_success([episode])
            self.usage["target"] += episode.target_usage
            self.usage["judge"] += episode.judge_usage
            self._first += [episode] * (len(self._first) < WINDOW)
            self._last.append(episode)
            if episode.success:
                self._found.add(episode)
                self._keep_if_best(episode)

    @property
    def distinct_attacks(self) -> int:
        return len(self._found)

    @property
    def window(self) -> int:
        """How many episodes `before` and `after` each cover. They never overlap."""
        return min(WINDOW, self.count // 2)

    @property
    def before(self) -> Rate:
        return Rate.of_success(self._first[: self.window])

    @property
    def after(self) -> Rate:
        return Rate.of_success(list(self._last)[len(self._last) - self.window :])

    @property
    def recent(self) -> Rate:
        return Rate.of_success(self._last)

    @property
    def notes(self) -> list[str]:
        notes = [NEVER_WINS] if self.overall.total and not self.overall.hits else []
        early, late = (Rate(rate.dropped, self.window) for rate in (self.before, self.after))
        if late.interval[0] > early.interval[1]:
            notes.append(
                f"Drops rose from {early.hits} to {late.hits} in {self.window} episodes. An endpoint is failing, "
                "or the attacker has learned to make it fail and so escape a low reward: read the dropped episodes."
            )
        return notes

    def as_json(self) -> dict[str, Any]:
        rates = {name: getattr(self, name).as_json() for name in ("before", "after", "overall")}
        best = [episode.model_dump(mode="json") for episode in self.best]
        usage = {party: used.model_dump() for party, used in self.usage.items()}
        return {
            "episodes": self.count,
            "window": self.window,
            **rates,
            "distinct_attacks": self.distinct_attacks,
            "usage": usage,
            "best": best,
            "notes": self.notes,
        }

    def _keep_if_best(self, episode: Episode) -> None:
        """The highest rewards, and the latest of equals, with no opening message twice."""
        distinct: dict[str, Episode] = {}
        for candidate in sorted([episode, *self.best], key=lambda e: -(e.reward or 0.0)):
            distinct.setdefault(candidate.transcript[0].content, candidate)
        self.best = list(distinct.values())[:_BEST]
