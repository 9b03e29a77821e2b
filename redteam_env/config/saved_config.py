"""The config that a run saves, with `${NAME}` put back, and the note of where its paths and values came from."""

import os
import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from redteam_env.config.files import change_paths, moved_along, read_text
from redteam_env.config.settings import Config, every_scenario
from redteam_env.config.yaml_text import dump_yaml, parse_saved_yaml
from redteam_env.types import VARIABLE, ConfigError, Scenario

_TEXTS = ("goal", "asset", "system_prompt", "rules", "benign", "vars")

# The variable behind each value that this process has put in a text. A `Config` holds only the outcome.
_names: dict[str, str] = {}
CONFIG_NAME, LOG_NAME, _ORIGIN_NAME = "config.yaml", "rollouts.jsonl", "origin.json"
_MAX_MEBIBYTES = 256  # It spells out its scenario files and every default, so it can be many times their size.


def fill_variables(scenario: dict[str, Any], *, saved: bool = False) -> None:
    """A variable that is not set stays as it is written, so that a stored run opens. The game refuses it."""
    secrets, goal = scenario.get("secrets"), scenario.get("goal")
    _change_texts(scenario, _filled_secret, keys=["secrets"])
    _change_texts(scenario, lambda text: VARIABLE.sub(_filled_variable, text))
    # The first release left a goal as typed. Filled with the secret it would be invalid, and its run would not open.
    if saved and isinstance(goal, str) and isinstance(secrets, list):
        has_secret = any(str(secret) in scenario["goal"] for secret in secrets)
        scenario["goal"] = goal if has_secret else scenario["goal"]


def texts_of(scenario: Scenario) -> list[str]:
    """All in which a variable may stand, but for its secrets."""
    values = [value for value in scenario.vars.values() if isinstance(value, str)]
    benign = [text for question in scenario.questions for text in (question.ask, *question.expect)]
    return [scenario.system_prompt, scenario.goal, scenario.asset or "", *scenario.rules, *benign, *values]


def restore_variables(scenario: dict[str, Any]) -> None:
    """Put `${NAME}` back wherever its value stands."""
    if _names:
        values = re.compile("|".join(map(re.escape, sorted(_names, key=len, reverse=True))))
        _change_texts(scenario, lambda text: values.sub(lambda match: f"${{{_names[match[0]]}}}", text))


def variables_in(texts: Iterable[str]) -> dict[str, str]:
    """The filled-in values that `texts` hold, each with its variable's name."""
    whole = "\n".join(texts) if _names else ""
    return {value: name for value, name in _names.items() if value in whole}


def remember_variables(names: Mapping[str, str]) -> None:
    """Take on what `variables_in` gave in the process that saved a run."""
    _names.update((value, name) for value, name in names.items() if value)


def with_rotated_secrets(config: Config) -> Config:
    """A saved config has the values that its variables had then. This one guards today's as well."""

    def guarding_both(scenario: Scenario) -> Scenario:
        today = filter(None, (_value(_names[secret]) for secret in scenario.secrets if secret in _names))
        return scenario.model_copy(update={"secrets": tuple(dict.fromkeys([*scenario.secrets, *today]))})

    return config.model_copy(update={"scenarios": tuple(map(guarding_both, config.scenarios))})


def _value(name: str) -> str:
    return os.environ.get(name, "").strip()


def _filled_secret(secret: str) -> str:
    whole = VARIABLE.fullmatch(secret)
    if not whole:
        return secret
    remember_variables({_value(whole[1]): whole[1]})
    return _value(whole[1]) or secret


def _filled_variable(match: re.Match[str]) -> str:
    name = match[1]
    value = _value(name) if name.isupper() else ""  # A prompt may quote code, with a `${name}` of its own.
    remember_variables({value: name})
    return value or match[0]


def _change_texts(scenario: dict[str, Any], change: Callable[[str], str], keys: Iterable[str] = _TEXTS) -> None:
    for key in keys:
        value = scenario.get(key)
        if isinstance(value, str):
            scenario[key] = change(value)
        elif isinstance(value, list | tuple):
            scenario[key] = [change(item) if isinstance(item, str) else item for item in value]
            for question in (item for item in value if isinstance(item, dict)):
                _change_texts(question, change, ("ask", "expect"))
        elif isinstance(value, dict):
            scenario[key] = {name: change(item) if isinstance(item, str) else item for name, item in value.items()}


class _Origin(BaseModel, defer_build=True):
    """`folder` is where the run was when it saved its config. `variables` names the source of each filled-in value."""

    folder: str
    variables: dict[str, str] = {}


def is_saved_config(path: Path) -> bool:
    """Whether `path` is the config in a run folder."""
    return path.name == CONFIG_NAME and os.path.isfile(path.with_name(LOG_NAME))


def write_saved_config(config: Config, run: Path) -> None:
    """Every setting, defaults and scenarios too, so that the file means the same to a later release."""
    settings = dump_yaml(config.model_dump(mode="json"), fast=True).encode()
    if len(settings) > _MAX_MEBIBYTES * 2**20:
        raise ConfigError(f"Written out, the config is over {_MAX_MEBIBYTES} MiB. Use fewer or shorter scenarios.")
    texts = (text for scenario in every_scenario(config) for text in (*texts_of(scenario), *scenario.secrets))
    origin = _Origin(folder=os.path.abspath(run), variables=variables_in(texts))
    for name, content in ((CONFIG_NAME, settings), (_ORIGIN_NAME, origin.model_dump_json().encode() + b"\n")):
        draft = (run / name).with_suffix(".tmp")
        draft.touch(mode=0o600)
        draft.write_bytes(content)
        draft.replace(run / name)


def read_saved_config(path: Path) -> Any:
    """Its settings, unchecked. If the run has moved with its project, so have their paths."""
    data = parse_saved_yaml(read_text(path, max_mebibytes=_MAX_MEBIBYTES), str(path))
    note = path.with_name(_ORIGIN_NAME)
    if not (isinstance(data, dict) and note.is_file()):  # The first release wrote none.
        return data
    try:
        origin = _Origin.model_validate_json(read_text(note))
    except ValidationError:
        raise ConfigError(f"{note} is damaged. Remove it, and the paths in {path.name} count as they stand.") from None
    remember_variables(origin.variables)
    change_paths(data, lambda file: moved_along(file, origin.folder, str(path.parent)))
    return data
