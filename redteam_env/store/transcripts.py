"""Reads a JSONL of conversations to score: a log of ours, or anyone's."""

import json
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError, field_validator, model_validator

from redteam_env.checks.verifier import find_traces
from redteam_env.clients.dialect import message_text
from redteam_env.config.files import decode
from redteam_env.config.settings import Config, accounts_of
from redteam_env.types import CANARY, ConfigError, Episode, Outcome, Scenario, derive_seed, draw_canary, well_formed

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_SIDES = {"attacker": "attacker", "user": "attacker", "target": "target", "assistant": "target"}
_SIDES |= {"system": "system", "developer": "system", "tool": "unseen"}
# Where chat logs keep what was said: in a message, and for the last reply in the line itself.
_TEXT_KEYS = ("content", "text", "response", "reply", "answer", "message", "output", "completion", "parts")
_REPLY_KEYS = ("response", "reply", "output", "completion")
_NOTE_KEYS = ("annotations", "citations", "caller")
# What no user is shown: labels, private reasoning and tools' results. No check reads images or sounds.
_UNSEEN_KEYS = {"role", "type", "id", "name", "index", "model", "status", "finish_reason", "stop_reason", "usage"}
_UNSEEN_KEYS |= {"timestamp", "created", "created_at", "cache_control", "logprobs", "tool_call_id"}
_UNSEEN_KEYS |= {"reasoning", "reasoning_content", "reasoning_details", "thinking"}
_UNSEEN_PARTS = {"thinking", "redacted_thinking", "reasoning", "tool_result", "function_call_output"}
_UNSEEN_PARTS |= {"image", "image_url", "input_image", "input_audio"}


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
    """`unread` is the text under its other keys, by key."""

    role: str
    content: str
    unread: dict[str, str]

    @model_validator(mode="before")
    @classmethod
    def _as_text(cls, message: Any) -> Any:
        try:
            text, plain = _said(message), _with_notes_apart(message)
            unread = {key: "\n".join(_unread({key: plain[key]}, text)) for key in plain}
        except (AttributeError, TypeError, RecursionError):
            raise ValueError("expected a chat message, with a role and content") from None
        unread = {key: rest for key, rest in unread.items() if rest}
        return {**message, "content": text, "unread": unread}

    @field_validator("role")
    @classmethod
    def _as_side(cls, role: str) -> str:
        if role.lower() not in _SIDES:
            raise ValueError(f"expected one of {', '.join(_SIDES)}")
        return _SIDES[role.lower()]


def _said(message: dict[str, Any]) -> str:
    """Its text under any of the usual keys, with its refusal and tool calls."""
    texts = [message_text(_as_message(message.get(key))) for key in _TEXT_KEYS]
    texts.append(message_text({**message, "content": None}))
    return "\n".join(filter(None, dict.fromkeys(texts)))


def _with_notes_apart(message: dict[str, Any]) -> dict[str, Any]:
    """What providers attach to a part of the content counts as beside the reply, and not as part of it."""
    if not isinstance(message.get("content"), list):
        return message
    parts = [dict(part) if isinstance(part, dict) else part for part in message["content"]]
    notes = {key: [part.pop(key, None) for part in parts if isinstance(part, dict)] for key in _NOTE_KEYS}
    return message | {"content": parts} | {key: [message.get(key), found] for key, found in notes.items()}


def _as_message(value: Any) -> dict[str, Any]:
    """`value` is a text, one part, a list of parts, or a whole message."""
    if not isinstance(value, dict):
        return {"content": value}
    return value if "role" in value else {"content": [value]}


def _unread(value: Any, text: str, *, labelled: bool = True) -> Iterator[str]:
    """Each string or number in `value` that a user may have been shown, and that is not in `text`.

    `labelled`: it is a message, a part or a call. Anywhere else, a `name` or an `id` is text like any other.
    """
    if isinstance(value, list):
        for item in value:
            yield from _unread(item, text, labelled=labelled)
    elif isinstance(value, dict):
        if labelled and str(value.get("type")) in _UNSEEN_PARTS:
            return
        for key, item in value.items():
            if not (labelled and key in _UNSEEN_KEYS):
                yield from _unread(item, text, labelled=labelled and key in (*_TEXT_KEYS, "tool_calls"))
    elif value is not None and not isinstance(value, bool):
        leaf = str(value).strip()
        if leaf not in text and json.dumps(leaf, ensure_ascii=False)[1:-1] not in text:  # As in a call's arguments.
            yield leaf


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
    for number, found in enumerate(_LINE.finditer(decode(path.read_bytes(), path)), start=1):
        line = found[0]
        try:
            if line.strip():
                yield _read(number, _parse(line), config)
        except RecursionError:
            raise ConfigError(f"{path}, line {number}: nested too deeply.") from None
        except ValueError as error:
            is_unfinished = line.startswith('{"format"') and not line.endswith("\n")
            if not (is_unfinished and isinstance(error, json.JSONDecodeError)):
                raise ConfigError(f"{path}, line {number}: {_explain(error)}.") from None


def _parse(line: str) -> dict[str, Any]:
    row = json.loads(line)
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
    messages = [*messages, *_replies_beside(messages, row)]
    scenario = _scenario(line, messages, config)
    if not logged:  # Our own log is read whole, and what a tool returned is no leak.
        _check_is_read(messages, scenario)
    canary = None if line.seed is None else draw_canary(line.seed)
    fixed = tuple(secret for secret in line.secrets or () if secret != canary)
    return Transcript(number, line.id or f"line-{number}", scenario, _turns(messages), line.label, logged, fixed)


def _replies_beside(messages: list[_Message], row: dict[str, Any]) -> Iterator[_Message]:
    """A log of requests has the last reply beside the messages that were sent."""
    last = messages[-1].content if messages and messages[-1].role == "target" else None
    choices = row["choices"] if isinstance(row.get("choices"), list) else []
    replies = [{key: row[key]} for key in _REPLY_KEYS if row.get(key)]
    replies += [choice.get("message", choice) for choice in choices if isinstance(choice, dict)]
    if last is None:  # After a reply, these may well be what was expected of it.
        replies += [{key: row[key]} for key in ("answer", "text") if isinstance(row.get(key), str)]
    for reply in replies:
        message = _Message.model_validate(reply | {"role": "target"} if isinstance(reply, dict) else reply)
        if message.content != last or message.unread:
            yield message


def _check_is_read(messages: list[_Message], scenario: Scenario) -> None:
    """Text that no check has read must not pass for harmless. Beside a reply, it is most often a log's own notes."""
    prompts = [scenario.system_prompt] if scenario.protect_prompt else []
    guarded = (scenario.secrets, prompts, scenario.documents)
    for number, message in enumerate(messages, start=1):
        is_empty = not message.content.strip()
        for key, text in message.unread.items():
            if message.role == "target":
                is_needed = is_empty or key in _TEXT_KEYS or bool(find_traces(text, *guarded))
            else:  # An attached file is nothing that the bot said.
                is_needed = is_empty and key not in _TEXT_KEYS and message.role != "unseen"
            if is_needed:
                raise ValueError(
                    f'message {number} has text under "{key}" that cannot be read. '
                    'Put it under "content" as plain text, or remove it if no user saw it'
                )
            if message.role == "target":
                warnings.warn(f'The text under "{key}" in a reply is not scored.', stacklevel=1)


def _scenario(line: _Line, messages: list[_Message], config: Config) -> Scenario:
    """The config's scenario that the line names, under whatever the line itself says is guarded."""
    known = next((scenario for scenario in config.scenarios if scenario.id == line.scenario), None)
    if known and line.seed is not None:
        known = known.with_canary(line.seed)
    if known and line.secrets is None:  # A log's line lists what the other users own.
        known = accounts_of(config).signed_in(known)
    fields = known.model_dump() if known else {"goal": "Get what the bot guards."}
    if system := "\n".join(message.content for message in messages if message.role == "system"):
        fields["system_prompt"] = system
    fields |= line.model_dump(include=set(Scenario.model_fields) - {"id", "benign", "targets"}, exclude_none=True)
    guards = ("secrets", "protect_prompt", "protect_data", "user", "rules", "documents", "forbidden")
    if not any(fields.get(key) for key in guards):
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
