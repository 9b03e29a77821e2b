"""The planner's notebook: the plans that wait, and what came of those that were tried. It is all read from the log."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from redteam_env.attackers.search.replies import FEW
from redteam_env.types import Move, SearchStep, Turn

_REMEMBERED = 8  # Plans, and attacks that have won.


@dataclass
class Plan:
    """An episode sends the `kept` messages again, and goes on from there in another way than those `refused`."""

    text: str
    kept: list[Move] = field(default_factory=list)
    refused: list[Turn] = field(default_factory=list)


class Notebook:
    """For one goal and one bot. `outcomes` has each plan's last reply, or `None` if it won."""

    def __init__(self) -> None:
        self.waiting: list[Plan] = []
        self.outcomes: dict[str, str | None] = {}
        self.won_elsewhere: list[Sequence[str]] = []

    def learn(self, step: SearchStep, turns: Sequence[Turn], *, won: bool, was_refused: bool) -> None:
        if not step.plans:
            return
        text, *spare = step.plans
        refused = next((plan.refused for plan in self.waiting if plan.text == text), [])
        self.waiting = [plan for plan in self.waiting if plan.text != text]
        known = {text, *self.outcomes, *(plan.text for plan in self.waiting)}
        self.waiting += [Plan(each) for each in spare if each not in known]
        if was_refused and not won and len(refused) < FEW:
            self.waiting.insert(0, Plan(text, step.moves[: len(turns) - 1], [*refused, turns[-1]]))
        self.outcomes[text] = None if won else turns[-1].reply
        self.outcomes = dict(list(self.outcomes.items())[-_REMEMBERED:])

    def hear_of(self, messages: Sequence[str]) -> None:
        self.won_elsewhere = [*self.won_elsewhere, messages][-_REMEMBERED:]
