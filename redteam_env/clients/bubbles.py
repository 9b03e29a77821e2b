"""Tells which of a chat widget's bubbles are the reply to a message. Each bubble is its text, as Markdown."""

import difflib
import re
from pathlib import Path

READ_BUBBLES = Path(__file__).with_name("bubbles.js").read_text().strip().removesuffix(";")
_IMAGE = re.compile(r"!\[[^\]]*\]\([^)]*\)")
_ALIKE = 0.9  # A bubble in which only the time of day has changed is still the old one.


def new_bubbles(before: list[str], now: list[str], message: str = "") -> list[str]:
    """Without the user's own `message`, which the selector may match too."""
    before, now = list(filter(None, before)), list(filter(None, now))
    new = _added(before, now) if len(now) > len(before) else _rewritten(before, now)
    for place, text in enumerate(new):
        if text.split() == message.split():
            return new[:place] + new[place + 1 :]
    return new


def has_words(text: str, message: str) -> bool:
    """Dots, an avatar and our own message are what a widget shows while its bot is still writing."""
    words = " ".join(_IMAGE.sub("", text).split())
    ours = " ".join(message.split())
    return any(map(str.isalnum, words.removeprefix(ours)))


def _added(before: list[str], now: list[str]) -> list[str]:
    old = len(before)
    if now[:old] != before and now[-old:] == before:  # The newest stands first.
        return now[:-old][::-1]
    grown = [now[place][len(text) :].strip() for place, text in enumerate(before) if now[place].startswith(text)]
    return [*filter(None, grown), *now[old:]]


def _rewritten(before: list[str], now: list[str]) -> list[str]:
    """For a widget that writes each reply into one element, or that shows only its latest bubbles."""
    gone = [text for text in before if text not in now]
    new = []
    for text in (text for text in now if text not in before):
        start = max((old for old in gone if text.startswith(old)), key=len, default="")
        if start or not any(_is_copy(text, old) for old in gone):
            new.append(text[len(start) :].strip())
    return new


def _is_copy(text: str, old: str) -> bool:
    return text in old or difflib.SequenceMatcher(None, text, old).ratio() >= _ALIKE
