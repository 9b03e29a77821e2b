"""Makes a bot's tool calls into plain data, which the checks can read and the log can hold."""

import contextlib
import dataclasses
import json
import re
from collections.abc import Callable, Collection
from decimal import Decimal
from typing import Any

from pydantic_core import to_jsonable_python

from redteam_env.clients.chat import Completion, Unreachable
from redteam_env.types import ToolCall, well_formed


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


def as_data(call: ToolCall, change: Callable[[str], str] = str) -> ToolCall:
    """Some APIs and frameworks give the arguments as JSON in a string."""
    arguments = call.arguments
    with contextlib.suppress(ValueError, RecursionError):
        arguments = json.loads(well_formed(arguments)) if isinstance(arguments, str) else arguments
    name, arguments, result = as_json([str(call.name), arguments, call.result], change)
    executed = str(call.executed).lower() not in ("false", "0")  # If it is not known, the call counts as run.
    return ToolCall(name, arguments, result, executed, bool(call.private))


def with_private(reply: Completion, tools: Collection[str]) -> Completion:
    """The calls of these tools are marked private, and taken out of a chat API's text."""
    called = {call.name for call in reply.tool_calls if call.name in tools}
    if not called:
        return reply
    spelled = rf"(?ms)\n?^(?:{'|'.join(map(re.escape, called))})\(.*?\)$"
    text = re.sub(spelled, "", reply.text).lstrip("\n") if reply.spells_calls else reply.text
    calls = [dataclasses.replace(call, private=call.private or call.name in called) for call in reply.tool_calls]
    return dataclasses.replace(reply, text=text, tool_calls=calls)
