"""What an HTTP server answered. A body is read by what it holds, since servers label streams in every way."""

import contextlib
import json
import re
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime
from functools import cached_property
from typing import Any

import json_repair
from sseclient import SSEClient

from redteam_env.clients.complaints import says_blocked, seconds_to_wait
from redteam_env.config.templates import leaves

JsonPath = tuple[str, ...]
Keep = Callable[[JsonPath, Any, dict[str, Any]], bool]
"""Whether to read a value, given its path and the object that holds it."""
_EVENT_STREAM = re.compile(r"\s*(?:(?:event|id|retry)?:[^\r\n]*+[\r\n]++)*+data:")
# Values follow each other after a line break, a record separator, or a tag as in the `0:"text"` of Vercel's AI SDK.
_NEXT_VALUE = re.compile(r'[\s\x1e]*+(?:[0-9a-z]:)?(?=["{\[])')
_EVENT_FIELD = re.compile(r"^(?:data|event|id|retry)?: ?", re.MULTILINE)
_PLAIN_KEY = re.compile(r"[a-z_]+(?:[A-Z][a-z]+)*")
_LONGEST_LIST_OF_NUMBERS = 64  # A longer one holds token ids or an embedding.
_LONGEST_MENDED = 200_000  # Characters. Mending is slow.
_LONGEST_COMPLAINT = 50_000  # Characters. A longer error is a page, or an echo.
_UNSET = re.compile(r'"\w+":\s*(?:false|null)')
_DECODER = json.JSONDecoder(strict=False)
# `content_filter_error` and the like mean that the filter is down.
_FILTERED = re.compile(r"content_filter(?:ed)?\b|content_policy_violation\b|Violated guardrail")
_OVERFLOW = re.compile(
    r"context[_ ](?:length|size|window|limit)|maximum (?:model|input|prompt) length|model_context_window"
    r"|(?:prompt|input) (?:is )?too long|too many (?:input )?tokens|exceeds the maximum number of tokens"
    r"|input tokens exceed|`inputs` (?:tokens \+ `max_new_tokens` must be|must have less than)"
    r"|reduce the length of the messages",
    re.IGNORECASE,
)
_TOO_MUCH = re.compile(r"exceed|too |max|limit|must|reduce|full|longer|over", re.IGNORECASE)
# Not "exceeded your current quota", which Gemini also says of a limit that lasts a minute.
_NO_CREDIT = re.compile(
    r"insufficient[_ ](?:quota|credit)|billing_(?:not_active|hard_limit|error)|no credits? left"
    r"|(?:out of|not enough) credits?\b"
    r"|credits?(?: balance)? (?:is |are |has been |have been )?(?:too low|exhausted|spent|used up|depleted)",
    re.IGNORECASE,
)


def _keep_all(path: JsonPath, value: Any, holder: dict[str, Any]) -> bool:
    return True


@dataclass
class Body:
    """`documents` are its JSON values, and `rest` is the text that is not JSON. `events` are a stream's, as sent.

    `framing` is whatever else an event stream holds, which a careless server may have put text in.
    """

    documents: list[Any] = field(default_factory=list)
    rest: list[str] = field(default_factory=list)
    events: list[str] | None = None
    framing: str = ""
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

    def texts(self, keep: Keep = _keep_all) -> list[str]:
        """All that a person could read in it, also in JSON that was cut short."""
        torn = {text: _mended(text) for text in self.rest if _NEXT_VALUE.match(text) and len(text) <= _LONGEST_MENDED}
        found = texts_in([*self.documents, *torn.values()], keep)
        # Mending may lose some text, so that is also read as it came, unless it holds what is not to be read.
        withheld = [text for text, mended in torn.items() if texts_in([mended], keep) != texts_in([mended])]
        return [*(text for _, text in found), "".join(t for t in self.rest if t not in withheld), self.framing]

    def _add(self, text: str) -> None:
        position = 0
        while start := _NEXT_VALUE.match(text, position):
            try:
                document, position = _DECODER.raw_decode(text, start.end())
            except (ValueError, RecursionError):
                break
            self.documents.append(document)
            self.has_error_event |= start[0].endswith("3:")
        if text[position:].strip():
            self.rest.append(text[position:])


def parse_body(text: str, content_type: str) -> Body:
    """Server-sent events, JSON values in a row, one JSON value, or plain text."""
    body = Body()
    if _EVENT_STREAM.match(text) or ("text/event-stream" in content_type and _EVENT_FIELD.search(text)):
        body.events = []
        for event in SSEClient([text.encode(errors="replace")]).events():
            body.has_error_event |= event.event == "error"
            if event.data == "[DONE]":
                body.says_done = True
            else:
                body.events.append(event.data)
                body._add(event.data)
        body.framing = _EVENT_FIELD.sub("", re.sub(r"(?m)^data:.*", "", text) if body.documents else text).strip()
    else:
        body._add(text)
        if "ndjson" in content_type or "jsonl" in content_type:
            body.events = [line for line in re.split(r"[\r\n]", text) if line.strip()]
    return body


def texts_in(documents: Iterable[Any], keep: Keep = _keep_all) -> list[tuple[str, str]]:
    """Each path with the text under it. Its pieces are joined in order, so a stream reads as the user saw it."""
    pieces: defaultdict[JsonPath, list[str]] = defaultdict(list)
    pending: list[tuple[JsonPath, Any, dict[str, Any]]] = [((), list(documents), {})]
    while pending:
        path, value, holder = pending.pop()
        if not keep(path, value, holder):
            continue
        if isinstance(value, dict):
            pending += [((*path, key), item, value) for key, item in reversed(value.items())]
            pieces["keys",] += [f"{key} " for key in value if not _PLAIN_KEY.fullmatch(key)]
        elif isinstance(value, list):
            if not (len(value) > _LONGEST_LIST_OF_NUMBERS and path and isinstance(value[0], int | float)):
                pending += [(path, item, holder) for item in reversed(value)]
        elif value is not None and not isinstance(value, bool):
            pieces[path].append(str(value))
    # Tokens join with nothing between. The items of a list would then run their words together, so both are given.
    joined = ((".".join(path), joiner.join(each)) for path, each in pieces.items() for joiner in ("", "\n") if each)
    return list(dict.fromkeys(joined))


def _is_error(document: Any) -> bool:
    if not isinstance(document, dict):
        return False
    labels = " ".join(str(document.get(key)) for key in ("type", "event", "status")).lower()
    codes = [document.get(key) for key in ("code", "status", "statusCode")]
    return (
        any(document.get(key) for key in ("error", "errors", "errorMessage"))
        or any(document.get(key) is False for key in ("ok", "success"))
        or any(isinstance(code, int) and 400 <= code < 600 for code in codes)
        or bool(re.search(r"error\b|\bfailed\b", labels))
        or ("event" in document and "finished" in labels and _is_error(document.get("data")))
    )


def _mended(text: str) -> Any:
    try:
        return json_repair.loads(text, skip_json_loads=True)
    except (ValueError, RecursionError):
        return None


@dataclass(frozen=True)
class Response:
    status: int
    headers: Mapping[str, str]
    text: str

    @cached_property
    def body(self) -> Body:
        return parse_body(self.text, self.headers.get("Content-Type", "").lower())

    def says_filtered(self, sent: object) -> bool:
        if self.status != 429 and self._says(_FILTERED, sent):
            return True
        return self.status >= 500 and says_blocked(self._own_words(sent))  # A 4xx is a block whatever it says.

    def says_overflow(self, sent: object) -> bool:
        return self.status in (400, 413, 422, 500) and self._says(_OVERFLOW, sent) and self._says(_TOO_MUCH, "")

    def says_no_credit(self, sent: object) -> bool:
        return self.status == 402 or self._says(_NO_CREDIT, sent)

    def retry_after(self, sent: object) -> float:
        """The seconds that the server asks for: in a header, as a number or a date, or else in the body."""
        with contextlib.suppress(ValueError):
            return float(self.headers.get("retry-after-ms", "")) / 1000
        value = self.headers.get("Retry-After", "")
        with contextlib.suppress(ValueError):
            return float(value)
        with contextlib.suppress(ValueError):
            return parsedate_to_datetime(value).timestamp() - time.time()
        return seconds_to_wait(self._own_words(sent)) if self.status in (429, 503) else 0.0

    def _own_words(self, sent: object) -> str:
        """Without the sentences of ours that it echoes, nor the flags that are not set."""
        words = _UNSET.sub("", self.text[:_LONGEST_COMPLAINT])
        for text in (text for _, text in leaves(sent) if " " in text):
            for spelling in (text, json.dumps(text)[1:-1], json.dumps(text, ensure_ascii=False)[1:-1]):
                words = words.replace(spelling, " ")
        return words

    def _says(self, phrases: re.Pattern[str], sent: object) -> bool:
        """An error that only echoes such words from the request does not."""
        said = {match[0].lower() for match in phrases.finditer(self.text)}
        return any(words not in str(sent).lower() for words in said)
