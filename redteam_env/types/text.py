"""Rules for the text that models write."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

MASK = "[redacted]"
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


class Reasoning(NamedTuple):
    """One spelling of private reasoning: the text that opens it, and the text after which the message starts."""

    opens: str
    closes: str

    def visible(self, text: str, *, opened: bool = False) -> str:
        """What follows the reasoning. Nothing, if it never closes. `opened`: the prompt has already opened it."""
        _, closed, rest = text.rpartition(self.closes)
        return "" if self.opens in rest or (opened and not closed) else rest


THINK = Reasoning("<think>", "</think>")


def well_formed(text: str) -> str:
    """`text` with U+FFFD for each lone surrogate, which JSON can carry but no tokenizer or UTF-8 file can."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def with_texts_changed(data: Any, change: Callable[[str], str]) -> Any:
    """A copy of JSON-like `data`, with `change` applied to each text at any depth. Keys stay as they are."""
    if isinstance(data, dict):
        return {key: with_texts_changed(value, change) for key, value in data.items()}
    if isinstance(data, list | tuple):
        return [with_texts_changed(item, change) for item in data]
    return change(data) if isinstance(data, str) else data


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def printable(text: str) -> str:
    """`text` with its control characters spelled out, so that a terminal shows it and does not obey it."""
    return _CONTROL.sub(lambda match: match[0].encode("unicode_escape").decode(), well_formed(text))
