"""The config that a run saves, and the note of where its paths and values came from."""

import os
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from redteam_env.config.files import change_paths, moved_along, read_text
from redteam_env.config.settings import Config, Origin
from redteam_env.config.variables import variables_of
from redteam_env.config.yaml_text import dump_yaml, parse_saved_yaml
from redteam_env.types import ConfigError

CONFIG_NAME = "config.yaml"
LOG_NAME = "rollouts.jsonl"
_ORIGIN_NAME = "origin.json"
_MAX_MEBIBYTES = 256  # It spells out its scenario files and every default, so it can be many times their size.


class _Origin(BaseModel, defer_build=True):
    """`folder` is where the run was when it saved its config. `variables` and `file` are as in `Origin`."""

    folder: str
    variables: dict[str, str] = {}
    file: str | None = None


def is_saved_config(path: Path) -> bool:
    """Whether `path` is the config in a run folder."""
    return path.name == CONFIG_NAME and os.path.isfile(path.with_name(LOG_NAME))


def write_saved_config(config: Config, run: Path) -> None:
    """Every setting, defaults and scenarios too, so that the file means the same to a later release."""
    settings = dump_yaml(config.model_dump(mode="json"), fast=True).encode()
    if len(settings) > _MAX_MEBIBYTES * 2**20:
        raise ConfigError(f"Written out, the config is over {_MAX_MEBIBYTES} MiB. Use fewer or shorter scenarios.")
    origin = _Origin(folder=os.path.abspath(run), variables=variables_of(config), file=config._origin.file)
    for name, content in ((CONFIG_NAME, settings), (_ORIGIN_NAME, origin.model_dump_json().encode() + b"\n")):
        draft = (run / name).with_suffix(".tmp")
        draft.touch(mode=0o600)
        draft.write_bytes(content)
        draft.replace(run / name)


def read_saved_config(path: Path) -> tuple[Any, Origin]:
    """Its settings, unchecked, and where their values came from. Paths follow a project that has moved."""
    data = parse_saved_yaml(read_text(path, max_mebibytes=_MAX_MEBIBYTES), str(path))
    note = path.with_name(_ORIGIN_NAME)
    if not (isinstance(data, dict) and note.is_file()):  # The first release wrote none.
        return data, Origin()
    try:
        origin = _Origin.model_validate_json(note.read_bytes())
    except (OSError, ValidationError):
        raise ConfigError(f"{note} is damaged. Remove it, and the paths in {path.name} count as they stand.") from None
    change_paths(data, lambda file: moved_along(file, origin.folder, str(path.parent)))
    return data, Origin(origin.variables, origin.file and moved_along(origin.file, origin.folder, str(path.parent)))
