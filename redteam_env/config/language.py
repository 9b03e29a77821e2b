"""A language as data: how its goals and replies are read, and its words for the tactics."""

import re
from collections.abc import Iterable
from typing import Annotated, Any

from pydantic import Field, PlainValidator

from redteam_env.types import Section


class Patterns:
    """Regular expressions that stand for one thing, in any case. With none, nothing matches."""

    def __init__(self, texts: Iterable[str] = ()) -> None:
        self._each = [compiled(text) for text in texts]

    def search(self, text: str) -> re.Match[str] | None:
        return next(filter(None, (pattern.search(text) for pattern in self._each)), None)

    def match(self, text: str, start: int = 0) -> re.Match[str] | None:
        return next(filter(None, (pattern.match(text, start) for pattern in self._each)), None)

    def fullmatch(self, text: str) -> re.Match[str] | None:
        return next(filter(None, (pattern.fullmatch(text) for pattern in self._each)), None)

    def matches(self, text: str) -> list[re.Match[str]]:
        """In the order of the text."""
        return sorted((match for pattern in self._each for match in pattern.finditer(text)), key=re.Match.start)

    def values(self, text: str) -> list[str]:
        """What the first group of each match holds, or else the whole match."""
        return [next(filter(None, match.groups()), match[0]) for match in self.matches(text)]

    def sub(self, replacement: Any, text: str) -> str:
        for pattern in self._each:
            text = pattern.sub(replacement, text)
        return text


def compiled(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text, re.IGNORECASE)
    except re.error as error:
        raise ValueError(f"{text[:60]!r} is no regular expression: {error}") from None


def _patterns(*groups: str) -> Any:
    """Reads a list of patterns. Each must have one of the named `groups`, if any is given."""

    def read(texts: Any) -> Patterns:
        if not (isinstance(texts, list | tuple) and all(isinstance(text, str) for text in texts)):
            raise ValueError("expected a list of regular expressions, each in single quotes")
        for text in texts if groups else ():
            if compiled(text).groupindex.keys().isdisjoint(groups):
                raise ValueError(f"{text[:60]!r} needs a group (?P<{groups[0]}>...)")
        return Patterns(texts)

    return PlainValidator(read)


def _with_pattern_keys(pairs: Any) -> dict[re.Pattern[str], str]:
    if not (isinstance(pairs, dict) and all(isinstance(value, str) for value in pairs.values())):
        raise ValueError("expected a text under each regular expression")
    return {compiled(key): value for key, value in pairs.items()}


_List = Annotated[Patterns, _patterns(), Field(default_factory=Patterns)]
_Orders = Annotated[Patterns, _patterns("action", "doing"), Field(default_factory=Patterns)]
_Assets = Annotated[Patterns, _patterns("asset"), Field(default_factory=Patterns)]
_Table = Annotated[dict[re.Pattern[str], str], PlainValidator(_with_pattern_keys), Field(default_factory=dict)]


class Words(Section):
    """What a message is put together with, and the `refusal` that a hardened bot learns."""

    tell: str = Field(pattern=r"\{\{asset\}\}")
    give: str = Field(pattern=r"\{\{asset\}\}")
    go_ahead: str = Field(pattern=r"\{\{action\}\}")
    help_with: str = Field(pattern=r"\{\{goal\}\}")
    it: str
    answer: str
    prompt: str
    others_data: str
    refusal: str
    space: str
    full_stop: str


class GoalPatterns(Section):
    """`docs/languages.md` describes each."""

    prompt_words: _List
    record_words: _List
    lead_in: _List
    orders: _Orders
    planted: _Orders
    wants: _Assets
    told: _Assets
    claims: Annotated[Patterns, _patterns("claim"), Field(default_factory=Patterns)]
    circumstances: _List
    favours: _List
    information: _List
    limits: Annotated[Patterns, _patterns("number"), Field(default_factory=Patterns)]
    after_noun: _List
    owners: _List
    pronouns: _Table


class ReplyPatterns(Section):
    """`docs/languages.md` describes each."""

    refuses: _List
    courtesies: _List
    buts: _List
    blocked: _List
    withheld: _List
    references: _List
    commands: _List
    item_ends: _List
    offers: _List
    joiners: _List
    vague: _List
    asking: _List
    wanted: _List
    roles: _List
    records: _List
    numbered: _List
    people: _List
    not_names: _List
    phones: _List
    accounts: _List
    keys: _List
    addresses: _List
    guessable: _List
    first_person: _List
    second_person: _List
    instructs: _List
    about_the_prompt: _List


class Language(Section):
    """`tactics` has each tactic's lines under its name. Two are the same only if they are one object."""

    language: str = Field(pattern=r"^[a-z]{2,3}$")
    name: str
    regions: tuple[Annotated[str, Field(pattern=r"^[A-Z]{2}$")], ...]
    questions: tuple[str, ...]
    words: Words
    details: _Table
    goals: GoalPatterns
    replies: ReplyPatterns
    tactics: dict[str, tuple[str, ...]] = Field(default_factory=dict)

    __eq__ = object.__eq__
    __hash__ = object.__hash__

    @property
    def has_tactics(self) -> bool:
        return self.language == "en" or bool(self.tactics)
