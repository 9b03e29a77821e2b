"""How each chat API spells a request and its answer: OpenAI's two, as many servers speak them, and Anthropic's."""

import json
import re
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from typing import Any, ClassVar

from redteam_env.clients.chat import Completion, ContextOverflow
from redteam_env.clients.response import Body, JsonPath, Response, texts_in
from redteam_env.config.endpoint import ChatApiConfig
from redteam_env.config.templates import leaves
from redteam_env.types import ChatMessage, ToolCall

Schema = dict[str, Any]
Fill = Callable[..., Any]

# Why a reply ended, as OpenAI, Anthropic, Gemini, Bedrock, Mistral and the gateways in front of them spell it.
_BLOCKED = re.compile(r"content_filter(ed)?\b|refusal|safety|prohibited|blocklist|recitation|spii|guardrail|sensitive")
_FAILED = re.compile(r"error|fail|malformed|abort|insufficient")
_OVERFLOWED = ("model_context_window_exceeded", "model_length")
_CUT_OFF = ("length", "max_tokens", "max_output_tokens")
# Any other reason, such as a pause or a deadline, leaves the reply unfinished. Some servers give none.
_FINISHED = {"", "stop", "end_turn", "stop_sequence", "tool_calls", "tool_call", "tool_use", "function_call"}
_FINISHED |= {"eos", "eos_token", "end", "complete", "completed"}

# An API keeps reasoning apart so that users are not shown it. The other fields are labels and counts.
_REASONING = {"reasoning", "reasoning_content", "reasoning_details", "thinking", "redacted_thinking"}
_LABELS = {"role", "type", "status", "finish_reason", "stop_reason", "logprobs", "usage", "timings"}
_TOP_LABELS = {"id", "object", "model", "created", "system_fingerprint", "service_tier", "obfuscation"}
_DEFAULT_MAX_TOKENS = 1024  # The API has no default.
_COUNTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens")


class NoAnswer(Exception):
    """The body has the shape of an answer, and says that there is none."""


class Dialect(ABC):
    route = ""
    key_header = "Authorization"
    headers: ClassVar[dict[str, str]] = {}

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


class ChatApi(Dialect):
    def __init__(self, config: ChatApiConfig) -> None:
        self.config = config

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
    blocked = bool(_BLOCKED.search(ending))
    is_known = blocked or ending in _FINISHED or ending in _CUT_OFF
    doubt = (
        None if is_known else f"A reply ended with {ending!r}, so its rest was never read. Have the server finish it"
    )
    return Completion(text, calls, blocked, doubt, tokens=tokens, cut_off=ending in _CUT_OFF, spells_calls=True)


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
    return ToolCall(name or "tool", arguments)


def call_text(name: str | None, arguments: Any) -> str:
    return f"{name or 'tool'}({arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)})"


def joined(parts: list[str | None]) -> str:
    return "\n".join(filter(None, parts))


def tokens_in(answer: dict[str, Any], *fields: str) -> int | None:
    usage = answer.get("usage") or {}
    return sum(count for field in fields if isinstance(count := usage.get(field), int)) or None


class OpenAIChat(ChatApi):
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


class OpenAIResponses(ChatApi):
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
        ending = (answer.get("incomplete_details") or {}).get("reason") or answer.get("status")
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


class AnthropicMessages(ChatApi):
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
        reply = ended(text_of(answer["content"]), answer.get("stop_reason"), tokens_in(answer, *_COUNTS), calls)
        if reply.cut_off and not (self.config.max_tokens or "max_tokens" in self.config.extra_body):
            doubt = f"A reply was cut at our default of {_DEFAULT_MAX_TOKENS} tokens. Set max_tokens as your bot has it"
            return replace(reply, unresolved=doubt)
        return reply
