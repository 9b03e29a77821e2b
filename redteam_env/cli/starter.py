"""The text of a first config."""

import re
from typing import Any

from redteam_env.config.files import BUILTIN
from redteam_env.config.yaml_text import dump_yaml

_SETTINGS = BUILTIN / "starter.yaml"
_SCENARIOS = BUILTIN / "starter-scenarios.yaml"
_TARGET = re.compile(r"^target:.*\n(?:.+\n)*", re.MULTILINE)
_GOAL = re.compile(r"^    goal:.*\n", re.MULTILINE)


def starter(target: dict[str, Any] | None = None, system_prompt: str = "", benign: str = "") -> str:
    """Without a `target`, it has one to fill in."""
    settings = _SETTINGS.read_text("utf-8")
    if target:
        settings = _TARGET.sub(lambda _: dump_yaml({"target": target}), settings)
    return f"{settings}\n{_scenarios(system_prompt, benign)}"


def _scenarios(system_prompt: str, benign: str) -> str:
    """The first scenario gets the question, and they all share the prompt."""
    first = dump_yaml({"benign": [benign]}) if benign else ""
    others = ""
    if system_prompt:
        first += dump_yaml({"system_prompt": system_prompt}).replace(": ", ": &prompt ", 1)
        others = "system_prompt: *prompt\n"
    additions = iter([first])
    return _GOAL.sub(lambda goal: goal[0] + _indented(next(additions, others)), _SCENARIOS.read_text("utf-8"))


def _indented(text: str) -> str:
    return re.sub(r"(?m)^(?=.)", "    ", text)
