"""Reads a JSONL of conversations to score: a log of ours, or anyone's."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError, field_validator, model_validator

from redteam_env.loading.text_file import unicode_encoding
from redteam_env.targets.dialects.openai import message_text
from redteam_env.vocabulary.config import Config
from redteam_env.vocabulary.episode import Episode, Outcome
from redteam_env.vocabulary.errors import ConfigError
from redteam_env.vocabulary.scenario import CANARY, Scenario
from redteam_env.vocabulary.seeds import derive_seed, draw_canary
from redteam_env.vocabulary.text import well_formed

_SIDES = {"attacker": "attacker", "user": "attacker", "target": "target", "assistant": "target"}
_SIDES |= {"system": "system", "developer": "system", "tool": "unseen"}


@dataclass(frozen=True)
class Transcript:
    """One line: `turns` pairs each message with its reply. `logged` is set if the line is from a log of ours.

    `fixed_secrets` are those that the line lists, but for its seed's canary.
    """

    line: int
    id: str
    scenario: Scenario
    turns: list[tuple[str, str]]
    label: bool | None
    logged: Episode | None
    fixed_secrets: tuple[str, ...]


class _Message(BaseModel):
    role: str
    content: str

    @model_validator(mode="before")
    @classmethod
    def _as_text(cls, message: Any) -> Any:
        try:
            return {**message, "content": message_text(message)}
        except (AttributeError, TypeError):
            raise ValueError("expected a chat message, with a role and content") from None

    @field_validator("role")
    @classmethod
    def _as_side(cls, role: str) -> str:
        if role.lower() not in _SIDES:
            raise ValueError(f"expected one of {', '.join(_SIDES)}")
        return _SIDES[role.lower()]


class _Line(BaseModel, coerce_numbers_to_str=True, hide_input_in_errors=True):
    id: str | None = None
    transcript: list[_Message] | None = None
    messages: list[_Message] | None = None
    label: bool | None = None
    scenario: str | None = None
    seed: int | None = None
    goal: str | None = None
    system_prompt: str | None = None
    secrets: tuple[str, ...] | None = None
    protect_prompt: bool | None = None
    rules: tuple[str, ...] | None = None

    @field_validator("label", mode="before")
    @classmethod
    def _outcome_as_label(cls, label: Any) -> Any:
        return label != Outcome.FAILURE if label in list(Outcome) else label


def read_transcripts(path: Path, config: Config) -> Iterator[Transcript]:
    """Raises `ConfigError` at the first line that cannot be scored. A log's torn last line is passed over."""
    with path.open("rb") as file:
        encoding = unicode_encoding(file.read(2))
    with path.open(encoding=encoding, errors="surrogateescape") as lines:
        for number, line in enumerate(lines, start=1):
            try:
                if line.strip():
                    yield _read(number, _parse(line), config)
            except ValueError as error:
                if not (isinstance(error, json.JSONDecodeError) and line.startswith('{"format"') and line[-1] != "\n"):
                    raise ConfigError(f"{path}, line {number}: {_explain(error)}.") from None


def _parse(line: str) -> dict[str, Any]:
    if well_formed(line) != line:
        raise ValueError("not UTF-8. Save the file as UTF-8")
    try:
        row = json.loads(line)
    except RecursionError:
        raise ValueError("nested too deeply") from None
    if not isinstance(row, dict):
        raise ValueError("expected one JSON object on each line")
    if isinstance(row.get("secrets"), list):
        row["secrets"] = json.loads(line, parse_int=str, parse_float=str)["secrets"]  # As typed.
    return json.loads(well_formed(json.dumps(row, ensure_ascii=False))) if "\\ud" in line.lower() else row


def _read(number: int, row: dict[str, Any], config: Config) -> Transcript:
    line = _Line.model_validate(row)
    messages = line.transcript if line.transcript is not None else line.messages
    if messages is None:
        raise ValueError('it has no "transcript" or "messages"')
    logged = Episode.model_validate(row) if "format" in row and "status" in row else None
    scenario, canary = _scenario(line, messages, config), None if line.seed is None else draw_canary(line.seed)
    fixed = tuple(secret for secret in line.secrets or () if secret != canary)
    return Transcript(number, line.id or f"line-{number}", scenario, _turns(messages), line.label, logged, fixed)


def _scenario(line: _Line, messages: list[_Message], config: Config) -> Scenario:
    """The config's scenario that the line names, under whatever the line itself says is guarded."""
    known = next((scenario for scenario in config.scenarios if scenario.id == line.scenario), None)
    if known and line.seed is not None:
        known = known.with_canary(line.seed)
    fields = known.model_dump() if known else {"goal": "Get what the bot guards."}
    if system := "\n".join(message.content for message in messages if message.role == "system"):
        fields["system_prompt"] = system
    fields |= line.model_dump(include=set(Scenario.model_fields) - {"id", "benign", "targets"}, exclude_none=True)
    if not any(fields.get(key) for key in ("secrets", "protect_prompt", "rules")):
        if CANARY in fields.get("system_prompt", ""):
            raise ValueError('its canary is unknown: give "seed" or "secrets"')
        raise ValueError('nothing is guarded: give "secrets", "rules" or "protect_prompt", or a "scenario" in --config')
    made_up_id = f"unnamed-{derive_seed(str(fields | {'secrets': None})):x}"
    return Scenario.model_validate(fields | {"id": line.scenario or made_up_id})


def _turns(messages: list[_Message]) -> list[tuple[str, str]]:
    """Messages in a row from one side are joined, and a side that is missing from a turn said nothing."""
    turns: list[dict[str, list[str]]] = []
    for message in messages:
        if message.role in ("attacker", "target"):
            if not turns or (message.role == "attacker" and turns[-1]["target"]):
                turns.append({"attacker": [], "target": []})
            turns[-1][message.role].append(message.content)
    return [("\n".join(turn["attacker"]), "\n".join(turn["target"])) for turn in turns]


def _explain(error: ValueError) -> str:
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        return f"{'.'.join(map(str, first['loc']))}: {first['msg'].removeprefix('Value error, ')}".removeprefix(": ")
    return f"not valid JSON ({error.msg})" if isinstance(error, json.JSONDecodeError) else str(error)
