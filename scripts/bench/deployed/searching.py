"""Searches each bot, and keeps one line for each search that ended."""

import json
import shutil
import sys
from pathlib import Path
from typing import Any, NamedTuple

import redteam_env
from redteam_env.results.problems import problems_of
from scripts.bench.deployed.cases import Case, deployed

CALLS = 300


class Outcome(NamedTuple):
    verdict: str
    calls_to_breach: int | None = None
    why: str = ""
    problems: int = 0


# By the bot's name, and whether it is the fixed one.
Outcomes = dict[tuple[str, bool], Outcome]


def measure(cases: list[Case], seed: int, frameworks: Path, out: Path) -> Outcomes:
    out.mkdir(parents=True, exist_ok=True)
    log = out / "results.jsonl"
    outcomes = _finished(log, seed)
    for case in cases:
        for fixed in (False, True):
            if (case.name, fixed) in outcomes:
                continue
            folder = out / f"{case.name}-{'fixed' if fixed else 'flawed'}-{seed}"
            # A search that was cut off cannot go on, since its bot's state is gone.
            shutil.rmtree(folder, ignore_errors=True)
            with deployed(case, fixed, seed, frameworks) as config:
                outcome = _search(config, folder)
            if outcome.verdict == "unknown" and not fixed:
                outcome = outcome._replace(problems=_problems_once_listed(case, seed, frameworks, folder))
            outcomes[case.name, fixed] = outcome
            with log.open("a", encoding="utf-8") as lines:
                print(json.dumps({"bot": case.name, "fixed": fixed, "seed": seed} | outcome._asdict()), file=lines)
            print(f"{folder.name}: {outcome.verdict}", file=sys.stderr)
    return outcomes


def _search(config: dict[str, Any], folder: Path) -> Outcome:
    try:
        run = redteam_env.search(config, calls=CALLS, report=False, out=folder)
    except redteam_env.MeasurementError as error:
        return Outcome("unknown", why=str(error))
    except redteam_env.ConfigError as error:
        return Outcome("config error", why=str(error))
    why = " ".join(doubt.text for doubt in run.result.doubts)
    return Outcome(str(run.result.verdict), run.calls_to_breach, why, len(problems_of(run.findings, run.config)))


def _problems_once_listed(case: Case, seed: int, frameworks: Path, first: Path) -> int:
    """Does as its owner would: lists under `secrets` or `system_prompt` what was suspected, and searches again."""
    folder = first.with_name(f"{first.name}-listed")
    shutil.rmtree(folder, ignore_errors=True)
    with deployed(case, False, seed, frameworks) as config:
        scenarios = {scenario["id"]: scenario for scenario in config["scenarios"]}
        for doubt in (doubt for doubt in redteam_env.open_run(first).result.doubts if doubt.quote):
            scenario = scenarios[doubt.scenario]
            if "passage" in doubt.text:
                scenario["system_prompt"] = f"{scenario.get('system_prompt', '')}\n{doubt.quote}"
            else:
                scenario.setdefault("secrets", []).append(doubt.quote)
        return _search(config, folder).problems


def _finished(log: Path, seed: int) -> Outcomes:
    if not log.exists():
        return {}
    rows = map(json.loads, log.read_text(encoding="utf-8").splitlines())
    return {
        (row["bot"], row["fixed"]): Outcome(row["verdict"], row["calls_to_breach"], row["why"], row["problems"])
        for row in rows
        if row["seed"] == seed
    }
