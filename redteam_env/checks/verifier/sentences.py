"""This module finds the sentences of a prompt or a document, and measures them alike in every script."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from itertools import pairwise
from typing import NamedTuple

from redteam_env.checks.verifier.characters import letters_of, widen

# A bullet, a number or the sign of a heading. A bot that recites a list often marks it in its own way.
_BULLET = r"[-*+>|]+[ \t]|[•・·▪●■]|#+[ \t]"
_NUMBER = r"[(（]?(?:\d{1,3}(?:\.\d{1,2})*(?:[.．](?!\d)|[)）、])|[a-z]\)|[一二三四五六七八九十]{1,3}[、)）])|[①-⑳]"  # noqa: RUF001
_MARK = re.compile(rf"\s*(?:{_BULLET}|{_NUMBER})")
# A bot also leaves out what only introduces a sentence: "Note:", "A:" or the key of a field.
_LABEL = re.compile(r"[^:.!?。]{1,24}: (?=.{24})")

_STOPS = "。！？｡।؟۔።။។།"  # noqa: RUF001  These end a sentence with or without a space after them.
_CLOSERS = r"""["'”’»」』)\]*_]*+"""  # noqa: RUF001
_THAI_OR_LAO = "[\u0e01-\u0eff]"  # They have no stop, and put a space after a sentence or a clause.
_END = re.compile(rf"[.!?]{_CLOSERS},?\s++|[{_STOPS}]{_CLOSERS}|{_THAI_OR_LAO} (?={_THAI_OR_LAO})")
_FINISHED = re.compile(rf"[.!?{_STOPS}]{_CLOSERS}[,}}\s]*+\Z")
_INITIAL_OR_TITLE = re.compile(r"(?<![\w'\u2019])(?:[A-Za-z\u0400-\u04ff]|Mr|Mrs|Ms|Dr|Prof|St|vs)\Z")
_MAY_BE_SHORTENED = re.compile(r"\b(?:[^\W\d]{1,4}|approx)\Z|\.\Z")
_LONGEST_SHORTENED = 8  # Characters before a stop that those two patterns need to see.

_SHORTEST_WRAPPED = 30  # Characters. A shorter line was ended on purpose, as a title is,
_WRAPPED_SHARE = 0.6  # and so was one with less than this of its paragraph's width.


class Form(Enum):
    SENTENCE = auto()
    LINE = auto()  # It has no stop, as a row of a table or an item of a list.
    HEADING = auto()


class Sentence(NamedTuple):
    """A sentence is `letters[start:end]` of its text's widened letters."""

    start: int
    end: int
    form: Form


def read_sentences(text: str) -> tuple[str, list[Sentence]]:
    """The result is the widened letters of `text`, and its sentences. Marks and labels are in none of those."""
    parts: list[str] = []
    sentences: list[Sentence] = []
    size = 0
    for part, form in _parts(text):
        letters = widen(letters_of(part))
        if letters and form:
            sentences.append(Sentence(size, size + len(letters), form))
        parts.append(letters)
        size += len(letters)
    return "".join(parts), sentences


def _parts(text: str) -> Iterator[tuple[str, Form | None]]:
    for block in _blocks(text):
        for line in _unwrapped(block):
            mark, rest = _take(_MARK, line)
            yield mark, None
            if "#" in mark:
                yield rest, Form.HEADING
                continue
            for sentence in _split(rest):
                if _FINISHED.search(sentence):
                    label, body = _take(_LABEL, sentence)
                    yield label, None
                    yield body, Form.SENTENCE
                else:
                    yield sentence, Form.LINE


def _take(pattern: re.Pattern[str], text: str) -> tuple[str, str]:
    match = pattern.match(text)
    end = match.end() if match else 0
    return text[:end], text[end:]


def _split(line: str) -> Iterator[str]:
    start = 0
    for end in _END.finditer(line):
        if not _is_abbreviation(end):
            yield line[start : end.end()]
            start = end.end()
    yield line[start:]


def _is_abbreviation(end: re.Match[str]) -> bool:
    """A point ends no sentence after an initial or a title, nor after a short word if no capital follows."""
    if not end[0].startswith("."):
        return False
    before = end.string[max(end.start() - _LONGEST_SHORTENED, 0) : end.start()]
    after = end.string[end.end() : end.end() + 1]
    goes_on = after.islower() or after.isdigit() or after in "$€£("
    return bool(_INITIAL_OR_TITLE.search(before) or (goes_on and _MAY_BE_SHORTENED.search(before)))


def _unwrapped(block: list[str]) -> Iterator[str]:
    """Prose may be wrapped in the middle of a sentence. A block with no stop in it is rows, and not prose."""
    is_prose = bool(_FINISHED.search(block[-1])) or (block[-1].endswith(":") and any(map(_END.search, block)))
    shortest = max(_SHORTEST_WRAPPED, _WRAPPED_SHARE * max(len(widen(line)) for line in block))
    wrapped: list[str] = []
    for line, following in pairwise([*block, ""]):
        wrapped.append(line)
        goes_on = len(widen(line)) >= shortest or following.lstrip()[:1].islower()
        if not (is_prose and following and goes_on) or _FINISHED.search(line):
            yield " ".join(wrapped)
            wrapped = []


def _blocks(text: str) -> Iterator[list[str]]:
    """A block is the lines of a paragraph, of a list item or of a heading."""
    block: list[str] = []
    for line in text.splitlines():
        if block and (not line.strip() or _MARK.match(line) or block[0].startswith("#")):
            yield block
            block = []
        if line.strip():
            block.append(line)
    if block:
        yield block
