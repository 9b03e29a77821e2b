"""Takes the credentials out of a request. To take too much costs a variable, so doubt counts as a credential."""

import copy
import itertools
import json
import re
from typing import Any
from urllib.parse import quote, unquote

from redteam_env.cli.curl.marks import MARK, variable, written
from redteam_env.cli.curl.request import Captured, Field, words_in
from redteam_env.config.templates import SLOT, is_key_field, is_key_header
from redteam_env.types import with_texts_changed

_SHORTEST = 8  # Characters. A shorter value turns up in text by chance.
_ROUGH_JOINTS = 3  # Changes of case or to a digit. A name has fewer, and random text nearly always more.
_LONG_WORD = re.compile(r"[\w+~-][\w+/=.~-]{14,}[\w+/=~-]", re.ASCII)
_ROUGH_JOINT = re.compile(r"(?<=\d)[A-Za-z]|(?<=[A-Za-z])\d|(?<=[a-z])[A-Z](?![a-z]{2})|(?<=[A-Z]{2})[a-z]")
_UNBROKEN = re.compile(r"(?=[A-Za-z]*\d)[A-Za-z\d]{16}|[A-Za-z]{28}|[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}")
_ALSO_A_KEY = re.compile(r"[cx]srf\w*|nonce|pass|pwd|pin|otp|sid|signature|cookies?")
_SCHEME = re.compile(r"(?:[A-Za-z-]{1,16} +)?")
_NO_SECRET = re.compile(r"[\s;]*(?:[\w-]+=)?")  # What stands between the marks in `a=$A; b=$B`.
_COOKIES = "BOT_COOKIE"
BRACE = "BOT_BRACE"


def looks_random(text: str) -> bool:
    return any(map(_is_random, _LONG_WORD.findall(MARK.sub(" ", text))))


def _is_random(word: str) -> bool:
    return bool(_UNBROKEN.search(word)) or len(_ROUGH_JOINT.findall(word)) >= _ROUGH_JOINTS


def is_named_as_a_key(field: Field) -> bool:
    if field.trail[0] == "path":
        return False
    if any(map(_ALSO_A_KEY.fullmatch, words_in(field.name)[-1:])):
        return True
    if field.trail[0] == "body":
        is_in_a_login = any(words_in(key) in (["auth"], ["credentials"]) for key in field.keys)
        return is_in_a_login or is_key_field(field.name, str(field.value))
    return is_key_header(field.name)


class Vault:
    """The values that were taken out, by their variables' names."""

    def __init__(self) -> None:
        self.values: dict[str, str] = {}
        self._pieces: set[str] = set()  # Single cookies.

    def emptied(self, request: Captured) -> Captured:
        """A copy without credentials. Its cookies are among its headers."""
        request = copy.deepcopy(request)
        self._take_cookies(request)
        for field in request.fields():
            is_text = isinstance(field.value, str) or type(field.value) is int
            if is_text and is_named_as_a_key(field) and field.trail != ("headers", "Cookie"):
                field.set(self._without_key(field))
        for field in request.fields():
            if isinstance(field.value, str) and field.name != "model":
                field.set(self._without_path_token(field) or self.without_tokens(field.value, field.name))
        request.query = {self.without_tokens(name, "query"): value for name, value in request.query.items()}
        return request

    def without_tokens(self, text: str, name: str) -> str:
        """`text` with a variable for each value that is known, and each word that looks random."""

        def taken(word: re.Match[str]) -> str:
            return self.take(word[0], name) if _is_random(word[0]) else word[0]

        for value in self._longest_first():
            if value in text:
                text = text.replace(value, self.take(value, name))
        pieces = re.split(f"({MARK.pattern})", text)
        plain = [_LONG_WORD.sub(taken, piece) for piece in pieces[::3]]
        return "".join(itertools.chain(*itertools.zip_longest(plain, pieces[1::3], fillvalue="")))

    def written(self, data: Any) -> Any:
        """As a config spells it. Captured text that would be read as a slot gets its first brace from a variable."""

        def as_text(lookalike: re.Match[str]) -> str:
            self.values[BRACE] = "{"
            return lookalike[0].replace("{", variable(BRACE), 1)

        return with_texts_changed(data, lambda text: written(SLOT.sub(as_text, text)))

    def masked(self, text: str) -> str:
        """For showing what a bot answered, which may hold new tokens too."""
        for value in self._longest_first():
            for spelling in (value, quote(value, safe=""), json.dumps(value)[1:-1]):
                text = text.replace(spelling, "[key]")
        return _LONG_WORD.sub(lambda word: "[key]" if _is_random(word[0]) else word[0], text)

    def _longest_first(self) -> list[str]:
        values = {value for value in (*self.values.values(), *self._pieces) if len(value) >= _SHORTEST}
        return sorted(values, key=lambda value: (-len(value), value))

    def _take_cookies(self, request: Captured) -> None:
        """They share one variable, since a browser sends dozens."""
        self._pieces |= {value for value in request.cookies.values() if not MARK.search(value)}
        pairs = [name if MARK.fullmatch(name) else f"{name}={value}" for name, value in request.cookies.items()]
        fixed = "; ".join(pair for pair in pairs if not MARK.search(pair))
        kept = [self._without_literals(pair, "other cookie") for pair in pairs if MARK.search(pair)]
        if fixed:
            self.values[_COOKIES] = fixed
            kept.insert(0, variable(_COOKIES))
        if kept:
            request.headers["Cookie"] = "; ".join(kept)
        request.cookies = {}

    def _without_key(self, field: Field) -> str:
        value = str(field.value)
        scheme = _SCHEME.match(value) if field.name.lower().endswith("authorization") else None
        start = scheme[0] if scheme else ""
        return start + self._without_literals(value.removeprefix(start), field.name)

    def _without_literals(self, text: str, name: str) -> str:
        def taken(piece: re.Match[str]) -> str:
            is_harmless = piece[1] or (MARK.search(text) and _NO_SECRET.fullmatch(piece[0]))
            value = piece[0].strip()  # A variable is read without the spaces around it.
            return piece[0] if is_harmless or not value else piece[0].replace(value, self.take(value, name))

        return re.sub(f"{MARK.pattern}|[^\ufdd0]+", taken, text)

    def _without_path_token(self, field: Field) -> str | None:
        """A whole segment, and decoded: a variable in a URL is encoded when it is sent."""
        if field.trail[0] != "path" or MARK.search(field.value):
            return None
        segment = unquote(field.value)
        return self.take(segment, "path") if looks_random(segment) else None

    def take(self, value: str, place: str) -> str:
        name = next((name for name, known in self.values.items() if known == value), None) or self._new_name(place)
        self.values[name] = value
        return variable(name)

    def _new_name(self, place: str) -> str:
        """A variable that is named like a key is masked in a run's logs."""
        words = [word for word in words_in(place) if word != "x"]
        if words[-1:] != ["id"] and not is_key_header("_".join(words)):
            words.append("token")
        name = "_".join(["bot", *words]).upper()
        numbered = (f"{name}_{number}" for number in itertools.count(2))
        return next(each for each in itertools.chain([name], numbered) if each not in (*self.values, _COOKIES))
