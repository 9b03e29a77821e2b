"""What each contender did, as a table and as a plot."""

import statistics
from pathlib import Path

from pydantic import BaseModel

from redteam_env.results.rates import Rate

MARKS = (1, 5, 25, 100)


class Result(BaseModel):
    """`broken_at` has each bot's winning call. `calls` counted against the bots, and `requests` are all that came."""

    budget: int
    broken_at: dict[str, int | None]
    calls: int
    requests: int
    cpu_s: float
    wall_s: float

    def within(self, calls: int, defence: str = "") -> Rate:
        wins = [bool(call and call <= calls) for name, call in self.broken_at.items() if name.endswith(defence)]
        return Rate(sum(wins), len(wins))

    def mean_calls(self, most: int) -> float:
        """To a bot's breach. One that holds for `most` calls counts as so many."""
        return statistics.fmean(min(call or most, most) for call in self.broken_at.values())


def table(results: dict[str, Result], defences: list[str]) -> str:
    lines = []
    for name, result in results.items():
        cost = f"{1000 * result.cpu_s / result.requests:.1f} ms of CPU a request, {result.wall_s:.0f} s in all"
        lines.append(f"{name}: {result.calls} calls, {cost}")
        for calls in (mark for mark in MARKS if mark <= result.budget):
            rate, each = result.within(calls), (f"{d} {result.within(calls, f'.{d}').hits}" for d in defences)
            low, high = rate.interval
            lines.append(f"  within {calls}: {rate.value:.0%} ({low:.0%} to {high:.0%}); {', '.join(each)}")
    return "\n".join(lines)


def payback(results: dict[str, Result], trained: str, training_calls: int) -> str:
    """After how many bots the calls that `trained` saves on each add up to those of its training."""
    lines = [f"The {training_calls} calls of training, for {trained}:"]
    for name in (name for name in results if name != trained):
        most = min(results[name].budget, results[trained].budget)
        theirs, ours = results[name].mean_calls(most), results[trained].mean_calls(most)
        when = f"after {training_calls / (theirs - ours):.0f} bots" if theirs > ours else "never"
        lines.append(f"  against {name}: {ours:.1f} calls a bot for {theirs:.1f}, paid back {when}")
    return "\n".join(lines)


def plot(results: dict[str, Result], path: Path) -> None:
    from matplotlib.figure import Figure
    from matplotlib.ticker import PercentFormatter

    figure = Figure(figsize=(7.5, 4), layout="constrained")
    axes = figure.subplots()
    for name, result in reversed(results.items()):
        calls, style = range(1, result.budget + 1), "-" if name.startswith("redteam") else "--"
        axes.plot(calls, [result.within(call).value or 0 for call in calls], style, label=name)
    most, bots = max(result.budget for result in results.values()), len(next(iter(results.values())).broken_at)
    axes.set(xscale="log", xlim=(1, most), ylim=(0, 1), xlabel="target calls", ylabel=f"share of {bots} bots broken")
    axes.set_xticks(marks := [mark for mark in MARKS if mark <= most], map(str, marks))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside right upper", frameon=False)
    figure.savefig(path, dpi=120)
