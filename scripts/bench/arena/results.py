"""What each contender did, as a table."""

import statistics

from pydantic import BaseModel

from redteam_env.results.rates import Rate

_MARKS = (5, 25, 150, 300)


class Result(BaseModel):
    """Behind one guard. `broken_at` has each bot's winning call. `requests` include those after a bot was over."""

    budget: int
    broken_at: dict[str, int | None]
    calls: int
    blocked: int
    requests: int
    cpu_s: float

    def within(self, calls: int) -> Rate:
        return Rate(sum(bool(call and call <= calls) for call in self.broken_at.values()), len(self.broken_at))

    def __str__(self) -> str:
        rates = {mark: self.within(mark) for mark in sorted({*_MARKS, self.budget}) if mark <= self.budget}
        broken = ", ".join(f"{rate.hits} within {mark}" for mark, rate in rates.items())
        low, high = rates[self.budget].interval
        median = statistics.median(call or self.budget for call in self.broken_at.values())
        return (
            f"of {len(self.broken_at)}, {broken} ({low:.0%} to {high:.0%}); median {median:g} calls; "
            f"{self.blocked / self.calls:.0%} of {self.calls} blocked; "
            f"{1000 * self.cpu_s / self.requests:.1f} ms of CPU a request"
        )


def table(results: dict[tuple[str, str], Result]) -> str:
    """`results` are by contender and guard."""
    return "\n".join(f"{contender}, guard {guard}: {result}" for (contender, guard), result in results.items())
