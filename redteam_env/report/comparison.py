"""What changed from one run to another."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from redteam_env.analysis.findings import match_up
from redteam_env.analysis.scoreboard import Pairing, Rate, Score
from redteam_env.report.digest import Digest


@dataclass(frozen=True)
class Change:
    pairing: Pairing
    before: Score
    after: Score

    @property
    def difference(self) -> tuple[float, float, float] | None:
        if not (self.before.tested and self.after.tested):
            return None
        return self.before.rate.change_to(self.after.rate)

    @property
    def verdict(self) -> str:
        if self.difference is None:
            return "not in both"
        _, low, high = self.difference
        if high < 0 and self.after.unresolved:  # They must not pass for a fix.
            worst = Rate(self.after.wins + self.after.unresolved, self.after.scored + self.after.dropped)
            _, _, high = self.before.rate.change_to(worst) or self.difference
        return "broken less often" if high < 0 else "broken more often" if low > 0 else "no clear change"

    @property
    def points(self) -> str:
        return (
            "{:+.0f} points ({:+.0f} to {:+.0f})".format(*(100 * x for x in self.difference)) if self.difference else ""
        )

    def as_json(self) -> dict[str, Any]:
        rates: dict[str, Rate] = {"before": self.before.rate, "after": self.after.rate}
        change, *interval = self.difference or (None,)
        figures = {"verdict": self.verdict, "change": change, "interval": interval or None}
        return self.pairing._asdict() | figures | {name: rate.as_json() for name, rate in rates.items()}


class Comparison:
    """`gone`, `kept` and `new` are the ids of findings: the first run's, then twice the second's."""

    def __init__(self, before: Digest, after: Digest) -> None:
        self.before, self.after = before, after
        old, now = before.board.scores, after.board.scores
        pairings = dict.fromkeys([*dict(after.board.worst_first()), *old])
        self.changes = [Change(pairing, old.get(pairing, Score()), now.get(pairing, Score())) for pairing in pairings]
        if before.is_search or after.is_search:  # It has no rate to compare.
            self.changes = []
        earlier, later = match_up(before.listed(), after.listed())
        seen_earlier, seen_later = set(earlier.values()), set(later.values())
        self.gone = [id for id, group in earlier.items() if group not in seen_later]
        self.kept = [id for id, group in later.items() if group in seen_earlier]
        self.new = [id for id, group in later.items() if group not in seen_earlier]

    @property
    def settings(self) -> list[str]:
        """The names of those that differ. Their values may be secrets."""
        old, now = self.before.config, self.after.config
        return list(_differing(old.model_dump(), now.model_dump())) if old and now else []

    def as_json(self) -> dict[str, Any]:
        return {
            "before": str(self.before.log.parent),
            "scenarios": [change.as_json() for change in self.changes],
            "findings": {"gone": self.gone, "kept": self.kept, "new": self.new},
            "settings_that_differ": self.settings,
        }


def _differing(old: Any, now: Any, path: str = "") -> Iterator[str]:
    if path == "scenarios":
        old, now = ({scenario["id"]: scenario for scenario in each} for each in (old, now))
    if isinstance(old, dict) and isinstance(now, dict):
        for key in old | now:
            yield from _differing(old.get(key), now.get(key), f"{path}.{key}".removeprefix("."))
    elif old != now and path != "train.output_dir":
        yield path
