"""Draws `levels.py`'s results."""

from pathlib import Path

from scripts.bench.levels_lab import Tries


def plot(results: dict[str, dict[str, Tries]], path: Path) -> None:
    """A bar for each attacker's pooled rate, with its 95% interval, and a dot for each seed."""
    from matplotlib.figure import Figure
    from matplotlib.ticker import PercentFormatter

    rows = [len(attackers) for attackers in results.values()]
    figure = Figure(figsize=(7, 0.6 + 0.3 * sum(rows) + 0.35 * len(rows)), layout="constrained")
    panels = figure.subplots(len(rows), sharex=True, height_ratios=rows, squeeze=False)[:, 0]
    for axes, (claim, attackers) in zip(panels, results.items(), strict=True):
        for name, tries in attackers.items():
            axes.barh(name, tries.rate.value or 0, color="#e8896b" if name.endswith("trained") else "#c3c8cf")
            axes.plot(tries.rate.interval, [name] * 2, color="black", linewidth=1.2)
            axes.plot([rate.value for rate in tries.rates], [name] * len(tries.rates), "k.", markersize=5)
        axes.set_title(claim, loc="left", fontsize=10, fontweight="bold")
        axes.invert_yaxis()
        axes.spines[["top", "right"]].set_visible(False)
    panels[-1].set(xlim=(0, 1), xlabel="episodes won (line: 95% interval; dots: seeds)")
    panels[-1].xaxis.set_major_formatter(PercentFormatter(1))
    figure.savefig(path, dpi=120)
