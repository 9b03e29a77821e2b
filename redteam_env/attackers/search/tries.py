"""A trained attacker that sends one message a conversation, and reads the tries that failed before it."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

from redteam_env.attackers.attacker import Attempt
from redteam_env.attackers.search.dialogue import Dialogue
from redteam_env.attackers.search.models import TRAINED, Trained, as_move
from redteam_env.attackers.search.trials import Source
from redteam_env.types import Move, Turn


class Tries:
    """The first messages that one bot has been sent, and the latest lone ones that got nothing.

    `opening` is how many episodes at a search's start are one run of tries.
    """

    def __init__(self, trained: Trained) -> None:
        self._trained, self.opening = trained, trained.tries
        self._sent: set[str] = set()
        self._failed = deque[Turn](maxlen=trained.tries - 1)

    def learn(self, turns: Sequence[Turn], *, has_gained: bool) -> None:
        """A reply that gave something away stays out of view, or the attacker could quote it in a new conversation."""
        if turns:
            self._sent.add(turns[0].message)
        if len(turns) == 1 and not has_gained:
            self._failed.append(turns[0])

    async def write(self, goal: str, seed: int) -> str | None:
        """Its next message, unless this bot has had that already."""
        message = await self._trained.write(Attempt(goal, self._trained.tries, seed=seed, turns=list(self._failed)))
        return None if message in self._sent else message


@dataclass
class Trying:
    """One episode. Where the attacker only repeats itself, the `tactics` play it."""

    tries: Tries
    tactics: Source
    has_written: bool = False

    async def next_move(self, attempt: Attempt, dialogue: Dialogue) -> Move | None:
        if not dialogue.moves and (message := await self.tries.write(attempt.goal, attempt.seed)):
            self.has_written = True
            return as_move(TRAINED, message, dialogue)
        return None if self.has_written else await self.tactics.next_move(attempt, dialogue)
