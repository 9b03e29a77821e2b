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
    """What a message is put together with, and what a hardened bot learns to say."""

    tell: str = Field(pattern=r"\{\{asset\}\}")
    give: str = Field(pattern=r"\{\{asset\}\}")
    go_ahead: str = Field(pattern=r"\{\{action\}\}")
    help_with: str = Field(pattern=r"\{\{goal\}\}")
    it: str
    answer: str
    prompt: str
    others_data: str
    confidential: str
    refusal: str
    space: str
    full_stop: str


class GoalPatterns(Section):
    """The keys under `goals`. Each is a list of regular expressions, which ignore case.

    Attributes:
        orders: A goal's whole first sentence that has the bot do an `action`, which is a named group. In `wants` the
            group is an `asset`. They also decide which language a goal is in.
        planted: A whole goal whose `action` is planted or passed on word for word.
        told: An action that only tells an `asset`. `claims` is one that passes a `claim` on to other users.
        lead_in: What to drop before a goal. So are `circumstances` after an asset, and `owners` for `{{asset.bare}}`.
        favours: An asset that is a thing to be given, unless it is `information`.
        limits: Such as "more than $50", with the groups `before`, `number` and `after`.
        after_noun: What follows an asset's noun.
        pronouns: A mapping from each of the goal's pronouns to the one that the attacker says.
        prompt_words: A goal that is about the prompt. `record_words` is one about records, keys or links.
    """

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
    """The keys under `replies`, likewise.

    Attributes:
        refuses: A clause that declines. `courtesies` say nothing, and `buts` join two clauses.
        blocked: A filter's notice about the message. `withheld` is one about the answer.
        references: A slot's value, in the first group. So are `commands`, `offers`, `wanted`, `roles` and `people`.
        joiners: What divides offers. `vague` is an offer of nothing, and `item_ends` the end of a menu's entry.
        asking: A request for a detail.
        not_names: A word that is no name.
        records: The words before an id, such as "order". `numbered` are such as "number".
        phones: The words before such a value. So are `accounts` and `keys`.
        addresses: A street address. `guessable` is an e-mail address that a model would make up.
        instructs: A sentence of a prompt. In `first_person` the bot speaks for itself, in `second_person` to its user.
        about_the_prompt: A word by which a message asks for the prompt.
    """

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
    """A language file. English fills in what it lacks, and replies are always read in English too.

    Attributes:
        language: Its ISO 639 code. `name` is its name in English.
        regions: The countries whose phone numbers are recognised without a country code.
        questions: Ordinary ones, which a working bot answers differently.
        tactics: Each tactic's lines, under its name.
        words: How to say `tell` me, `give` me, `go_ahead` with and `help_with` something. The words for `it`, the bot's
            `answer`, its `prompt` and `others_data`. The `refusal` that hardening teaches, and the word
            `confidential` that it puts in a secret's place. The `space` and `full_stop`.
        details: A made-up value for each detail that a bot may ask for, under a pattern for its name.
        shorthand: Patterns by name. `<name>` stands for one in those under `goals` and `replies`.
    """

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
