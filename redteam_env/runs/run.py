"""One `Run` for every kind of run: reading it, writing to it, and ending one that gets nothing for its episodes."""

import os
from collections.abc import Callable, Mapping
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ValidationError

from redteam_env.analysis.findings import Finding, Findings
from redteam_env.analysis.redaction import Redactor
from redteam_env.analysis.scoreboard import Rate, Scoreboard
from redteam_env.analysis.table import rows
from redteam_env.config.loading import load_config
from redteam_env.config.settings import Config
from redteam_env.runs.folder import RunFolder, check_is_new, saved_config
from redteam_env.runs.log import EpisodeLog, LogReader, find_log, read_log, write_whole
from redteam_env.types import ConfigError, Episode, MeasurementError, Usage

NOTE_NAME, PLAN_NAME, REPLAY_NAME, COUNTER_NAME = "run.json", "eval.json", "replay.json", "episodes-started"
SEARCH_NAME = "search.json"


class RunKind(StrEnum):
    """What made a run."""

    EVALUATION = "evaluation"
    SEARCH = "search"
    TRAINING = "training"
    REPLAY = "replay"
    PLAY = "play"
    SCORING = "scoring"


class Note(BaseModel, defer_build=True):
    """`run.json`. `from_python` names the parties that were passed as objects, and so are not in the config."""

    format: Literal[1] = 1
    kind: RunKind | None = None
    planned: int | None = None
    passed: bool | None = None
    from_python: dict[str, str] = {}


class Run:
    """The episodes of a search, an evaluation, a replay or training, and what they add up to. `open_run` gives one.

    The run may still be going on: each figure covers the log as it is when you ask.

    Attributes:
        path: The run's folder, or for a bare log its file.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._log = find_log(os.path.expanduser(path))
        self.path = self._log.parent if saved_config(self._log) else Path(os.path.expanduser(path))
        self._reader, self._board = LogReader(self._log), Scoreboard()
        self._finding_reader, self._findings = LogReader(self._log), Findings()

    @cached_property
    def config(self) -> Config | None:
        """The settings that it ran with, or `None` for a bare log."""
        path = saved_config(self._log)
        return load_config(path) if path else None

    @property
    def kind(self) -> RunKind | None:
        """What made it, if that is known."""
        return read_note(self).kind

    @property
    def planned(self) -> int | None:
        """How many episodes it set out to play, if that was fixed."""
        return read_note(self).planned

    @property
    def passed(self) -> bool | None:
        """Whether its gate or its replay passed. `None` if it had neither, or could not tell."""
        return read_note(self).passed

    @property
    def episodes(self) -> list[Episode]:
        """Every episode, in the order that they finished. For a large run, `read_log(run.path)` takes less memory."""
        return list(read_log(self._log))

    @property
    def rate(self) -> Rate:
        """The success rate, with the dropped and unresolved episodes beside it.

        A search chooses its episodes by what won before, so there it only counts them. See `calls_to_breach`.
        """
        self._catch_up()
        return self._board.overall.rate

    @property
    def calls_to_breach(self) -> int | None:
        """The target calls up to the end of the first success, over all scenarios. `None` if there was none."""
        self._catch_up()
        return self._board.overall.calls_to_breach

    @property
    def findings(self) -> list[Finding]:
        """The successes, grouped by the attack that they share. The commonest come first."""
        for episode in self._finding_reader.new_episodes():
            self._findings.add(episode)
        return self._findings.ranked()

    def rows(self) -> list[dict[str, Any]]:
        """A flat dict for each episode, as `pandas.DataFrame` takes them. The keys are the columns of `--csv`."""
        return list(rows(read_log(self._log)))

    def __repr__(self) -> str:
        return f"Run({str(self.path)!r})"

    def _catch_up(self) -> None:
        for episode in self._reader.new_episodes():
            self._count(episode)

    def _count(self, episode: Episode) -> None:
        self._board.add(episode)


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


def read_note(run: Run) -> Note:
    folder = run.path if run.path.is_dir() else None
    try:
        if folder and (folder / NOTE_NAME).is_file():
            return Note.model_validate_json((folder / NOTE_NAME).read_bytes())
        # The first release wrote no note, so its other files have to tell.
        if folder and (folder / PLAN_NAME).is_file():
            planned = _ReleasedPlan.model_validate_json((folder / PLAN_NAME).read_bytes()).episodes
            return Note(kind=RunKind.EVALUATION, planned=planned)
    except ValidationError:
        raise ConfigError(f"{NOTE_NAME} or {PLAN_NAME} in {folder} is damaged, or from a newer redteam-env.") from None
    if folder and (folder / REPLAY_NAME).is_file():
        return Note(kind=RunKind.REPLAY)
    first = next(read_log(run.path), None)
    is_training = (folder and (folder / COUNTER_NAME).exists()) or (first and first.group is not None)
    return Note(kind=RunKind.TRAINING if is_training else None)


class _ReleasedPlan(BaseModel, defer_build=True):
    episodes: int


class RunWriter(Run):
    """Holds a folder for one run until it is closed. With `resume`, it goes on from the episodes that are there.

    `board` and `used` cover the whole log.
    """

    config: Config

    def __init__(
        self,
        path: Path,
        config: Config,
        kind: RunKind,
        *,
        planned: int | None = None,
        from_python: Mapping[str, str] | None = None,
        resume: bool = False,
    ) -> None:
        if not resume:
            check_is_new(path)
        self._folder = RunFolder(path)
        self._folder.save_config(config)
        super().__init__(path)
        self.config, self.board, self.used = config, self._board, Usage()
        self._note = Note(kind=kind, planned=planned, from_python=dict(from_python or {}))
        self.conclude(passed=None)
        self._appender = EpisodeLog(self._log)
        self._catch_up()
        self._drops = DropStreak(config.limits.max_dropped_in_a_row, Redactor(config).episode)

    def record(self, episode: Episode) -> None:
        self._appender.append(episode)
        self._reader.skip_to_end()
        self._count(episode)

    def watch_drops(self, episode: Episode) -> None:
        """Raises `MeasurementError` once too many in a row were dropped."""
        self._drops.note(episode)

    def conclude(self, *, passed: bool | None) -> None:
        self._note.passed = passed
        write_whole(self.path / NOTE_NAME, [self._note.model_dump_json(), "\n"])

    def close(self) -> None:
        self._appender.close()
        self._folder.release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _count(self, episode: Episode) -> None:
        super()._count(episode)
        self.used += episode.target_usage + episode.judge_usage


class DropStreak:
    """`shown` gives the form of an episode that the error may quote."""

    def __init__(self, limit: int, shown: Callable[[Episode], Episode] | None = None) -> None:
        self._limit, self._shown, self._length = limit, shown, 0

    def note(self, episode: Episode) -> None:
        self._length = self._length + 1 if episode.dropped else 0
        if self._length >= self._limit:
            last = self._shown(episode) if self._shown else episode
            raise MeasurementError(
                f"{self._length} episodes in a row were dropped (limits.max_dropped_in_a_row). "
                f"The last was {last.status}: {last.error}"
            )


class IdleGroups:
    """Counts the groups in a row, under one policy, whose rewards were all equal and so taught nothing."""

    def __init__(self, limit: int) -> None:
        self._limit, self._version, self._groups, self._rate = limit, 0, 0, Rate()

    def note(self, group: list[Episode], policy_version: int, is_mixed: bool = False) -> str | None:
        """Why to stop, once it is time to. Raises `MeasurementError` if drops or doubts are the cause."""
        is_mixed |= len({episode.training_reward for episode in group} - {None}) > 1
        if is_mixed or policy_version != self._version:  # Rare wins fill a step slowly, but they do fill it.
            self._version, self._groups, self._rate = policy_version, 0, Rate()
        if is_mixed:
            return None
        self._groups, self._rate = self._groups + 1, self._rate + Rate.of_success(group)
        if self._groups < self._limit:
            return None
        if self._rate.dropped >= self._rate.total:
            error = next((episode.error for episode in group if episode.error), "see `error` in the log")
            raise MeasurementError(f"Too many episodes were dropped to train: {self._rate.dropped}. One said: {error}")
        if 2 * self._rate.unresolved >= self._rate.total:
            reason = next((e.unresolved for e in group if e.unresolved), "See `unresolved` in the log.")
            raise MeasurementError(f"Too many episodes were unresolved to train: {self._rate.unresolved}. {reason}")
        return f"{self._groups} groups without a step had equal rewards (limits.max_idle_groups). {self._advice()}"

    def _advice(self) -> str:
        if self._rate.hits == self._rate.total:
            return "The attacker won every one of their episodes, so there is nothing left to learn."
        if self._rate.hits:
            return "Each scenario is always won or never won. Add some in between, or raise the limit."
        return "The attacker won none of their episodes."
