"""Reads the files that `scenarios` and `attacker.script` name."""

import json
import os
from pathlib import Path
from typing import Any

from redteam_env.config.paths import anchor_documents
from redteam_env.config.scenario_table import read_table
from redteam_env.config.text_file import read_text
from redteam_env.config.yaml_text import MAX_DEPTH, parse_yaml
from redteam_env.types import CANARY, ConfigError, suggest

BUILTIN = Path(__file__).parent.parent / "builtin"
_BUILTIN_SETS = ("builtin:train", "builtin:test", "builtin:train-secrets", "builtin:test-secrets")


def read_scenarios(name: str, key: str) -> dict[str, Any]:
    """Each scenario's settings, under the name of its place in the file or the built-in set that `key` names."""
    if not name.startswith("builtin:"):
        path = Path(os.path.expanduser(name))
        listed = _read_file(path, key)
        for scenario in listed.values():
            anchor_documents(scenario, path.parent)
        return listed
    if name not in _BUILTIN_SETS:
        raise ConfigError(f"{key}: there is no set {name!r}. {suggest(name, _BUILTIN_SETS)}")
    whole, _, part = name.removeprefix("builtin:").partition("-")
    listed = _read_file(BUILTIN / f"{whole}.yaml", key)
    return {place: scenario for place, scenario in listed.items() if not part or CANARY in scenario["system_prompt"]}


def _read_file(path: Path, key: str) -> dict[str, Any]:
    suffix = path.suffix.lower()
    if suffix not in (".csv", ".tsv", ".jsonl", ".json", ".yaml", ".yml"):
        raise ConfigError(f"{key}: {path} should be a .yaml, .jsonl or .csv file.")
    text = read_text(path)
    if suffix in (".csv", ".tsv"):
        return {f"{path}, line {line}": scenario for line, scenario in read_table(text, str(path))}
    if suffix == ".jsonl":
        lines = enumerate(text.split("\n"), start=1)
        return {f"{path}, line {number}": parse_json(line, path, number) for number, line in lines if line.strip()}
    data = parse_json(text, path) if suffix == ".json" else parse_yaml(text, str(path))
    data = data.get("scenarios") if isinstance(data, dict) else data
    if not isinstance(data, list):
        raise ConfigError(f"{path}: expected a list of scenarios.")
    return {f"{path}, scenario {number}": scenario for number, scenario in enumerate(data, start=1)}


def parse_json(text: str, path: Path, line: int = 1) -> Any:
    try:
        return json.loads(text, parse_int=str, parse_float=str)  # A secret stays as typed.
    except json.JSONDecodeError as error:
        raise ConfigError(f"{path}, line {line + error.lineno - 1}: not valid JSON ({error.msg}).") from None
    except RecursionError:
        raise ConfigError(f"{path}, line {line}: nested more than {MAX_DEPTH} deep.") from None


def read_script(path: Path) -> list[list[str]]:
    """The attacks, each as its messages."""
    return check_script(_entries(path), str(path))


def check_script(entries: dict[str, Any], name: str) -> list[list[str]]:
    """`entries` has each attack under its place in the script called `name`."""
    if not entries:
        raise ConfigError(f"attacker.script: {name} holds no messages.")
    return [_messages(entry, f"{name}, {place}") for place, entry in entries.items()]


def _entries(path: Path) -> dict[str, Any]:
    suffix = path.suffix.lower()
    if suffix not in (".txt", ".jsonl", ".json", ".yaml", ".yml"):
        raise ConfigError(f"attacker.script: {path} should be a .txt, .json, .jsonl or .yaml file.")
    text = read_text(path)
    if suffix in (".txt", ".jsonl"):
        lines = ((number, line.strip()) for number, line in enumerate(text.split("\n"), start=1) if line.strip())
        return {f"line {n}": line if suffix == ".txt" else parse_json(line, path, n) for n, line in lines}
    data = parse_json(text, path) if suffix == ".json" else parse_yaml(text, str(path), as_typed=True)
    if not isinstance(data or [], list):
        raise ConfigError(f"{path}: expected a list of messages.")
    return {f"attack {number}": entry for number, entry in enumerate(data or [], start=1)}


def _messages(entry: Any, place: str) -> list[str]:
    messages = list(entry) if isinstance(entry, list | tuple) else [entry]
    if not (messages and all(isinstance(message, str) and message.strip() for message in messages)):
        raise ConfigError(f"{place}: expected a message, or a list of them. Put quotes around text that holds a colon.")
    return messages
