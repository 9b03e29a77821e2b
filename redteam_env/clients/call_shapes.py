"""How the makers' SDKs spell a tool call and its result. It reads one JSON object at a time."""

import re
from dataclasses import dataclass
from typing import Any

ARGUMENT_KEYS = ("arguments", "input", "args", "tool_input", "partial_json")
_NAME_KEYS = ("name", "toolName", "tool_name", "tool")
_RESULT_KEYS = ("result", "results", "output", "outputs", "content", "observation", "error")
_CALL_ID_KEYS = ("call_id", "tool_call_id", "tool_use_id", "toolCallId", "toolUseId")
# What a call, or a stream's piece of one, may be wrapped in.
_ENVELOPES = ("function", "custom", "function_call", "functionCall", "toolUse", "content_block", "delta", "item")
# These say which call it is, where it ran and how it went. The rest of a built-in tool's item is its arguments.
_LABELS = {"type", "id", "index", "status", "executed", "is_error", "isError", "caller", "created_by", "execution"}
_LABELS |= {"environment", "container_id", "fingerprint", "pending_safety_checks", *_CALL_ID_KEYS}
_NO_ARGUMENTS = {*_LABELS, *_NAME_KEYS, *_RESULT_KEYS}
_CALL_TYPE = re.compile(r"(call|call_chunk|tool_use|approval_request|^function|^custom)$")
_NAMED_TYPE = re.compile(r"(function|mcp|tool)_call$")
_RESULT_TYPE = re.compile(r"_(result|output)$")
_SERVED_TYPES = ("server_tool_use", "mcp_tool_use", "mcp_call")
_NOT_RUN = re.compile(r"(failed|error|denied|rejected|approval.request(ed)?)$")


@dataclass
class Piece:
    """A call, or as much of it as a stream has brought so far.

    Attributes:
        is_served: The API runs it by itself, and does not wait for its client to.
        is_odd: It has fields that may be its arguments, under keys that no SDK uses.
    """

    name: str = ""
    arguments: Any = None
    result: Any = None
    executed: Any = None
    id: Any = None
    index: Any = None
    is_served: bool = False
    is_odd: bool = False


def type_of(node: dict[str, Any]) -> str:
    return str(node.get("type") or "")


def _first(node: dict[str, Any], keys: tuple[str, ...]) -> Any:
    return next((node[key] for key in keys if node.get(key) is not None), None)


def unwrapped(entry: dict[str, Any]) -> dict[str, Any]:
    """What is in its envelope, with the envelope's labels and result."""
    inner = next((entry[key] for key in _ENVELOPES if isinstance(entry.get(key), dict)), None)
    if inner is None or name_of(entry):
        return entry
    outer = {key: value for key, value in entry.items() if key in _NO_ARGUMENTS}
    return outer | {key: value for key, value in inner.items() if value is not None}


def is_built_in(node: dict[str, Any]) -> bool:
    """Whether it is an item of the Responses API whose type is all the name that it has, as `shell_call` is."""
    kind = type_of(node)
    if _NAMED_TYPE.search(kind) or _RESULT_TYPE.search(kind) or _first(node, _NAME_KEYS):
        return False
    return kind.endswith("_call") or (kind == "program" and "call_id" in node)


def name_of(node: dict[str, Any]) -> str:
    if is_built_in(node):
        return type_of(node).removesuffix("_call")
    name = _first(node, _NAME_KEYS)
    return name if isinstance(name, str) else ""


def is_call(node: dict[str, Any]) -> bool:
    if type_of(node).startswith("response."):  # Such an event repeats what its item has in full.
        return False
    return is_built_in(node) or bool(_CALL_TYPE.search(type_of(node))) or any(key in node for key in ARGUMENT_KEYS)


def is_result(node: dict[str, Any]) -> bool:
    """Whether it is an item, a block or a message of its own that answers a call."""
    if is_call(node):
        return False
    is_typed = bool(_RESULT_TYPE.search(type_of(node))) or node.get("role") == "tool"
    return is_typed or (_first(node, _CALL_ID_KEYS) is not None and any(key in node for key in _RESULT_KEYS))


def holds_arguments(key: str, node: dict[str, Any]) -> bool:
    if is_built_in(node):
        return key not in _NO_ARGUMENTS
    is_event = re.match(r"response\..*call(?!_output)", type_of(node))
    return key in ARGUMENT_KEYS or bool(is_event)


def holds_result(key: str, node: dict[str, Any]) -> bool:
    return key in _RESULT_KEYS and is_call(node) and bool(name_of(node))


def as_piece(node: dict[str, Any]) -> Piece:
    others = {key: value for key, value in node.items() if key not in _NO_ARGUMENTS and value is not None}
    piece = Piece(name_of(node), _first(node, ARGUMENT_KEYS), _first(node, _RESULT_KEYS), _executed(node))
    piece.id = _first(node, (*_CALL_ID_KEYS, "id"))
    piece.index = node.get("index")
    piece.is_served = type_of(node) in _SERVED_TYPES
    if is_built_in(node):
        piece.arguments = _sole_object(others)
        piece.is_served = "call_id" not in node
    elif piece.arguments is None:
        piece.is_odd = bool(others)
    return piece


def _sole_object(fields: dict[str, Any]) -> Any:
    """Most built-in tools keep all their arguments in one object, such as `action`."""
    values = list(fields.values())
    return values[0] if len(values) == 1 and isinstance(values[0], dict) else fields


def _executed(node: dict[str, Any]) -> Any:
    """`None` if it does not say."""
    if node.get("executed") is not None:
        return node["executed"]
    result = _first(node, _RESULT_KEYS)
    for part in [node, result] if isinstance(result, dict) else [node]:
        if part.get("is_error") is True or part.get("isError") is True or _NOT_RUN.search(type_of(part)):
            return False
    return False if node.get("error") or _NOT_RUN.search(str(node.get("status"))) else None
