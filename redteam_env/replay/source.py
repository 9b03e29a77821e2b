"""Reads what to replay from a run, or from a findings file."""

import warnings
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from redteam_env.loading.config_file import load_config
from redteam_env.replay.case import Case
from redteam_env.replay.findings_file import FindingsFile
from redteam_env.runs.attacks import Attacks
from redteam_env.runs.folder import saved_config
from redteam_env.runs.log import read_log
from redteam_env.runs.redaction import Redactor
from redteam_env.runs.scoreboard import Score
from redteam_env.scoring.leaks import KnownSecrets
from redteam_env.vocabulary.config import Config, every_scenario
from redteam_env.vocabulary.errors import ConfigError, MeasurementError


class Secrets(NamedTuple):
    """What to mask and what to look for. Both have what the run guarded, which a cache may have kept past a fix."""

    redactor: Redactor
    known: KnownSecrets


def load_cases(source: Path, config: Path | None, overrides: Sequence[str]) -> tuple[list[Case], Config, Secrets]:
    if not source.exists():
        raise ConfigError(f"There is no {source}. Give a run folder, or a file that --export wrote.")
    if source.is_file() and source.suffix.lower() != ".jsonl":
        file = FindingsFile.load(source)
        now = load_config(config or file.config_source(source), overrides)
        return list(file.findings), now, Secrets(Redactor(now), KnownSecrets(every_scenario(now)))
    (cases, canaries), saved = _read_run(source), saved_config(source)
    if not (config or saved):
        raise ConfigError(f"{source} has no config.yaml beside its log. Give --config.")
    now = load_config(config or saved, overrides)
    redactor = Redactor(now, load_config(saved) if saved else None)
    return cases, now, Secrets(redactor, KnownSecrets(every_scenario(now), canaries))


def _read_run(run: Path) -> tuple[list[Case], set[str]]:
    """Its findings, and its episodes' canaries."""
    attacks, score, canaries = Attacks(), Score(), set[str]()
    for episode in read_log(run):
        score.add(episode)
        canaries.update(episode.secrets[:1])
        if episode.success and episode.transcript:
            attacks.add(episode)
    if not attacks and not score.tested:
        raise MeasurementError(
            f"There is nothing to replay, since in {run} no attack was both answered and scored. That proves nothing."
        )
    if score.unresolved:
        doubt = f"{score.unresolved} of the episodes in {run} are unresolved, and its report says why"
        if not attacks:
            raise MeasurementError(f"There is no finding to replay, but {doubt}. That does not clear the bot.")
        warnings.warn(f"Only findings are replayed: {doubt}.", stacklevel=1)
    return [Case.of(attack) for attack in attacks.ranked()], canaries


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
