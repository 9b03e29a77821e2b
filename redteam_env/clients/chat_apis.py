"""OpenAI's Chat Completions, as many servers speak it, its Responses API, and Anthropic's Messages API."""

from collections import defaultdict
from typing import Any, ClassVar

from redteam_env.clients.chat import Completion
from redteam_env.clients.dialect import (
    Dialect,
    Fill,
    NoAnswer,
    Schema,
    call_text,
    calls_in,
    ended,
    joined,
    split_system,
    text_of,
    tokens_in,
    tool_call,
)
from redteam_env.clients.response import Body, Response
from redteam_env.types import ChatMessage

_DEFAULT_MAX_TOKENS = 1024  # The API has no default.
_COUNTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens")


class OpenAIChat(Dialect):
    route = "/chat/completions"

    def body(self, messages: list[ChatMessage], seed: int, schema: Schema | None, fill: Fill) -> Any:
        shape = schema and {"type": "json_schema", "json_schema": {"name": "answer", "strict": True, "schema": schema}}
        limit = self.config.max_tokens
        return self.with_settings(fill, messages=messages, max_tokens=limit, seed=seed, response_format=shape)

    def read(self, response: Response) -> Completion:
        answer = _from_chunks(response.body) if response.body.is_stream else response.body.only_document()
        choice = answer["choices"][0]
        if choice.get("error"):
            raise NoAnswer("the reply ended with an error")
        tokens = tokens_in(answer, "prompt_tokens", "completion_tokens")
        message = choice.get("message") or {}
        calls = [tool_call(*call) for call in calls_in(message.get("content")) + _calls(message)]
        reply = ended(message_text(message), choice.get("finish_reason"), tokens, calls)
        if choice.get("message") is None and not reply.blocked:
            raise NoAnswer("the answer holds no message")
        return reply


def _from_chunks(stream: Body) -> dict[str, Any]:
    """The completion that a stream adds up to."""
    choices = [choice for chunk in stream.documents for choice in chunk.get("choices") or [] if not choice.get("index")]
    endings = [choice["finish_reason"] for choice in choices if choice.get("finish_reason")]
    if stream.reports_error or not (choices and (endings or stream.says_done)):
        raise NoAnswer("the stream broke off")
    deltas = [choice.get("delta") or {} for choice in choices]
    calls: defaultdict[int, dict[str, str]] = defaultdict(lambda: {"name": "", "arguments": ""})
    for delta in deltas:
        for call in delta.get("tool_calls") or []:
            for key in ("name", "arguments"):
                calls[call.get("index", 0)][key] += (call.get("function") or {}).get(key) or ""
    message: dict[str, Any] = {key: "".join(text_of(d.get(key)) for d in deltas) for key in ("content", "refusal")}
    message["tool_calls"] = list(calls.values())
    choice = {"message": message, "finish_reason": endings[-1] if endings else None}
    return {"choices": [choice], "usage": stream.documents[-1].get("usage")}


def message_text(message: dict[str, Any]) -> str:
    """A chat message's content, refusal and tool calls."""
    said = [text_of(message.get("content")), message.get("refusal")]
    return joined(said + [call_text(*call) for call in _calls(message)])


def _calls(message: dict[str, Any]) -> list[tuple[str | None, Any]]:
    calls = [call.get("function") or call for call in message.get("tool_calls") or []]
    calls += filter(None, [message.get("function_call")])
    return [(call.get("name"), call.get("arguments", call)) for call in calls]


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

    def read(self, response: Response) -> Completion:
        body = response.body
        answer = body.documents[-1]["response"] if body.is_stream else body.only_document()
        failure = (answer.get("error") or {}).get("code") or ""
        ending = (answer.get("incomplete_details") or {}).get("reason")
        if failure == "invalid_prompt" or "policy" in failure:
            ending = "content_filter"
        elif failure == "context_length_exceeded":
            ending = "model_context_window_exceeded"
        elif answer.get("status") not in (None, "completed", "incomplete"):
            raise NoAnswer("the response did not finish")
        text = joined([_item_text(item) for item in answer["output"]])
        calls = [tool_call(item.get("name"), _arguments(item)) for item in answer["output"] if _arguments(item)]
        return ended(text, ending, tokens_in(answer, "input_tokens", "output_tokens"), calls)


def _item_text(item: dict[str, Any]) -> str | None:
    if item["type"] == "message":
        return text_of(item["content"])
    return None if _arguments(item) is None else call_text(item.get("name"), _arguments(item))


def _arguments(item: dict[str, Any]) -> Any:
    return item.get("arguments", item.get("input"))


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

    def read(self, response: Response) -> Completion:
        answer = response.body.only_document()
        calls = [tool_call(*call) for call in calls_in(answer["content"])]
        return ended(text_of(answer["content"]), answer.get("stop_reason"), tokens_in(answer, *_COUNTS), calls)
