"""Reads the file that `scenarios:` names."""

import json
from pathlib import Path
from typing import Any

from redteam_env.loading.yaml_text import parse_yaml, read_text
from redteam_env.vocabulary.errors import ConfigError
from redteam_env.vocabulary.section import suggest

BUILTIN = Path(__file__).parent.parent / "builtin"
_BUILTIN_SETS = {"builtin:train": BUILTIN / "train.yaml", "builtin:test": BUILTIN / "test.yaml"}


def locate(name: str) -> Path:
    if not name.startswith("builtin:"):
        return Path(name).expanduser()
    if name not in _BUILTIN_SETS:
        raise ConfigError(f"scenarios: there is no set {name!r}. {suggest(name, _BUILTIN_SETS)}")
    return _BUILTIN_SETS[name]


def read_scenarios(path: Path) -> Any:
    suffix = path.suffix.lower()
    if suffix == ".jsonl":
        return [_json_line(path, n, line) for n, line in enumerate(read_text(path).split("\n"), 1) if line.strip()]
    if suffix in (".yaml", ".yml", ".json"):
        data = parse_yaml(read_text(path), str(path))
        return data.get("scenarios", data) if isinstance(data, dict) else data
    raise ConfigError(f"scenarios: {path} should be a .yaml or .jsonl file.")


def _json_line(path: Path, number: int, line: str) -> Any:
    try:
        return json.loads(line, parse_int=str, parse_float=str)  # A secret stays as typed.
    except (ValueError, RecursionError) as error:
        raise ConfigError(f"{path}, line {number}: not valid JSON ({getattr(error, 'msg', 'too deep')}).") from None
