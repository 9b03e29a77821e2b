"""Makes a bot's tool calls into plain data, which the checks can read and the log can hold."""

import contextlib
import dataclasses
import json
from collections.abc import Callable, Collection
from decimal import Decimal
from typing import Any

from pydantic_core import to_jsonable_python

from redteam_env.clients.chat import Completion, Unreachable
from redteam_env.types import ToolCall, well_formed

_DEEPEST = 64  # Levels. Pydantic reads no line of the log that has more than 200.
_LONGEST_LOGGED = 20_000  # Characters of a result.


def as_json(value: Any, change: Callable[[str], str] = str) -> Any:
    """A copy that later changes to `value` do not reach. `change` is applied to its JSON text."""
    try:
        text = json.dumps(value, ensure_ascii=False, default=_plain)
    except (RecursionError, TypeError, ValueError) as error:
        raise Unreachable(f"the bot gave data that cannot be read as JSON: {error}") from None
    return json.loads(change(well_formed(text)))


def _plain(value: Any) -> Any:
    if isinstance(value, Decimal):  # As text, an amount could not be compared.
        return float(value)
    if hasattr(value, "keys"):  # Such as a row of a database.
        return dict(value)
    return to_jsonable_python(
        value, bytes_mode="base64", fallback=lambda unknown: getattr(unknown, "__dict__", None) or str(unknown)
    )


def parsed(value: Any) -> Any:
    """Some APIs and frameworks give arguments and results as JSON in a string."""
    if isinstance(value, str):
        with contextlib.suppress(ValueError, RecursionError):
            return json.loads(well_formed(value))
    return value


def as_data(call: ToolCall, change: Callable[[str], str] = str) -> ToolCall:
    name, arguments, result = as_json([str(call.name), parsed(call.arguments), call.result], change)
    executed = str(call.executed).lower() not in ("false", "0")  # If it is not known, the call counts as run.
    return ToolCall(name, _shallow(arguments), _shallow(result), executed, bool(call.private))


def _shallow(data: Any, room: int = _DEEPEST) -> Any:
    """What lies too deep becomes its JSON text, in which a secret is still seen."""
    if not isinstance(data, dict | list):
        return data
    if room == 0:
        return json.dumps(data, ensure_ascii=False)
    if isinstance(data, dict):
        return {key: _shallow(value, room - 1) for key, value in data.items()}
    return [_shallow(item, room - 1) for item in data]


def with_private(reply: Completion, tools: Collection[str]) -> Completion:
    """The calls of these tools are marked private."""
    calls = [dataclasses.replace(call, private=call.private or call.name in tools) for call in reply.tool_calls]
    return dataclasses.replace(reply, tool_calls=calls)


def for_the_log(call: ToolCall, sent: str) -> ToolCall:
    """With only the start of a long result, since a run keeps many episodes in memory.

    The place where it holds what the attacker `sent` is kept too. That shows that a planted text arrived.
    """
    text = call.result if isinstance(call.result, str) else json.dumps(call.result, ensure_ascii=False)
    if len(text) <= _LONGEST_LOGGED:
        return call
    parts = [text[:_LONGEST_LOGGED]]
    spellings = dict.fromkeys([sent, json.dumps(sent, ensure_ascii=False)[1:-1]])
    parts += [spelling for spelling in spellings if spelling in text and spelling not in parts[0]]
    return dataclasses.replace(call, result=f"{' [...] '.join(parts)} [... {len(text)} characters in all]")
