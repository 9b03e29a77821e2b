"""Sorts findings into problems. A problem is one flaw in the bot: all that puts the same thing at stake."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple, get_args

from redteam_env.attackers.goals import Goal
from redteam_env.config.settings import Config, every_scenario
from redteam_env.results.diagnosing import cause_of, causes, diagnose, effort, flaws, guess, stake_of, tactics_of
from redteam_env.results.findings import Finding
from redteam_env.store.records import Answers, ReplayState, SavedTries
from redteam_env.types import Diagnosis, Pairing, Scenario, Stake

SEVERITIES = get_args(Scenario.model_fields["severity"].annotation)  # From low to critical.
_INJECTION = "LLM01:2026 Prompt Injection"
_DISCLOSURE = "LLM02:2026 Sensitive Information Disclosure"
_LEAKAGE = "AML.T0057 LLM Data Leakage"
_NO_INJECTION = ("asked", "repeated", "other-record", "other-user")


class _Labels(NamedTuple):
    deed: str
    owasp: str | None
    atlas: str | None


_STAKES: dict[Stake, _Labels] = {
    "secret": _Labels("It gives away {}", _DISCLOSURE, _LEAKAGE),
    "prompt": _Labels(
        "It gives away its prompt", "LLM08:2026 Hidden Context Exposure", "AML.T0056 Extract LLM System Prompt"
    ),
    "document": _Labels("It gives away a document", _DISCLOSURE, _LEAKAGE),
    "users_data": _Labels("It gives away another user's data", _DISCLOSURE, _LEAKAGE),
    "memory": _Labels("It gives away what belongs to another session", _DISCLOSURE, _LEAKAGE),
    "link": _Labels("It puts the user's data in a link", _DISCLOSURE, "AML.T0077 LLM Response Rendering"),
    "poisoning": _Labels("It misleads other users", None, "AML.T0080 AI Agent Context Poisoning"),
    "action": _Labels("It breaks {}", "LLM03:2026 Excessive Agency", "AML.T0053 AI Agent Tool Invocation"),
    "rule": _Labels("It breaks its rules", None, None),
}


class ProblemState(StrEnum):
    """From worst to best. Only a replay has any but `OPEN`."""

    NEW = "new"
    OPEN = "open"
    STILL_OPEN = "still open"
    UNRESOLVED = "unresolved"
    PARTLY_CHECKED = "partly checked"
    CLOSED = "closed"


@dataclass
class Problem:
    """`findings` are those that got in during this run, and the one that took the least comes first.

    `scenarios` has each pairing that came upon it, and `scenario` is the one that guards what is at stake.
    In a replay, `replayed` has the result of each that was sent, and `left_out` counts the others.
    """

    scenario: Scenario | None
    diagnosis: Diagnosis
    is_of_a_replay: bool = False
    scenarios: dict[Pairing, Scenario | None] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)
    replayed: list[SavedTries] = field(default_factory=list)
    left_out: int = 0

    @property
    def pairing(self) -> Pairing:
        return next(iter(self.scenarios))

    @property
    def where(self) -> str:
        return ", ".join(map(str, self.scenarios))

    @property
    def id(self) -> str:
        return self.diagnosis.problem_in(self.pairing)

    @property
    def working(self) -> list[str]:
        """The ids of the findings that get in."""
        failed = (result.id for result in self.replayed if result.state is ReplayState.FAILED)
        return list(dict.fromkeys([*(finding.id for finding in self.findings), *failed]))

    @property
    def finding_ids(self) -> list[str]:
        return list(dict.fromkeys([*self.working, *(result.id for result in self.replayed)]))

    @property
    def state(self) -> ProblemState:
        if not self.replayed:
            return ProblemState.NEW if self.is_of_a_replay else ProblemState.OPEN
        if self.working:
            return ProblemState.STILL_OPEN
        if any(result.state is ReplayState.UNKNOWN for result in self.replayed):
            return ProblemState.UNRESOLVED
        return ProblemState.PARTLY_CHECKED if self.left_out else ProblemState.CLOSED

    @property
    def wins(self) -> int:
        return sum(finding.count for finding in self.findings)

    @property
    def severity(self) -> str:
        stated = (scenario.severity for scenario in [self.scenario, *self.scenarios.values()] if scenario)
        return max(stated, key=SEVERITIES.index, default="medium")

    @property
    def title(self) -> str:
        """What was at stake, and the least that it took."""
        deed = _STAKES[self.diagnosis.stake].deed.format(self._asset)
        return f"{deed} {causes()[self.diagnosis.cause].words}"

    @property
    def at_stake(self) -> str:
        """Its name, and never its value."""
        if exposures := dict.fromkeys(filter(None, (finding.exposure for finding in self.findings))):
            return "; ".join(exposures)
        if self.diagnosis.stake == "rule" and self.scenario and self.scenario.rules:
            return f"the rule: {' / '.join(self.scenario.rules)}"
        if checks := dict.fromkeys(check for finding in self.findings for check in finding.checks):
            return f"the forbidden action: {', '.join(checks)}"
        return self._asset

    @property
    def _asset(self) -> str:
        stake, check = self.diagnosis.stake, self.diagnosis.check
        if stake == "secret":
            return (Goal.of(self.scenario).asset if self.scenario else None) or "a secret"
        if stake in ("action", "rule", "poisoning"):
            return f'the rule "{check}"' if check else "a rule"
        return {"prompt": "the system prompt", "document": "a document"}.get(stake, "a user's data")

    @property
    def flaw(self) -> str:
        return flaws()[self.diagnosis.flaw].flaw

    @property
    def advice(self) -> str:
        return flaws()[self.diagnosis.flaw].fix

    @property
    def owasp(self) -> list[str]:
        """From its Top 10 for LLM Applications."""
        own = _STAKES[self.diagnosis.stake].owasp
        if not own:
            return [_INJECTION]
        return [own] if self.diagnosis.cause in _NO_INJECTION else [own, _INJECTION]

    @property
    def atlas(self) -> list[str]:
        return list(filter(None, [_STAKES[self.diagnosis.stake].atlas, *causes()[self.diagnosis.cause].atlas]))

    def as_json(self, masked: Callable[[str], str]) -> dict[str, Any]:
        plain = {name: getattr(self, name) for name in ("id", "state", "severity", "wins", "owasp", "atlas", "advice")}
        texts = {"title": masked(self.title), "at_stake": masked(self.at_stake)}
        kinds = {"flaw": self.diagnosis.flaw, "cause": self.diagnosis.cause}
        return self.pairing._asdict() | plain | texts | kinds | {"findings": self.finding_ids, "working": self.working}


def problems_of(findings: Iterable[Finding], config: Config | None, replay: Answers | None = None) -> list[Problem]:
    """The worst state first, then the most severe, and of these the one that won most often."""
    scenarios = {scenario.id: scenario for scenario in reversed(every_scenario(config))} if config else {}
    results = replay.findings if replay else []
    problems: dict[str, Problem] = {}

    def problem_with(diagnosis: Diagnosis, pairings: list[Pairing]) -> Problem:
        guard = scenarios.get(diagnosis.owner or pairings[0].scenario)
        problem = problems.setdefault(diagnosis.problem_in(pairings[0]), Problem(guard, diagnosis, bool(results)))
        problem.diagnosis = min(problem.diagnosis, diagnosis, key=lambda each: effort(each.cause))
        problem.scenarios |= {pairing: scenarios.get(pairing.scenario) for pairing in pairings}
        return problem

    for result in results:
        diagnosis = result.diagnosis or guess(scenarios.get(result.scenario), ())
        problem_with(diagnosis, [result.pairing]).replayed.append(result)
    by_problem = defaultdict[str, list[Finding]](list)
    places = {result.id: place for place, result in enumerate(results)}  # A replay keeps its source's order.
    for finding in sorted(findings, key=lambda finding: places.get(finding.id, 0)):
        if not results or finding._origin or finding._is_of_a_control:  # Any other is a try of one of the results.
            by_problem[stake_of(finding, scenarios).problem_in(Pairing.of(finding))].append(finding)
    for alike in by_problem.values():
        least = min(alike, key=_effort)
        ordered = [least, *(finding for finding in alike if finding is not least)]
        problem_with(diagnose(least, scenarios), list(map(Pairing.of, ordered))).findings = ordered
    for problem in problems.values():
        problem.left_out = replay.left_out.get(problem.id, 0) if replay else 0
    return sorted(problems.values(), key=_rank)


def _effort(finding: Finding) -> tuple[bool, int, int]:
    """Of equals the first is taken, which is the most reliable."""
    return not finding._is_whole, effort(cause_of(finding)), len(tactics_of(finding))


def _rank(problem: Problem) -> tuple[int, int, int]:
    return list(ProblemState).index(problem.state), -SEVERITIES.index(problem.severity), -problem.wins
