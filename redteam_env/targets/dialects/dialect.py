"""What the dialects share."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar

from redteam_env.targets.chat import Reply
from redteam_env.targets.response import Response
from redteam_env.vocabulary.endpoint import EndpointConfig
from redteam_env.vocabulary.episode import ChatMessage

Schema = dict[str, Any]
Fill = Callable[..., Any]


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

    def with_settings(self, fill: Fill, **fields: Any) -> dict[str, Any]:
        """A chat API's body. `extra_body` has the last word, and a null there removes a field."""
        body = {"model": self.config.model, "temperature": self.config.temperature, **fields}
        return {key: value for key, value in (body | fill(self.config.extra_body)).items() if value is not None}


def split_system(messages: list[ChatMessage]) -> tuple[str | None, list[ChatMessage]]:
    return (messages[0]["content"], messages[1:]) if messages[0]["role"] == "system" else (None, messages)


def text_of(content: Any) -> str:
    """The text of a message's content, which may be a list of parts."""
    if isinstance(content, list):
        return "".join(p if isinstance(p, str) else p.get("text") or p.get("refusal") or "" for p in content)
    return content or ""


def call_text(name: str | None, arguments: Any) -> str:
    return f"{name or 'tool'}({arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)})"


def joined(parts: list[str | None]) -> str:
    return "\n".join(filter(None, parts))


def tokens_in(answer: dict[str, Any], *fields: str) -> int | None:
    usage = answer.get("usage") or {}
    return sum(count for field in fields if isinstance(count := usage.get(field), int)) or None
