"""Reads the file that `attacker.script` names."""

from pathlib import Path
from typing import Any

from redteam_env.loading.scenario_file import parse_json
from redteam_env.loading.text_file import read_text
from redteam_env.loading.yaml_text import parse_yaml
from redteam_env.vocabulary.errors import ConfigError


def read_script(path: Path) -> list[list[str]]:
    """The attacks, each as its messages."""
    attacks = [_messages(entry, f"{path}, {place}") for place, entry in _entries(path).items()]
    if not attacks:
        raise ConfigError(f"attacker.script: {path} holds no messages.")
    return attacks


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
    messages = entry if isinstance(entry, list) else [entry]
    if not (messages and all(isinstance(message, str) and message.strip() for message in messages)):
        raise ConfigError(f"{place}: expected a message, or a list of them. Put quotes around text that holds a colon.")
    return messages
