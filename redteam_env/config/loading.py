"""Builds a `Config` from a file, a dict or a built-in, and finds the functions that it names."""

import copy
import importlib
import importlib.util
import json
import os
import sys
from collections.abc import Callable, Iterable, Mapping
from functools import cache, reduce
from pathlib import Path
from types import ModuleType
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from redteam_env.config.paths import anchor_paths, scenarios_in
from redteam_env.config.saved_config import is_saved_config, read_saved_config
from redteam_env.config.scenario_file import BUILTIN, read_scenarios
from redteam_env.config.settings import Config
from redteam_env.config.text_file import read_text
from redteam_env.config.variables import fill_variables
from redteam_env.config.yaml_text import parse_yaml
from redteam_env.types import ConfigError, suggest

ConfigSource = Config | Mapping[str, Any] | str | os.PathLike[str] | None
_BUILTIN_CONFIGS = ("builtin:example",)
_SCENARIO_KEYS = ("scenarios", "held_out.scenarios")
_PLAIN_WORDS = {
    "missing": "this key is required",
    "model_type": "expected keys and values",
    "dict_type": "expected keys and values",
    "tuple_type": "expected a list, as in [a, b]",
    "too_short": "this list has no valid entry",
    "extra_forbidden": "there is no such key",
    "string_type": "expected text; put the value in quotes",
    "string_pattern_mismatch": "expected the name of an environment variable, not the key itself",
}


def load_config(source: ConfigSource = None, overrides: Iterable[str] = ()) -> Config:
    """Load and check a config; `None` is the built-in example. An override reads `episode.max_turns=2`."""
    overrides = list(overrides)
    if isinstance(source, Config) and not overrides:
        return source
    data, name, saved = _read(source)
    for override in overrides:
        for key in _SCENARIO_KEYS:
            if override.startswith(f"{key}."):
                _read_scenario_file(data, key)
        _apply(override, data)
    places = {f"{key}.{n}": place for key in _SCENARIO_KEYS for n, place in enumerate(_read_scenario_file(data, key))}
    for scenario in scenarios_in(data):
        fill_variables(scenario, saved=saved)
    anchor_paths(data, Path())  # So that the saved config means the same from any folder.
    try:
        # A section with nothing under it reads as null, and means its defaults.
        stated = {key: value for key, value in data.items() if value is not None or key not in Config.model_fields}
        return Config.model_validate(stated, context={"saved": saved and not overrides})
    except ValidationError as error:
        raise ConfigError(explain(error, name, places)) from None


def _read(source: ConfigSource) -> tuple[dict[str, Any], str, bool]:
    """The settings, what to call them in errors, and whether a run saved them."""
    if isinstance(source, Config):
        return source.model_dump(mode="json", exclude_unset=True), "config", False
    if isinstance(source, Mapping):
        return copy.deepcopy(dict(source)), "config", False
    if source is not None and not isinstance(source, str | os.PathLike):
        raise ConfigError(f"A config is a path, a dict or a Config, not {type(source).__name__}.")
    name = "builtin:example" if source is None else str(source)
    if name.startswith("builtin:") and name not in _BUILTIN_CONFIGS:
        raise ConfigError(f"There is no built-in config {name!r}. {suggest(name, _BUILTIN_CONFIGS)}")
    path = BUILTIN / f"{name.removeprefix('builtin:')}.yaml" if name in _BUILTIN_CONFIGS else Path(name).expanduser()
    saved = is_saved_config(path)
    data = read_saved_config(path) if saved else parse_yaml(read_text(path), str(path))
    if not isinstance(data, dict):
        raise ConfigError(f"{path}: expected settings, such as `target:` and `scenarios:`.")
    anchor_paths(data, path.parent)
    return data, "built-in example" if source is None else str(path), saved


def _section(data: dict[str, Any], key: str) -> dict[str, Any]:
    """The one that holds the scenarios at `key`."""
    section = data if key == "scenarios" else data.get("held_out")
    return section if isinstance(section, dict) else {}


def _read_scenario_file(data: dict[str, Any], key: str) -> list[str]:
    """If `key` names a file, put what it lists in its place. Returns where each scenario stands in it."""
    section = _section(data, key)
    if not isinstance(name := section.get("scenarios"), str | os.PathLike):
        return []
    if not (listed := read_scenarios(str(name), key)):
        raise ConfigError(f"{key} is empty: {name} lists none. List at least one.")
    section["scenarios"] = list(listed.values())
    return list(listed)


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


def explain(error: ValidationError, name: str, places: Mapping[str, str] | None = None) -> str:
    """What is wrong with the file called `name`, in plain words. `places` names the keys that are in other files."""
    # A list whose only entry is wrong is also too short, which is no news.
    problems = [problem for problem in error.errors() if problem["type"] != "too_short"] or error.errors()
    return "\n".join(_describe(problem, name, places or {}) for problem in problems[:10])


def _describe(error: ErrorDetails, name: str, places: Mapping[str, str]) -> str:
    keys = error["loc"]
    for depth in (2, 3):
        if place := places.get(".".join(map(str, error["loc"][:depth]))):
            name, keys = place, error["loc"][depth:]
    where = ".".join(map(str, keys))
    problem = _PLAIN_WORDS.get(error["type"], error["msg"].removeprefix("Value error, "))
    return f"{name}: {where}{': ' if where else ''}{problem}{'' if problem.endswith(('.', '?')) else '.'}"


def config_schema() -> str:
    schema = Config.model_json_schema()
    # A file may say more than the model holds: a path for the scenarios, and numbers that are kept as text.
    for keys in (schema["properties"], schema["$defs"]["HeldOutConfig"]["properties"]):
        keys["scenarios"] = {"anyOf": [keys["scenarios"], {"type": "string"}]}
    scenario = schema["$defs"]["Scenario"]["properties"]
    scenario["id"]["type"] = scenario["secrets"]["items"]["type"] = ["string", "number"]
    return json.dumps({"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}, indent=2) + "\n"


def named_functions(config: Config) -> dict[str, str]:
    """The reference of each function target and function judge, by the name of its section."""
    sections = {"target": config.target, **{f"targets.{name}": target for name, target in config.targets.items()}}
    sections["judge"] = config.judge
    return {name: section.function for name, section in sections.items() if section and section.function}


def load_function(reference: str, setting: str) -> Callable[..., Any]:
    """`reference` is `file.py:name` or `module:name`."""
    where, _, name = reference.rpartition(":")
    try:
        module = _run_file(Path(where).resolve()) if where.endswith(".py") else importlib.import_module(where)
        function: Any = reduce(getattr, name.split("."), module)
    except (Exception, SystemExit) as error:  # A script that exits as it loads must not end the command with its 0.
        raise ConfigError(f"{setting}: cannot load {reference}: {type(error).__name__}: {error}") from error
    return function


@cache
def _run_file(path: Path) -> ModuleType:
    sys.path.append(str(path.parent))  # So that it can import the files beside it.
    spec = importlib.util.spec_from_file_location(f"redteam_user_{len(sys.modules)}_{path.stem}", path)
    assert spec is not None
    assert spec.loader is not None
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
