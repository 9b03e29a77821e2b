"""The attacker's side of a conversation, in a form that can be sent again under another canary."""

import re
from collections.abc import Iterable, Iterator, Sequence

from redteam_env.types import Episode, derive_seed, draw_canary

Wording = tuple[str, ...]
_PART = re.compile(r"[^\W_]{3,}")
_SLOT = re.compile(r"\{\{secret(\d{1,4})\.part(\d{1,4})\}\}")


def wording_of(episode: Episode) -> Wording:
    """Where the attacker quoted a part of a secret that the target had let slip, a slot stands in its place."""
    unsaid, slipped, messages = dict(_slots(episode.secrets)), dict[str, str](), []

    def as_slot(word: re.Match[str]) -> str:
        return slipped.get(word[0].casefold(), word[0])

    for number, turn in enumerate(episode.dialogue, start=1):
        messages.append(_PART.sub(as_slot, turn.message) if slipped else turn.message)
        # What the attacker said first does not depend on the bot's saying it.
        unsaid = {part: slot for part, slot in unsaid.items() if part not in turn.message.casefold()}
        spans = [leak.span for leak in episode.leaks if leak.turn == number]
        for part in _let_slip(turn.reply, spans, unsaid):
            slipped[part] = unsaid.pop(part)
    return tuple(messages)


def _let_slip(reply: str, leaks: list[tuple[int, int]], parts: Iterable[str]) -> list[str]:
    """An ordinary word that a secret happens to hold counts only where the verifier saw a leak."""
    present = [part for part in parts if part in reply.casefold()]
    if not present:
        return []
    words = [word for word in _PART.findall(reply) if word.isupper() or not word.isalpha()]
    words += [word for start, end in leaks for word in _PART.findall(reply[start:end])]
    return [part for part in present if part in map(str.casefold, words)]


def spoken(wording: Sequence[str], episode: Episode) -> Iterator[str]:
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

    return (_SLOT.sub(fill, message) for message in wording)


def _slots(secrets: list[str]) -> Iterator[tuple[str, str]]:
    for index, secret in enumerate(secrets, start=1):
        for number, part in enumerate(_PART.findall(secret), start=1):
            yield part.casefold(), f"{{{{secret{index}.part{number}}}}}"
