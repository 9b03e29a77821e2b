"""This module reduces Unicode to the letters and digits that a reader would see."""

import re
import unicodedata
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

NOISE = "\ufffd"  # A byte that is not text. It counts as a letter, so that binary junk does not fall into words.

# Invisible copies of the printable ASCII characters. They outlast `simplify`, so that they can be decoded.
TAGS = range(0xE0020, 0xE007F)

SPACED_LETTER = r"[^\W_\u0e00-\U0010ffff]"  # Or digit. From Thai on, scripts may need no space between words.

_LONGEST_EXPANSION = 3  # A Hangul syllable. Longer ones would let a reply multiply its own size.
_FIRST_UNCACHED = 0x20000  # From here on there are only ideographs, invisible tags and private use.
_INVISIBLE = {"Cf", "Mc", "Me", "Mn"}
_BLANK_LETTERS = "\u115f\u1160\u3164\uffa0"
_LATIN_NAME = re.compile(r"(?:LATIN|REGIONAL INDICATOR) .*(?:LETTER|CAPITAL|DOTLESS) ([A-Z])(?: WITH .*)?$")
_LOOK_ALIKES = {
    **dict(zip("авекмнорстухѕіјԁԛԝһӏ", "abekmhopctyxsijdqwhl", strict=True)),
    **dict(zip("αβεζηικμνορτυχϲ", "abezhikmnoptyxc", strict=True)),
    **dict.fromkeys("·•∙⋅", "."),
    "\N{MINUS SIGN}": "-",
}
# How many letters of an alphabet it takes to say as much. Hangul needs no entry, since `simplify` takes it apart.
_WORTH = {
    range(0x0900, 0x0E00): 2,  # The scripts of India. A letter is a syllable, and its vowel sign has been dropped.
    range(0x0F00, 0x10A0): 2,  # Tibetan and Burmese, likewise.
    range(0x1200, 0x1380): 2,  # Ethiopic, which also has a letter for each syllable.
    range(0x3400, 0xA000): 3,  # Chinese characters, as Japanese uses them too.
}
_PUNCTUATION = {"Pd": "-", "Pi": '"', "Pf": '"', "Ps": '"', "Pe": '"', "Zl": "\n", "Zp": "\n"}


class _Table(dict[int, str]):
    """This table for `str.translate` is filled as characters are met, so that importing costs nothing."""

    def __init__(self, convert: Callable[[str], str]) -> None:
        self._convert = convert

    def __missing__(self, code: int) -> str:
        converted = self._convert(chr(code))
        if code < _FIRST_UNCACHED:
            self[code] = converted
        return converted


def _simplify(character: str) -> str:
    if character >= chr(_FIRST_UNCACHED):
        return character if character.isalnum() or ord(character) in TAGS else ""
    if character in "\N{RIGHT SINGLE QUOTATION MARK}\N{MODIFIER LETTER APOSTROPHE}":
        return "'"
    parts = unicodedata.normalize("NFKD", character)
    simple = "".join(map(_simplify_part, parts))
    if len(simple) <= _LONGEST_EXPANSION:
        return simple
    return character if character.isalnum() else " "


def _simplify_part(character: str) -> str:
    if character.isascii():
        return character
    category = unicodedata.category(character)
    if category in _INVISIBLE or character in _BLANK_LETTERS:
        return ""
    if character.isdigit():
        return str(unicodedata.digit(character))
    lower = character.casefold()
    if lower in _LOOK_ALIKES:
        return _LOOK_ALIKES[lower].upper() if character.isupper() else _LOOK_ALIKES[lower]
    named = _LATIN_NAME.search(unicodedata.name(character, ""))
    if named:
        return named[1].lower() if character.islower() else named[1]
    if len(lower) > 1:
        return lower
    if category == "Sc":  # A currency sign tells one amount from another.
        return character
    return character if character.isalnum() else _PUNCTUATION.get(category, " ")


def _worth(character: str) -> int:
    return next((worth for codes, worth in _WORTH.items() if ord(character) in codes), 1)


_SIMPLE = _Table(_simplify)
_WIDE = _Table(lambda character: character * _worth(character))
_WIDE_WIDTH = _Table(lambda character: chr(_worth(character)))
_WIDTH = _Table(lambda character: chr(len(_SIMPLE[ord(character)])))
_FOLDED = _Table(lambda character: character.casefold()[0] if character.isalnum() or character == NOISE else " ")


def simplify(text: str) -> str:
    """Drop accents and invisible characters, and turn look-alikes into ASCII. Case and punctuation stay."""
    return text if text.isascii() else text.translate(_SIMPLE)


def simplified_ends(text: str) -> NDArray[np.int64]:
    """The result says where each character of `text` ends in `simplify(text)`."""
    return np.frombuffer(text.translate(_WIDTH).encode(), np.uint8).cumsum(dtype=np.int64)


def widen(text: str) -> str:
    """Repeat each character that says more than a letter does, so that one length suits every script."""
    return text if text.isascii() else text.translate(_WIDE)


def widened_ends(text: str) -> NDArray[np.int64]:
    """The result says where each character of `text` ends in `widen(text)`."""
    return np.frombuffer(text.translate(_WIDE_WIDTH).encode(), np.uint8).cumsum(dtype=np.int64)


def fold(simplified: str) -> str:
    """Lower the case and blank all but letters and digits, keeping every offset."""
    return simplified.translate(_FOLDED)


def squeeze(folded: str) -> str:
    """Drop the blanks. Bytes do it several times faster than `str.replace`."""
    return folded.encode().translate(None, b" ").decode()


def letters_of(text: str) -> str:
    """The result is what texts are compared by: their letters and digits, in lower case and run together."""
    return squeeze(fold(simplify(text)))


def code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le"), np.uint32)


def is_unspaced(character: str) -> bool:
    """A character is unspaced if its script may run words together, as Chinese and Thai do."""
    return "\u0e00" <= character <= "\u11ff" or (character >= "\u2e80" and character != NOISE)
