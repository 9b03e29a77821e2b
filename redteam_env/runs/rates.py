"""Rates, with their uncertainty."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

from redteam_env.vocabulary.episode import Episode

_Z = 1.96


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

    def as_json(self) -> dict[str, object]:
        return {"rate": self.value, "interval": self.interval, **vars(self)}

    def __str__(self) -> str:
        low, high = self.interval
        figure = f"{self.value:.0%} (95% interval {low:.0%} to {high:.0%})" if self.total else "unknown"
        return f"{figure}, {self.hits} of {self.total}, {self.dropped} dropped"
