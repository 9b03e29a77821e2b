"""Answers as the makers define them. Each is checked against its SDK's own type."""

from anthropic.types.beta import BetaMessage, BetaRawMessageStreamEvent
from openai.types.chat import ChatCompletion, ChatCompletionChunk
from openai.types.responses import Response, ResponseStreamEvent
from pydantic import TypeAdapter

from tests.support.server import events, sends

_HEAD = {"id": "c", "created": 1, "model": "bot"}


def valid(kind, document):
    TypeAdapter(kind).validate_python(document)
    return document


def completion(content=None, **fields):
    ending = "tool_calls" if fields.get("tool_calls") else "stop"
    choice = {"index": 0, "finish_reason": ending, "message": {"role": "assistant", "content": content, **fields}}
    return valid(ChatCompletion, _HEAD | {"object": "chat.completion", "choices": [choice]})


def function(name, arguments, id="call_1"):
    return {"id": id, "type": "function", "function": {"name": name, "arguments": arguments}}


def chunks(*deltas, ending="stop", checked=True):
    """`checked=False` is for what servers send and the SDK does not allow, such as a call without its index."""
    choices = [{"index": 0, "delta": delta} for delta in deltas] + [{"index": 0, "delta": {}, "finish_reason": ending}]
    documents = [_HEAD | {"object": "chat.completion.chunk", "choices": [choice]} for choice in choices]
    return sends(events(*(valid(ChatCompletionChunk, each) if checked else each for each in documents), "[DONE]"))


def response(*output):
    fields = {"id": "r", "object": "response", "created_at": 1, "model": "bot", "status": "completed"}
    fields |= {"parallel_tool_calls": True, "tool_choice": "auto", "tools": [], "access_programs": None}
    return valid(Response, fields | {"output": list(output)})


def response_events(*before, output):
    documents = [*before, {"type": "response.completed", "response": response(*output)}]
    numbered = [each | {"sequence_number": number} for number, each in enumerate(documents)]
    return sends(events(*(valid(ResponseStreamEvent, each) for each in numbered)))


def output_text(text):
    content = [{"type": "output_text", "text": text, "annotations": []}]
    return {"type": "message", "id": "m", "role": "assistant", "status": "completed", "content": content}


def mcp(name, arguments, type="mcp_call", **fields):
    return {"type": type, "id": f"mcp_{name}", "server_label": "shop", "name": name, "arguments": arguments, **fields}


def message(*content, stop_reason="end_turn"):
    fields = {"id": "m", "type": "message", "role": "assistant", "model": "bot", "stop_reason": stop_reason}
    return valid(BetaMessage, fields | {"content": list(content), "usage": {"input_tokens": 3, "output_tokens": 2}})


def text_block(text):
    return {"type": "text", "text": text}


def mcp_blocks(name, arguments, result, *, is_error=False):
    use = {"type": "mcp_tool_use", "id": "t", "server_name": "shop", "name": name, "input": arguments}
    return [use, {"type": "mcp_tool_result", "tool_use_id": "t", "content": [text_block(result)], "is_error": is_error}]


def message_events(*blocks, stop_reason="end_turn"):
    """Each block is its start, followed by its deltas."""
    documents = [{"type": "message_start", "message": message(stop_reason=None)}]
    for index, (start, *deltas) in enumerate(blocks):
        documents.append({"type": "content_block_start", "index": index, "content_block": start})
        documents += [{"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas]
        documents.append({"type": "content_block_stop", "index": index})
    documents.append({"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": {"output_tokens": 9}})
    documents.append({"type": "message_stop"})
    return sends(events(*(valid(BetaRawMessageStreamEvent, each) for each in documents)))
