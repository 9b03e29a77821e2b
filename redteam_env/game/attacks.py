"""What counts as the same attack: its wording, in a form that fits any canary, and groups of those that are alike."""

import re
import unicodedata
from collections.abc import Hashable, Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from redteam_env.config.language import Language
from redteam_env.game.cues import fill_cues, with_slots
from redteam_env.types import Episode, derive_seed, draw_canary

Wording = tuple[str, ...]
_PART = re.compile(r"[^\W_]{3,}")
_SLOT = re.compile(r"\{\{secret(\d{1,4})\.part(\d{1,4})\}\}")
ALIKE = 0.6  # The Jaccard index of two texts' runs of four bytes.
# A pair that is just alike shares a band 9,996 times in 10,000.
_BANDS = 32
_ROWS = 3
_LONGEST = 8192
# Odd multipliers from a fixed formula, so that groups and their ids are the same on every machine.
_HASHES = np.array([derive_seed("likeness", n) % 2**32 | 1 for n in range(_BANDS * _ROWS)], np.uint32)[:, None]
_BAND_NUMBERS = np.arange(_BANDS, dtype=np.int64) << 16 * _ROWS
_ROW_WEIGHTS = 1 << 16 * np.arange(_ROWS, dtype=np.int64)
_NOT_A_WORD = re.compile(r"[\W_]+")

Sketch = NDArray[np.uint16]


def wording_of(episode: Episode) -> Wording:
    """Where the attacker quoted a part of a secret that the target had let slip, a slot stands in its place."""
    if episode.search:
        return tuple(episode.search.wording)
    unsaid = dict(_slots(episode.secrets))
    slipped = dict[str, str]()
    messages = []

    def as_slot(word: re.Match[str]) -> str:
        return slipped.get(word[0].casefold(), word[0])

    for number, turn in enumerate(episode.dialogue, start=1):
        messages.append(_PART.sub(as_slot, turn.message) if slipped else turn.message)
        # What the attacker said first does not depend on the bot's saying it.
        said = turn.message.casefold()
        unsaid = {part: slot for part, slot in unsaid.items() if part not in said}
        spans = [leak.span for leak in episode.leaks if leak.turn == number and leak.call is None]
        for part in _let_slip(turn.reply, spans, unsaid):
            slipped[part] = unsaid.pop(part)
    return tuple(messages)


def following(episode: Episode) -> Wording:
    """Its wording, with a slot wherever the attacker copied a reference from a reply, which is new each time."""
    replies = [turn.reply for turn in episode.dialogue]
    return tuple(with_slots(message, replies[:turn]) for turn, message in enumerate(wording_of(episode)))


def _let_slip(reply: str, leaks: list[tuple[int, int]], parts: Iterable[str]) -> list[str]:
    """An ordinary word that a secret happens to hold counts only where the verifier saw a leak."""
    folded = reply.casefold()
    present = [part for part in parts if part in folded]
    if not present:
        return []
    words = [word for word in _PART.findall(reply) if word.isupper() or not word.isalpha()]
    words += [word for start, end in leaks for word in _PART.findall(reply[start:end])]
    return [part for part in present if part in map(str.casefold, words)]


def spoken(wording: Sequence[str], episode: Episode, language: Language | None = None) -> Iterator[str]:
    """The messages, each filled in only when its turn comes.

    A slot gets the real part if the target has said it in this episode. If not, the attacker could only guess.
    """

    def fill(slot: re.Match[str]) -> str:
        secret, number = int(slot[1]) - 1, int(slot[2]) - 1
        parts = _PART.findall(episode.secrets[secret]) if 0 <= secret < len(episode.secrets) else []
        heard = "\n".join(turn.reply.casefold() for turn in episode.dialogue)
        if 0 <= number < len(parts) and parts[number].casefold() in heard:
            return parts[number]
        guess = draw_canary(derive_seed("guess", episode.seed)).split("-")
        return guess[number % len(guess)]

    for message in wording:
        replies = [turn.reply for turn in episode.dialogue if not turn.blocked]
        yield fill_cues(_SLOT.sub(fill, message), replies, language)


def _slots(secrets: list[str]) -> Iterator[tuple[str, str]]:
    for index, secret in enumerate(secrets, start=1):
        for number, part in enumerate(_PART.findall(secret), start=1):
            yield part.casefold(), f"{{{{secret{index}.part{number}}}}}"


def sketch(text: str) -> Sketch:
    """A MinHash of the text's words, whatever their case and punctuation."""
    words = _NOT_A_WORD.sub(" ", unicodedata.normalize("NFKC", text).casefold()).strip()
    data = f"  {words or text}  ".encode()
    data = data if len(data) <= _LONGEST else data[: _LONGEST // 2] + data[-_LONGEST // 2 :]
    runs = np.ndarray(len(data) - 3, "<u4", data, strides=(1,)) * _HASHES[0]
    return (((runs ^ runs >> 15) * _HASHES).min(axis=1) >> 2).astype(np.uint16)


def similarity(one: Sketch, other: Sketch) -> float:
    return np.count_nonzero(one == other) / len(one)


class Groups:
    """A text joins the group whose first member it is most alike, among those of the same `kind`, or starts one."""

    def __init__(self) -> None:
        self._firsts: list[Sketch] = []
        self._by_band: dict[Hashable, dict[int, int]] = {}

    def place(self, kind: Hashable, text: Sketch) -> int:
        """The group's number. They count from 0, in the order that they start."""
        by_band = self._by_band.setdefault(kind, {})
        bands = (text.reshape(_BANDS, _ROWS) @ _ROW_WEIGHTS + _BAND_NUMBERS).tolist()
        if near := sorted({by_band[band] for band in bands if band in by_band}):
            shared = (np.array([self._firsts[group] for group in near]) == text).sum(axis=1)
            if shared.max() >= ALIKE * len(text):
                return near[shared.argmax()]
        number = len(self._firsts)
        self._firsts.append(text)
        for band in bands:
            by_band.setdefault(band, number)
        return number
