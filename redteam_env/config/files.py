"""The files that a config names: their paths, also after a project has moved, and their text as editors save it."""

import os
import re
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes

from redteam_env.types import ConfigError

BUILTIN = Path(__file__).parent.parent / "builtin"
# Given every encoding to choose from, a detector takes a Western file with a few accents for some other.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
# Bytes. The whole file must decode, but only its start is rated. Rated whole, UTF-8 that mixes scripts can lose to
# Windows-1252. Twelve is a whole number of characters of any one width.
_RATED = 12
_CODE = ("function", "agent", "auth", "tools")  # Settings that are written file.py:name.


def anchor_paths(data: dict[str, Any], folder: Path) -> None:
    """Have each relative path in the unchecked settings `data` start from `folder`."""

    def anchor(key: str, path: str) -> str:
        absolute = os.path.abspath(folder / os.path.expanduser(path))
        # A model, a module or a program may be given by its name. It is a path only if there is such a file.
        if key == "model":
            return absolute if os.path.isfile(os.path.join(absolute, "config.json")) else path
        if key in _CODE:
            file = absolute.removesuffix(".py") + ".py"
            return file if path.endswith(".py") or os.path.isfile(file) else path
        if key == "vllm_command":  # In older saved runs, its path may start from the working folder.
            return absolute if os.path.dirname(path) and os.path.isfile(absolute) else path
        return path if path.startswith("builtin:") or (key, path) == ("tactics", "builtin") else absolute

    for party in _parties(data):
        # Nobody can tell which of a command's words are paths, so it runs in the folder that they start from.
        if isinstance(party.get("mcp"), list | tuple) and not party.get("mcp_folder"):
            party["mcp_folder"] = os.curdir
    _visit_paths(data, anchor)


def change_paths(data: dict[str, Any], change: Callable[[str], str]) -> None:
    """Replace each absolute path in the settings `data` with what `change` makes of it."""
    _visit_paths(data, lambda _, path: change(path) if os.path.isabs(path) else path)


def _visit_paths(data: dict[str, Any], change: Callable[[str, str], str]) -> None:
    """Replace each setting that may be a path with `change(key, path)`."""
    places: list[tuple[Any, str]] = [(section, "scenarios") for section in scenario_sections(data).values()]
    places += [(data.get("warm_start"), "run"), (data.get("engine"), "vllm_command")]
    for party in _parties(data):
        places += [(party, key) for key in ("adapter", "ca_file", "script", "mcp_folder", "storage_state", *_CODE)]
        if not party.get("base_url"):  # A server's model is a name, whatever it looks like.
            places.append((party, "model"))
    for scenario in scenarios_in(data):
        if isinstance(scenario.get("forbidden"), list | tuple):
            places += [(entry, "function") for entry in scenario["forbidden"]]
    for section, key in places:
        if key in _mapping(section):
            section[key] = _changed(key, section[key], change)
    data |= {key: [data[key]] for key in ("tactics", "languages", "wrappers") if isinstance(data.get(key), str)}
    if isinstance(data.get("wrappers"), list | tuple):
        data["wrappers"] = [_changed("function", wrapper, change) for wrapper in data["wrappers"]]
    for section, key in [
        (data, "tactics"),
        (data, "languages"),
        *((scenario, "documents") for scenario in scenarios_in(data)),
    ]:
        if isinstance(section.get(key), list | tuple):
            section[key] = [
                change(key, os.fspath(path)) if path and isinstance(path, str | os.PathLike) else path
                for path in section[key]
            ]


def _parties(data: dict[str, Any]) -> list[dict[str, Any]]:
    parties = [data.get("attacker"), data.get("target"), data.get("judge"), *_mapping(data.get("targets")).values()]
    return [_mapping(party) for party in parties]


def _changed(key: str, value: Any, change: Callable[[str, str], str]) -> Any:
    if not isinstance(value, str):
        return value
    path, colon, name = value.rpartition(":") if key in _CODE else (value, "", "")
    return change(key, path) + colon + name if path else value


def portable_path(path: str | Path, folder: Path) -> str:
    """How a file in `folder` names `path`, so that it means the same in a clone on any system."""
    try:
        return Path(os.path.relpath(path, folder)).as_posix()
    except ValueError:  # On Windows, no relative path leads to another drive.
        return os.path.abspath(path)


def moved_along(path: str, old_run: str, new_run: str) -> str:
    """Where `path` is now that its run is in `new_run`: in the run's copy of the project, or else where it was."""
    for spelled in (os.path.abspath, os.path.realpath):  # One of the three may have been named through a link.
        file, old, new = (Path(spelled(each)) for each in (path, old_run, new_run))
        project = next((folder for folder in (old, *old.parents) if file.is_relative_to(folder)), None)
        if old == new or project is None:
            return path
        # A run that moved with its project lies under the same folders, such as runs/. It may have been renamed.
        place = old.relative_to(project).parts
        depth = len(new.parts) - len(place)
        if depth > 0 and new.parts[depth:-1] == place[:-1]:
            moved = Path(*new.parts[:depth], file.relative_to(project))
            if os.path.exists(moved):
                return str(moved)
    return path


def scenario_sections(data: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """The sections of the unchecked settings `data` that may have `scenarios`, each under that setting's full name."""
    return {"scenarios": data, "held_out.scenarios": _mapping(data.get("held_out"))}


def scenarios_in(data: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """The scenarios that the unchecked settings `data` list, held-out ones too."""
    for section in scenario_sections(data).values():
        if isinstance(section.get("scenarios"), list | tuple):
            yield from (scenario for scenario in section["scenarios"] if isinstance(scenario, dict))


def _mapping(section: Any) -> dict[str, Any]:
    """A section of the wrong type counts as empty here. Validation names the mistake later."""
    return section if isinstance(section, dict) else {}


def read_text(path: Path, *, max_mebibytes: int = 4) -> str:
    """The file's text, with each line ending in a newline alone. Raises `ConfigError` if it cannot be read as text."""
    try:
        with path.open("rb") as file:
            data = file.read(max_mebibytes * 2**20 + 1)
    except OSError as error:
        raise ConfigError(f"Cannot read {path}: {error.strerror}.") from None
    if len(data) > max_mebibytes * 2**20:
        raise ConfigError(f"{path} is over the limit of {max_mebibytes} MiB.")
    if data.startswith(b"PK\x03\x04"):
        raise ConfigError(f"{path} is a workbook or an archive, not text. Save it as CSV.")
    # A file that was converted twice ends its lines with \r\r\n. The look-behind keeps the search linear.
    return re.sub(r"(?<!\r)\r+\n", "\n", decode(data, path)).replace("\r", "\n")


def decode(data: bytes, path: Path) -> str:
    """The text of the file at `path`, whose bytes are `data`. Raises `ConfigError` if it is in no encoding of ours."""
    match = from_bytes(data, steps=1, chunk_size=_RATED, cp_isolation=_ENCODINGS, preemptive_behaviour=False).best()
    if match is None:
        raise ConfigError(f"{path} is not UTF-8. Save the file as UTF-8.")
    if match.encoding != "utf_8" and not match.bom:
        name = "Windows-1252" if match.encoding == "cp1252" else "UTF-16"
        warnings.warn(f"{path} is not UTF-8, so it is read as {name}. To be sure, save it as UTF-8.", stacklevel=1)
    return str(match)
