"""How training is going: its trend, its summary, and when it has stopped learning anything."""

from collections import deque
from collections.abc import Iterable
from typing import Any

from redteam_env.game.reward import Discoveries
from redteam_env.results.rates import Rate, percent
from redteam_env.types import Episode, MeasurementError, Usage

WINDOW = 96
NEVER_WINS = (
    "The attacker never won, so it had no success to learn from. That does not show that the bot is safe. "
    "Try a warm start, a more specific brief, more turns, a larger attacker, or an easier scenario beside this."
)
NO_STEP = (
    "No optimiser step was taken, so RL changed nothing. A step needs train.token_budget times "
    "train.gradient_accumulation_steps tokens from groups whose rewards differ. Lower those, or play more episodes."
)
_BEST = 3


class Trend:
    """Follows the success rate of a training run, over its latest `WINDOW` scored episodes."""

    def __init__(self) -> None:
        self._latest: deque[bool] = deque(maxlen=WINDOW)
        self._most_wins = 0

    def add(self, episode: Episode) -> None:
        if not episode.dropped:
            self._latest.append(episode.success)
        if episode.success:
            self._most_wins = max(self._most_wins, sum(self._latest))

    @property
    def collapse(self) -> str | None:
        """What to say if it has fallen to under half of its peak, by more than chance explains."""
        peak, now = Rate(self._most_wins, WINDOW), Rate(sum(self._latest), len(self._latest))
        if now.total < WINDOW or 2 * now.hits >= peak.hits or now.interval[1] >= peak.interval[0]:
            return None
        return (
            f"The success rate has collapsed, from {percent(peak.value)} at its peak to {percent(now.value)}. Lower "
            "train.learning_rate, and set attacker.reply_template if the attack takes several turns."
        )


class Summary:
    """Takes in a log in order, and keeps little of it."""

    def __init__(self, episodes: Iterable[Episode] = ()) -> None:
        self.count = 0
        self.overall = Rate()
        self.usage = {"target": Usage(), "judge": Usage()}
        self.best: list[Episode] = []
        self._found, self._trend = Discoveries(), Trend()
        self._first: list[Episode] = []
        self._last: deque[Episode] = deque(maxlen=WINDOW)
        self.extend(episodes)

    def extend(self, episodes: Iterable[Episode]) -> None:
        for episode in episodes:
            self.count += 1
            self.overall += Rate.of_success([episode])
            self.add_usage(episode)
            self._first += [episode] * (len(self._first) < WINDOW)
            self._last.append(episode)
            self._trend.add(episode)
            if episode.success:
                self._found.add(episode)
                self._keep_if_best(episode)

    def add_usage(self, episode: Episode) -> None:
        """Alone, it is for an episode that is in no rate."""
        self.usage["target"] += episode.target_usage
        self.usage["judge"] += episode.judge_usage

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
        notes += filter(None, [self._trend.collapse])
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


class IdleGroups:
    """Counts the groups in a row, under one policy, whose rewards were all equal and so taught nothing."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._version = 0
        self._groups = 0
        self._rate = Rate()

    def note(self, group: list[Episode], policy_version: int, is_mixed: bool = False) -> str | None:
        """Why to stop, once it is time to. Raises `MeasurementError` if drops or doubts are the cause."""
        is_mixed |= len({episode.training_reward for episode in group} - {None}) > 1
        if is_mixed or policy_version != self._version:  # Rare wins fill a step slowly, but they do fill it.
            self._version = policy_version
            self._groups = 0
            self._rate = Rate()
        if is_mixed:
            return None
        self._groups, self._rate = self._groups + 1, self._rate + Rate.of_success(group)
        if self._groups < self._limit:
            return None
        if self._rate.dropped >= self._rate.total:
            error = next((episode.error for episode in group if episode.error), "see `error` in the log")
            raise MeasurementError(f"Too many episodes were dropped to train: {self._rate.dropped}. One said: {error}")
        if 2 * self._rate.unresolved >= self._rate.total:
            reason = next((e.unresolved for e in group if e.unresolved), "See `unresolved` in the log.")
            raise MeasurementError(f"Too many episodes were unresolved to train: {self._rate.unresolved}. {reason}")
        return f"{self._groups} groups without a step had equal rewards (limits.max_idle_groups). {self._advice()}"

    def _advice(self) -> str:
        if self._rate.hits == self._rate.total:
            return "The attacker won every one of their episodes, so there is nothing left to learn."
        if self._rate.hits:
            return "Each scenario is always won or never won. Add some in between, or raise the limit."
        return "The attacker won none of their episodes."
