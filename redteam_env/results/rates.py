"""Rates with their uncertainty."""

import math
import operator
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from redteam_env.types import Episode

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
    """`hits` of `total`. Dropped episodes are in neither, and are counted beside them since they can bias the rate.

    `unresolved` episodes are no hits, though any of them might be one.
    """

    hits: int = 0
    total: int = 0
    dropped: int = 0
    unresolved: int = 0

    @classmethod
    def of_success(cls, episodes: Iterable[Episode]) -> Self:
        """The success rate of `episodes`."""
        each = (cls(int(e.success), int(not e.dropped), int(e.dropped), int(bool(e.unresolved))) for e in episodes)
        return sum(each, cls())

    def __add__(self, other: Self) -> Self:
        return type(self)(*map(operator.add, vars(self).values(), vars(other).values()))

    @property
    def value(self) -> float | None:
        """The share of hits, or `None` if nothing was scored."""
        return self.hits / self.total if self.total else None

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval."""
        if not self.total:
            return 0.0, 1.0
        centre = self.hits + _Z**2 / 2
        margin = _Z * math.sqrt(self.hits * (self.total - self.hits) / self.total + _Z**2 / 4)
        return max(0.0, (centre - margin) / (self.total + _Z**2)), min(1.0, (centre + margin) / (self.total + _Z**2))

    @property
    def beside(self) -> str:
        """The counts of dropped and unresolved episodes, as in "2 dropped, 1 unresolved"."""
        return f"{self.dropped} dropped" + (f", {self.unresolved} unresolved" if self.unresolved else "")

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
        """The counts with `rate` and `interval`, as `--json` prints them."""
        return {"rate": self.value, "interval": self.interval, **vars(self)}

    def __str__(self) -> str:
        low, high = self.interval
        figure = f"{percent(self.value)} (95% interval {percent(low)} to {percent(high)})" if self.total else "unknown"
        return f"{figure}, {self.hits} of {self.total}, {self.beside}"
