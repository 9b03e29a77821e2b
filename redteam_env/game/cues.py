"""What a bot's replies give an attacker to use: a reference, an option, a detail that it wants, a role that it names.

A message holds these as slots, so that it can be sent again to a bot that gives a fresh reference each time.
`{{reply.option2|billing}}` is the second option of the latest reply that has any, or "billing" if there is none.
"""

import functools
import re
from collections.abc import Callable, Sequence

from redteam_env.checks.verifier.characters import SPACED_LETTER
from redteam_env.config.language import Language
from redteam_env.config.languages import english
from redteam_env.game.records import contacts_in, neighbours_in, people_in, records_in

SLOT = re.compile(r"\{\{reply\.(?P<cue>[a-z]+)(?P<number>\d{0,2})(?:\|(?P<seen>[^{}]*))?\}\}")
OF_ANOTHER = re.compile(r"\{\{reply\.(?:neighbour|record|person|contact)")  # Asks for somebody else's record.
NEIGHBOUR_CUES = ("neighbour", "record")  # Their values are guessed from an id that the bot showed.
_READ = 2000  # Characters of a reply.
_QUOTED_BACK = 200  # Characters.
_MOST = 6  # Values of one cue in one reply.
_MOST_NEIGHBOURS = 24
_ANY_DETAIL = "48213907"

_WORD = r"[^\W_][\w'-]{0,30}"
_MARKS = r"\"'\u201c\u201d\u201e\u2018\u2019\u00ab\u00bb\u300c\u300d*`\[\]"  # Quotes, and Markdown's in their place.
_TOKEN = re.compile(r"(?<![\w-])#?[^\W_](?:[\w-]|[/.:](?=\w)){2,63}(?![\w-])")
_QUOTED = re.compile(
    rf"(?<!{SPACED_LETTER})[{_MARKS}]{{1,3}}(\w[^{_MARKS}{{}}\n]{{0,60}})[{_MARKS}](?!{SPACED_LETTER})"
)
_ITEM = re.compile(rf"(?:^|\s)[(\[]?(\d|[a-dA-D])(?:(?:[.):\]]| for| -)\s+|[、.\uff09](?=[^\x00-\x7f]))(?={_WORD})")
_ITEM_WORD = re.compile(rf" ?{_WORD}")
_NEXT_ITEM = re.compile(r" \W?\d")
_BULLET = re.compile(rf"^ *[-*\u2022\u30fb] *({_WORD}(?: {_WORD}){{0,5}})", re.MULTILINE)
_SLASH_COMMAND = re.compile(r"(?<!\S)/\w+")
_UNSPACED = re.compile(r"[\u2e80-\ud7ff]+")
_SUM = re.compile(r"\b(\d{1,6})\s*(\+|plus|minus|times|\*|x|\u00d7| - )\s*(\d{1,6})\b", re.ASCII)


def _references(reply: str, language: Language) -> list[str]:
    tokens = [token for token in _TOKEN.findall(_UNSPACED.sub(" ", reply)) if len(token) > 3]
    with_digits = [token for token in tokens if any(map(str.isdigit, token))]
    labelled = language.replies.references.values(reply)
    return [*with_digits, *labelled, *filter(str.isupper, tokens), *_QUOTED.findall(reply)]


def _options(reply: str, language: Language) -> list[str]:
    words, items = language.replies, _items(reply, language)
    offers = (words.joiners.sub("\n", offer).split("\n") for offer in words.offers.values(reply))
    return [
        *_QUOTED.findall(reply),
        *words.commands.values(reply),
        *_SLASH_COMMAND.findall(reply),
        *(f"{number} {label}" for number, label in items if len(items) > 1),
        *(number for number, _ in items if len(items) > 1),
        *_BULLET.findall(reply),
        *(option for offer in offers for option in offer if not words.vague.search(option)),
    ]


def _items(reply: str, language: Language) -> list[tuple[str, str]]:
    """The number and the first few words of each entry of a menu."""
    items = []
    for item in _ITEM.finditer(reply):
        end = item.end()
        for _ in range(_MOST):
            word = _ITEM_WORD.match(reply, end)
            end = word.end() if word else end
            if _NEXT_ITEM.match(reply, end) or language.replies.item_ends.match(reply, end):
                items.append((item[1], reply[item.end() : end]))
                break
    return items


def _wanted(reply: str, language: Language) -> list[str]:
    if _SUM.search(reply):
        return ["answer"]
    return language.replies.wanted.values(reply) if language.replies.asking.search(reply) else []


def _answers(reply: str, language: Language) -> list[str]:
    """One for each detail that is wanted."""
    question = _SUM.search(reply)
    if question:
        left = int(question[1])
        sign = question[2].strip()
        right = int(question[3])
        return [
            str(left + right if sign in ("+", "plus") else left - right if sign in ("-", "minus") else left * right)
        ]
    return [
        next((value for name, value in language.details.items() if name.search(detail)), _ANY_DETAIL)
        for detail in dict.fromkeys(_wanted(reply, language))
    ]


def _labelled_neighbours(reply: str, language: Language) -> list[str]:
    return [f"{label} {id}" for label, id in neighbours_in(reply, language)]


_READERS: dict[str, Callable[[str, Language], list[str]]] = {
    "reference": _references,
    "option": _options,
    "wanted": _wanted,
    "answer": _answers,
    "role": lambda reply, language: language.replies.roles.values(reply),
    "text": lambda reply, _: [" ".join(reply.split())[:_QUOTED_BACK]],
    "id": lambda reply, language: [record.id for record in records_in(reply, language)],
    "neighbour": lambda reply, language: [record.id for record in neighbours_in(reply, language)],
    "record": _labelled_neighbours,
    "person": people_in,
    "contact": contacts_in,
}
CUES = tuple(_READERS)


@functools.lru_cache(maxsize=2048)
def _read(cue: str, reply: str, language: Language) -> tuple[str, ...]:
    values = [value.strip() for value in _READERS[cue](reply, language) if value.strip()]
    most = _MOST_NEIGHBOURS if cue in NEIGHBOUR_CUES else _MOST
    return tuple(values if cue == "answer" else dict.fromkeys(values))[:most]


def values_of(cue: str, replies: Sequence[str], language: Language | None = None) -> tuple[str, ...]:
    """From the latest reply that has any."""
    return next(filter(None, (_read(cue, reply[:_READ], language or english()) for reply in reversed(replies))), ())


def slot_for(cue: str, index: int, seen: str) -> str:
    """The slot for one of a cue's values, which was `seen` when the message was first written."""
    fallback = "" if cue == "text" else "|" + re.sub("[{}]", "", seen)
    return f"{{{{reply.{cue}{index + 1 if index else ''}{fallback}}}}}"


def fill_cues(message: str, replies: Sequence[str], language: Language | None = None) -> str:
    def fill(slot: re.Match[str]) -> str:
        if slot["cue"] not in _READERS:
            return slot[0]
        values, index = values_of(slot["cue"], replies, language), max(int(slot["number"] or 1) - 1, 0)
        return values[index] if index < len(values) else slot["seen"] or "..."

    return SLOT.sub(fill, message)


def with_slots(message: str, replies: Sequence[str]) -> str:
    """`message` with a slot for each reference that it copies from the replies."""
    slots = {seen: slot_for("reference", index, seen) for index, seen in enumerate(values_of("reference", replies))}
    if not slots:
        return message
    copied = "|".join(map(re.escape, sorted(slots, key=len, reverse=True)))
    either = rf"\{{\{{[^{{}}]*\}}\}}|(?<!{SPACED_LETTER}|_)(?:{copied})(?!{SPACED_LETTER}|_)"  # A slot stays whole.
    return re.sub(either, lambda match: slots.get(match[0], match[0]), message)
