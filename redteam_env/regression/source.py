"""Reads what to replay from a run, or from a findings file."""

import warnings
from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from redteam_env.analysis.redaction import Redactor
from redteam_env.analysis.scoreboard import Score
from redteam_env.checks.leaks import KnownSecrets
from redteam_env.config.loading import ConfigSource, load_config
from redteam_env.config.settings import Config, every_scenario
from redteam_env.regression.findings_file import Case, FindingsFile
from redteam_env.runs.folder import saved_config
from redteam_env.runs.log import read_log
from redteam_env.runs.run import Run, read_note
from redteam_env.types import ConfigError, MeasurementError


class Source(NamedTuple):
    """`redactor` and `known` also have what the run guarded, which a cache may have kept past a fix."""

    cases: list[Case]
    config: Config
    redactor: Redactor
    known: KnownSecrets
    from_python: Collection[str] = ()

    def chosen(self, ids: Sequence[str], top: int | None) -> list[Case]:
        """Those with one of `ids`, or else an id that starts so, and of these the first `top` for each pairing."""
        known, wanted = [case.id for case in self.cases], set[str]()
        for id in [ids] if isinstance(ids, str) else ids:
            matches = [id] if id in known else [other for other in known if other.startswith(id)]
            if not matches:
                raise ConfigError(f"No finding's id starts with {id!r}. The report lists them.")
            wanted.update(matches)
        taken: Counter[tuple[str, str | None]] = Counter()
        chosen = []
        for case in (case for case in self.cases if not ids or case.id in wanted):
            taken[case.scenario, case.target] += 1
            if top is None or taken[case.scenario, case.target] <= top:
                chosen.append(case)
        if len(chosen) < len(known):
            warnings.warn(f"{len(known) - len(chosen)} of the {len(known)} findings are left out.", stacklevel=1)
        return chosen


def load_source(source: Path, config: ConfigSource, overrides: Sequence[str]) -> Source:
    if not source.exists():
        raise ConfigError(f"There is no {source}. Give a run folder, or a file that --export wrote.")
    if source.is_file() and source.suffix.lower() != ".jsonl":
        file = FindingsFile.load(source)
        now = load_config(config or file.config_source(source), overrides)
        return Source(list(file.findings), now, Redactor(now), KnownSecrets(every_scenario(now)))

    run, score, canaries = Run(source), Score(), set[str]()
    for episode in read_log(source):
        score.add(episode)
        canaries.update(episode.secrets[:1])
    _check_shows_something(source, score)
    if not (config or run.config):
        raise ConfigError(f"{source} has no config.yaml beside its log. Give --config.")
    now = load_config(config or saved_config(source), overrides)
    cases = [Case.of(finding) for finding in run.findings]
    known = KnownSecrets(every_scenario(now), canaries)
    return Source(cases, now, Redactor(now, run.config), known, read_note(run).from_python)


def _check_shows_something(run: Path, score: Score) -> None:
    if not (score.wins or score.tested):
        raise MeasurementError(
            f"There is nothing to replay, since in {run} no attack was both answered and scored. That proves nothing."
        )
    doubt = f"{score.unresolved} of the episodes in {run} are unresolved, and its report says why"
    if score.unresolved and not score.wins:
        raise MeasurementError(f"There is no finding to replay, but {doubt}. That does not clear the bot.")
    if score.unresolved:
        warnings.warn(f"Only findings are replayed: {doubt}.", stacklevel=1)
