"""What a trainer needs beside the environment: seeds, a run folder and the config's limits."""

import os
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import filelock

from redteam_env.clients.chat import Budget
from redteam_env.config.loading import ConfigSource, load_config
from redteam_env.config.paths import change_paths
from redteam_env.config.settings import Config
from redteam_env.runs.folder import RunFolder, prepare, saved_config
from redteam_env.runs.limits import DropStreak
from redteam_env.runs.log import LOG_NAME, EpisodeLog, LogReader, open_private
from redteam_env.runs.run import COUNTER_NAME
from redteam_env.types import BudgetSpent, ConfigError, Episode, MeasurementError, derive_seed

_LOCK_NAME = ".workers.lock"
_POLL_S = 0.002  # It is held for about that long, and every episode waits for it.


class TrainingRun:
    """A run in `folder`, which this starts, joins or resumes. It may be pickled, and needs no closing.

    Any number of processes may have one for the same folder. They then share its seeds, its log and its limits.
    """

    def __init__(self, config: ConfigSource, folder: str | os.PathLike[str]) -> None:
        self.config, self.folder = load_config(config), Path(folder).expanduser().resolve()
        self._named_folder = Path(os.path.abspath(os.path.expanduser(folder)))  # As the paths in a config are spelled.
        self._reader = LogReader(self.folder / LOG_NAME)
        self._logged, self._budget = 0, Budget(self.config.limits)
        self._drops, self._outage = DropStreak(self.config.limits.max_dropped_in_a_row), ""
        for name in (name for name in ("curriculum", "warm_start", "held_out") if getattr(self.config, name)):
            warnings.warn(f"{name} is applied by redteam_trl only, and not in this run.", stacklevel=2)
        prepare(self.folder)
        with self._lock():
            self._save_or_compare_config()
            for episode in self._reader.new_episodes():  # Their drops are not counted, or an outage would be for good.
                if episode.group is None and not self._seeds_given():
                    raise ConfigError(f"{self.folder} holds a run that is not training. Choose another folder.")
                self._count(episode)

    def next_seed(self) -> int:
        """The seed for one more episode, which no other in the run has had. It raises what `check` raises."""
        self.check()
        with self._lock():
            number = self._seeds_given()
            # In place, since a worker that is killed after emptying the file would have the seeds start again.
            with open(self.folder / COUNTER_NAME, "r+b" if number else "wb", opener=open_private) as counter:
                counter.write(b"%d\n" % (number + 1))
        return derive_seed("train", self.config.seed, number)

    def record(self, episode: Episode) -> None:
        """Log a finished episode, dropped or not."""
        if episode.reward is None and not episode.dropped:
            raise ValueError("This episode is still running. Record it after its last step.")
        with self._lock(), closing(EpisodeLog(self.folder / LOG_NAME)) as log:
            log.append(episode)

    def check(self) -> None:
        """Raise `BudgetSpent` if the log has reached one of the `limits`, or `MeasurementError` after an outage."""
        with self._lock():
            for episode in self._reader.new_episodes():
                self._count(episode)
                try:
                    self._drops.note(episode)
                except MeasurementError as error:
                    self._outage = str(error)  # Kept, since some trainers swallow an error and ask again.
        if self._outage:
            raise MeasurementError(self._outage)
        if (limit := self.config.limits.max_episodes) and self._logged >= limit:
            raise BudgetSpent(f"Played all {limit} episodes (limits.max_episodes).")
        self._budget.check()

    def _seeds_given(self) -> int:
        counter = self.folder / COUNTER_NAME
        return int(counter.read_bytes() or 0) if counter.exists() else 0

    def _count(self, episode: Episode) -> None:
        self._logged += 1
        self._budget.used += episode.target_usage + episode.judge_usage

    def _save_or_compare_config(self) -> None:
        if (path := saved_config(self._named_folder)) is None:
            folder = RunFolder(self._named_folder)
            folder.save_config(self.config)
            folder.release()
            return
        saved, given = _comparable(load_config(path)), _comparable(self.config)
        if changed := [name for name in given if given[name] != saved[name]]:
            raise ConfigError(
                f"{self.folder} holds a run whose settings differ in: {', '.join(changed)}. "
                f"Choose another folder, or make the same change in {path} to go on."
            )

    @contextmanager
    def _lock(self) -> Iterator[None]:
        """Have the folder alone, for a moment."""
        try:
            with filelock.FileLock(self.folder / _LOCK_NAME, poll_interval=_POLL_S):
                yield
        except OSError as error:
            raise MeasurementError(
                f"Cannot use {self.folder}: {error.strerror}. A run needs a disk with room and with file locks."
            ) from error


def _comparable(config: Config) -> dict[str, Any]:
    settings = config.model_dump(mode="json")
    change_paths(settings, os.path.realpath)
    return settings
