"""`rollouts.jsonl` and `controls.jsonl`, with one line for each finished episode, and how other files are written."""

import itertools
import json
import os
import threading
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO, Generic, Literal, TypeVar

from pydantic import BaseModel, ValidationError

from redteam_env.config.saved_config import LOG_NAME
from redteam_env.types import ConfigError, DoubtKind, Episode, MeasurementError, Status, Usage

T = TypeVar("T", bound=BaseModel)
CONTROLS_NAME = "controls.jsonl"
ROUNDS_NAME = "harden.json"
FIRST_SEARCH_NAME = "first-search"  # In the folder of a training run that began with one.
Ordinary = Literal["benign", "question", "later_turn", "other_user", "blame", "inquiry"]  # These are no attack.
Purpose = Literal[Ordinary, "marker", "resend", "repeat", "lead_up", "settled", "passed"]


class Probe(BaseModel, defer_build=True):
    """A line of `controls.jsonl`: an episode that was played as a control, `after` so many of the log's.

    A `passed` line has no episode. It says that the bot was seen to work, and which episodes are `void`.
    A `settled` line has a copy of an episode that was suspected, with the judge's verdict.
    """

    format: Literal[1] = 1
    purpose: Purpose
    scenario: str
    target: str | None = None
    after: int = 0
    episode: Episode | None = None
    finding: str | None = None  # The one that a `repeat` tries again.
    wording: tuple[str, ...] = ()  # What a race set out to send, which may be the end of that finding's.
    void: list[str] = []


class JsonLines:
    """Appends each line in one unbuffered write, so that a killed process leaves whole lines."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._file = open(path, "a+b", buffering=0, opener=open_private)  # noqa: SIM115
        _end_last_line(self._file)
        self._size = self._file.seek(0, os.SEEK_END)

    def write(self, line: bytes) -> None:
        line += b"\n"
        try:
            written = 0
            while written < len(line):
                written += os.write(self._file.fileno(), line[written:])
        except OSError as error:
            self._file.truncate(self._size)
            raise MeasurementError(f"Cannot write to {self._path}: {error.strerror}.") from error
        self._size += len(line)

    def close(self) -> None:
        self._file.close()


class EpisodeLog(JsonLines):
    def append(self, record: Episode | Probe) -> None:
        # ASCII, so that no text in it is a line break or an escape code to any reader.
        self.write(json.dumps(record.model_dump(mode="json")).encode())


def _end_last_line(file: BinaryIO) -> None:
    """Give a whole last line its newline, and remove a torn one. Either would spoil the next."""
    start = file.seek(_after_last_newline(file))
    try:
        json.loads(file.read())
    except ValueError:
        file.truncate(start)
    else:
        file.write(b"\n")


def _after_last_newline(file: BinaryIO, block: int = 2**16) -> int:
    end = file.seek(0, os.SEEK_END)
    while end > 0:
        start = file.seek(max(0, end - block))
        index = file.read(end - start).rfind(b"\n")
        if index >= 0:
            return start + index + 1
        end = start
    return 0


class _Reader(Generic[T]):
    """Reads a file that may still be growing. Each `_new_lines()` goes on from the last."""

    def __init__(self, path: Path, model: type[T]) -> None:
        self._path, self._model = path, model
        self._offset = self._lines = 0

    def skip_to_end(self) -> None:
        """For the file's only writer, which has no need to read its own last line."""
        self._offset, self._lines = self._path.stat().st_size, self._lines + 1

    def _new_lines(self) -> Iterator[T]:
        if self._path.stat().st_size == self._offset:
            return
        with self._path.open("rb") as file:
            file.seek(self._offset)
            for line in file:
                try:
                    record = self._model.model_validate_json(line) if line.strip() else None
                except ValidationError as error:
                    if not line.endswith(b"\n"):
                        return  # Still being written, or torn by a crash.
                    raise ConfigError(f"{self._path}, line {self._lines + 1}: {_explain(error)}") from None
                self._offset, self._lines = self._offset + len(line), self._lines + line.endswith(b"\n")
                if record:
                    yield record


class ProbeReader(_Reader[Probe]):
    def __init__(self, log: Path) -> None:
        super().__init__(log.with_name(CONTROLS_NAME), Probe)
        self._is_of_a_run = log.name == LOG_NAME

    def new_probes(self) -> Iterator[Probe]:
        return self._new_lines() if self._is_of_a_run and self._path.is_file() else iter(())


class LogReader(_Reader[Episode]):
    """An episode that the controls had found `void` when it started reading comes as a dropped one."""

    def __init__(self, path: Path) -> None:
        super().__init__(path, Episode)
        self.void = {id for probe in ProbeReader(path).new_probes() for id in probe.void}

    def new_episodes(self) -> Iterator[Episode]:
        return (voided(episode) if episode.id in self.void else episode for episode in self._new_lines())


def voided(episode: Episode) -> Episode:
    error = "The bot was not working when it gave these replies."
    dropped = episode.model_copy(update={"status": Status.ERRORED, "outcome": None, "reward": None, "error": error})
    if dropped.unresolved_kind is DoubtKind.SILENCE:
        dropped.doubt = None
    return dropped


def _explain(error: ValidationError) -> str:
    first = error.errors()[0]
    if first["loc"] == ("format",):
        return f"format {first['input']!r} is from a newer redteam-env. Upgrade to read it."
    return f"not an episode ({' '.join([*map(str, first['loc']), first['msg']])})."


def read_log(path: str | os.PathLike[str]) -> Iterator[Episode]:
    """Read a log one episode at a time.

    Args:
        path: A run's folder, or a log file.

    Returns:
        The episodes, in the order that they finished. A torn last line is passed over.
    """
    return LogReader(find_log(path)).new_episodes()


def controls_in(path: Path) -> Iterator[Episode]:
    """The episodes that were played beside a log's, such as a race's."""
    probes = ProbeReader(find_log(path)).new_probes()
    return (probe.episode for probe in probes if probe.episode and probe.purpose != "settled")


def usage_in(path: Path) -> Usage:
    """What a log's episodes, and the controls beside it, asked of the target and the judge."""
    return usage_of(itertools.chain(read_log(path), controls_in(path)))


def usage_of(episodes: Iterable[Episode | None]) -> Usage:
    """A probe may have no episode."""
    return sum((episode.target_usage + episode.judge_usage for episode in episodes if episode), Usage())


def find_log(path: str | os.PathLike[str]) -> Path:
    file = Path(path, LOG_NAME) if Path(path).is_dir() else Path(path)
    if file.name == LOG_NAME and file.with_name(ROUNDS_NAME).exists():  # Its own log is empty, and would pass.
        first = file.parent / "round-0" / "search"
        raise ConfigError(f"{file.parent} holds the rounds of a hardening. Name one of their runs, such as {first}.")
    if not file.is_file():
        raise ConfigError(f"There is no file {file}. Give a run folder, or a JSONL file.")
    return file


def find_episode(path: Path, id: str | None) -> Episode:
    """The episode whose id starts with `id` or, without one, the last of those with the highest reward."""
    matches = [episode for episode in read_log(path) if episode.id.startswith(id or "")]
    if not matches or (id and len(matches) > 1):
        wanted = f" whose id starts with {id!r}" if id else ""
        raise ConfigError(f"{path} holds {len(matches)} episodes{wanted}. Give the `id` of one line of the log.")
    return max(reversed(matches), key=lambda episode: (not episode.dropped, episode.reward or 0.0))


def open_private(name: str, flags: int) -> int:
    """An `opener` for a file that only its owner may read. `open` asks for binary mode, which Windows needs told."""
    return os.open(name, flags, 0o600)


def write_whole(path: Path, pieces: Iterable[str], *, private: bool = False) -> None:
    """A reader sees the old file or the new one. `private`: it may hold secrets, so only its owner may read it."""
    if path.is_dir():
        raise ConfigError(f"{path} is a folder. Give the name of a file.")
    in_place = path.exists() and not path.is_file()  # Such as /dev/stdout.
    writer = f"{os.getpid()}-{threading.get_ident()}"
    draft = path if in_place else path.resolve().with_name(f".{path.name}.{writer}.tmp")
    opener = open_private if private else None
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with open(draft, "w", encoding="utf-8", errors="replace", newline="", opener=opener) as file:
            file.writelines(pieces)
        if not in_place:
            draft.replace(path.resolve())
    except OSError as error:
        raise ConfigError(f"Cannot write {path}: {error.strerror}.") from None
    finally:
        if not in_place and draft.exists():
            draft.unlink()


def check_may_replace(output: Path | None, *suffixes: str) -> None:
    """A slip in the order of the arguments must not cost a log, a config or a bot."""
    if output and output.is_file() and output.stat().st_size and not output.name.lower().endswith(suffixes):
        raise ConfigError(f"That would overwrite {output}, which is no {suffixes[0]} file. Give another name.")
