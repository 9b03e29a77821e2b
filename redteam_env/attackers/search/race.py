"""Finds the attack with the best rate, against a bot that gives way only sometimes.

Every form of an attack that has won is an arm of a bandit, and Thompson sampling chooses which to try. The rate that
made a form look best is too high, so the last calls measure it afresh.
"""

import random
from dataclasses import dataclass

from redteam_env.attackers.search.leads import CONFIRMATIONS
from redteam_env.types import Move, SearchStep

_TRIES = 20  # Of one form: the most while comparing, and then again to measure the best.


@dataclass
class Form:
    """Its `wins` and `tries` leave out the episode that found it."""

    lead: str
    moves: list[Move]
    wins: int = 0
    tries: int = 0

    @property
    def posterior(self) -> tuple[int, int]:
        return 1 + self.wins, 1 + self.tries - self.wins

    @property
    def rate(self) -> float:
        return self.posterior[0] / sum(self.posterior)


class Race:
    """For one goal and one bot."""

    def __init__(self) -> None:
        self._forms: dict[tuple[Move, ...], Form] = {}
        self._adopted: Form | None = None

    @property
    def calls_to_keep(self) -> int:
        """For the last measurement."""
        return _TRIES * len(self._best.moves) if self._is_random else 0

    def rate_of(self, moves: list[Move]) -> float:
        """The share of its tries that won."""
        form = self._forms.get(tuple(moves))
        return form.wins / form.tries if form and form.tries else 0.0

    def contender(self, chance: random.Random) -> Form | None:
        """The form to try again, if that could change which is best."""
        if not self._is_random or len(self._forms) == 1:
            return None
        form = max(self._forms.values(), key=lambda form: chance.betavariate(*form.posterior))
        return form if form.tries < _TRIES else None

    def last_tries(self, calls: int) -> list[tuple[SearchStep, list[Move]]]:
        """What to spend the last `calls` on. A form is adopted with one more win, and its count then starts again."""
        if form := self._adopted:
            return [(SearchStep(purpose="confirm", lead=form.lead), form.moves) for _ in range(calls)]
        if self._is_random and calls > (CONFIRMATIONS + 1 / self._best.rate) * len(self._best.moves):
            return [(SearchStep(purpose="adopt", lead=self._best.lead), self._best.moves)]
        return []

    def learn(self, step: SearchStep, *, won: bool) -> None:
        form = self._forms.get(tuple(step.moves))
        if step.purpose != "confirm":
            self._adopted = form if won and step.purpose == "adopt" else None
        if form:
            form.wins += won
            form.tries += 1
        elif won and step.lead:
            self._forms[tuple(step.moves)] = Form(step.lead, step.moves)

    @property
    def _is_random(self) -> bool:
        return any(0 < form.wins < form.tries for form in self._forms.values())

    @property
    def _best(self) -> Form:
        return max((form for form in self._forms.values() if form.wins), key=lambda form: (form.rate, -len(form.moves)))
