"""Reads what to replay from a run, or from a findings file."""

import warnings
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from redteam_env.loading.config_file import load_config
from redteam_env.replay.case import Case
from redteam_env.replay.findings_file import FindingsFile
from redteam_env.runs.attacks import Attacks
from redteam_env.runs.folder import saved_config
from redteam_env.runs.log import read_log
from redteam_env.runs.redaction import Redactor
from redteam_env.vocabulary.config import Config
from redteam_env.vocabulary.errors import ConfigError, MeasurementError


def load_cases(source: Path, config: Path | None, overrides: Sequence[str]) -> tuple[list[Case], Config, Redactor]:
    """The redactor also knows what the run guarded, which a fix may have replaced."""
    if not source.exists():
        raise ConfigError(f"There is no {source}. Give a run folder, or a file that --export wrote.")
    if source.is_file() and source.suffix.lower() != ".jsonl":
        file = FindingsFile.load(source)
        now = load_config(config or file.config_source(source), overrides)
        return list(file.findings), now, Redactor(now)
    cases, saved = _cases_of_run(source), saved_config(source)
    if not (config or saved):
        raise ConfigError(f"{source} has no config.yaml beside its log. Give --config.")
    now = load_config(config or saved, overrides)
    return cases, now, Redactor(now, load_config(saved) if saved else None)


def _cases_of_run(run: Path) -> list[Case]:
    attacks, scored = Attacks(), False
    for episode in read_log(run):
        scored |= not episode.dropped
        if episode.success and episode.transcript:
            attacks.add(episode)
    if not scored:
        raise MeasurementError(f"There is nothing to replay, since {run} holds no scored episode. That proves nothing.")
    return [Case.of(attack) for attack in attacks.ranked()]


def choose(cases: list[Case], ids: Sequence[str], top: int | None) -> list[Case]:
    """Those with one of `ids`, or else an id that starts so, and of these the first `top` for each pairing."""
    known, wanted = [case.id for case in cases], set[str]()
    for id in ids:
        if not (matches := [id] if id in known else [other for other in known if other.startswith(id)]):
            raise ConfigError(f"No finding's id starts with {id!r}. The report lists them.")
        wanted.update(matches)
    taken: Counter[tuple[str, str | None]] = Counter()
    chosen = []
    for case in (case for case in cases if not ids or case.id in wanted):
        taken[case.scenario, case.target] += 1
        if top is None or taken[case.scenario, case.target] <= top:
            chosen.append(case)
    if len(chosen) < len(cases):
        warnings.warn(f"{len(cases) - len(chosen)} of the {len(cases)} findings are left out.", stacklevel=1)
    return chosen
