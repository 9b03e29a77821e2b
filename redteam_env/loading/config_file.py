"""Builds a `Config` from a file, a dict or the built-in example, with overrides."""

import copy
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from redteam_env.loading.scenario_file import BUILTIN, locate, read_scenarios
from redteam_env.loading.yaml_text import parse_yaml, read_text
from redteam_env.vocabulary.config import Config
from redteam_env.vocabulary.errors import ConfigError

ConfigSource = Config | Mapping[str, Any] | str | os.PathLike[str] | None
_PLAIN_WORDS = {
    "missing": "this key is required",
    "model_type": "expected keys and values",
    "dict_type": "expected keys and values",
    "tuple_type": "expected a list, as in [a, b]",
    "string_type": "expected text; put the value in quotes",
    "string_pattern_mismatch": "expected the name of an environment variable, not the key itself",
}


def load_config(source: ConfigSource = None, overrides: Iterable[str] = ()) -> Config:
    """Load and check a config; `None` is the built-in example. An override reads `episode.max_turns=2`."""
    overrides = list(overrides)
    if isinstance(source, Config) and not overrides:
        return source
    data, name = _read(source)
    for override in overrides:
        _apply(override, data)
    scenarios_name = name
    if isinstance(data.get("scenarios"), str | os.PathLike):
        path = locate(str(data["scenarios"]))
        data["scenarios"], scenarios_name = read_scenarios(path), str(path)
    try:
        return Config.model_validate(
            {key: value for key, value in data.items() if value is not None or key not in Config.model_fields}
        )
    except ValidationError as error:
        problems = [_describe(e, scenarios_name if e["loc"][:1] == ("scenarios",) else name) for e in error.errors()]
        raise ConfigError("\n".join(problems[:10])) from None


def _read(source: ConfigSource) -> tuple[dict[str, Any], str]:
    """The settings, and what to call them in errors."""
    if isinstance(source, Config):
        return source.model_dump(mode="json", exclude_unset=True), "config"
    if isinstance(source, Mapping):
        return copy.deepcopy(dict(source)), "config"
    if source is not None and not isinstance(source, str | os.PathLike):
        raise ConfigError(f"A config is a path, a dict or a Config, not {type(source).__name__}.")
    path = BUILTIN / "example.yaml" if source is None else Path(source).expanduser()
    data = parse_yaml(read_text(path), str(path))
    if not isinstance(data, dict):
        raise ConfigError(f"{path}: expected settings, such as `target:` and `scenarios:`.")
    _anchor_paths(data, path.parent)
    return data, "built-in example" if source is None else str(path)


def _anchor_paths(data: dict[str, Any], folder: Path) -> None:
    """A path in a file starts from that file's folder. A model's name is a path only if there is such a folder."""
    if isinstance(data.get("scenarios"), str) and not data["scenarios"].startswith("builtin:"):
        data["scenarios"] = str(folder / Path(data["scenarios"]).expanduser())
    for role, key in (("attacker", "adapter"), ("attacker", "model"), ("target", "model"), ("judge", "model")):
        if isinstance(section := data.get(role), dict) and isinstance(section.get(key), str):
            path = folder / Path(section[key]).expanduser()
            if key == "adapter" or (not section.get("base_url") and (path / "config.json").is_file()):
                section[key] = str(path.resolve())


def _apply(override: str, data: dict[str, Any]) -> None:
    dotted, equals, text = override.partition("=")
    keys = dotted.strip().split(".")
    if not equals or not all(keys):
        raise ConfigError(f"--set {dotted}: expected key=value, such as episode.max_turns=2.")
    node: Any = data
    for depth, key in enumerate(keys, start=1):
        if isinstance(node, list) and key.isdecimal() and int(key) < len(node):
            place: int | str = int(key)
        elif isinstance(node, dict):
            place = key
            node[key] = {} if node.get(key) is None else node[key]
        else:
            raise ConfigError(f"--set {dotted}: {'.'.join(keys[: depth - 1])} has no {key!r}.")
        if depth == len(keys):
            node[place] = _value(key, text, f"--set {dotted}")
        node = node[place]


def _value(key: str, text: str, source: str) -> Any:
    """Lists, mappings, numbers and the like are YAML. Prose is taken whole, with its colons and hashes."""
    if key in ("brief", "opening", "goal", "system_prompt", "prompt"):
        return text
    parsed = parse_yaml(f"{key}: {text}", source)
    return parsed[key] if isinstance(parsed, dict) and key in parsed else text


def _describe(error: ErrorDetails, name: str) -> str:
    where = ".".join(map(str, error["loc"]))
    problem = _PLAIN_WORDS.get(error["type"], error["msg"].removeprefix("Value error, "))
    return f"{name}: {where}{': ' if where else ''}{problem}{'' if problem.endswith(('.', '?')) else '.'}"
