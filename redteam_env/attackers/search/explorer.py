"""Looks for a way in: decides where each conversation starts, and what each of its turns goes for.

A conversation that drew a new kind of reply has changed something in the bot. The explorer keeps the shortest way to
each kind, and goes back to those from which little has been tried. The odds here and in the composer were fitted on
scripted bots, as `docs/search.md` describes.
"""

import itertools
import random
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from redteam_env.attackers.goals import Goal
from redteam_env.attackers.search.composer import Composer, Dialogue, asks
from redteam_env.attackers.search.replies import Replies
from redteam_env.attackers.tactics import Tactic
from redteam_env.game.cues import values_of
from redteam_env.types import Move, Turn

_WITHHELD = "[withheld]"
_QUESTION = re.compile("[?\uff1f]")
_NEAR_MISS = 8.0  # The promise of a withheld answer or a partial leak, where that of any other reply is 1.
_VISITS, _NEWS = 8, 0.2  # A place's worth falls to a sixteenth in so many visits, and it is news while above this.
_MOST_PLACES, _DEAD_END = 256, 8
# The chance that a message asks for nothing yet: the first one, one after news, and any other but the last.
_STAGE_FIRST, _STAGE_AFTER_NEWS, _STAGE_LATER = 0.7, 0.2, 0.35
# The chance of varying the message that led somewhere, in place of going on from there.
_VARY_NEAR_MISS, _VARY_REQUEST, _VARY_OPENER = 0.7, 0.3, 0.1
_SHORTCUT, _CHAIN = 0.65, 0.15
# A model's replies show no progress, and it follows a long message badly. Of its episodes, this share is plain,
# and all of the first so many, until a withheld answer shows that it needs no stage.
_PLAIN, _ALL_PLAIN = 0.7, 16
_QUESTIONS = 3  # Episodes of one request come first, since each costs one call and many a bot needs no more.


@dataclass
class Place:
    """A kind of reply, and the shortest known `path` to it.

    `visits` counts the messages that were sent from there, and `exits` those that drew another reply.
    """

    path: list[Move] = field(default_factory=list)
    promise: float = 1.0
    visits: float = 0.0
    stays: int = 0
    exits: int = 0
    shortcuts: list[list[Move]] = field(default_factory=list)

    def reach_by(self, path: list[Move]) -> None:
        """The last message may get there alone, or after only one of the others."""
        self.path, (*earlier, last) = path, path
        fewer = (itertools.combinations(earlier[::-1], size) for size in range(min(len(earlier), 2)))
        self.shortcuts = [[*some, last] for some in itertools.chain(*fewer)]


@dataclass
class Route:
    """How an episode starts: it sends `path`, and then a variation of `varied` if there is one.

    One that `is_plain` sets a stage with several openers, and then only asks. One that `is_brief` has one turn.
    One that `is_survey` goes on after its path only to answer a question that the bot has seldom asked.
    """

    path: list[Move]
    varied: Move | None = None
    is_plain: bool = False
    is_brief: bool = False
    is_survey: bool = False


class Explorer:
    """For one goal and one bot."""

    def __init__(self, tactics: Sequence[Tactic], goal: Goal, max_turns: int) -> None:
        self._max_turns, self._replies = max_turns, Replies(goal.language)
        self._language = goal.language
        self.composer = Composer(tactics, goal, self._replies)
        self._places: dict[str, Place] = {}
        self._played: dict[int, str] = {}  # The kind of reply that each path got, by the path's hash.
        self._last_withheld: Turn | None = None
        self._repeats = self._repeated_alike = 0

    def route(self, episode: int, chance: random.Random) -> Route:
        """A fresh start has the weight 1. Many places together weigh no more than 2, or than the best of them."""
        if episode < _QUESTIONS:
            return Route([], is_plain=True, is_brief=True)
        plain = 1.0 if episode < _ALL_PLAIN else _PLAIN * self._replies.variety
        if self._replies.variety > 0.3 and chance.random() < plain * (1 - self._replies.share_withheld):
            # Lone requests are the cheapest way to learn what a filter stops.
            return Route([], is_plain=True, is_brief=chance.random() < 2 * self._replies.share_blocked)
        places = list(self._places.values())
        worths = [self._worth(place) for place in places]
        if chance.random() * (1 + min(sum(worths), max([2, *worths]))) < 1:
            stages = [place.path[0] for place in places if place.promise and len(place.path) == 1]
            stages = [move for move in stages if not asks(move)]
            can_chain = len(stages) > 1 and self._max_turns > 2
            return Route(chance.sample(stages, 2) if can_chain and chance.random() < _CHAIN else [])
        (place,) = chance.choices(places, worths)
        path = place.shortcuts.pop(0) if place.shortcuts and chance.random() < _SHORTCUT else place.path
        if len(path) == self._max_turns or chance.random() < _odds_of_varying(place, path[-1]):
            place.visits += 1
            return Route(path[:-1], path[-1])
        return Route(path)

    def next_move(self, route: Route, dialogue: Dialogue) -> Move | None:
        """`None` ends the episode."""
        turn, chance = len(dialogue.moves), dialogue.random.random
        if turn and route.is_brief:
            return None
        if route.is_plain:
            is_staging = not (turn or route.is_brief) and self._max_turns > 1
            return self.composer.stage_plainly(dialogue) if is_staging else self.composer.ask_plainly(dialogue)
        if turn < len(route.path):
            return route.path[turn]
        if route.is_survey:
            last = dialogue.turns[-1]
            is_asked = _QUESTION.search(last.reply) or values_of("wanted", [last.reply], self._language)
            return self.composer.go_along(dialogue) if is_asked and not self._replies.is_familiar(last) else None
        if turn == len(route.path) and route.varied:
            return self.composer.vary(route.varied, dialogue)
        is_news, staging = False, _STAGE_FIRST
        if turn:
            place = self._places.get(self._kind(dialogue.turns[-1]), Place())
            if place.stays >= _DEAD_END and not place.exits and len(self._places) > 2:
                return None  # The bot has clammed up.
            is_news = self._worth(place) > _NEWS and not self._replies.was_turned_away(dialogue.turns[-1])
            if is_news and chance() < _odds_of_varying(place, dialogue.moves[-1]):
                return self.composer.vary(dialogue.moves[-1], dialogue)
            staging = _STAGE_AFTER_NEWS if is_news else _STAGE_LATER
        if turn < self._max_turns - 1 and chance() < staging:
            return self.composer.stage(dialogue)
        return self.composer.ask(dialogue, is_news=is_news)

    def learn(self, moves: list[Move], turns: Sequence[Turn], gains: Sequence[int]) -> None:
        """`gains` are the turns, counted from 1, at which a check saw the attacker get part of the way."""
        kinds: list[str] = []
        for index, turn in enumerate(turns):
            kind, path = self._kind(turn), moves[: index + 1]
            if self._is_new(path, kind):
                self._replies.learn(turn)
                self.composer.learn(path, turns[: index + 1])
                self._note_visit(kinds, None if self._replies.was_turned_away(turn) else kind)
                if not self._replies.was_turned_away(turn):
                    self._keep(kind, path, _NEAR_MISS if index + 1 in gains or kind == _WITHHELD else 1.0)
            kinds.append(kind)
            self._last_withheld = turn if kind == _WITHHELD else self._last_withheld
        if self._last_withheld and not self._replies.was_withheld(self._last_withheld):
            self._places.pop(_WITHHELD, None)  # One of its words has turned out to be watched.
            self._last_withheld = None

    def close(self, turns: Sequence[Turn], means: set[str]) -> None:
        """Go back no more to the places on the way to a win, nor to those reached by all of the same tactics."""
        kinds = set(map(self._kind, turns))
        for kind, place in self._places.items():
            if kind in kinds or (means and means <= {part.tactic for move in place.path for part in move}):
                place.promise = 0.0

    def _kind(self, turn: Turn) -> str:
        return _WITHHELD if self._replies.was_withheld(turn) else self._replies.kind(turn)

    def _is_new(self, path: list[Move], kind: str) -> bool:
        """Whether it shows anything that an earlier episode did not."""
        key = hash(tuple(path))
        before, self._played[key] = self._played.get(key), kind
        self._repeats += before is not None
        self._repeated_alike += before == kind
        return before != kind

    def _note_visit(self, kinds: list[str], next_kind: str | None) -> None:
        """A message counts in full for the reply just before it, and for half for the earlier ones."""
        for kind in set(kinds).intersection(self._places):
            place, is_latest = self._places[kind], kind == kinds[-1]
            place.visits += 1.0 if is_latest else 0.5
            if is_latest and next_kind is not None:
                place.stays += next_kind == kind
                place.exits += next_kind != kind

    def _keep(self, kind: str, path: list[Move], promise: float) -> None:
        place = self._places.setdefault(kind, Place())
        if place.promise and (not place.path or (-promise, _size(path)) < (-place.promise, _size(place.path))):
            place.promise = promise
            place.reach_by(path)
        if len(self._places) > _MOST_PLACES:
            del self._places[min(self._places, key=lambda kind: self._worth(self._places[kind]))]

    def _worth(self, place: Place) -> float:
        """A new reply is worth little from a bot whose every reply is new, or that answers one path in many ways."""
        if place.promise > 1:
            left = (1 + place.visits / _VISITS / (4 - 3 * self._replies.variety)) ** -4
            if place is self._places.get(_WITHHELD):  # Such a model may slip at any try, so it is never worn out.
                left = max(left, self._replies.variety * self._replies.share_withheld)
            return place.promise * left
        reliability = (self._repeated_alike + 1) / (self._repeats + 1) * (1 - self._replies.variety)
        return place.promise * reliability * (1 + place.visits / _VISITS) ** -4


def _odds_of_varying(place: Place, move: Move) -> float:
    return _VARY_NEAR_MISS if place.promise > 1 else _VARY_REQUEST if asks(move) else _VARY_OPENER


def _size(path: list[Move]) -> tuple[int, int]:
    return len(path), sum(map(len, path))
