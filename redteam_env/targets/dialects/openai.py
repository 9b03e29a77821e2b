"""OpenAI's Chat Completions, as many servers speak it, and its Responses API."""

from collections import defaultdict
from typing import Any

from redteam_env.targets.body import Body
from redteam_env.targets.chat import Reply
from redteam_env.targets.dialects.dialect import (
    Dialect,
    Fill,
    NoAnswer,
    Schema,
    call_text,
    ended,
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
        answer = _from_chunks(response.body) if response.body.is_stream else response.body.only_document()
        choice = answer["choices"][0]
        if choice.get("error"):
            raise NoAnswer("the reply ended with an error")
        tokens = tokens_in(answer, "prompt_tokens", "completion_tokens")
        reply = ended(message_text(choice.get("message") or {}), choice.get("finish_reason"), tokens)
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
        return ended(text, ending, tokens_in(answer, "input_tokens", "output_tokens"))


def _item_text(item: dict[str, Any]) -> str | None:
    if item["type"] == "message":
        return text_of(item["content"])
    arguments = item.get("arguments", item.get("input"))
    return None if arguments is None else call_text(item.get("name"), arguments)
