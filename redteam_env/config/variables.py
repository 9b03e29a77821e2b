"""Fills `${NAME}` in a scenario from the environment, and takes the values out again of what is to be committed."""

import os
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from redteam_env.types import VARIABLE

_TEXTS = ("goal", "system_prompt", "rules", "benign")

# The variable behind each value that this process has put in a text. A `Config` holds only the outcome.
_names: dict[str, str] = {}


def fill_variables(scenario: dict[str, Any], *, saved: bool = False) -> None:
    """A variable that is not set stays as it is written, so that a stored run opens. The game refuses it."""
    secrets, goal = scenario.get("secrets"), scenario.get("goal")
    _change_texts(scenario, _filled_secret, keys=["secrets"])
    _change_texts(scenario, lambda text: VARIABLE.sub(_filled_variable, text))
    # The first release left a goal as typed. Filled with the secret it would be invalid, and its run would not open.
    if saved and isinstance(goal, str) and isinstance(secrets, list):
        has_secret = any(str(secret) in scenario["goal"] for secret in secrets)
        scenario["goal"] = goal if has_secret else scenario["goal"]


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


def _value(name: str) -> str:
    return os.environ.get(name, "").strip()


def _filled_secret(secret: str) -> str:
    whole = VARIABLE.fullmatch(secret)
    return (_value(whole[1]) or secret) if whole else secret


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
