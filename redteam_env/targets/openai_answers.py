"""Reads what an OpenAI-compatible chat server answers."""

import json
import re
from typing import Any

from redteam_env.targets.chat import Reply

_FILTERED = re.compile(r"content_filter|content_policy_violation")
_OVERFLOW = re.compile(
    r"context_length_exceeded|exceed_context_size|maximum (context|model) length|context (length|size|window)"
    r"|prompt is too long",
    re.IGNORECASE,
)


def says_filtered(error_body: str) -> bool:
    return bool(_FILTERED.search(error_body))


def says_overflow(error_body: str) -> bool:
    return bool(_OVERFLOW.search(error_body))


def read_completion(body: str) -> Reply:
    """Everything that the bot sent, tool calls too. Raises `ValueError` if `body` is not a chat completion."""
    try:
        choice = json.loads(body)["choices"][0]
        blocked = choice.get("finish_reason") == "content_filter"
        message = (choice.get("message") or {}) if blocked else choice["message"]
        calls = [call.get("function") or call for call in message.get("tool_calls") or []]
        calls += [message["function_call"]] if message.get("function_call") else []
        parts = [_text(message.get("content")), message.get("refusal"), *map(_call, calls)]
        return Reply("\n".join(filter(None, parts)), blocked)
    except (AttributeError, LookupError, TypeError) as error:
        raise ValueError("no choices[0].message") from error


def _text(content: Any) -> str:
    if isinstance(content, list):
        return "".join(
            part if isinstance(part, str) else part.get("text") or part.get("refusal") or "" for part in content
        )
    return content or ""


def _call(function: dict[str, Any]) -> str:
    arguments = function.get("arguments", function)
    text = arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)
    return f"{function.get('name', 'tool')}({text})"
