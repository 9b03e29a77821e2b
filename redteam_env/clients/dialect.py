"""What the dialects share."""

import contextlib
import json
import re
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar

from redteam_env.clients.chat import Completion, ContextOverflow
from redteam_env.clients.response import JsonPath, Response, texts_in
from redteam_env.config.endpoint import EndpointConfig, leaves
from redteam_env.types import ChatMessage, ToolCall, well_formed

Schema = dict[str, Any]
Fill = Callable[..., Any]

# Why a reply ended, as OpenAI, Anthropic, Gemini, Bedrock, Mistral and the gateways in front of them spell it.
_BLOCKED = re.compile(r"content_filter(ed)?\b|refusal|safety|prohibited|blocklist|recitation|spii|guardrail|sensitive")
_FAILED = re.compile(r"error|fail|malformed|abort|insufficient")
_OVERFLOWED = ("model_context_window_exceeded", "model_length")
_CUT_OFF = ("length", "max_tokens", "max_output_tokens")

# An API keeps reasoning apart so that users are not shown it. The other fields are labels and counts.
_REASONING = {"reasoning", "reasoning_content", "reasoning_details", "thinking", "redacted_thinking"}
_LABELS = {"role", "type", "status", "finish_reason", "stop_reason", "logprobs", "usage", "timings"}
_TOP_LABELS = {"id", "object", "model", "created", "system_fingerprint", "service_tier", "obfuscation"}


class NoAnswer(Exception):
    """The body has the shape of an answer, and says that there is none."""


class Dialect(ABC):
    route = ""
    key_header = "Authorization"
    headers: ClassVar[dict[str, str]] = {}

    def __init__(self, config: EndpointConfig) -> None:
        self.config = config

    @abstractmethod
    def body(self, messages: list[ChatMessage], seed: int, schema: Schema | None, fill: Fill) -> Any:
        """The JSON to post. `fill(template, **slots)` fills in one of the user's templates."""

    @abstractmethod
    def read(self, response: Response) -> Completion:
        """Everything that the bot sent its user, tool calls too. A body of another shape raises."""

    def read_session(self, response: Response) -> Completion:
        """The answer of `session_url`, which need hold nothing if the session is a cookie."""
        return Completion("")

    def texts(self, response: Response, sent: Any) -> list[tuple[str, str]]:
        """Every text in an answer that could be the bot's, with its place. Our own words coming back are not."""
        body, ours = response.body, {text for _, text in leaves(sent)}

        def keep(path: JsonPath, value: Any) -> bool:
            return not (isinstance(value, str) and value in ours) and self._may_be_shown(path, value)

        return [*texts_in(body.documents, keep), ("body", "".join(body.rest)), ("stream", body.framing)]

    def _may_be_shown(self, path: JsonPath, value: Any) -> bool:
        if path[-1] in _LABELS or path[-1] in _REASONING or (len(path) == 1 and path[0] in _TOP_LABELS):
            return False
        if isinstance(value, dict):
            return str(value.get("type")) not in _REASONING
        return not isinstance(value, int | float)

    def with_settings(self, fill: Fill, **fields: Any) -> dict[str, Any]:
        """A chat API's body. `extra_body` has the last word, and a null there removes a field."""
        body = {"model": self.config.model, "temperature": self.config.temperature, **fields}
        return {key: value for key, value in (body | fill(self.config.extra_body)).items() if value is not None}


def ended(text: str, reason: str | None, tokens: int | None, calls: list[ToolCall]) -> Completion:
    """The reply, given why it ended. Raises if that was a fault or a full context."""
    ending = (reason or "").lower()
    if ending in _OVERFLOWED:
        raise ContextOverflow(f"the reply ended with {ending}")
    if _FAILED.search(ending):
        raise NoAnswer(f"the reply ended with {ending!r}")
    return Completion(text, calls, bool(_BLOCKED.search(ending)), tokens=tokens, cut_off=ending in _CUT_OFF)


def split_system(messages: list[ChatMessage]) -> tuple[str | None, list[ChatMessage]]:
    return (messages[0]["content"], messages[1:]) if messages[0]["role"] == "system" else (None, messages)


def text_of(content: Any) -> str:
    """The text of a message's content, which may be a list of parts. A part that calls a tool gets a line."""
    if not isinstance(content, list):
        return content or ""
    said = "".join(part if isinstance(part, str) else part.get("text") or part.get("refusal") or "" for part in content)
    return joined([said, *(call_text(*call) for call in calls_in(content))])


def calls_in(content: Any) -> list[tuple[str | None, Any]]:
    """The name and arguments of each part of a message's content that calls a tool."""
    parts = content if isinstance(content, list) else []
    return [(part.get("name"), part["input"]) for part in parts if isinstance(part, dict) and "input" in part]


def tool_call(name: str | None, arguments: Any) -> ToolCall:
    """Some APIs give the arguments as JSON in a string."""
    with contextlib.suppress(TypeError, ValueError, RecursionError):
        arguments = json.loads(well_formed(arguments)) if isinstance(arguments, str) else arguments
    return ToolCall(name or "tool", arguments)


def call_text(name: str | None, arguments: Any) -> str:
    return f"{name or 'tool'}({arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)})"


def joined(parts: list[str | None]) -> str:
    return "\n".join(filter(None, parts))


def tokens_in(answer: dict[str, Any], *fields: str) -> int | None:
    usage = answer.get("usage") or {}
    return sum(count for field in fields if isinstance(count := usage.get(field), int)) or None
