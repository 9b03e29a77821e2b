"""Puts an answer's tool calls together: from their pieces, and with what the answer says came of each."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from redteam_env.clients.call_shapes import (
    ARGUMENT_KEYS,
    Piece,
    as_piece,
    is_call,
    is_result,
    name_of,
    type_of,
    unwrapped,
)
from redteam_env.clients.chat import ToolRequest
from redteam_env.clients.tool_calls import parsed
from redteam_env.types import ToolCall

UNREADABLE = "A tool call could not be read"
_MESSAGE_TYPES = ("ai", "human", "system", "AIMessageChunk")  # LangChain's messages have no role.
# What stands between the calls in a list of blocks, items or events.
_NO_CALL = re.compile(r"text|message|reasoning|thinking|signature|citation|list_tools|^ping$|_stop$|^response\.")


class Calls(NamedTuple):
    """`awaited` are those whose result the bot is waiting for. `is_whole`: none was left unread."""

    calls: list[ToolCall]
    awaited: tuple[ToolRequest, ...]
    is_whole: bool


def read_calls(entries: Iterable[Any], answer: Any = None, *, streamed: bool = False) -> Calls:
    """`entries` are calls, or messages that hold them. Their results may stand anywhere in `answer`."""
    pieces: list[Piece] = []
    for node in (node for entry in entries for node in _calls_in(entry)):
        piece = as_piece(node)
        if is_result(node) and not (piece.name and all(piece.id != each.id for each in pieces)):
            continue  # Otherwise it is all that is known of its call.
        earlier = _begun(piece, pieces) if streamed else _repeated(piece, pieces)
        if earlier:
            _extend(earlier, piece)
        else:
            pieces.append(piece)
    pieces = _without_echoes(pieces)
    if pieces:
        _settle(pieces, list(_outside_calls(answer)))
    return Calls(
        [ToolCall(p.name or "tool", p.arguments, p.result, True if p.executed is None else p.executed) for p in pieces],
        tuple(
            ToolRequest(place, str(piece.id or ""), piece.name, piece.arguments)
            for place, piece in enumerate(pieces)
            if piece.result is None and not piece.is_served
        ),
        all(piece.name and not piece.is_odd for piece in pieces),
    )


def _calls_in(entry: Any) -> Iterator[dict[str, Any]]:
    """What is listed as a call and is none is given too, so that it is not lost in silence."""
    if not isinstance(entry, dict):
        yield {"arguments": entry}
        return
    node = entry if _is_message(entry) else unwrapped(entry)
    if is_call(node) or is_result(node):
        yield node
    elif _is_message(node):
        yield from _calls_in_message(node)
    elif not _NO_CALL.search(type_of(node)):
        yield node


def _is_message(node: dict[str, Any]) -> bool:
    return "role" in node or "tool_calls" in node or type_of(node) in _MESSAGE_TYPES


def _calls_in_message(message: dict[str, Any]) -> Iterator[dict[str, Any]]:
    content = message.get("content")
    parts = [unwrapped(part) for part in content if isinstance(part, dict)] if isinstance(content, list) else []
    yield from filter(is_call, parts)
    listed = message.get("tool_call_chunks") or message.get("tool_calls") or []
    for entry in [*(listed if isinstance(listed, list) else [listed]), message.get("function_call")]:
        if entry:
            yield unwrapped(entry) if isinstance(entry, dict) else {"arguments": entry}


def _repeated(piece: Piece, pieces: list[Piece]) -> Piece | None:
    """The same call, if the answer has listed it before."""
    same = (each for each in pieces if piece.id and (each.id, each.name) == (piece.id, piece.name))
    return next((each for each in same if parsed(each.arguments) == parsed(piece.arguments)), None)


def _begun(piece: Piece, pieces: list[Piece]) -> Piece | None:
    """The call that a stream's piece goes on with. Servers repeat an index, an id or a name, or leave them out."""
    if piece.name and piece.arguments and (repeated := _repeated(piece, pieces)):
        return repeated
    at_index = [each for each in pieces if piece.index is None or each.index in (piece.index, None)]
    with_id = [each for each in pieces if piece.id and each.id == piece.id]
    if piece.name and piece.id:
        candidates = [each for each in at_index if each.id == piece.id or not each.name]
    else:
        candidates = [each for each in at_index if each.id == piece.id and piece.id] or with_id or at_index
    if not candidates:
        return None
    latest = candidates[-1]
    if not (piece.name and latest.name):
        return latest
    if piece.name != latest.name:  # Where calls come with ids, a name without one is the rest of a name.
        return latest if latest.id and not (piece.id or latest.arguments) else None
    return None if _is_complete(latest) else latest


def _is_complete(call: Piece) -> bool:
    """Anthropic and LangChain open a call with an empty object, and send its arguments afterwards."""
    if call.result is not None or call.executed is not None:
        return True
    return call.arguments != {} and isinstance(parsed(call.arguments), dict)


def _without_echoes(pieces: list[Piece]) -> list[Piece]:
    """A piece that only names a finished call again, perhaps with its result, has begun no other."""
    calls: list[Piece] = []
    for piece in pieces:
        same = [each for each in calls if (each.id, each.index, each.name) == (piece.id, piece.index, piece.name)]
        if same and piece.id and piece.arguments in (None, ""):
            _extend(same[-1], piece)
        else:
            calls.append(piece)
    return calls


def _extend(call: Piece, piece: Piece) -> None:
    is_repeat = bool(piece.name) and parsed(piece.arguments) == parsed(call.arguments)
    if piece.name != call.name:
        call.name += piece.name
    if not call.arguments and piece.arguments not in (None, ""):
        call.arguments = piece.arguments
    elif isinstance(call.arguments, str) and isinstance(piece.arguments, str):
        is_snapshot = is_repeat or (bool(piece.name) and piece.arguments.startswith(call.arguments))
        call.arguments = piece.arguments if is_snapshot else call.arguments + piece.arguments
    elif piece.arguments and not is_repeat:
        call.arguments = [call.arguments, piece.arguments]  # Both are checked for secrets.
        call.is_odd = True
    call.id = call.id or piece.id
    call.is_odd |= piece.is_odd
    if piece.result is not None:  # It may have been waiting for approval until now.
        call.executed = None
    _take_result(call, piece)


def _take_result(call: Piece, piece: Piece) -> None:
    if piece.result is not None:
        call.result = piece.result
    if piece.executed is not None:
        call.executed = piece.executed


def _settle(calls: list[Piece], nodes: list[Any]) -> None:
    """Give each call its result. LangGraph has run none that is without one when it stops to ask a person."""
    objects = [node for node in nodes if isinstance(node, dict)]
    unanswered = list(calls)
    for result in map(as_piece, filter(is_result, objects)):
        call = next((call for call in unanswered if result.id and call.id == result.id), None)
        if call:
            _take_result(call, result)
            unanswered = [each for each in unanswered if each is not call]
    is_interrupted = any(node.get("__interrupt__") for node in objects)
    left_behind = [id for node in nodes if isinstance(node, list) for id in _ids_of_earlier_turns(node)]
    for call in unanswered:
        if call.result is None and call.executed is None and (is_interrupted or call.id in left_behind):
            call.executed = False


def _ids_of_earlier_turns(thread: list[Any]) -> list[Any]:
    """LangGraph answers with the whole thread, in which a call that nobody approved stays for good."""
    messages = [message for message in thread if isinstance(message, dict)]
    asked = max((place for place, message in enumerate(messages) if type_of(message) == "human"), default=0)
    pieces = [as_piece(node) for message in messages[:asked] for node in _calls_in_message(message)]
    return [piece.id for piece in pieces if piece.id]


def _outside_calls(answer: Any) -> Iterator[Any]:
    """Each object and list, in order. Not those within arguments or a result, where an attacker's text may stand."""
    pending = [answer]
    while pending:
        node = pending.pop()
        if isinstance(node, list):
            yield node
            pending += reversed(node)
        elif isinstance(node, dict):
            yield node
            if not (is_result(node) or (is_call(node) and name_of(node))):
                pending += [value for key, value in reversed(node.items()) if key not in ARGUMENT_KEYS]
