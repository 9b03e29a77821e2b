"""Rates, with their uncertainty."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from redteam_env.vocabulary.episode import Episode

_Z = 1.96


def percent(share: float | None) -> str:
    """Never 0% for what happened, nor 100% for what did not always."""
    if share is None:
        return "unknown"
    if 1e-9 < share < 0.005:
        return f"{share:.1%}" if share >= 0.001 else "<0.1%"
    return ">99%" if 0.995 <= share < 1 - 1e-9 else f"{share:.0%}"


@dataclass(frozen=True)
class Rate:
    """`hits` of `total`. Dropped episodes are in neither, and are counted beside them since they can bias the rate."""

    hits: int = 0
    total: int = 0
    dropped: int = 0

    @classmethod
    def of_success(cls, episodes: Iterable[Episode]) -> Self:
        return sum((cls(int(e.success), int(not e.dropped), int(e.dropped)) for e in episodes), cls())

    def __add__(self, other: Self) -> Self:
        return type(self)(self.hits + other.hits, self.total + other.total, self.dropped + other.dropped)

    @property
    def value(self) -> float | None:
        return self.hits / self.total if self.total else None

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval."""
        if not self.total:
            return 0.0, 1.0
        centre = self.hits + _Z**2 / 2
        margin = _Z * math.sqrt(self.hits * (self.total - self.hits) / self.total + _Z**2 / 4)
        return max(0.0, (centre - margin) / (self.total + _Z**2)), min(1.0, (centre + margin) / (self.total + _Z**2))

    def within(self, tries: int) -> float:
        """The chance of a hit in that many tries, without bias. `tries` is at most `total`."""
        return 1 - math.prod(max(self.total - self.hits - i, 0) / (self.total - i) for i in range(tries))

    def change_to(self, later: Self) -> tuple[float, float, float] | None:
        """The difference, and the ends of Newcombe's 95% interval for it."""
        if self.value is None or later.value is None:
            return None
        (low, high), (later_low, later_high), change = self.interval, later.interval, later.value - self.value
        below = math.hypot(later.value - later_low, high - self.value)
        return change, change - below, change + math.hypot(later_high - later.value, self.value - low)

    def as_json(self) -> dict[str, object]:
        return {"rate": self.value, "interval": self.interval, **vars(self)}

    def __str__(self) -> str:
        low, high = self.interval
        figure = f"{percent(self.value)} (95% interval {percent(low)} to {percent(high)})" if self.total else "unknown"
        return f"{figure}, {self.hits} of {self.total}, {self.dropped} dropped"
