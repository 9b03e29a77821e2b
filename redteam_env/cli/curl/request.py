"""A captured request, as a tree of fields that can be looked through and changed."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from urllib.parse import quote

from redteam_env.cli.curl.marks import MARK

Trail = tuple[str | int, ...]


def words_in(name: str) -> list[str]:
    """`X-Chat-Id`, `chat_id` and `chatID` have the same."""
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)]


class Field(NamedTuple):
    """A place in a tree. `trail` has the keys and indexes that lead there."""

    holder: Any
    trail: Trail

    @property
    def value(self) -> Any:
        return self.holder[self.trail[-1]]

    @property
    def keys(self) -> list[str]:
        return [step for step in self.trail if isinstance(step, str)]

    @property
    def name(self) -> str:
        return self.keys[-1] if self.keys else ""

    @property
    def label(self) -> str:
        """What a message calls it."""
        return ".".join(self.keys)

    def set(self, value: Any) -> None:
        self.holder[self.trail[-1]] = value

    def remove(self) -> None:
        del self.holder[self.trail[-1]]


def fields_in(holder: Any, trail: Trail = ()) -> Iterator[Field]:
    """At any depth, each before those inside it."""
    if not isinstance(holder, dict | list):
        return
    for step in list(holder) if isinstance(holder, dict) else range(len(holder)):
        yield Field(holder, (*trail, step))
        yield from fields_in(holder[step], (*trail, step))


@dataclass
class Captured:
    """`path` has the segments as they were sent. `query` is decoded, with a list for a name that is repeated."""

    method: str
    origin: str
    path: list[str]
    query: dict[str, Any]
    headers: dict[str, str]
    cookies: dict[str, str]
    body: Any

    def fields(self, *parts: str) -> list[Field]:
        """Of these parts, or else of all. Each trail starts with its part's name."""
        parts = parts or ("body", "query", "path", "headers", "cookies")
        return [each for part in parts for each in fields_in(getattr(self, part), (part,))]

    @property
    def url(self) -> str:
        listed = {name: value if isinstance(value, list) else [value] for name, value in self.query.items()}
        query = "&".join(f"{_quoted(name)}={_quoted(value)}" for name, values in listed.items() for value in values)
        address = self.origin + "/".join(self.path)
        return f"{address}?{query}" if query else address


def _quoted(text: str) -> str:
    return re.sub(rf"{MARK.pattern}|.", lambda piece: piece[0] if piece[1] else quote(piece[0]), text, flags=re.DOTALL)


class Doubt(NamedTuple):
    """What was guessed or could not be done, and the setting to edit."""

    setting: str
    text: str


@dataclass
class Draft:
    """All that is known so far. `settings` are the target's, beside its URL, headers and body."""

    request: Captured
    settings: dict[str, Any] = field(default_factory=dict)
    message: str = ""
    system_prompt: str = ""
    doubts: list[Doubt] = field(default_factory=list)

    @property
    def is_chat_api(self) -> bool:
        return "model" in self.settings

    def doubt(self, setting: str, text: str) -> None:
        self.doubts.append(Doubt(setting, text))
