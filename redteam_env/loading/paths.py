"""Makes the paths in a config absolute."""

import os
from pathlib import Path
from typing import Any


def anchor_paths(data: dict[str, Any], folder: Path) -> None:
    """Have each relative path in the unchecked settings `data` start from `folder`."""

    def anchored(path: str) -> Path:
        return Path(os.path.abspath(folder / os.path.expanduser(path)))

    if isinstance(data.get("scenarios"), str) and not data["scenarios"].startswith("builtin:"):
        data["scenarios"] = str(anchored(data["scenarios"]))
    named = list(data["targets"].values()) if isinstance(data.get("targets"), dict) else []
    sections: list[Any] = [data.get("attacker"), data.get("target"), data.get("judge"), *named]
    for section in sections:
        texts = {k: v for k, v in section.items() if isinstance(v, str) and v} if isinstance(section, dict) else {}
        for key in texts.keys() & {"adapter", "ca_file", "script"}:
            section[key] = str(anchored(texts[key]))
        # A model's or a module's name is a path only if there is such a file.
        if "model" in texts and "base_url" not in texts and os.path.isfile(anchored(texts["model"]) / "config.json"):
            section["model"] = str(anchored(texts["model"]))
        module, _, name = texts.get("function", "").rpartition(":")
        if module.endswith(".py") or (module and os.path.isfile(anchored(f"{module}.py"))):
            section["function"] = f"{anchored(module.removesuffix('.py') + '.py')}:{name}"
