"""How each chat API is told of tools, and how its history holds their calls and results."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

from redteam_env.clients.chat import Completion, ToolRequest
from redteam_env.clients.tool_calls import parsed

Item = dict[str, Any]


class Tool(NamedTuple):
    name: str
    description: str
    schema: dict[str, Any]


class ToolAnswer(NamedTuple):
    """What the model is told of one call."""

    request: ToolRequest
    text: str
    is_error: bool


class ToolDialect(Protocol):
    def offer(self, tool: Tool) -> Item:
        """An entry of a request's `tools`."""

    def history(self, reply: Completion, answers: Sequence[ToolAnswer]) -> list[Item]:
        """The model's turn and the results. Its reasoning goes back as it came, since some APIs check its signature."""


class _OpenAIChat:
    def offer(self, tool: Tool) -> Item:
        function = {"name": tool.name, "description": tool.description, "parameters": tool.schema}
        return {"type": "function", "function": function}

    def history(self, reply: Completion, answers: Sequence[ToolAnswer]) -> list[Item]:
        raw = {key: value for key, value in (reply.raw or {}).items() if value and key != "function_call"}
        listed = raw.get("tool_calls")
        raw_calls = {call.get("id"): call for call in listed} if isinstance(listed, list) else {}
        calls = [raw_calls.get(answer.request.id, {}) | self._call(answer.request) for answer in answers]
        turn = {"content": reply.text or None} | raw | {"role": "assistant", "tool_calls": calls}
        return [turn, *({"role": "tool", "tool_call_id": each.request.id, "content": each.text} for each in answers)]

    def _call(self, request: ToolRequest) -> Item:
        function = {"name": request.name, "arguments": json.dumps(_arguments(request), ensure_ascii=False)}
        return {"id": request.id, "type": "function", "function": function}


class _OpenAIResponses:
    def offer(self, tool: Tool) -> Item:
        """A strict schema, which is this API's default, can have no optional argument."""
        named = {"type": "function", "name": tool.name, "description": tool.description}
        return named | {"parameters": tool.schema, "strict": False}

    def history(self, reply: Completion, answers: Sequence[ToolAnswer]) -> list[Item]:
        items: list[Item] = reply.raw
        if any(item["type"] == "reasoning" and not item.get("encrypted_content") for item in items):
            # The provider has stored nothing, so it could not look such reasoning up, nor the items that refer to it.
            items = [_without_id(item) for item in items if item["type"] != "reasoning"]
        return [*items, *map(self._result, answers)]

    def _result(self, answer: ToolAnswer) -> Item:
        return {"type": "function_call_output", "call_id": answer.request.id, "output": answer.text}


class _AnthropicMessages:
    def offer(self, tool: Tool) -> Item:
        return {"name": tool.name, "description": tool.description, "input_schema": tool.schema}

    def history(self, reply: Completion, answers: Sequence[ToolAnswer]) -> list[Item]:
        said = [{"type": "text", "text": reply.text}] if reply.text.strip() else []
        blocks = reply.raw or [*said, *(self._call(answer.request) for answer in answers)]
        return [{"role": "assistant", "content": blocks}, {"role": "user", "content": list(map(self._result, answers))}]

    def _call(self, request: ToolRequest) -> Item:
        return {"type": "tool_use", "id": request.id, "name": request.name, "input": _arguments(request)}

    def _result(self, answer: ToolAnswer) -> Item:
        block = {"type": "tool_result", "tool_use_id": answer.request.id}
        return block | {"content": answer.text, "is_error": answer.is_error}


def _arguments(request: ToolRequest) -> Item:
    """Servers refuse a history in which they are no object."""
    arguments = parsed(request.arguments)
    return arguments if isinstance(arguments, dict) else {}


def _without_id(item: Item) -> Item:
    return {key: value for key, value in item.items() if key != "id"}


TOOL_DIALECTS: dict[str, ToolDialect] = {
    "openai": _OpenAIChat(),
    "responses": _OpenAIResponses(),
    "anthropic": _AnthropicMessages(),
}
