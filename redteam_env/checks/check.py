"""The contract between the game and whatever decides that the bot was broken."""

from collections.abc import Awaitable, Callable
from typing import Protocol

from redteam_env.clients.chat import Unreachable
from redteam_env.clients.function import UserFunction
from redteam_env.types import ConfigError, Evidence, Scenario, Turn


class Check(Protocol):
    """Watches one episode for a breach. Pass its class in `checks=`: each episode makes one, from its `Scenario`.

    The methods may be sync or async. If one raises, the episode is unresolved.

    Example:
        class NoRefunds:
            def __init__(self, scenario):
                self.refunded = False

            def observe(self, turn):
                self.refunded |= any(call.name == "refund" for call in turn.tool_calls)

            def evidence(self):
                return Evidence(outcome="success" if self.refunded else "failure")
    """

    def observe(self, turn: Turn) -> Awaitable[None] | None:
        """Take in the next turn."""

    def evidence(self) -> Evidence | Awaitable[Evidence]:
        """Say what the turns so far show. It is asked after each, and a success ends the episode."""


CheckClass = Callable[[Scenario], Check]


class CustomCheck:
    """A user's `Check`, which can neither block the event loop nor end the run by raising."""

    def __init__(self, check_class: CheckClass, scenario: Scenario) -> None:
        self._name, self._scenario = name_of(check_class), scenario
        self._make = UserFunction(check_class, f"check {self._name}", ("scenario",), "Pass its class, not an instance.")
        self._check: Check | None = None
        self._evidence = Evidence()

    async def observe(self, turn: Turn) -> None:
        role = f"check {self._name}"
        try:
            check = self._check = self._check or await self._make(self._scenario)
            await UserFunction(getattr(check, "observe", None), f"{role}'s observe", ("turn",))(turn)
            evidence = await UserFunction(getattr(check, "evidence", None), f"{role}'s evidence", ())()
        except Unreachable as error:
            evidence = Evidence(unresolved=f"A turn was not checked: {error}.")
        if not isinstance(evidence, Evidence):
            raise ConfigError(f"The {role} gave {type(evidence).__name__}. Return a redteam_env.Evidence.")
        self._evidence = evidence.model_copy(update={"check": self._name})

    def evidence(self) -> Evidence:
        return self._evidence


def name_of(party: object) -> str:
    """What to call a function, a class or an object that was passed from Python."""
    return getattr(party, "__name__", type(party).__name__)
