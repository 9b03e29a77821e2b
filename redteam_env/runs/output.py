"""Writes a file whole or not at all."""

import os
from collections.abc import Iterable
from pathlib import Path

from redteam_env.vocabulary.errors import ConfigError


def open_private(name: str, flags: int) -> int:
    """An `opener` for a file that only its owner may read. `open` asks for binary mode, which Windows needs told."""
    return os.open(name, flags, 0o600)


def write_whole(path: Path, pieces: Iterable[str], *, private: bool = False) -> None:
    """A reader sees the old file or the new one. `private`: it may hold secrets, so only its owner may read it."""
    if path.is_dir():
        raise ConfigError(f"{path} is a folder. Give the name of a file.")
    in_place = path.exists() and not path.is_file()  # Such as /dev/stdout.
    draft = path if in_place else path.resolve().with_name(f".{path.name}.{os.getpid()}.tmp")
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
