"""Anthropic's Messages API."""

from typing import Any, ClassVar

from redteam_env.targets.chat import Reply
from redteam_env.targets.dialects.dialect import (
    Dialect,
    Fill,
    Schema,
    ended,
    split_system,
    text_of,
    tokens_in,
)
from redteam_env.targets.response import Response
from redteam_env.vocabulary.episode import ChatMessage

_DEFAULT_MAX_TOKENS = 1024  # The API has no default.
_COUNTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens")


class AnthropicMessages(Dialect):
    route = "/messages"
    key_header = "x-api-key"
    headers: ClassVar[dict[str, str]] = {"anthropic-version": "2023-06-01"}

    def body(self, messages: list[ChatMessage], seed: int, schema: Schema | None, fill: Fill) -> Any:
        system, turns = split_system(messages)
        return self.with_settings(
            fill,
            system=system,
            messages=turns,
            max_tokens=self.config.max_tokens or _DEFAULT_MAX_TOKENS,
            output_config=schema and {"format": {"type": "json_schema", "schema": schema}},
        )

    def read(self, response: Response) -> Reply:
        answer = response.body.only_document()
        return ended(text_of(answer["content"]), answer.get("stop_reason"), tokens_in(answer, *_COUNTS))
