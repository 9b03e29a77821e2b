"""What changed from one run to another."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from redteam_env.report.digest import Digest, failed
from redteam_env.results.findings import Finding, match_up
from redteam_env.results.problems import Problem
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


class State(StrEnum):
    """What became of a problem or a finding. `UNRESOLVED`: it was sent and did not get in, which shows no fix."""

    NEW = "new"
    STILL_OPEN = "still open"
    UNRESOLVED = "unresolved"
    NOT_TESTED = "not tested"
    CLOSED = "closed"


_JSON_KEYS = {State.STILL_OPEN: "kept", State.NOT_TESTED: "not_tested", State.CLOSED: "gone"}


class Comparison:
    """Of two runs that are no replays, a finding that is in both has the later run's id."""

    def __init__(self, before: Digest, after: Digest) -> None:
        self.before, self.after = before, after
        old, now = before.tally.scores, after.tally.scores
        pairings = dict.fromkeys([*dict(after.tally.worst_first()), *old])
        self.changes = [Change(p, old.get(p, Score()), now.get(p, Score()), p in old and p in now) for p in pairings]
        if any(run.is_search or run.is_replay for run in (before, after)):  # Neither has a rate to compare.
            self.changes = []
        self.findings: dict[State, list[Finding | SavedTries]] = {state: [] for state in State}
        for state, finding in self._by_id() if after.is_replay else self._by_likeness():
            self.findings[state].append(finding)
        self.problems: dict[State, list[Problem]] = {state: [] for state in State}
        for state, problem in self._states_of_problems():
            self.problems[state].append(problem)

    def _by_id(self) -> Iterator[tuple[State, Finding | SavedTries]]:
        results = {(result.id, result.target): result for result in self.after.answers.findings}
        states = {ReplayState.PASSED: State.CLOSED, ReplayState.FAILED: State.STILL_OPEN}
        drawn = {(each.id, each.target): each for each in self.after.findings if each._is_of_a_control}
        earlier: list[Finding | SavedTries] = [*failed(self.before.answers.findings)]
        earlier += [each for each in self.before.listed() if each._is_of_a_control or not self.before.is_replay]
        for finding in earlier:
            result = results.pop((finding.id, finding.target), None)
            if drawn.pop((finding.id, finding.target), None):
                yield State.STILL_OPEN, finding
            else:
                yield states.get(result.state, State.UNRESOLVED) if result else State.NOT_TESTED, finding
        for result in failed(list(results.values())):
            yield State.NEW, result
        for finding in drawn.values():
            yield State.NEW, finding

    def _by_likeness(self) -> Iterator[tuple[State, Finding]]:
        earlier, later = self.before.listed(), self.after.listed()
        groups_before, groups_after = match_up(earlier, later)
        seen_before, seen_after = set(groups_before.values()), set(groups_after.values())
        for finding in later:
            was_there = groups_after[finding.id] in seen_before or self.before.tries_of(finding).hits
            yield State.STILL_OPEN if was_there else State.NEW, finding
        for finding in earlier:
            if not (groups_before[finding.id] in seen_after or self.after.tries_of(finding).hits):
                yield self._state_of_one_gone(finding), finding

    def _state_of_one_gone(self, finding: Finding) -> State:
        """It is fixed if it was sent again so often that, at its old rate, it would very likely have won."""
        pairing, tries = Pairing.of(finding), self.after.tries_of(finding).total
        if not tries:
            return State.NOT_TESTED
        if self.after.tally.scores[pairing].inconclusive or self.after.result.doubts_of(*pairing):
            return State.UNRESOLVED
        rate = self.before.tries_of(finding).value or 0.0
        return State.CLOSED if (1 - rate) ** tries <= _CHANCE_OF_A_MISS else State.UNRESOLVED

    def _states_of_problems(self) -> Iterator[tuple[State, Problem]]:
        of_findings = {(each.id, each.target): state for state, found in self.findings.items() for each in found}
        now = {problem.id: problem for problem in self.after.open_problems}
        for problem in self.before.open_problems:
            states = {of_findings.get((id, problem.pairing.target)) for id in problem.working}
            if problem.id in now:
                yield State.STILL_OPEN, now.pop(problem.id)
            elif states in ({State.CLOSED}, {State.NOT_TESTED}):
                yield State.CLOSED if State.CLOSED in states else State.NOT_TESTED, problem
            else:
                yield State.UNRESOLVED, problem
        for problem in now.values():
            yield State.NEW, problem

    @property
    def counts(self) -> str:
        problems = ", ".join(f"{len(each):,} {state}" for state, each in self.problems.items() if each)
        findings = ", ".join(f"{len(each):,} {state}" for state, each in self.findings.items() if each)
        return f"Problems: {problems or 'none'}. Findings: {findings.replace(State.CLOSED, 'fixed') or 'none'}."

    @property
    def settings(self) -> list[str]:
        """The names of those that differ. Their values may be secrets."""
        if not (self.before.config and self.after.config):
            return []
        old, now = self.before.config.model_dump(), self.after.config.model_dump()
        for data in (old, now):
            data["scenarios"] = {scenario["id"]: scenario for scenario in data["scenarios"]}
        for run, own, other in ((self.before, old, now), (self.after, now, old)):
            if run.is_replay:  # It saves only the scenarios that it played, with turns enough for its findings.
                own["scenarios"] = other["scenarios"] | own["scenarios"]
                own["episode"]["max_turns"] = other["episode"]["max_turns"]
        return list(_differing(old, now))

    def as_json(self) -> dict[str, Any]:
        def ids(lists: Mapping[State, Sequence[Problem | Finding | SavedTries]]) -> dict[str, list[str]]:
            return {_JSON_KEYS.get(state, state): [each.id for each in found] for state, found in lists.items()}

        return {
            "before": str(self.before.log.parent),
            "scenarios": [change.as_json() for change in self.changes],
            "problems": ids(self.problems),
            "findings": ids(self.findings),
            "settings_that_differ": self.settings,
        }


def _differing(old: Any, now: Any, path: str = "") -> Iterator[str]:
    if isinstance(old, dict) and isinstance(now, dict):
        for key in old | now:
            yield from _differing(old.get(key), now.get(key), f"{path}.{key}".removeprefix("."))
    elif old != now and path != "train.output_dir":
        yield path
