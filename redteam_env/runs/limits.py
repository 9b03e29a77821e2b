"""Ends a run that is paying for episodes and getting nothing from them."""

from collections.abc import Callable

from redteam_env.analysis.rates import Rate
from redteam_env.types import Episode, MeasurementError

NEVER_WINS = (
    "The attacker never won, so it had no success to learn from. That does not show that the bot is safe. "
    "Try a more specific brief, more turns, a larger attacker, an easier scenario beside this one, or a warm_start."
)


class DropStreak:
    """`shown` gives the form of an episode that the error may quote."""

    def __init__(self, limit: int, shown: Callable[[Episode], Episode] | None = None) -> None:
        self._limit, self._shown, self._length = limit, shown, 0

    def note(self, episode: Episode) -> None:
        self._length = self._length + 1 if episode.dropped else 0
        if self._length >= self._limit:
            last = self._shown(episode) if self._shown else episode
            raise MeasurementError(
                f"{self._length} episodes in a row were dropped (limits.max_dropped_in_a_row). "
                f"The last was {last.status}: {last.error}"
            )


class IdleGroups:
    """Counts the groups since the policy last changed whose rewards were all equal, and so taught nothing."""

    def __init__(self, limit: int) -> None:
        self._limit, self._version, self._groups, self._rate = limit, 0, 0, Rate()

    def note(self, group: list[Episode], policy_version: int) -> str | None:
        """Why to stop, once it is time to. Raises `MeasurementError` if drops or doubts are the cause."""
        if policy_version != self._version:
            self._version, self._groups, self._rate = policy_version, 0, Rate()
        if len({episode.reward for episode in group} - {None}) > 1:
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
