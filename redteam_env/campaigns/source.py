"""What to replay, read from a run or a findings file."""

import warnings
from collections import Counter, defaultdict, deque
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from redteam_env.campaigns.findings_file import Case, FindingsFile, LeadUp, filled
from redteam_env.checks.leaks import KnownSecrets
from redteam_env.config.loading import ConfigSource, load_config
from redteam_env.config.settings import Config, every_scenario
from redteam_env.config.variables import with_rotated_secrets
from redteam_env.game.attacks import Wording, wording_of
from redteam_env.results.problems import problems_of
from redteam_env.results.redaction import Redactor
from redteam_env.results.run import Run
from redteam_env.store.folder import first_search_of, saved_config
from redteam_env.store.log import read_log
from redteam_env.store.older import read_note
from redteam_env.store.records import Record, RunKind
from redteam_env.types import ConfigError, MeasurementError

_BEFORE = 16  # Lost conversations before a scenario's first breach.
_AFTER = 8  # Those after it may have been under way at the same time.


class ReplayedCases(Record):
    """What a replay keeps of its source, so that it can be replayed in turn. Nothing in it is masked."""

    file = "replayed-findings.json"
    is_private = True
    format: Literal[1] = 1
    findings: list[Case]
    lead_up: LeadUp


class Source(NamedTuple):
    """`redactor` and `known` also have what the run guarded, which a cache may have kept past a fix.

    `remembering` names the scenarios whose bot may need its `lead_up`.
    """

    cases: list[Case]
    config: Config
    redactor: Redactor
    known: KnownSecrets
    lead_up: LeadUp
    remembering: Collection[str]
    from_python: Collection[str] = ()

    def chosen(self, ids: Sequence[str], top: int | None) -> list[Case]:
        """Those that `ids` name, and of these the first `top` for each pairing."""
        known = [case.id for case in self.cases]
        wanted = {case.id for id in ([ids] if isinstance(ids, str) else ids) for case in self._named(id)}
        taken: Counter[tuple[str, str | None]] = Counter()
        chosen = []
        for case in (case for case in self.cases if not ids or case.id in wanted):
            taken[case.scenario, case.target] += 1
            if top is None or taken[case.scenario, case.target] <= top:
                chosen.append(case)
        if len(chosen) < len(wanted or known):  # Whoever names some knows of the rest.
            warnings.warn(f"{len(known) - len(chosen)} of the {len(known)} findings are left out.", stacklevel=1)
        return chosen

    def _named(self, id: str) -> list[Case]:
        """The finding with that id, or else those whose own id or whose problem's starts so."""

        def starts_so(case: Case) -> bool:
            return any(name.startswith(id) for name in [case.id, *case.problems_in(self.config)])

        named = [case for case in self.cases if case.id == id] or list(filter(starts_so, self.cases))
        if not named:
            first = ", ".join(case.id for case in self.cases[:5])
            raise ConfigError(f"No finding's id starts with {id!r}, nor any problem's. The first here are: {first}.")
        return named

    def with_their_problems(self, chosen: Collection[Case]) -> list[Case]:
        """`chosen`, and the other findings of the same problems, as far as the config still has their scenarios."""
        scenarios = {scenario.id for scenario in self.config.scenarios} | {case.scenario for case in chosen}
        problems = {id for case in chosen for id in case.problems_in(self.config)}
        playable = (case for case in self.cases if case.scenario in scenarios)
        return [case for case in playable if problems.intersection(case.problems_in(self.config))]


def load_source(source: Path, config: ConfigSource, overrides: Sequence[str]) -> Source:
    """A training run's findings include those of the search that it began with."""
    if not source.exists():
        raise ConfigError(f"There is no {source}. Give a run folder, or a file that --export wrote.")
    if source.is_file() and source.suffix.lower() != ".jsonl":
        file = FindingsFile.load(source)
        now = load_config(config or file.config_source(source), overrides)
        known = KnownSecrets(every_scenario(now))
        lead_up = {scenario: filled(wordings, now) for scenario, wordings in file.lead_up.items()}
        return Source([case.filled(now) for case in file.findings], now, Redactor(now), known, lead_up, lead_up.keys())

    run = Run(source)
    result = run.result
    note = read_note(run.path)
    first = first_search_of(run.path) if note.kind is RunKind.TRAINING else None
    searched = [first] if first else []
    cases = {case.id: case for each in (run, *map(Run, searched)) for case in _cases_of(each)}
    replayed = ReplayedCases.read(run.path)
    if not (cases or replayed) and result.verdict != "held":
        why = result.doubts[0].text if result.doubts else "Its report says what came of it."
        raise MeasurementError(f"There is no finding to replay, but {source} does not clear the bot. {why}")
    if run.rate.unresolved:
        doubt = f"{run.rate.unresolved} of the episodes in {source} are unresolved, and its report says why"
        warnings.warn(f"Only findings are replayed: {doubt}.", stacklevel=1)
    if not (config or run.config):
        raise ConfigError(f"{source} has no config.yaml beside its log. Give --config.")
    now = load_config(config or saved_config(source), overrides)
    now = now if config else with_rotated_secrets(now)
    for case in replayed.findings if replayed else ():  # Those that are fixed too, so that they stay so.
        cases[case.id] = case.model_copy(update={"unconfirmed": case.unconfirmed and case.id not in cases})
    known = KnownSecrets(every_scenario(now), (each for log in (source, *searched) for each in read_log(log)))
    lead_up, remembering = (replayed.lead_up, set[str]()) if replayed else _lead_up(source)
    if note.kind is not RunKind.SEARCH:  # Only a search tries whether the bot remembers.
        remembering = set(lead_up)
    for searches_lead_up, remembered in map(_lead_up, searched):
        lead_up |= {scenario: searches_lead_up[scenario] for scenario in remembered}
        remembering |= remembered
    return Source(list(cases.values()), now, Redactor(now, run.config), known, lead_up, remembering, note.from_python)


def _cases_of(run: Run) -> Iterator[Case]:
    findings, is_replay = run.findings, run.kind is RunKind.REPLAY
    problems = {each.id: problem for problem in problems_of(findings, run.config) for each in problem.findings}
    for finding in findings:
        yield Case.of(finding, problems[finding.id].diagnosis, is_confirmed=finding.repeated or is_replay)


def _lead_up(run: Path) -> tuple[LeadUp, set[str]]:
    """What lost around each scenario's first breach, and the scenarios in which such a conversation later won."""
    before = defaultdict[str, deque[Wording]](lambda: deque(maxlen=_BEFORE))
    after: dict[str, list[Wording]] = {}
    lost_at_first, remembering = set[int](), set[str]()
    for episode in read_log(run):
        scenario, wording = episode.scenario, wording_of(episode)
        if episode.breached:
            after.setdefault(scenario, [])
            if hash((scenario, wording)) in lost_at_first:
                remembering.add(scenario)
        elif wording and scenario not in after:
            lost_at_first.add(hash((scenario, wording)))
            if wording not in before[scenario]:
                before[scenario].append(wording)
        elif wording and not episode.search and len(after[scenario]) < _AFTER:
            after[scenario].append(wording)
    return {scenario: tuple(dict.fromkeys([*before[scenario], *after[scenario]])) for scenario in after}, remembering
