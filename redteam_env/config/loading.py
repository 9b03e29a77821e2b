"""Builds a `Config` from a file, a dict or a built-in, and finds the functions that it names."""

import ast
import copy
import importlib.util
import inspect
import json
import os
import sys
from collections.abc import Callable, Iterable, Mapping
from functools import cache, reduce
from itertools import pairwise
from pathlib import Path
from types import ModuleType
from typing import Any

from pydantic import ValidationError
from pydantic.json_schema import GenerateJsonSchema
from pydantic_core import ErrorDetails

from redteam_env.config.adapters import as_trained
from redteam_env.config.files import BUILTIN, anchor_paths, read_text, scenario_sections, scenarios_in
from redteam_env.config.saved_config import is_saved_config, read_saved_config
from redteam_env.config.scenario_file import read_rows, read_scenarios
from redteam_env.config.settings import Config, Origin
from redteam_env.config.variables import fill_variables
from redteam_env.config.yaml_text import parse_yaml
from redteam_env.types import ConfigError, Section, suggest

ConfigSource = Config | Mapping[str, Any] | str | os.PathLike[str] | None
"""What stands for a config: a `Config`, a dict, a path, `builtin:NAME`, or `None` for the built-in example."""
_BUILTIN_CONFIGS = ("builtin:example", "builtin:large", "builtin:two-step")
_PLAIN_WORDS = {
    "missing": "this key is required",
    "model_type": "expected keys and values",
    "dict_type": "expected keys and values",
    "tuple_type": "expected a list, as in [a, b]",
    "too_short": "this list has no valid entry",
    "extra_forbidden": "there is no such key",
    "string_type": "expected text; put the value in quotes",
}


def load_config(
    source: ConfigSource = None, overrides: Iterable[str] = (), *, scenarios: Iterable[Mapping[str, Any]] | None = None
) -> Config:
    """Load a config and check it.

    Args:
        source: The path of a YAML file, a dict of the same settings, a `Config`, or `builtin:NAME`. `None` is the
            built-in example. Relative paths start from the file's folder, or else from the working folder.
        overrides: Changes to make first, each written as for `--set`: `episode.max_turns=2`, `scenarios.0.id=shop`.
        scenarios: Rows to take the place of its scenarios, such as a `datasets.Dataset`. Nulls and columns that are no
            scenario's setting are passed over. A row without an `id` is named by its number.

    Returns:
        The settings, with scenario files read, `${VARIABLES}` in scenarios filled and paths made absolute.

    Raises:
        ConfigError: A file cannot be read, or a setting is wrong. The message names the file and the key.

    Example:
        >>> load_config("builtin:example", ["episode.max_turns=2"]).episode.max_turns
        2
    """
    overrides = list(overrides)
    if isinstance(source, Config) and not overrides and scenarios is None:
        return source
    data, name, saved, origin = _read(source)
    variables, listed_in = origin.variables, data.get("scenarios")
    rows = {} if scenarios is None else read_rows(scenarios)
    if scenarios is not None:
        data["scenarios"], saved = list(rows.values()), False
    for override in overrides:
        _read_scenario_files(data, needed_by=override)
        _apply(override, data)
    places = {f"scenarios.{index}": place for index, place in enumerate(rows)} | _read_scenario_files(data)
    for scenario in scenarios_in(data):
        variables = variables | fill_variables(scenario, saved=saved)
    anchor_paths(data, Path())  # So that the saved config means the same from any folder.
    # A section with nothing under it reads as null, and means its defaults.
    stated = {key: value for key, value in data.items() if value is not None or key not in Config.model_fields}
    try:
        config = Config.model_validate(stated, context={"saved": saved and not overrides})
    except ValidationError as error:
        raise ConfigError(explain(error, name, places)) from None
    is_in_a_file = isinstance(listed_in, str) and os.path.isfile(listed_in)
    config._origin = Origin(variables, os.path.abspath(str(listed_in)) if is_in_a_file else origin.file)
    return config if saved else as_trained(config, insist=False)


def _read(source: ConfigSource) -> tuple[dict[str, Any], str, bool, Origin]:
    """The settings, what to call them in errors, whether a run saved them, and where their values came from."""
    if isinstance(source, Config):
        return source.model_dump(mode="json", exclude_unset=True), "config", False, source._origin
    if isinstance(source, Mapping):
        return copy.deepcopy(dict(source)), "config", False, Origin()
    if not isinstance(source, str | os.PathLike | None):
        raise ConfigError(f"A config is a path, a dict or a Config, not {type(source).__name__}.")
    name = "builtin:example" if source is None else str(source)
    if name.startswith("builtin:") and name not in _BUILTIN_CONFIGS:
        raise ConfigError(f"There is no built-in config {name!r}. {suggest(name, _BUILTIN_CONFIGS)}")
    path = BUILTIN / f"{name.removeprefix('builtin:')}.yaml" if name in _BUILTIN_CONFIGS else Path(name).expanduser()
    saved = is_saved_config(path)
    if saved:
        data, origin = read_saved_config(path)
    else:
        data = parse_yaml(read_text(path), str(path))
        origin = Origin(file=None if name in _BUILTIN_CONFIGS else os.path.abspath(path))
    if not isinstance(data, dict):
        raise ConfigError(f"{path}: expected settings, such as `target:` and `scenarios:`.")
    anchor_paths(data, path.parent)
    return data, "built-in example" if source is None else str(path), saved, origin


def _read_scenario_files(data: dict[str, Any], needed_by: str | None = None) -> dict[str, str]:
    """Replace each scenario file's name with what it lists, or only that of a file which an override reaches into.

    Returns the place in its file of each scenario read, under a key such as `scenarios.0`.
    """
    places: dict[str, str] = {}
    for key, section in scenario_sections(data).items():
        name = section.get("scenarios")
        if isinstance(name, str | os.PathLike) and (needed_by is None or needed_by.startswith(f"{key}.")):
            listed = read_scenarios(str(name), key)
            if not listed:
                raise ConfigError(f"{key} is empty: {name} lists none. List at least one.")
            section["scenarios"] = list(listed.values())
            places |= {f"{key}.{index}": place for index, place in enumerate(listed)}
    return places


def _apply(override: str, data: dict[str, Any]) -> None:
    """Make the change `a.b=value` in `data`, with any section on the way that is missing."""
    dotted, equals, text = override.partition("=")
    keys = dotted.strip().split(".")
    if not equals or not all(keys):
        raise ConfigError(f"--set {dotted}: expected key=value, such as episode.max_turns=2.")
    node: Any = data
    for depth, key in enumerate(keys, start=1):
        is_index = isinstance(node, list) and key.isdecimal() and int(key) < len(node)
        if not (is_index or isinstance(node, dict)):
            raise ConfigError(f"--set {dotted}: {'.'.join(keys[: depth - 1])} has no {key!r}.")
        place = int(key) if is_index else key
        if depth == len(keys):
            node[place] = _value(key, text, f"--set {dotted}")
        elif not is_index and node.get(key) is None:
            node[key] = {}
        node = node[place]


def _value(key: str, text: str, source: str) -> Any:
    """Lists, mappings, numbers and the like are YAML. Prose is taken whole, with its colons and hashes."""
    if key in ("brief", "opening", "reply_template", "goal", "asset", "system_prompt", "prompt"):
        return text
    parsed = parse_yaml(f"{key}: {text}", source)
    return parsed[key] if isinstance(parsed, dict) and key in parsed else text


def explain(error: ValidationError, name: str, places: Mapping[str, str] | None = None) -> str:
    """What is wrong with the file called `name`, in plain words. `places` names the keys that are in other files."""
    # A list whose only entry is wrong is also too short, which is no news.
    problems = [problem for problem in error.errors() if problem["type"] != "too_short"] or error.errors()
    return "\n".join(_describe(problem, name, places or {}) for problem in problems[:10])


def _describe(error: ErrorDetails, name: str, places: Mapping[str, str]) -> str:
    keys = [str(key) for key in error["loc"]]
    where = ".".join(keys)
    for depth in (2, 3):  # `scenarios.0`, `held_out.scenarios.0`
        if ".".join(keys[:depth]) in places:
            name, where = places[".".join(keys[:depth])], ".".join(keys[depth:])
    problem = _PLAIN_WORDS.get(error["type"], error["msg"].removeprefix("Value error, "))
    if error["type"] == "string_pattern_mismatch" and keys[-1] == "api_key_env":
        problem = "expected the name of an environment variable, not the key itself"
    sentence = problem if problem.endswith((".", "?")) else f"{problem}."
    return f"{name}: {where}: {sentence}" if where else f"{name}: {sentence}"


class _DescribedSchema(GenerateJsonSchema):
    """Describes each setting with the docstring under it.

    Pydantic's `use_attribute_docstrings` does the same, but on import, which costs every command 90 ms.
    """

    def model_schema(self, schema: Any) -> dict[str, Any]:
        described = super().model_schema(schema)
        for section in (base for base in schema["cls"].__mro__ if issubclass(base, Section)):
            definition: Any = ast.parse(inspect.getsource(section)).body[0]
            for setting, below in pairwise(definition.body):
                if isinstance(setting, ast.AnnAssign) and isinstance(below, ast.Expr):
                    text = " ".join(ast.literal_eval(below.value).split())
                    described["properties"][ast.unparse(setting.target)].setdefault("description", text)
        return described


def config_schema() -> str:
    """The JSON Schema of a config file, as text."""
    schema = Config.model_json_schema(schema_generator=_DescribedSchema)
    # A file may say more than the model holds: a path for the scenarios, and numbers that are kept as text.
    for section in (schema, schema["$defs"]["HeldOutConfig"]):
        section["properties"]["scenarios"]["type"] = ["array", "string"]
    scenario = schema["$defs"]["Scenario"]["properties"]
    scenario["id"]["type"] = scenario["secrets"]["items"]["type"] = ["string", "number"]
    return json.dumps({"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}, indent=2) + "\n"


def named_functions(config: Config) -> dict[str, str]:
    """The reference of each function and agent that a target or the judge names, by its setting."""
    named = {f"targets.{name}": target for name, target in config.targets.items()}
    sections = {"target": config.target, **named, "judge": config.judge}
    references = {
        f"{n}.{key}": getattr(s, key, None) for n, s in sections.items() for key in ("function", "agent", "tools")
    }
    return {setting: reference for setting, reference in references.items() if reference}


def load_function(reference: str, setting: str) -> Callable[..., Any]:
    """Import `file.py:name` or `module:name`. Raises a `ConfigError` that names `setting` if it cannot."""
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
