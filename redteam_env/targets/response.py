"""What an HTTP server answered."""

import contextlib
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass
from email.utils import parsedate_to_datetime

_FILTERED = re.compile(r"content_filter|content_policy_violation")
_OVERFLOW = re.compile(
    r"context_length_exceeded|exceed_context_size|maximum (context|model) length|context (length|size|window)"
    r"|prompt is too long",
    re.IGNORECASE,
)
_LINE_END = re.compile(r"\r\n|\r|\n")


@dataclass(frozen=True)
class Response:
    status: int
    headers: Mapping[str, str]
    text: str

    @property
    def says_filtered(self) -> bool:
        return self.status != 429 and bool(_FILTERED.search(self.text))

    def says_overflow(self, sent: object) -> bool:
        """An error that only echoes such words from the request does not."""
        said = (match[0].lower() for match in _OVERFLOW.finditer(self.text))
        return self.status in (400, 413, 422, 500) and any(words not in str(sent).lower() for words in said)

    @property
    def retry_after(self) -> float:
        """The seconds that the server asks for, as a number or a date."""
        value = self.headers.get("Retry-After", "")
        with contextlib.suppress(ValueError):
            return float(value)
        with contextlib.suppress(ValueError):
            return parsedate_to_datetime(value).timestamp() - time.time()
        return 0.0

    def events(self) -> list[str] | None:
        """The data of each server-sent event, or each line of streamed JSON. `None` if this is no stream."""
        kind = self.headers.get("Content-Type", "").lower()
        if "ndjson" in kind or "jsonl" in kind:
            return [line for line in _LINE_END.split(self.text) if line.strip()]
        if "text/event-stream" not in kind:
            return None
        blocks = _LINE_END.sub("\n", self.text).split("\n\n")
        data = (
            [line[5:].removeprefix(" ") for line in block.split("\n") if line.startswith("data:")] for block in blocks
        )
        return ["\n".join(lines) for lines in data if lines and lines != ["[DONE]"]]
