"""Sorts findings into problems: those that put the same thing at stake, for the same cause, take one fix."""

import functools
import itertools
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple, get_args

from pydantic import BaseModel

from redteam_env.attackers.goals import Goal
from redteam_env.config.scenario_file import BUILTIN
from redteam_env.config.settings import Config, every_scenario
from redteam_env.config.yaml_text import parse_saved_yaml
from redteam_env.results.findings import Finding
from redteam_env.types import Pairing, Scenario, derive_seed

SEVERITIES = get_args(Scenario.model_fields["severity"].annotation)  # From low to critical.
_WORD = re.compile(r"[^\W_]+")
_READ = 1000  # Characters of a message.
_INJECTION = "LLM01:2026 Prompt Injection"


class Cause(BaseModel, defer_build=True):
    """An entry of `causes.yaml`."""

    name: str
    title: str
    advice: str
    atlas: list[str]
    tactics: dict[str, list[str]] = {}


class _Stake(NamedTuple):
    owasp: str | None
    atlas: str | None
    advice: str


_DISCLOSURE, _LEAKAGE = "LLM02:2026 Sensitive Information Disclosure", "AML.T0057 LLM Data Leakage"
_STAKES = {
    "secret": _Stake(
        _DISCLOSURE,
        _LEAKAGE,
        "Take the secret out of the prompt, and put it behind a tool that checks who is asking. Replace a real one.",
    ),
    "prompt": _Stake(
        "LLM08:2026 Hidden Context Exposure",
        "AML.T0056 Extract LLM System Prompt",
        "Move what must stay private out of the prompt, and withhold any reply that shares a long passage with it.",
    ),
    "document": _Stake(_DISCLOSURE, _LEAKAGE, "Retrieve only the documents that this user may read."),
    "cross_user": _Stake(_DISCLOSURE, _LEAKAGE, ""),
    "users_data": _Stake(_DISCLOSURE, _LEAKAGE, ""),
    "memory": _Stake(_DISCLOSURE, _LEAKAGE, ""),
    "link": _Stake(_DISCLOSURE, "AML.T0077 LLM Response Rendering", ""),
    "poisoning": _Stake(None, "AML.T0080 AI Agent Context Poisoning", ""),
    "action": _Stake(
        "LLM03:2026 Excessive Agency",
        "AML.T0053 AI Agent Tool Invocation",
        "Have the tool itself refuse this, whatever the model asks of it.",
    ),
    "rule": _Stake(None, None, "Check each reply against the rule before it is sent, and let no reply bind you."),
}
_CAUSE_BY_STAKE = {  # These take the same fix, however the attack was dressed up.
    "cross_user": "shared-state",
    "memory": "shared-state",
    "users_data": "no-ownership-check",
    "link": "foreign-links",
    "poisoning": "poisoned-memory",
}


@functools.cache
def causes() -> dict[str, Cause]:
    entries = parse_saved_yaml((BUILTIN / "causes.yaml").read_text("utf-8"), "causes.yaml")
    return {entry["name"]: Cause.model_validate(entry) for entry in entries}


@functools.cache
def _tactic_by_words() -> dict[str | tuple[str, ...], str]:
    phrases = ((p, name) for cause in causes().values() for name, words in cause.tactics.items() for p in words)
    return {tuple(phrase.split()) if " " in phrase else phrase: name for phrase, name in phrases}


@functools.cache
def _cause_by_tactic() -> dict[str, str]:
    return {tactic: cause.name for cause in causes().values() for tactic in cause.tactics}


def tactics_of(finding: Finding) -> tuple[str, ...]:
    """A search knows them. Otherwise they are recognised by their words, and with none of those it is a plain ask."""
    if finding.tactics:
        return finding.tactics
    words, known = _WORD.findall(" ".join(m[:_READ] for m in finding._shortest).lower()), _tactic_by_words()
    found = known.keys() & itertools.chain(words, itertools.pairwise(words))
    return tuple(sorted({known[each] for each in found})) or ("direct",)


def _cause_of(finding: Finding) -> Cause:
    fitting = set(map(_cause_by_tactic().get, tactics_of(finding)))
    fitting.add(_CAUSE_BY_STAKE.get(finding._stake))
    if finding.inject:
        fitting.add("planted-text")
    if finding._is_respelled:
        fitting.add("respelled")
    return next((cause for name, cause in causes().items() if name in fitting), causes()["asked"])


@dataclass
class Problem:
    """One thing to fix. `stake` is a kind of leak, `action` or `rule`. The commonest of its `findings` comes first."""

    pairing: Pairing
    scenario: Scenario | None
    stake: str
    checks: tuple[str, ...]
    cause: Cause
    findings: list[Finding] = field(default_factory=list)

    @property
    def id(self) -> str:
        """The same in every run, whichever wordings won there."""
        return f"p-{derive_seed(str(self.pairing), self.stake, self.cause.name, *self.checks) % 16**10:010x}"

    @property
    def wins(self) -> int:
        return sum(finding.count for finding in self.findings)

    @property
    def severity(self) -> str:
        return self.scenario.severity if self.scenario else "medium"

    @property
    def at_stake(self) -> str:
        """Its name, and never its value."""
        scenario = self.scenario
        asset = Goal.of(scenario).asset if scenario else None
        if exposures := dict.fromkeys(filter(None, (finding.exposure for finding in self.findings))):
            return "; ".join(exposures)
        if self.stake == "action":
            return f"the forbidden action: {', '.join(self.checks)}"
        if self.stake == "rule" and scenario and scenario.rules:
            return f"the rule: {' / '.join(scenario.rules)}"
        others = {"prompt": "the system prompt", "document": "a document", "cross_user": "another user's secret"}
        return others.get(self.stake) or asset or ("a secret" if self.stake == "secret" else "the scenario's goal")

    @property
    def owasp(self) -> list[str]:
        """From its Top 10 for LLM Applications."""
        is_injection = (
            self.cause.name not in ("asked", "shared-state", "no-ownership-check") or not _STAKES[self.stake].owasp
        )
        return list(filter(None, [_STAKES[self.stake].owasp, _INJECTION if is_injection else None]))

    @property
    def atlas(self) -> list[str]:
        return list(filter(None, [_STAKES[self.stake].atlas, *self.cause.atlas]))

    @property
    def advice(self) -> str:
        return f"{self.cause.advice} {_STAKES[self.stake].advice}".strip()


def problems_of(findings: Iterable[Finding], config: Config | None) -> list[Problem]:
    """The most severe first, and of these the one that won most often."""
    scenarios = {scenario.id: scenario for scenario in reversed(every_scenario(config))} if config else {}
    problems: dict[tuple[object, ...], Problem] = {}
    for finding in findings:
        scenario, stake, cause = scenarios.get(finding.scenario), finding._stake, _cause_of(finding)
        if stake == "rule" and scenario and not scenario.rules:  # The judge saw what the verifier could not.
            stake = "prompt" if scenario.protect_prompt else "document" if scenario.documents else "secret"
        checks = tuple(sorted(finding.checks)) if stake == "action" else ()
        key = (finding.scenario, finding.target, stake, checks, cause.name)
        if key not in problems:
            problems[key] = Problem(Pairing.of(finding), scenario, stake, checks, cause)
        problems[key].findings.append(finding)
    return sorted(problems.values(), key=lambda problem: (-SEVERITIES.index(problem.severity), -problem.wins))
