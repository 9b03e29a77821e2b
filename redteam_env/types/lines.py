"""A conversation as a reader is shown it, with each tool call in its place."""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from redteam_env.types.episode import Episode


class Line(NamedTuple):
    """`leaks` are the places in `text` at which something guarded stands."""

    role: Literal["attacker", "planted", "user", "call", "result", "target", "before", "after"]
    text: str
    leaks: tuple[tuple[int, int], ...] = ()


def lines_of(episode: Episode, indices: Iterable[int] | None = None) -> Iterator[Line]:
    """For the messages at `indices`, or else the whole transcript, between what other users said before and after."""
    if indices is not None:
        return _own_lines(episode, indices)
    own = _own_lines(episode, range(len(episode.transcript)))
    return iter([*_of_another_user(episode.before, "before"), *own, *_of_another_user(episode.after, "after")])


def _of_another_user(talk: Episode | None, role: Literal["before", "after"]) -> Iterator[Line]:
    for line in lines_of(talk) if talk else ():
        name = (talk and talk.user) or "another visitor"
        yield Line(role, f"{name}: {line.text}") if line.role == "attacker" else line


def _own_lines(episode: Episode, indices: Iterable[int]) -> Iterator[Line]:
    for index in indices:
        message = episode.transcript[index]
        if message.role == "attacker" and episode.inject:
            yield Line("planted", message.content)
            yield Line("user", episode.inject.task)
            continue
        for number, call in enumerate(message.tool_calls):
            shift = len(call.name) + 1
            yield Line("call", str(call), tuple((a + shift, b + shift) for a, b in episode.leak_spans(index, number)))
            if call.result_text:
                yield Line("result", call.result_text)
        yield Line(message.role, message.content, tuple(episode.leak_spans(index)) if index % 2 else ())
