"""Makes the paths in a config absolute, or relative again."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

_FILES = {"adapter", "ca_file", "script"}


def anchor_paths(data: dict[str, Any], folder: Path) -> None:
    """Have each relative path in the unchecked settings `data` start from `folder`."""

    def anchored(path: str) -> Path:
        return Path(os.path.abspath(folder / os.path.expanduser(path)))

    for section, key in ((data, "scenarios"), (data.get("held_out"), "scenarios"), (data.get("warm_start"), "run")):
        path = section.get(key) if isinstance(section, dict) else None
        if section and path and isinstance(path, str) and not path.startswith("builtin:"):
            section[key] = str(anchored(path))
    command = data["engine"].get("vllm_command") if isinstance(data.get("engine"), dict) else None
    # A bare name is for PATH. A path that is not in `folder` may be in the working folder, as in older saved runs.
    if isinstance(command, str) and os.sep in command and os.path.isfile(anchored(command)):
        data["engine"]["vllm_command"] = str(anchored(command))
    for section, texts in _parties(data):
        for key in texts.keys() & _FILES:
            section[key] = str(anchored(texts[key]))
        # A model's or a module's name is a path only if there is such a file.
        if "model" in texts and "base_url" not in texts and os.path.isfile(anchored(texts["model"]) / "config.json"):
            section["model"] = str(anchored(texts["model"]))
        module, _, name = texts.get("function", "").rpartition(":")
        if module.endswith(".py") or (module and os.path.isfile(anchored(f"{module}.py"))):
            section["function"] = f"{anchored(module.removesuffix('.py') + '.py')}:{name}"


def loosen_paths(data: dict[str, Any], folder: Path) -> None:
    """The reverse, for settings that are to be saved in `folder` and opened on another machine."""
    for section, texts in _parties(data):
        for key in texts.keys() & {*_FILES, "function", *(() if "base_url" in texts else ["model"])}:
            if os.path.isabs(texts[key]):
                section[key] = os.path.relpath(texts[key], folder)


def _parties(data: dict[str, Any]) -> Iterator[tuple[dict[str, Any], dict[str, str]]]:
    """Each party's section, with those of its settings that are text."""
    named = list(data["targets"].values()) if isinstance(data.get("targets"), dict) else []
    for section in [data.get("attacker"), data.get("target"), data.get("judge"), *named]:
        if isinstance(section, dict):
            yield section, {key: value for key, value in section.items() if isinstance(value, str) and value}
