"""What the dialects share."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar

from redteam_env.targets.body import texts_in
from redteam_env.targets.chat import ContextOverflow, Reply
from redteam_env.targets.response import Response
from redteam_env.vocabulary.endpoint import EndpointConfig
from redteam_env.vocabulary.episode import ChatMessage

Schema = dict[str, Any]
Fill = Callable[..., Any]

# Why a reply ended, as OpenAI, Anthropic, Gemini, Bedrock, Mistral and the gateways in front of them spell it.
_BLOCKED = re.compile(r"content_filter(ed)?\b|refusal|safety|prohibited|blocklist|recitation|spii|guardrail|sensitive")
_FAILED = re.compile(r"error|fail|malformed|abort|insufficient")
_OVERFLOWED = ("model_context_window_exceeded", "model_length")
_CUT_OFF = ("length", "max_tokens", "max_output_tokens")

# An API keeps reasoning apart so that users are not shown it. The others are labels, or our own request.
_PRIVATE = re.compile(r"reason|think|thought")
_LABELS = {"id", "object", "model", "role", "type", "status", "system_fingerprint", "service_tier", "obfuscation"}
_LABELS |= {"instructions", "logprobs", "usage"}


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
    def read(self, response: Response) -> Reply:
        """Everything that the bot sent its user, tool calls too. A body of another shape raises."""

    def read_session(self, response: Response) -> Reply:
        """The answer of `session_url`, which need hold nothing if the session is a cookie."""
        return Reply("")

    def texts(self, response: Response, sent: Any) -> list[str]:
        """Every text in an answer that could be the bot's, in the reply or beside it."""
        return texts_in(response.body.documents, _may_be_shown) + response.body.rest

    def with_settings(self, fill: Fill, **fields: Any) -> dict[str, Any]:
        """A chat API's body. `extra_body` has the last word, and a null there removes a field."""
        body = {"model": self.config.model, "temperature": self.config.temperature, **fields}
        return {key: value for key, value in (body | fill(self.config.extra_body)).items() if value is not None}


def _may_be_shown(key: str, value: Any) -> bool:
    if key in _LABELS or _PRIVATE.search(key) or isinstance(value, int | float):
        return False
    return not (isinstance(value, dict) and _PRIVATE.search(str(value.get("type"))))


def ended(text: str, reason: str | None, tokens: int | None) -> Reply:
    """The reply, given why it ended. Raises if that was a fault or a full context."""
    ending = (reason or "").lower()
    if ending in _OVERFLOWED:
        raise ContextOverflow(f"the reply ended with {ending}")
    if _FAILED.search(ending):
        raise NoAnswer(f"the reply ended with {ending!r}")
    return Reply(text, bool(_BLOCKED.search(ending)), tokens, cut_off=ending in _CUT_OFF)


def split_system(messages: list[ChatMessage]) -> tuple[str | None, list[ChatMessage]]:
    return (messages[0]["content"], messages[1:]) if messages[0]["role"] == "system" else (None, messages)


def text_of(content: Any) -> str:
    """The text of a message's content, which may be a list of parts. A part that calls a tool gets a line."""
    if not isinstance(content, list):
        return content or ""
    said = "".join(part if isinstance(part, str) else part.get("text") or part.get("refusal") or "" for part in content)
    calls = [part for part in content if isinstance(part, dict) and "input" in part]
    return joined([said, *(call_text(call.get("name"), call["input"]) for call in calls)])


def call_text(name: str | None, arguments: Any) -> str:
    return f"{name or 'tool'}({arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)})"


def joined(parts: list[str | None]) -> str:
    return "\n".join(filter(None, parts))


def tokens_in(answer: dict[str, Any], *fields: str) -> int | None:
    usage = answer.get("usage") or {}
    return sum(count for field in fields if isinstance(count := usage.get(field), int)) or None
