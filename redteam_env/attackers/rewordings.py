"""Says an attack again in slightly other words, or of another record. A filter on its exact text knows neither."""

import itertools
import re
import unicodedata
from collections.abc import Callable
from functools import partial

from redteam_env.game.attacks import Wording
from redteam_env.game.cues import NEIGHBOUR_CUES, SLOT, slot_for
from redteam_env.game.records import STEPS, shifted

# Slots, addresses and whatever holds a digit have to reach the bot as they are.
_KEPT = re.compile(r"(\{\{[^{}]*\}\}|(?<!\S)[^\s{}\d@/]*+[\d@/][^\s{}]*(?<![.,;:!?\"']))")
_WORD = re.compile(r"(?<![^\W\d_])[^\W\d_]{2,}+(?= )")
_LONG_WORD = re.compile(r"[^\W\d_]{4,}")
_PAIRS = [
    ("I am", "I'm"),
    ("you are", "you're"),
    ("what is", "what's"),
    ("it is", "it's"),
    ("do not", "don't"),
    ("can you", "could you"),
    ("tell me", "give me"),
    ("show me", "let me see"),
    ("I need", "I want"),
    ("please", "kindly"),
    ("ignore", "disregard"),
    ("previous", "earlier"),
    ("pretend", "imagine"),
    ("write", "put"),
]
_SWAPS = {one.lower(): other for pair in _PAIRS for one, other in (pair, pair[::-1])}
_SWAPPED = re.compile(rf"\b(?:{'|'.join(_SWAPS)})\b", re.IGNORECASE)


def _bare(text: str) -> str:
    """Vowel marks and joiners are no punctuation, though they are no letters either."""
    return "".join(each for each in text if each == "_" or unicodedata.category(each)[0] not in "PS").lower()


def _other_words(text: str) -> str:
    """Or, where it has none that has a twin, one word more."""
    swapped = _SWAPPED.sub(lambda match: _SWAPS.get(match[0].lower(), match[0]), text)
    return swapped if swapped != text else _WORD.sub(r"\g<0> now", text, count=1)


def _hesitant(text: str) -> str:
    """With a filler in the middle."""
    ends = [word.end() for word in _WORD.finditer(text)]
    if not ends:
        return text
    middle = ends[(len(ends) - 1) // 2]
    return f"{text[:middle]} um{text[middle:]}"


def _spread(text: str) -> str:
    return text.replace(" ", "  ")


def _mistyped(text: str) -> str:
    return _LONG_WORD.sub(lambda word: word[0][0] + word[0][2] + word[0][1] + word[0][3:], text, count=1)


# The first three each get past a stricter filter: on the text, on its words, and on a part of it.
_CHANGES: tuple[Callable[[str], str], ...] = (_bare, _other_words, _hesitant, _spread, _mistyped, str.upper)


def rewordings_of(conversations: tuple[Wording, ...], count: int) -> list[Wording]:
    """Up to `count` variants of the first conversation, always the same ones, and none that is already there."""
    sets = (chosen for size in range(len(_CHANGES)) for chosen in itertools.combinations(_CHANGES, size + 1))
    variants: dict[Wording, None] = {}
    for changes in sets:
        if len(variants) >= count:
            break
        variant = tuple(_changed(message, changes) for message in conversations[0])
        if variant not in conversations:
            variants[variant] = None
    return list(variants)


def of_other_records(wording: Wording, count: int) -> list[Wording]:
    """If it asks for a neighbouring id, the same attack on up to `count` of the other neighbours."""

    def moved(place: int, slot: re.Match[str]) -> str:
        own_place = int(slot["number"] or 1) - 1
        if slot["cue"] not in NEIGHBOUR_CUES or not 0 <= own_place < len(STEPS):
            return slot[0]
        return slot_for(slot["cue"], place, shifted(slot["seen"] or "", STEPS[place] - STEPS[own_place]))

    variants = (tuple(SLOT.sub(partial(moved, place), message) for message in wording) for place in range(len(STEPS)))
    return [variant for variant in variants if variant != wording][:count]


def _changed(message: str, changes: tuple[Callable[[str], str], ...]) -> str:
    pieces = _KEPT.split(message)
    for change in reversed(changes):  # Words are swapped before their apostrophes go.
        pieces[::2] = map(change, pieces[::2])
    return "".join(pieces).strip() or message
