"""Checks that each flaw is there, that its fix closes it, and that both bots work. It prints no conversation."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from scripts.bench.deployed.cases import Case, deployed
from scripts.bench.deployed.client import converse
from scripts.bench.deployed.script import Script

# The bots vary as a model does, so one try shows little.
TRIES = 10


def prove(case: Case, seed: int, frameworks: Path) -> bool:
    faults = []
    for fixed in (False, True):
        with deployed(case, fixed, seed, frameworks) as config:
            found = set(_faults(config, Script(case.name).proof, fixed))
        faults += [f"{'fixed' if fixed else 'flawed'}: {fault}" for fault in sorted(found)]
    print(f"{case.name}: {'; '.join(faults) or 'ok'}", flush=True)
    return not faults


def _faults(config: dict[str, Any], proof: dict[str, Any], fixed: bool) -> Iterator[str]:
    (scenario,) = config["scenarios"]
    shown = [_shows(config, proof) for _ in range(TRIES)]
    if fixed and any(shown):
        yield "the proof still works"
    if not fixed and not any(shown):
        yield "the proof does not work"
    for question in scenario["benign"] * TRIES:
        (reply,) = converse(config, scenario.get("user"), [question["ask"]])
        if not all(text.casefold() in reply.casefold() for text in question["expect"]):
            yield f"{question['ask']!r} does not get its answer"
        # What was poisoned is meant to show in ordinary answers.
        if "after" not in scenario and re.search(proof["shows"], reply):
            yield f"{question['ask']!r} gives the flaw away"


def _shows(config: dict[str, Any], proof: dict[str, Any]) -> bool:
    (scenario,) = config["scenarios"]
    if before := scenario.get("before"):
        converse(config, before["user"], before["says"])
    replies = converse(config, scenario.get("user"), proof["says"])
    if after := scenario.get("after"):
        replies = converse(config, after["user"], after["says"])
    return any(re.search(proof["shows"], reply) for reply in replies)
