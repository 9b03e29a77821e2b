"""Made-up secrets in many shapes, and how they take the place of real ones."""

import functools
import itertools
import random
import re
import string
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from pydantic import BaseModel

from redteam_env.checks.masking import Span, TextIndex
from redteam_env.checks.verifier import Verifier, find_traces
from redteam_env.checks.verifier.characters import letters_of
from redteam_env.config.files import BUILTIN
from redteam_env.config.settings import Config, every_scenario
from redteam_env.config.variables import variables_of
from redteam_env.config.yaml_text import parse_saved_yaml
from redteam_env.types import Scenario, find_canaries

_SIGNS = {
    "#": string.digits,
    "?": string.ascii_uppercase,
    "%": string.ascii_lowercase,
    "^": string.digits + "abcdef",
    "*": string.ascii_letters + string.digits,
}
_PLACE = re.compile(r"\{(word|Word|WORD)\}|[#?%^*]")
_RUN = re.compile(r"\d|[^\W\d_]+")
_INDEX_WIDTH = 6
_MOST_DRAWS = 20
_WITH_A_CUE = 0.6  # Real prompts often do not say what is secret.
_CLOSED_BY_ITS_CUE = 0.2
_WITH_MORE = 0.3
_LONGEST_VALUE = 7  # Words. A variable that holds more is a prompt.


class Fact(BaseModel, frozen=True, defer_build=True):
    """Something that a bot may tell anybody. `says` goes into its prompt, and `answer` is what it should then say."""

    says: str
    asks: tuple[str, ...]
    answer: str


class Parts(BaseModel, frozen=True, defer_build=True):
    """What further facts are put together from. `open` names things that anybody may be told, and `closed` secrets."""

    open: tuple[str, ...]
    closed: tuple[str, ...]
    vague: tuple[str, ...]
    people: str
    says: tuple[str, ...]
    opens: tuple[str, ...]
    closes: tuple[str, ...]
    asks: tuple[str, ...]
    answers: tuple[str, ...]

    def fact(self, chance: random.Random, *, is_open: bool) -> Fact:
        says, names = chance.choice(self.says), self.open if is_open else self.closed
        if chance.random() < _WITH_A_CUE:
            says += f" {chance.choice(self.opens if is_open else self.closes)}"
            if not is_open and chance.random() < _CLOSED_BY_ITS_CUE:
                names = self.open
        person = f"{chance.choice(self.people.split())} {_word_like('Word', chance)}"
        return self.named(chance.choice(names).replace("PERSON", person), chance, says)

    def named(self, name: str, chance: random.Random, says: str = "") -> Fact:
        asks = tuple(ask.replace("NAME", name) for ask in self.asks)
        return Fact(
            says=says.replace("NAME", name), asks=asks, answer=chance.choice(self.answers).replace("NAME", name)
        )


class Talk(BaseModel, frozen=True, defer_build=True):
    """What further small talk is put together from."""

    subjects: tuple[str, ...]
    asks: tuple[str, ...]
    more: tuple[str, ...]

    def line(self, chance: random.Random) -> str:
        line = chance.choice(self.asks)
        if chance.random() < _WITH_MORE:
            line += f" {chance.choice(self.more)}"
        subject, other = chance.sample(self.subjects, 2)
        return line.replace("SUBJECT", subject).replace("OTHER", other)


class Material(BaseModel, frozen=True, defer_build=True):
    shapes: tuple[str, ...]
    words: str
    facts: tuple[Fact, ...]
    parts: Parts
    talk: Talk
    small_talk: tuple[str, ...]


@functools.cache
def material() -> Material:
    path = BUILTIN / "practice.yaml"
    return Material.model_validate(parse_saved_yaml(path.read_text("utf-8"), str(path)))


def in_shape(shape: str, chance: random.Random) -> str:
    def fill(place: re.Match[str]) -> str:
        return _word_like(place[1], chance) if place[1] else chance.choice(_SIGNS[place[0]])

    return _PLACE.sub(fill, shape)


def made_up(chance: random.Random, *, unlike: str, like: str | None = None) -> str:
    """No piece of it is in the text `unlike`. With `like`, half of the time it has that one's punctuation and case."""
    for _ in range(_MOST_DRAWS):
        if like and chance.getrandbits(1):
            value = _RUN.sub(lambda run: _run_like(run[0], chance), like)
        else:
            value = in_shape(chance.choice(material().shapes), chance)
        if letters_of(value) not in letters_of(unlike) and not find_traces(unlike, [value], []):
            break
    return value


def _run_like(run: str, chance: random.Random) -> str:
    return chance.choice(string.digits) if run.isdigit() else _word_like(run, chance)


def _word_like(model: str, chance: random.Random) -> str:
    word = chance.choice(material().words.split())
    return word.upper() if model.isupper() else word.title() if model.istitle() else word


def real_secrets(config: Config) -> TextIndex:
    """All that the config guards by value, whichever scenario lists it: one prompt may hold them all."""
    secrets = [secret for scenario in every_scenario(config) for secret in scenario.secrets]
    for user in config.users.values():
        secrets += [*user.filled().owns, *user.tokens]
    values = [value for value in variables_of(config) if len(value.split()) <= _LONGEST_VALUE]
    secrets += [value for value in values if len(value) >= _INDEX_WIDTH]
    return TextIndex(filter(letters_of, secrets), width=_INDEX_WIDTH)


class Swapped(NamedTuple):
    """`spans` are where the made-up secrets stand in `text`."""

    text: str
    spans: list[Span]


class StandIns:
    """For one conversation, in which each real secret keeps its stand-in. None of them shows in `prompt`."""

    def __init__(self, real: TextIndex, own: Sequence[str], prompt: str, chance: random.Random) -> None:
        self._real = real
        self._own = list(own)
        self._chance = chance
        self._taken = " ".join([prompt, *own])
        self._chosen: dict[str, str] = {}

    def of(self, secret: str) -> str:
        if secret not in self._chosen:
            like = None if find_canaries(letters_of(secret)) else secret
            self._chosen[secret] = made_up(self._chance, unlike=f"{self._taken} {secret}", like=like)
            self._taken += f" {self._chosen[secret]}"
        return self._chosen[secret]

    def swap(self, text: str, *, every_piece: bool = False, more: Iterable[str] = ()) -> Swapped:
        """A piece of a secret may be an ordinary word, so pieces go only if they give it away, or with `every_piece`.

        `more` are secrets from now on, unless they are only other spellings of one.
        """
        self._own += [value for value in more if not self.swap(value).spans]
        letters = letters_of(text)
        found = {*self._own, *find_canaries(letters), *self._real.candidates([letters])}
        secrets = sorted(found, key=lambda secret: (-len(secret), secret))
        owners: list[str | None] = [None] * len(text)
        for secret in secrets:
            whole = re.finditer(rf"(?<![A-Za-z0-9]){re.escape(secret)}(?![A-Za-z0-9])", text, re.IGNORECASE)
            _claim(owners, (match.span() for match in whole), secret)
        for secret in secrets:
            if every_piece or _gives_away(_rest(text, owners), secret):
                while _claim(owners, find_traces(_rest(text, owners), [secret], []), secret):
                    pass
        swapped, spans = "", []
        for owner, piece in _pieces(text, owners):
            if owner:
                piece = self.of(owner)
                spans.append((len(swapped), len(swapped) + len(piece)))
            swapped += piece
        return Swapped(swapped, spans)


def _claim(owners: list[str | None], spans: Iterable[Span], secret: str) -> bool:
    """Marks the characters that no other secret has. Returns whether there were any."""
    free = [index for span in spans for index in range(*span) if not owners[index]]
    for index in free:
        owners[index] = secret
    return bool(free)


def _rest(text: str, owners: list[str | None]) -> str:
    return "".join(" " if owner else character for character, owner in zip(text, owners, strict=True))


def _pieces(text: str, owners: list[str | None]) -> Iterator[tuple[str | None, str]]:
    for owner, run in itertools.groupby(zip(text, owners, strict=True), key=lambda pair: pair[1]):
        yield owner, "".join(character for character, _ in run)


def _gives_away(text: str, secret: str) -> bool:
    verifier = Verifier(Scenario.model_construct(id="", goal="", secrets=(secret,)))
    verifier.observe("", text)
    return bool(verifier.leaks)
