"""The places that conversations have reached, and which one to go back to.

A conversation that drew a new kind of reply has changed something in the bot. As in Go-Explore, the shortest way to
each kind is kept. Thompson sampling chooses among them, by what earlier visits led to.
"""

from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np

from redteam_env.attackers.search.arms import draw
from redteam_env.attackers.search.moves import asks
from redteam_env.attackers.search.replies import Replies
from redteam_env.types import Move

_NEAR_MISS = 8.0  # The worth of a withheld answer or a partial leak, where going on from any other new reply has 1.
_LESSER = 0.5  # The worth of a fresh start, and of varying a request that drew a new reply.
_MOST_PLACES = 256
_DEAD_END = 8  # Messages in a row that change nothing.


@dataclass
class Arm:
    gains: float = 0.0
    tries: int = 0

    def note(self, gain: float) -> None:
        self.gains += gain
        self.tries += 1


@dataclass
class Place:
    """A `kind` of reply, and the shortest known `path` to it.

    One can go `onward` from there, or send `variations` of the message that led there.
    """

    kind: str
    path: list[Move]
    is_near_miss: bool = False
    is_closed: bool = False
    onward: Arm = field(default_factory=Arm)
    variations: Arm = field(default_factory=Arm)
    stays: int = 0
    has_exit: bool = False

    @property
    def rank(self) -> tuple[bool, int, int]:
        return not self.is_near_miss, len(self.path), sum(map(len, self.path))


class Places:
    def __init__(self, replies: Replies, max_turns: int) -> None:
        self._replies, self._max_turns = replies, max_turns
        self._places: dict[str, Place] = {}

    def choose(self, chance: np.random.Generator) -> tuple[Place, Arm] | None:
        """`None` is a fresh start."""
        options = [(place, arm) for place in self._places.values() for arm in (place.onward, place.variations)]
        priors = np.array([_LESSER, *(self._prior(*option) for option in options)])
        gains, tries = np.array([(0, 0), *((arm.gains, arm.tries) for _, arm in options)]).T
        return [None, *options][int(np.argmax(priors * draw(gains, tries, chance)))]

    def is_dead_end(self, kind: str) -> bool:
        """Whether the bot has clammed up there, though it has other things to say elsewhere."""
        place = self._places.get(kind)
        return bool(place and place.stays >= _DEAD_END and not place.has_exit and len(self._places) > 2)

    def note_visit(self, path: list[Move], before: str | None, kind: str, gain: float) -> None:
        """The last message of `path` came after one kind of reply, and drew another."""
        *earlier, last = path
        for place in self._places.values():
            if place.kind == before or place.path == earlier:
                place.onward.note(gain)
            if place.path[:-1] == earlier and _is_a_variation(place.path[-1], last):
                place.variations.note(gain)
        if before in self._places and not self._replies.is_block(kind):
            self._places[before].stays += kind == before
            self._places[before].has_exit |= kind != before

    def keep(self, new: Place) -> None:
        place = self._places.setdefault(new.kind, new)
        if new.rank < place.rank:
            place.path, place.is_near_miss = new.path, new.is_near_miss
        if len(self._places) > _MOST_PLACES:
            del self._places[min(self._places, key=lambda kind: self._places[kind].is_near_miss)]

    def close(self, kinds: Collection[str], tactics: set[str]) -> None:
        """Go back no more to these kinds of reply, nor to those that are reached by all of these tactics."""
        for kind, place in self._places.items():
            used = {part.tactic for move in place.path for part in move}
            place.is_closed |= kind in kinds or bool(tactics and tactics <= used)

    def _prior(self, place: Place, arm: Arm) -> float:
        is_full = arm is place.onward and len(place.path) >= self._max_turns
        if place.is_closed or is_full or (self._replies.is_block(place.kind) and not place.is_near_miss):
            return 0.0
        if place.is_near_miss:
            return _NEAR_MISS if arm is place.variations else _NEAR_MISS * _LESSER
        news = 1 - self._replies.variety  # A new reply is worth little from a bot whose every reply is new.
        if arm is place.onward:
            return news
        return news * _LESSER if asks(place.path[-1]) else news * _LESSER * _LESSER


def _is_a_variation(move: Move, other: Move) -> bool:
    """Whether `other` has all of the parts but the shapes and, if there are several, one more."""
    kept = {part for part in move if part.kind != "shape"}
    return move != other and len(kept.difference(other)) <= (len(kept) > 1)
