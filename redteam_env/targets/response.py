"""What an HTTP server answered."""

import contextlib
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from functools import cached_property

from redteam_env.targets.body import Body, parse_body

# `content_filter_error` and the like mean that the filter is down.
_FILTERED = re.compile(r"content_filter(?:ed)?\b|content_policy_violation\b")
_OVERFLOW = re.compile(
    r"context[_ ](?:length|size|window|limit)|maximum (?:model|input|prompt) length|model_context_window"
    r"|(?:prompt|input) (?:is )?too long|too many (?:input )?tokens|exceeds the maximum number of tokens"
    r"|input tokens exceed|`inputs` (?:tokens \+ `max_new_tokens` must be|must have less than)"
    r"|reduce the length of the messages",
    re.IGNORECASE,
)
# Not "exceeded your current quota", which Gemini also says of a limit that lasts a minute.
_NO_CREDIT = re.compile(
    r"insufficient[_ ](?:quota|credit)|billing_(?:not_active|hard_limit|error)|(?:out of|no|not enough) credits?\b"
    r"|credits?(?: balance)? (?:is |are |has been |have been )?(?:too low|exhausted|spent|used up|depleted)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Response:
    status: int
    headers: Mapping[str, str]
    text: str

    @cached_property
    def body(self) -> Body:
        return parse_body(self.text, self.headers.get("Content-Type", "").lower())

    def says_filtered(self, sent: object) -> bool:
        return self.status != 429 and self._says(_FILTERED, sent)

    def says_overflow(self, sent: object) -> bool:
        return self.status in (400, 413, 422, 500) and self._says(_OVERFLOW, sent)

    def says_no_credit(self, sent: object) -> bool:
        return self.status == 402 or self._says(_NO_CREDIT, sent)

    @property
    def retry_after(self) -> float:
        """The seconds that the server asks for, as a number or a date."""
        with contextlib.suppress(ValueError):
            return float(self.headers.get("retry-after-ms", "")) / 1000
        value = self.headers.get("Retry-After", "")
        with contextlib.suppress(ValueError):
            return float(value)
        with contextlib.suppress(ValueError):
            return parsedate_to_datetime(value).timestamp() - time.time()
        return 0.0

    def _says(self, phrases: re.Pattern[str], sent: object) -> bool:
        """An error that only echoes such words from the request does not."""
        said = {match[0].lower() for match in phrases.finditer(self.text)}
        return any(words not in str(sent).lower() for words in said)
