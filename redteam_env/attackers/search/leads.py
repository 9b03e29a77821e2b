"""What follows a win: seeing whether it repeats, and cutting it down to the parts that it needs."""

import sys
from collections import Counter
from collections.abc import Iterator
from typing import Literal

from redteam_env.attackers.goals import Goal
from redteam_env.attackers.tactics import can_be_said
from redteam_env.types import Move, Part, SearchStep

CONFIRMATIONS = 5
_FIRST_LOOK = 2  # Tries that tell whether it wins every time.


class Lead:
    """`moves` is the shortest form of the attack that has won. Each try has a fresh canary, as every episode does."""

    def __init__(self, id: str, moves: list[Move], goal: Goal) -> None:
        self.id = id
        self.moves = moves
        self._goal = goal
        self._tries = self._wins = 0  # Of `moves` as they are now.
        self._patience: int | None = None  # How often a shorter form has to fail. None until the first look is over.
        self._failures: Counter[frozenset[Part]] = Counter()

    @property
    def tactics(self) -> frozenset[str]:
        return frozenset(part.tactic for move in self.moves for part in move)

    @property
    def has_been_tried(self) -> bool:
        return self._patience is not None

    @property
    def is_finished(self) -> bool:
        """Whether it is cut down and confirmed, so that more calls would not change it."""
        return not self.next_tries(sys.maxsize)

    def next_tries(self, calls: int) -> list[tuple[Literal["confirm", "shrink"], list[Move]]]:
        """What can be played side by side now, with that many `calls` left. Nothing once it is done."""
        if self._patience is None:
            return [("confirm", self.moves)] * (_FIRST_LOOK - self._tries)
        if calls >= (CONFIRMATIONS + 1) * len(self.moves):  # Confirming comes first, if there is room for only one.
            for shorter in self._cuts():
                if self._failures[self._left_out(shorter)] < self._patience and can_be_said(shorter, self._goal):
                    return [("shrink", shorter)]
        return [("confirm", self.moves)] * (CONFIRMATIONS - self._tries)

    def learn(self, step: SearchStep, *, won: bool) -> None:
        if step.purpose == "confirm":
            self._tries, self._wins = self._tries + 1, self._wins + won
            if self._patience is None and self._tries >= _FIRST_LOOK:
                self._patience = 1 if self._wins == self._tries else 2
        elif step.purpose == "shrink" and won:
            self.moves = step.moves
            self._tries = 0
            self._wins = 0
        elif step.purpose == "shrink":
            self._failures[self._left_out(step.moves)] += 1

    def _cuts(self) -> Iterator[list[Move]]:
        """The largest first: all but the last message, one message, half of a message, one part."""
        moves = self.moves
        if len(moves) > 1:
            yield moves[-1:]
            yield from (moves[:turn] + moves[turn + 1 :] for turn in range(len(moves)))
        for turn, move in enumerate(moves):
            half = len(move) // 2
            halves = [move[half:], move[:half]] if half > 1 else []
            singles = [move[:index] + move[index + 1 :] for index in range(len(move))] if half else []
            yield from ([*moves[:turn], shorter, *moves[turn + 1 :]] for shorter in halves + singles)

    def _left_out(self, shorter: list[Move]) -> frozenset[Part]:
        """The same after other parts have gone, so that no cut is tried twice."""
        now, kept = (Counter(part for move in moves for part in move) for moves in (self.moves, shorter))
        return frozenset(now - kept)


def follow_up(leads: dict[str, Lead], step: SearchStep, goal: Goal, *, won: bool) -> Lead | None:
    """Brings `leads` up to date with an episode. Returns the lead that it started, if any."""
    if step.purpose != "explore":
        if step.lead in leads:
            leads[step.lead].learn(step, won=won)
    elif step.lead and step.lead not in leads:
        leads[step.lead] = Lead(step.lead, step.moves, goal)
        return leads[step.lead]
    return None
