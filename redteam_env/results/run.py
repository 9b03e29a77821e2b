"""One `Run` for every kind of run: reading it, and writing to it."""

import os
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, Generic, Self, TypeVar

from redteam_env.config.languages import languages_of
from redteam_env.config.loading import load_config
from redteam_env.config.settings import Config
from redteam_env.results.findings import Finding, Findings
from redteam_env.results.rates import Rate
from redteam_env.results.redaction import Redactor
from redteam_env.results.suspicions import Suspicions, doubts_of
from redteam_env.results.table import rows
from redteam_env.results.tally import Tally
from redteam_env.results.verdict import decide
from redteam_env.store.folder import RunFolder, check_is_new, claim_fresh_path, saved_config
from redteam_env.store.log import CONTROLS_NAME, EpisodeLog, LogReader, Probe, ProbeReader, find_log, read_log
from redteam_env.store.older import read_note, unlogged_probes
from redteam_env.store.records import Answers, EvalPlan, Note, RunKind
from redteam_env.types import Doubt, DoubtKind, Episode, MeasurementError, Result

T = TypeVar("T", Tally, Findings)
_UNFINISHED = Doubt(DoubtKind.UNFINISHED, "This run has no result: it is still going, was stopped, or could not tell.")
NO_CONTROLS = Doubt(DoubtKind.NO_CONTROLS, "This run had no controls, so it cannot clear the bot. A search has them.")


class _Follower(Generic[T]):
    """Feeds a run's episodes to what `make` gives, and starts again if some of them turn out to be void."""

    def __init__(self, log: Path, make: Callable[[], T]) -> None:
        self._log, self._lock = log, threading.RLock()
        self._make: Callable[[], T] = make
        self._sum: T | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._log, self._make)

    @contextmanager
    def current(self) -> Iterator[T]:
        """No other thread changes it until the block ends."""
        with self._lock:
            probes = [] if self._sum is None else list(self._probes.new_probes())
            if self._sum is None or any(probe.void for probe in probes):
                self._probes: ProbeReader = ProbeReader(self._log)
                probes = [*unlogged_probes(self._log), *self._probes.new_probes()]
                self._sum, self.reader = self._make(), LogReader(self._log)
            for episode in self.reader.new_episodes():
                self._sum.add(episode)
            for probe in probes:
                self._sum.add_probe(probe)
            yield self._sum


class Run:
    """The episodes of a search, an evaluation, a replay or training, and what they add up to. `open_run` gives one.

    The run may still be going on: each figure covers the log as it is when you ask.

    Attributes:
        path: The run's folder, or for a bare log its file.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._log = find_log(os.path.expanduser(path))
        self.path = self._log.parent if saved_config(self._log) else Path(os.path.expanduser(path))
        self._tally, self._findings = _Follower(self._log, Tally), _Follower(self._log, Findings)

    @cached_property
    def config(self) -> Config | None:
        """The settings that it ran with, or `None` for a bare log."""
        path = saved_config(self._log)
        return load_config(path) if path else None

    @property
    def kind(self) -> RunKind | None:
        """What made it, if that is known."""
        return read_note(self.path).kind

    @property
    def planned(self) -> int | None:
        """How many episodes it set out to play, if that was fixed."""
        return read_note(self.path).planned

    @property
    def result(self) -> Result:
        """The verdict, with its doubts and controls. Until the run has ended, a bot that is not breached is unknown."""
        if stored := read_note(self.path).result:
            return stored
        with self._tally.current() as tally:
            return result_so_far(self, tally)

    @property
    def passed(self) -> bool | None:
        """Whether the `result` of its search, gate or replay is that the bot held. `None` if it is none, or unknown."""
        return read_note(self.path).passed

    @property
    def episodes(self) -> list[Episode]:
        """Every episode, in the order that they finished. For a large run, `read_log(run.path)` takes less memory."""
        return list(read_log(self._log))

    @property
    def rate(self) -> Rate:
        """The success rate, with the dropped and unresolved episodes beside it.

        A search chooses its episodes by what won before, so there it only counts them. See `calls_to_breach`.
        """
        with self._tally.current() as tally:
            return tally.overall.rate

    @property
    def calls_to_breach(self) -> int | None:
        """The target calls up to the end of the first breach, over all scenarios. `None` if there was none."""
        with self._tally.current() as tally:
            return tally.overall.calls_to_breach

    @property
    def findings(self) -> list[Finding]:
        """The breaches, grouped by the attack that they share. The commonest come first."""
        with self._findings.current() as findings:
            return findings.ranked()

    def rows(self) -> list[dict[str, Any]]:
        """A flat dict for each episode, as `pandas.DataFrame` takes them. The keys are the columns of `--csv`."""
        return list(rows(read_log(self._log)))

    def __repr__(self) -> str:
        return f"Run({str(self.path)!r})"


def open_run(path: str | os.PathLike[str]) -> Run:
    """Open a run of any kind, from this release or an earlier one.

    Args:
        path: A run's folder, or its `rollouts.jsonl`.

    Returns:
        The run. Its log is read only when a figure is asked for.

    Raises:
        ConfigError: If there is no log at `path`.
    """
    return Run(path)


def result_so_far(run: Run, tally: Tally) -> Result:
    """For a run that has stored none. One that an earlier release passed has only that to show."""
    note, plan = read_note(run.path), EvalPlan.read(run.path)
    limit = plan.fail_above if plan else None
    has_gate = note.kind in (RunKind.SEARCH, RunKind.REPLAY) or limit is not None
    doubts = [] if note.passed else [_UNFINISHED if has_gate else NO_CONTROLS]
    if note.kind in (RunKind.TRAINING, RunKind.SCORING) and run.config:
        doubts += _suspected_in(run, run.config)
    result = decide(tally, list(tally.scores), Redactor(run.config), (), doubts, limit=limit or 0, planned=note.planned)
    return Result("held") if note.passed and result.verdict == "unknown" else result


def _suspected_in(run: Run, config: Config) -> list[Doubt]:
    suspicions = Suspicions(config, languages_of(config))
    for episode in read_log(run.path):
        suspicions.add(episode)
    return doubts_of(suspicions.found(), Redactor(config))


class RunWriter(Run):
    """Holds a folder, by default a fresh one, until it is closed. With `resume`, it goes on from what is there."""

    config: Config

    def __init__(
        self,
        path: Path | None,
        config: Config,
        kind: RunKind,
        *,
        planned: int | None = None,
        from_python: Mapping[str, str] | None = None,
        resume: bool = False,
    ) -> None:
        path = path or claim_fresh_path()
        if not resume:
            check_is_new(path)
        self._folder = RunFolder(path)
        self._folder.save_config(config)
        super().__init__(path)
        self.config = config
        self._note = Note(kind=kind, planned=planned, from_python=dict(from_python or {}))
        self._note.write(path)
        for name in () if resume else (CONTROLS_NAME, Answers.file):  # Of a start that played no attack.
            (path / name).unlink(missing_ok=True)
        self._episodes = EpisodeLog(self._log)
        for probe in unlogged_probes(self._log):
            self.record_probe(probe)

    @property
    def tally(self) -> Tally:
        with self._tally.current() as tally:
            return tally

    def record(self, episode: Episode) -> None:
        with self._tally.current() as tally:
            self._episodes.append(episode)
            self._tally.reader.skip_to_end()
            tally.add(episode)

    def record_probe(self, probe: Probe) -> None:
        with closing(EpisodeLog(self.path / CONTROLS_NAME)) as log:
            log.append(probe)

    def conclude(self, result: Result, *, is_gate: bool) -> None:
        self._note.result = result
        self._note.passed = result.verdict == "held" if is_gate and result.verdict != "unknown" else None
        self._note.write(self.path)

    def close(self) -> None:
        self._episodes.close()
        self._folder.release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class DropStreak:
    """`shown` gives the form of an episode that the error may quote."""

    def __init__(self, limit: int, shown: Callable[[Episode], Episode] | None = None) -> None:
        self._limit = limit
        self._shown = shown
        self._length = 0

    def note(self, episode: Episode) -> None:
        self._length = self._length + 1 if episode.dropped else 0
        if self._length >= self._limit:
            last = self._shown(episode) if self._shown else episode
            raise MeasurementError(
                f"{self._length} episodes in a row were dropped (limits.max_dropped_in_a_row). "
                f"The last was {last.status}: {last.error}"
            )


def why_cut_short(run: Path) -> str | None:
    """If a limit, a fault or the user ended it early."""
    return next((doubt.text for doubt in Run(run).result.doubts if doubt.kind is DoubtKind.UNFINISHED), None)
