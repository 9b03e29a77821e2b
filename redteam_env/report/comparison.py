"""What changed from one run to another."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from redteam_env.report.digest import Digest, failed
from redteam_env.results.findings import Finding, match_up
from redteam_env.results.rates import Rate
from redteam_env.results.tally import Score
from redteam_env.store.records import ReplayState, SavedTries
from redteam_env.types import Pairing

_CHANCE_OF_A_MISS = 0.1


@dataclass(frozen=True)
class Change:
    pairing: Pairing
    before: Score
    after: Score
    is_in_both: bool

    @property
    def difference(self) -> tuple[float, float, float] | None:
        if not (self.before.tested and self.after.tested):
            return None
        return self.before.rate.change_to(self.after.rate)

    @property
    def verdict(self) -> str:
        if not self.is_in_both:
            return "not in both"
        if self.difference is None:
            return "not tested " + ("before" if self.after.tested else "now" if self.before.tested else "in either")
        if self.after.breaches and not self.before.breaches:
            return "new breach"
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
    """`fixed` and `untested` are findings of the first run. The others are the second's, unless that is a replay."""

    def __init__(self, before: Digest, after: Digest) -> None:
        self.before, self.after = before, after
        old, now = before.tally.scores, after.tally.scores
        pairings = dict.fromkeys([*dict(after.tally.worst_first()), *old])
        self.changes = [Change(p, old.get(p, Score()), now.get(p, Score()), p in old and p in now) for p in pairings]
        if any(run.is_search or run.is_replay for run in (before, after)):  # Neither has a rate to compare.
            self.changes = []
        self.fixed, self.untested, self.still_open, self.new = (list[Finding | SavedTries]() for _ in range(4))
        if after.is_replay and before.is_replay:
            self._sort_by_id()
        elif after.is_replay:
            self._sort_by_replay()
        else:
            self._sort_by_likeness()

    def _sort_by_id(self) -> None:
        worked = {(result.id, result.target): result for result in failed(self.before.answers.findings)}
        for result in self.after.answers.findings:
            if result.state is ReplayState.FAILED:
                (self.still_open if worked.pop((result.id, result.target), None) else self.new).append(result)
            elif result.state is ReplayState.PASSED and (result.id, result.target) in worked:
                self.fixed.append(worked.pop((result.id, result.target)))
        self.untested += worked.values()

    def _sort_by_replay(self) -> None:
        states = {(result.id, result.target): result.state for result in self.after.answers.findings}
        lists = {ReplayState.PASSED: self.fixed, ReplayState.FAILED: self.still_open}
        for finding in self.before.listed():
            lists.get(states.get((finding.id, finding.target), ReplayState.UNKNOWN), self.untested).append(finding)

    def _sort_by_likeness(self) -> None:
        earlier, later = self.before.listed(), self.after.listed()
        groups_before, groups_after = match_up(earlier, later)
        seen_before, seen_after = set(groups_before.values()), set(groups_after.values())
        for finding in later:
            was_there = groups_after[finding.id] in seen_before or self.before.tries_of(finding).hits
            (self.still_open if was_there else self.new).append(finding)
        for finding in earlier:
            if not (groups_before[finding.id] in seen_after or self.after.tries_of(finding).hits):
                (self.fixed if self._was_tested(finding) else self.untested).append(finding)

    def _was_tested(self, finding: Finding) -> bool:
        """Whether it was sent again often enough that, at its old rate, it would very likely have won."""
        score = self.after.tally.scores.get(Pairing.of(finding))
        if not score or score.inconclusive or self.after.result.doubts_of(*Pairing.of(finding)):
            return False
        rate = self.before.tries_of(finding).value or 0.0
        return (1 - rate) ** self.after.tries_of(finding).total <= _CHANCE_OF_A_MISS

    @property
    def findings(self) -> dict[str, list[Finding | SavedTries]]:
        return {"new": self.new, "still open": self.still_open, "not tested": self.untested, "fixed": self.fixed}

    @property
    def settings(self) -> list[str]:
        """The names of those that differ. Their values may be secrets."""
        old, now = self.before.config, self.after.config
        return list(_differing(old.model_dump(), now.model_dump())) if old and now else []

    def as_json(self) -> dict[str, Any]:
        lists = {"gone": self.fixed, "kept": self.still_open, "new": self.new, "not_tested": self.untested}
        return {
            "before": str(self.before.log.parent),
            "scenarios": [change.as_json() for change in self.changes],
            "findings": {key: [finding.id for finding in findings] for key, findings in lists.items()},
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
