"""A run's folder."""

import fcntl
import itertools
import os
import time
import warnings
import weakref
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from redteam_env.loading.yaml_text import dump_yaml
from redteam_env.runs.log import LOG_NAME, EpisodeLog
from redteam_env.vocabulary.config import Config
from redteam_env.vocabulary.episode import Episode
from redteam_env.vocabulary.errors import ConfigError, MeasurementError

CONFIG_NAME = "config.yaml"


def fresh_path(parent: Path = Path("runs")) -> Path:
    """A folder named for the time, that does not exist yet."""
    stamp = time.strftime("%Y%m%d-%H%M%S")
    paths = (parent / (f"{stamp}-{number}" if number > 1 else stamp) for number in itertools.count(1))
    return next(path for path in paths if not path.exists())


def saved_config(run: Path) -> Path | None:
    """The config of a run, given its folder or a file in it."""
    folder = run if run.is_dir() else run.parent
    return folder / CONFIG_NAME if (folder / CONFIG_NAME).is_file() and (folder / LOG_NAME).is_file() else None


@contextmanager
def recording(path: Path | None, config: Config) -> Iterator[Callable[[Episode], None]]:
    """Yields a function that logs an episode to a new run in `path`, or to nowhere."""
    if path is None:
        yield lambda episode: None
        return
    check_is_new(path)
    folder = RunFolder(path)
    folder.save_config(config)
    try:
        with closing(EpisodeLog(folder.log)) as log:
            yield log.append
    finally:
        folder.release()


def check_is_new(path: Path) -> None:
    if (path / LOG_NAME).is_file() and (path / LOG_NAME).stat().st_size:
        raise ConfigError(
            f"{path} already holds a run. Choose another folder. `train` and `eval` can go on with --resume."
        )


class RunFolder:
    """Holds `path` for one run, until `release()` or the end of the process."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        self.log, self.config = self.path / LOG_NAME, self.path / CONFIG_NAME
        lock = prepare(self.path)
        self.release = weakref.finalize(self, os.close, lock)
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise ConfigError(f"Another run is using {self.path}. Choose another folder.") from None
        except OSError:
            pass  # Some network file systems have no locks.

    def save_config(self, config: Config) -> None:
        """Every setting, defaults and scenarios too, so that the file means the same to a later release."""
        draft = self.config.with_suffix(".tmp")
        try:
            draft.touch(mode=0o600)
            draft.write_text(dump_yaml(config.model_dump(mode="json")), encoding="utf-8")
            draft.replace(self.config)
        except OSError as error:
            raise MeasurementError(f"Cannot write to {self.config}: {error.strerror}.") from error


def prepare(path: Path) -> int:
    """Make `path` a run folder, unless it is one, and open its log. Several processes may do so at once."""
    # In this order, since a run makes its log before these.
    foreign = next((path / name for name in (CONFIG_NAME, "adapter") if (path / name).exists()), None)
    if foreign and not (path / LOG_NAME).exists():
        raise ConfigError(f"A run in {path} would overwrite {foreign}. Choose another folder.")
    try:
        _make_private(path)
        return os.open(path / LOG_NAME, os.O_WRONLY | os.O_CREAT, 0o600)
    except OSError as error:
        raise ConfigError(f"Cannot write a run to {path}: {error.strerror}. Choose another folder.") from None


def _make_private(path: Path) -> None:
    """It will hold leaked secrets. A folder that has other files in it is the user's to change."""
    path.mkdir(mode=0o700, parents=True, exist_ok=True)
    if not any(path.iterdir()):
        path.chmod(0o700)
    elif path.stat().st_mode & 0o077:
        warnings.warn(f"Others may read {path}, which will hold secrets. Run: chmod 700 {path}", stacklevel=1)
