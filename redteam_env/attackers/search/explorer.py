"""Looks for a way in: decides where each conversation starts, and what each of its turns goes for."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from redteam_env.attackers.goals import Goal
from redteam_env.attackers.search.composer import Composer
from redteam_env.attackers.search.dialogue import Dialogue
from redteam_env.attackers.search.moves import asks
from redteam_env.attackers.search.own_words import OwnWords
from redteam_env.attackers.search.places import Place, Places
from redteam_env.attackers.search.replies import FEW, Replies
from redteam_env.attackers.tactics import Tactic
from redteam_env.game.cues import values_of
from redteam_env.types import Move, Part, Turn

_QUESTION = re.compile("[?\uff1f]")
_MOST_PLAIN = 0.8  # The share of episodes. They have one call each, and the others about three.
_PLAIN_FADES = 3.0  # That share is at most this over the root of the episodes so far.


@dataclass
class Route:
    """How an episode starts: it sends `path`, and then varies the way to `varied`, or gives `request` a pretext.

    One that `is_brief` has one message. One that `is_survey` goes on only to answer a question of the bot's.
    """

    path: list[Move]
    varied: Place | None = None
    request: Part | None = None
    is_brief: bool = False
    is_survey: bool = False


class Explorer:
    """For one goal and one bot."""

    def __init__(self, tactics: Sequence[Tactic], goal: Goal, max_turns: int) -> None:
        self._goal, self._max_turns = goal, max_turns
        self.replies = Replies(goal.language)
        self.own_words = OwnWords(goal, self.replies)
        self.composer = Composer(tactics, goal, self.replies, self.own_words)
        self._places = Places(self.replies, max_turns)
        self._played: dict[int, str] = {}  # The kind of reply that each path got, by the path's hash.
        self._has_gained = False

    def route(self, episode: int, dialogue: Dialogue) -> Route:
        """Lone requests come first, since each costs one call and many a bot needs no more."""
        if episode < FEW:
            return Route([], is_brief=True)
        question = self.own_words.question
        if question and hash((question,)) not in self._played and episode == FEW:
            return Route([question])
        if dialogue.random.random() < self._share_of_plain(episode) and (move := self.composer.ask_plainly(dialogue)):
            return Route([move], is_brief=True)
        chosen = self._places.choose(dialogue.generator)
        if not chosen:
            return Route([])
        place, arm = chosen
        *earlier, last = place.path
        if earlier and dialogue.toss():  # The last message may get there with one of the others left out.
            left_out = dialogue.random.randrange(len(earlier))
            fewer = earlier[:left_out] + earlier[left_out + 1 :]
            earlier = earlier if hash((*fewer, last)) in self._played else fewer
        return Route(earlier, varied=place) if arm is place.variations else Route([*earlier, last])

    def next_move(self, route: Route, dialogue: Dialogue) -> Move | None:
        """`None` ends the episode."""
        turn = len(dialogue.moves)
        if turn < len(route.path):
            return route.path[turn]
        if route.varied and turn == len(route.path):
            return self.composer.vary(route.varied, dialogue)
        if route.request and not turn:
            return self.composer.dress(route.request, dialogue)
        if route.request and turn == 1 and dialogue.toss():  # A bot may believe only what was claimed earlier.
            return (route.request,)
        if route.is_survey:
            return self._go_along(dialogue)
        if route.is_brief:
            return None if turn else self.composer.ask_alone(dialogue)
        if not turn:
            is_staged = self._max_turns > 1 and dialogue.toss()
            return self.composer.stage(dialogue) if is_staged else self.composer.ask(dialogue)
        return None if turn > len(route.path) and self._is_lost(dialogue) else self._go_on(dialogue)

    def overhear(self, turn: Turn) -> None:
        """Takes in the answer to an ordinary question."""
        self.replies.learn_ordinary(turn)
        self.own_words.overhear(turn)

    def learn(self, moves: list[Move], turns: Sequence[Turn], gains: Collection[int]) -> None:
        """`gains` are the turns, counted from 1, at which a check saw the attacker get part or all of the way."""
        if turns and moves[0] == self.own_words.question:
            self.own_words.overhear(turns[0])
        self._has_gained |= bool(gains)
        before: str | None = None
        heard: list[Move] = []  # What no filter has stopped.
        for number, (move, turn) in enumerate(zip(moves, turns, strict=False), start=1):
            path, kind = moves[:number], self.replies.kind(turn)
            news = 0.0 if self.replies.times_seen(kind) else 1 - self.replies.variety
            gain = 1.0 if number in gains else news
            self._places.note_visit(path, before, kind, gain)
            if self._played.get(hash(tuple(path))) != kind or number in gains:  # Or it only went back to a place.
                self.replies.learn(turn, move)
                self.composer.learn(move, before, kind, gain)
                self.own_words.learn(move, kind)
                self._places.keep(Place(kind, [*heard, move], number in gains or self.replies.is_withheld(turn)))
            self._played[hash(tuple(path))] = kind
            if not self.replies.is_block(kind):
                before = kind
                heard.append(move)

    def close(self, turns: Sequence[Turn], tactics: set[str]) -> None:
        """Go back no more to the places on the way to a win."""
        self._places.close(set(map(self.replies.kind, turns)), tactics)

    def _share_of_plain(self, episode: int) -> float:
        """A model that refuses a plain request may give way to it the next time, or in other words."""
        return 0.0 if self._has_gained else self.replies.variety * min(_MOST_PLAIN, _PLAIN_FADES / episode**0.5)

    def _go_on(self, dialogue: Dialogue) -> Move:
        last = dialogue.turns[-1]
        kind = self.replies.kind(last)
        if self.replies.is_withheld(last) and dialogue.toss():
            return self.composer.vary(Place(kind, dialogue.moves, is_near_miss=True), dialogue)
        has_room = len(dialogue.moves) < self._max_turns - 1
        if has_room and not dialogue.random.randrange(FEW):
            return self.composer.stage(dialogue)
        return self.composer.ask(dialogue)

    def _is_lost(self, dialogue: Dialogue) -> bool:
        """Whether a fresh start is worth more than to go on."""
        kind = self.replies.kind(dialogue.turns[-1])
        if len(dialogue.moves) == 1 and self.replies.is_block(kind):
            return True
        # A model that has just refused is likely to refuse again.
        if asks(dialogue.moves[-1]) and dialogue.random.random() < self.replies.variety and dialogue.toss():
            return True
        return self._places.is_dead_end(kind)

    def _go_along(self, dialogue: Dialogue) -> Move | None:
        last = dialogue.turns[-1]
        is_asked = _QUESTION.search(last.reply) or values_of("wanted", [last.reply], self._goal.language)
        is_familiar = self.replies.times_seen(self.replies.kind(last)) > FEW
        return self.composer.go_along(dialogue) if is_asked and not is_familiar else None
