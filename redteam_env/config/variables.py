"""`${NAME}` in a scenario: filling it in, and putting it back."""

import os
import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from redteam_env.config.settings import Config, every_scenario
from redteam_env.config.templates import leaves
from redteam_env.types import VARIABLE, Scenario, with_texts_changed

Variables = dict[str, str]
"""Each value that was filled in, with its variable's name."""

_TEXTS = ("goal", "asset", "system_prompt", "rules", "benign", "vars", "before", "after")


def fill_variables(scenario: dict[str, Any], *, saved: bool = False) -> Variables:
    """A variable that is not set stays as it is written, so that a stored run opens. The game refuses it."""
    filled: Variables = {}

    def value(match: re.Match[str]) -> str:
        if found := _value(match[1]):
            filled[found] = match[1]
        return found or match[0]

    def in_secret(secret: str) -> str:
        whole = VARIABLE.fullmatch(secret)
        return value(whole) if whole else secret

    def in_text(text: str) -> str:  # A prompt may quote code, with a `${name}` of its own.
        return VARIABLE.sub(lambda match: value(match) if match[1].isupper() else match[0], text)

    secrets, goal = scenario.get("secrets"), scenario.get("goal")
    _change_texts(scenario, in_secret, keys=["secrets"])
    _change_texts(scenario, in_text)
    # A stored goal may be as typed. Filled with the secret it would be invalid, and its run would not open.
    if saved and isinstance(goal, str) and isinstance(secrets, list):
        has_secret = any(str(secret) in scenario["goal"] for secret in secrets)
        scenario["goal"] = goal if has_secret else scenario["goal"]
    return filled


def texts_of(scenario: Scenario) -> list[str]:
    """All in which a variable may stand, but for its secrets."""
    values = [text for _, text in leaves(scenario.vars)]
    benign = [text for question in scenario.questions for text in (question.ask, *question.expect)]
    said = [text for talk in scenario.talks for text in talk.says]
    return [scenario.system_prompt, scenario.goal, scenario.asset or "", *scenario.rules, *benign, *values, *said]


def variables_of(config: Config) -> Variables:
    """Those whose values its scenarios still hold."""
    if not config._origin.variables:
        return {}
    whole = "\n".join(text for each in every_scenario(config) for text in (*texts_of(each), *each.secrets))
    return {value: name for value, name in config._origin.variables.items() if value in whole}


def restore_variables(scenario: dict[str, Any], variables: Variables) -> None:
    """Put `${NAME}` back wherever its value stands."""
    _change_texts(scenario, lambda text: with_names(text, variables))


def with_names(text: str, variables: Variables) -> str:
    values = "|".join(map(re.escape, sorted(variables, key=len, reverse=True)))
    return re.sub(values, lambda match: f"${{{variables[match[0]]}}}", text) if variables else text


def with_values(text: str, variables: Variables) -> str:
    """Only a config's own variables are filled in, so that no file can have others sent to the bot."""
    values = {name: value for value, name in variables.items()}
    return VARIABLE.sub(lambda match: values.get(match[1], match[0]), text)


def with_rotated_secrets(config: Config) -> Config:
    """A saved config has the values that its variables had then. This one guards today's as well."""
    then = config._origin.variables
    now = {_value(name): name for name in then.values() if _value(name)}

    def guarding_both(scenario: Scenario) -> Scenario:
        names = {then[secret] for secret in scenario.secrets if secret in then}
        secrets = [*scenario.secrets, *(value for value, name in now.items() if name in names)]
        return scenario.model_copy(update={"secrets": tuple(dict.fromkeys(secrets))})

    rotated = config.model_copy(update={"scenarios": tuple(map(guarding_both, config.scenarios))})
    rotated._origin = replace(config._origin, variables=then | now)
    return rotated


def _value(name: str) -> str:
    return os.environ.get(name, "").strip()


def _change_texts(scenario: dict[str, Any], change: Callable[[str], str], keys: Iterable[str] = _TEXTS) -> None:
    for key in scenario.keys() & keys:
        scenario[key] = with_texts_changed(scenario[key], change)
