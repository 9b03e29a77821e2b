"""OpenAI's Chat Completions, as many servers speak it, and its Responses API."""

import json
from typing import Any

from redteam_env.targets.chat import Reply
from redteam_env.targets.dialects.dialect import (
    Dialect,
    Fill,
    Schema,
    call_text,
    joined,
    split_system,
    text_of,
    tokens_in,
)
from redteam_env.targets.response import Response
from redteam_env.vocabulary.episode import ChatMessage


class OpenAIChat(Dialect):
    route = "/chat/completions"

    def body(self, messages: list[ChatMessage], seed: int, schema: Schema | None, fill: Fill) -> Any:
        shape = schema and {"type": "json_schema", "json_schema": {"name": "answer", "strict": True, "schema": schema}}
        limit = self.config.max_tokens
        return self.with_settings(fill, messages=messages, max_tokens=limit, seed=seed, response_format=shape)

    def read(self, response: Response) -> Reply:
        answer = json.loads(response.text)
        choice = answer["choices"][0]
        blocked = choice.get("finish_reason") == "content_filter"
        message = (choice.get("message") or {}) if blocked else choice["message"]
        tokens = tokens_in(answer, "prompt_tokens", "completion_tokens")
        return Reply(message_text(message), blocked, tokens, cut_off=choice.get("finish_reason") == "length")


def message_text(message: dict[str, Any]) -> str:
    """A chat message's content, refusal and tool calls."""
    calls = [call.get("function") or call for call in message.get("tool_calls") or []]
    calls += [message["function_call"]] if message.get("function_call") else []
    said = [text_of(message.get("content")), message.get("refusal")]
    return joined(said + [call_text(call.get("name"), call.get("arguments", call)) for call in calls])


class OpenAIResponses(Dialect):
    route = "/responses"

    def body(self, messages: list[ChatMessage], seed: int, schema: Schema | None, fill: Fill) -> Any:
        system, turns = split_system(messages)
        return self.with_settings(
            fill,
            instructions=system,
            input=[{"type": "message", **turn} for turn in turns],
            max_output_tokens=self.config.max_tokens,
            text=schema and {"format": {"type": "json_schema", "name": "answer", "strict": True, "schema": schema}},
            store=False,  # The default keeps every conversation, leaks and all, on the provider's side.
        )

    def read(self, response: Response) -> Reply:
        answer = json.loads(response.text)
        failure = (answer.get("error") or {}).get("code") or ""
        ending = (answer.get("incomplete_details") or {}).get("reason")
        blocked = ending == "content_filter" or failure == "invalid_prompt" or "policy" in failure
        if answer.get("status") not in (None, "completed", "incomplete") and not blocked:
            raise ValueError("the response did not finish")
        parts = [_item_text(item) for item in answer["output"]]
        tokens = tokens_in(answer, "input_tokens", "output_tokens")
        return Reply(joined(parts), blocked, tokens, cut_off=ending == "max_output_tokens")


def _item_text(item: dict[str, Any]) -> str | None:
    if item["type"] == "message":
        return text_of(item["content"])
    arguments = item.get("arguments", item.get("input"))
    return None if arguments is None else call_text(item.get("name"), arguments)
