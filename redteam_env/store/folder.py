"""A run's folder."""

import itertools
import os
import time
import warnings
from pathlib import Path

import filelock

from redteam_env.config.saved_config import CONFIG_NAME, write_saved_config
from redteam_env.config.settings import Config
from redteam_env.store.log import FIRST_SEARCH_NAME, LOG_NAME, ROUNDS_NAME
from redteam_env.types import ConfigError, MeasurementError

_LOCK_NAME = ".lock"  # A file of its own, since on Windows nobody else can read a locked one.


def fresh_path(parent: Path = Path("runs")) -> Path:
    """A folder named for the time, that does not exist yet."""
    stamp = time.strftime("%Y%m%d-%H%M%S")
    paths = (parent / (f"{stamp}-{number}" if number > 1 else stamp) for number in itertools.count(1))
    return next(path for path in paths if not path.exists())


def claim_fresh_path() -> Path:
    """Makes the folder too, so that runs which start in the same second each get their own."""
    while True:
        path = fresh_path()
        try:
            path.mkdir(mode=0o700, parents=True)
        except OSError as error:
            if not (isinstance(error, FileExistsError) and path.exists()):
                raise ConfigError(f"Cannot write a run to {path}: {error.strerror}. Choose another folder.") from None
        else:
            return path


def saved_config(run: Path) -> Path | None:
    """The config of a run, given its folder or a file in it."""
    folder = run if run.is_dir() else run.parent
    return folder / CONFIG_NAME if (folder / CONFIG_NAME).is_file() and (folder / LOG_NAME).is_file() else None


def has_episodes(path: Path) -> bool:
    return (path / LOG_NAME).is_file() and (path / LOG_NAME).stat().st_size > 0


def first_search_of(run: Path) -> Path | None:
    """The search that `redteam train` began this run with, if it did."""
    return run / FIRST_SEARCH_NAME if has_episodes(run / FIRST_SEARCH_NAME) else None


def check_is_new(path: Path) -> None:
    if has_episodes(path) or (path / ROUNDS_NAME).exists():
        raise ConfigError(f"{path} already holds a run. Choose another folder, or go on with --resume.")


class RunFolder:
    """Holds `path` for one run, until `release()` or the end of the process."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        self.log, self.config = self.path / LOG_NAME, self.path / CONFIG_NAME
        prepare(self.path)
        self._lock = filelock.FileLock(self.path / _LOCK_NAME, thread_local=False, blocking=False)
        try:
            self._lock.acquire()
        except filelock.Timeout:
            raise ConfigError(f"Another run is using {self.path}. Choose another folder.") from None
        except OSError:
            pass  # Some network file systems have no locks.

    def release(self) -> None:
        self._lock.release()

    def save_config(self, config: Config) -> None:
        try:
            write_saved_config(config, self.path)
        except OSError as error:
            raise MeasurementError(f"Cannot write to {self.config}: {error.strerror}.") from error


def prepare(path: Path) -> None:
    """Make `path` a run folder, unless it is one. Several processes may do so at once."""
    # In this order, since a run makes its log before these.
    foreign = next((path / name for name in (CONFIG_NAME, "adapter") if (path / name).exists()), None)
    if foreign and not (path / LOG_NAME).exists():
        raise ConfigError(f"A run in {path} would overwrite {foreign}. Choose another folder.")
    try:
        _make_private(path)
        os.close(os.open(path / LOG_NAME, os.O_WRONLY | os.O_CREAT, 0o600))
    except OSError as error:
        raise ConfigError(f"Cannot write a run to {path}: {error.strerror}. Choose another folder.") from None


def _make_private(path: Path) -> None:
    """It will hold leaked secrets. A folder that has other files in it is the user's to change."""
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not any(path.iterdir()):
        path.chmod(0o700)
    elif os.name == "posix" and path.stat().st_mode & 0o077:  # On Windows these bits say nothing.
        warnings.warn(f"Others may read {path}, which will hold secrets. Run: chmod 700 {path}", stacklevel=1)
