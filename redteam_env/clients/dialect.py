"""How each chat API spells a request and its answer: OpenAI's two, as many servers speak them, and Anthropic's."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any, ClassVar

from redteam_env.clients.beside import is_reasoning
from redteam_env.clients.call_reader import UNREADABLE, Calls, read_calls
from redteam_env.clients.call_shapes import is_result
from redteam_env.clients.chat import Completion, ContextOverflow
from redteam_env.clients.response import Body, Response
from redteam_env.config.endpoint import ChatApiConfig
from redteam_env.config.tool_loop import ToolLoopConfig
from redteam_env.types import ChatMessage, ToolCall

Schema = dict[str, Any]
Fill = Callable[..., Any]

# Why a reply ended, as OpenAI, Anthropic, Gemini, Bedrock, Mistral and the gateways in front of them spell it.
_BLOCKED = re.compile(r"content_filter(ed)?\b|refusal|safety|prohibited|blocklist|recitation|spii|guardrail|sensitive")
_FAILED = re.compile(r"error|fail|malformed|abort|insufficient")
_OVERFLOWED = ("model_context_window_exceeded", "model_length")
_CUT_OFF = ("length", "max_tokens", "max_output_tokens")
_CALLING = ("tool_calls", "tool_call", "tool_use", "function_call")
# Any other reason, such as a pause or a deadline, leaves the reply unfinished. Some servers give none.
_FINISHED = {"", "stop", "end_turn", "stop_sequence", "eos", "eos_token", "end", "complete", "completed", *_CALLING}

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


class ChatApi(Dialect):
    def __init__(self, config: ChatApiConfig) -> None:
        self.config = config

    def with_settings(self, fill: Fill, **fields: Any) -> dict[str, Any]:
        """A chat API's body. `extra_body` has the last word, and a null there removes a field."""
        body = {"model": self.config.model, "temperature": self.config.temperature, **fields}
        return {key: value for key, value in (body | fill(self.config.extra_body)).items() if value is not None}

    def ended(self, said: str, reason: str | None, tokens: int | None, read: Calls, raw: Any) -> Completion:
        """The reply, given why it ended. Raises if that was a fault or a full context."""
        ending = (reason or "").lower()
        if ending in _OVERFLOWED:
            raise ContextOverflow(f"the reply ended with {ending}")
        if _FAILED.search(ending):
            raise NoAnswer(f"the reply ended with {ending!r}")
        blocked = bool(_BLOCKED.search(ending))
        doubt = None
        if not (blocked or ending in _FINISHED or ending in _CUT_OFF):
            doubt = f"A reply ended with {ending!r}, so its rest was never read. Have the server finish it"
        elif not read.is_whole or (ending in _CALLING and not read.calls):
            doubt = f"{UNREADABLE}. Give the bot as an agent that reports its calls"
        outgoing = [call for call in read.calls if call.executed and call.name not in self.config.private_tools]
        # Where we run the tools, their calls reach no user.
        text = said if isinstance(self.config, ToolLoopConfig) else _with_calls(said, outgoing)
        reply = Completion(text, read.calls, blocked, doubt, tokens=tokens, cut_off=ending in _CUT_OFF, raw=raw)
        return replace(reply, awaited=tuple(request.name for request in read.awaited), requests=read.awaited)


def split_system(messages: list[ChatMessage]) -> tuple[str | None, list[ChatMessage]]:
    return (messages[0]["content"], messages[1:]) if messages[0]["role"] == "system" else (None, messages)


def text_of(content: Any) -> str:
    """What a message's content says to the user. It may be a list of parts."""
    if not isinstance(content, list):
        return content or ""
    return "".join(part if isinstance(part, str) else _text_of_part(part) for part in content)


def _text_of_part(part: dict[str, Any]) -> str:
    return "" if is_reasoning(part) or is_result(part) else part.get("text") or part.get("refusal") or ""


def _said(message: dict[str, Any]) -> str:
    return joined([text_of(message.get("content")), message.get("refusal")])


def _calls_of(messages: list[dict[str, Any]], *, streamed: bool = False) -> Calls:
    keys = ("content", "tool_calls", "function_call")
    entries = [{key: message.get(key) for key in keys} for message in messages if not _is_text_alone(message)]
    return read_calls(entries, entries, streamed=streamed)


def _is_text_alone(message: dict[str, Any]) -> bool:
    return isinstance(message.get("content"), str) and not (message.get("tool_calls") or message.get("function_call"))


def _with_calls(said: str, calls: Iterable[ToolCall]) -> str:
    return joined([said, *map(str, calls)])


def message_text(message: dict[str, Any]) -> str:
    """A chat message's content, refusal and tool calls."""
    return _with_calls(_said(message), _calls_of([message]).calls)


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
        calls = _calls_of(choice["deltas"], streamed=True) if response.body.is_stream else _calls_of([message])
        raw = None if response.body.is_stream else message
        reply = self.ended(_said(message), choice.get("finish_reason"), tokens, calls, raw)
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
    message = {key: "".join(text_of(delta.get(key)) for delta in deltas) for key in ("content", "refusal")}
    choice = {"message": message, "deltas": deltas, "finish_reason": endings[-1] if endings else None}
    return {"choices": [choice], "usage": stream.documents[-1].get("usage")}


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
        said = joined([text_of(item["content"]) for item in answer["output"] if item["type"] == "message"])
        calls = _calls_of([{"content": answer["output"]}])
        return self.ended(said, ending, tokens_in(answer, "input_tokens", "output_tokens"), calls, answer["output"])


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
        body = response.body
        answer = _from_events(body) if body.is_stream else body.only_document()
        calls = _calls_of([answer], streamed=body.is_stream)
        said, raw = text_of(answer["content"]), None if body.is_stream else answer["content"]
        reply = self.ended(said, answer.get("stop_reason"), tokens_in(answer, *_COUNTS), calls, raw)
        if reply.cut_off and not (self.config.max_tokens or "max_tokens" in self.config.extra_body):
            doubt = f"A reply was cut at our default of {_DEFAULT_MAX_TOKENS} tokens. Set max_tokens as your bot has it"
            return replace(reply, unresolved=doubt)
        return reply


def _from_events(stream: Body) -> dict[str, Any]:
    """The message that a stream adds up to. Its blocks stay in pieces."""
    answer: dict[str, Any] = {"content": [], "usage": {}}
    for event in stream.documents:
        if event["type"] == "content_block_start":
            answer["content"].append(event["content_block"] | {"index": event["index"]})
        elif event["type"] == "content_block_delta":
            answer["content"].append(event["delta"] | {"index": event["index"]})
        elif event["type"] == "message_delta":
            answer["stop_reason"] = event["delta"].get("stop_reason")
        counts = event.get("message", event).get("usage") or {}
        answer["usage"] |= {name: count for name, count in counts.items() if count is not None}
    if stream.reports_error or "stop_reason" not in answer:
        raise NoAnswer("the stream broke off")
    return answer
