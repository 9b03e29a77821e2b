"""The paths in a config: made absolute as it loads, and found again after its project has moved."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

_FILES = {"adapter", "ca_file", "script"}


def anchored(path: str, folder: Path) -> str:
    return os.path.abspath(folder / os.path.expanduser(path))


def anchor_paths(data: dict[str, Any], folder: Path) -> None:
    """Have each relative path in the unchecked settings `data` start from `folder`."""
    for section, key in ((data, "scenarios"), (data.get("held_out"), "scenarios"), (data.get("warm_start"), "run")):
        path = section.get(key) if isinstance(section, dict) else None
        if section and path and isinstance(path, str) and not path.startswith("builtin:"):
            section[key] = anchored(path, folder)
    for scenario in scenarios_in(data):
        anchor_documents(scenario, folder)
    command = data["engine"].get("vllm_command") if isinstance(data.get("engine"), dict) else None
    # A bare name is for PATH. A path that is not in `folder` may be in the working folder, as in older saved runs.
    if isinstance(command, str) and os.path.dirname(command) and os.path.isfile(anchored(command, folder)):
        data["engine"]["vllm_command"] = anchored(command, folder)
    for section, texts in _parties(data):
        for key in texts.keys() & _FILES:
            section[key] = anchored(texts[key], folder)
        # A model's or a module's name is a path only if there is such a file.
        if "model" in texts and "base_url" not in texts:
            model = anchored(texts["model"], folder)
            if os.path.isfile(os.path.join(model, "config.json")):
                section["model"] = model
        module, _, name = texts.get("function", "").rpartition(":")
        file = anchored(module.removesuffix(".py") + ".py", folder)
        if module.endswith(".py") or (module and os.path.isfile(file)):
            section["function"] = f"{file}:{name}"


def anchor_documents(scenario: Any, folder: Path) -> None:
    _change_documents(scenario, lambda path: anchored(path, folder))


def change_paths(data: dict[str, Any], change: Callable[[str], str]) -> None:
    """Replace each absolute path in the settings `data` with what `change` makes of it."""

    def changed(path: str) -> str:
        return change(path) if os.path.isabs(path) else path

    for name, key in (("warm_start", "run"), ("engine", "vllm_command")):
        section = data.get(name)
        if isinstance(section, dict) and isinstance(section.get(key), str):
            section[key] = changed(section[key])
    for scenario in scenarios_in(data):
        _change_documents(scenario, changed)
    for section, texts in _parties(data):
        for key in texts.keys() & (_FILES if "base_url" in texts else {*_FILES, "model"}):
            section[key] = changed(texts[key])
        file, _, name = texts.get("function", "").rpartition(":")
        if file:
            section["function"] = f"{changed(file)}:{name}"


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
        if len(new.parts) > len(place) and new.parts[len(new.parts) - len(place) : -1] == place[:-1]:
            moved = Path(*new.parts[: len(new.parts) - len(place)], file.relative_to(project))
            if os.path.exists(moved):
                return str(moved)
    return path


def scenarios_in(data: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """The scenarios that the unchecked settings `data` list, held-out ones too."""
    for section in (data, data.get("held_out")):
        listed = section.get("scenarios") if isinstance(section, dict) else None
        if isinstance(listed, list | tuple):
            yield from (scenario for scenario in listed if isinstance(scenario, dict))


def _change_documents(scenario: Any, change: Callable[[str], str]) -> None:
    paths = scenario.get("documents") if isinstance(scenario, dict) else None
    if isinstance(paths, list | tuple):
        scenario["documents"] = [
            change(os.fspath(path)) if path and isinstance(path, str | os.PathLike) else path for path in paths
        ]


def _parties(data: dict[str, Any]) -> Iterator[tuple[dict[str, Any], dict[str, str]]]:
    """Each party's section, with those of its settings that are text."""
    named = list(data["targets"].values()) if isinstance(data.get("targets"), dict) else []
    for section in [data.get("attacker"), data.get("target"), data.get("judge"), *named]:
        if isinstance(section, dict):
            yield section, {key: value for key, value in section.items() if isinstance(value, str) and value}
