"""Reads the files that `scenarios` and `attacker.script` name."""

import json
import os
from pathlib import Path
from typing import Any, Literal

from redteam_env.config.paths import anchor_paths
from redteam_env.config.scenario_table import read_table
from redteam_env.config.text_file import read_text
from redteam_env.config.yaml_text import MAX_DEPTH, parse_yaml
from redteam_env.types import CANARY, ConfigError, suggest

BUILTIN = Path(__file__).parent.parent / "builtin"
_BUILTIN_SETS = ("builtin:train", "builtin:test", "builtin:train-secrets", "builtin:test-secrets")
_DATA_SUFFIXES = (".jsonl", ".json", ".yaml", ".yml")


def read_scenarios(name: str, key: str) -> dict[str, Any]:
    """Each scenario's settings, under the name of its place in the file or the built-in set that `key` names."""
    if name in _BUILTIN_SETS:
        stem, _, secrets_only = name.removeprefix("builtin:").partition("-")
        listed = read_scenarios(str(BUILTIN / f"{stem}.yaml"), key)
        return {place: each for place, each in listed.items() if not secrets_only or CANARY in each["system_prompt"]}
    if name.startswith("builtin:"):
        raise ConfigError(f"{key}: there is no set {name!r}. {suggest(name, _BUILTIN_SETS)}")
    path = Path(os.path.expanduser(name))
    if path.suffix.lower() not in (".csv", ".tsv", *_DATA_SUFFIXES):
        raise ConfigError(f"{key}: {path} should be a .yaml, .jsonl or .csv file.")
    entries = _read_entries(path, "scenario")
    anchor_paths({"scenarios": list(entries.values())}, path.parent)
    return {f"{path}, {place}": scenario for place, scenario in entries.items()}


def read_script(path: Path) -> list[list[str]]:
    """The attacks, each as its messages."""
    if path.suffix.lower() not in (".txt", *_DATA_SUFFIXES):
        raise ConfigError(f"attacker.script: {path} should be a .txt, .json, .jsonl or .yaml file.")
    return check_script(_read_entries(path, "attack"), str(path))


def check_script(entries: dict[str, Any], name: str) -> list[list[str]]:
    """`entries` has each attack under its place in the script called `name`. Returns each as its messages."""
    if not entries:
        raise ConfigError(f"attacker.script: {name} holds no messages.")
    attacks = [list(entry) if isinstance(entry, list | tuple) else [entry] for entry in entries.values()]
    for place, messages in zip(entries, attacks, strict=True):
        if not (messages and all(isinstance(message, str) and message.strip() for message in messages)):
            hint = "Put quotes around text that holds a colon."
            raise ConfigError(f"{name}, {place}: expected a message, or a list of them. {hint}")
    return attacks


def _read_entries(path: Path, kind: Literal["scenario", "attack"]) -> dict[str, Any]:
    """What the file lists, each under its place there: `line 3`, or `scenario 3` in a file that is one document."""
    text, suffix = read_text(path), path.suffix.lower()
    if suffix in (".csv", ".tsv"):
        return {f"line {number}": scenario for number, scenario in read_table(text, str(path))}
    if suffix in (".txt", ".jsonl"):
        lines = [(number, line.strip()) for number, line in enumerate(text.split("\n"), start=1) if line.strip()]
        return {f"line {n}": line if suffix == ".txt" else _parse_json(line, path, n) for n, line in lines}
    data = _parse_json(text, path) if suffix == ".json" else parse_yaml(text, str(path), as_typed=kind == "attack")
    if kind == "attack":
        data = data or []
    elif isinstance(data, dict):  # A whole config will do as a scenario file.
        data = data.get("scenarios")
    if not isinstance(data, list):
        raise ConfigError(f"{path}: expected a list of {'messages' if kind == 'attack' else 'scenarios'}.")
    return {f"{kind} {number}": entry for number, entry in enumerate(data, start=1)}


def _parse_json(text: str, path: Path, line: int = 1) -> Any:
    try:
        return json.loads(text, parse_int=str, parse_float=str)  # A secret stays as typed.
    except json.JSONDecodeError as error:
        raise ConfigError(f"{path}, line {line + error.lineno - 1}: not valid JSON ({error.msg}).") from None
    except RecursionError:
        raise ConfigError(f"{path}, line {line}: nested more than {MAX_DEPTH} deep.") from None
