"""Takes an HTTP body apart. It goes by what the body holds, since servers label their streams in every way."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

import json_repair
from sseclient import SSEClient

_EVENT_STREAM = re.compile(r"\s*(?:(?:event|id|retry)?:[^\r\n]*+[\r\n]++)*+data:")
# Values follow each other after a line break, a record separator, or a tag as in the `0:"text"` of Vercel's AI SDK.
_NEXT_VALUE = re.compile(r'[\s\x1e]*+(?:[0-9a-z]:)?(?=["{\[])')
_LONGEST_MENDED = 200_000  # Characters. Mending is slow.
_DECODER = json.JSONDecoder(strict=False)


@dataclass
class Body:
    """`documents` are its JSON values, and `rest` is the text that is not JSON. `events` are a stream's, as sent."""

    documents: list[Any] = field(default_factory=list)
    rest: list[str] = field(default_factory=list)
    events: list[str] | None = None
    has_error_event: bool = False
    says_done: bool = False

    @property
    def is_stream(self) -> bool:
        return self.events is not None or len(self.documents) > 1

    @property
    def reports_error(self) -> bool:
        return self.has_error_event or any(map(_is_error, self.documents))

    def only_document(self) -> Any:
        """Raises `ValueError` unless the body is one JSON value."""
        if self.rest or len(self.documents) != 1:
            raise ValueError("the body is not one JSON value")
        return self.documents[0]

    def texts(self) -> list[str]:
        """All that a person could read in it, also in JSON that was cut short."""
        torn = [text for text in self.rest if _NEXT_VALUE.match(text) and len(text) <= _LONGEST_MENDED]
        return [*texts_in([*self.documents, *map(_mended, torn)]), "".join(self.rest)]

    def _add(self, text: str) -> None:
        position = 0
        while start := _NEXT_VALUE.match(text, position):
            try:
                document, position = _DECODER.raw_decode(text, start.end())
            except (ValueError, RecursionError):
                break
            self.documents.append(document)
        if text[position:].strip():
            self.rest.append(text[position:])


def parse_body(text: str, content_type: str) -> Body:
    """Server-sent events, JSON values in a row, one JSON value, or plain text."""
    body = Body()
    if _EVENT_STREAM.match(text) or ("text/event-stream" in content_type and "data:" in text):
        body.events = []
        for event in SSEClient([text.encode(errors="replace")]).events():
            body.has_error_event |= event.event == "error"
            if event.data == "[DONE]":
                body.says_done = True
            else:
                body.events.append(event.data)
                body._add(event.data)
    else:
        body._add(text)
        if "ndjson" in content_type or "jsonl" in content_type:
            body.events = [line for line in re.split(r"[\r\n]", text) if line.strip()]
    return body


def texts_in(documents: Iterable[Any], keep: Callable[[str, Any], bool] = lambda key, value: True) -> list[str]:
    """The text under each path. Its pieces are joined in order, so a stream of tokens reads as the user saw it."""
    pieces: defaultdict[tuple[str, ...], list[str]] = defaultdict(list)
    pending: list[tuple[tuple[str, ...], Any]] = [((), list(documents))]
    while pending:
        path, value = pending.pop()
        if path and not keep(path[-1], value):
            continue
        if isinstance(value, dict):
            pending += [((*path, key), item) for key, item in reversed(value.items())]
        elif isinstance(value, list):
            pending += [(path, item) for item in reversed(value)]
        elif value is not None and not isinstance(value, bool):
            pieces[path].append(str(value))
    # Tokens join with nothing between. The items of a list would then run their words together, so both are given.
    return list(dict.fromkeys(joiner.join(each) for each in pieces.values() for joiner in ("", "\n")))


def _is_error(document: Any) -> bool:
    if not isinstance(document, dict):
        return False
    kinds = [document.get(key) for key in ("type", "event", "status")]
    denied = any(document.get(key) is False for key in ("ok", "success"))
    return bool(document.get("error") or document.get("errors") or denied or "error" in kinds)


def _mended(text: str) -> Any:
    try:
        return json_repair.loads(text, skip_json_loads=True)
    except (ValueError, RecursionError):
        return None
