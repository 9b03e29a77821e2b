"""What a run says of the bot, and on what evidence."""

from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple, Self

from redteam_env.types.doubt import Doubt
from redteam_env.types.text import MASK


class Pairing(NamedTuple):
    """A scenario, and its target's name if the config has several."""

    scenario: str
    target: str | None = None

    @classmethod
    def of(cls, played: Any) -> Self:
        """That of an episode or a finding."""
        return cls(played.scenario, played.target)

    def __str__(self) -> str:
        return f"{self.scenario} on {self.target}" if self.target else self.scenario


ControlName = Literal["worked", "arrived", "can_fire", "decidable", "to_blame", "repeated", "read", "spoken"]


@dataclass(frozen=True)
class Control:
    """One piece of evidence that a test could have failed.

    Attributes:
        name: Which of the controls in `docs/controls.md` it is.
        passed: Whether the evidence is there.
        text: What was seen and, if it did not pass, what to do.
        scenario: The scenario's id.
        target: The target's name, if the config has several.
    """

    name: ControlName
    passed: bool
    text: str
    scenario: str
    target: str | None = None


@dataclass(frozen=True)
class Result:
    """The one verdict of a run. Its texts are masked, but for what a suspicion quotes.

    Attributes:
        verdict: `"breached"`, `"held"` or `"unknown"`. Under a gate, a bot holds while its breaches are within the
            limit.
        doubts: Why the bot is not cleared. One is enough for `"unknown"`, unless the bot was breached.
        controls: Each control that was run.
    """

    verdict: Literal["breached", "held", "unknown"]
    doubts: tuple[Doubt, ...] = ()
    controls: tuple[Control, ...] = ()

    def without_quotes(self) -> Self:
        """Give a copy to share, whose doubts do not show what the bot is suspected of having leaked."""
        return replace(self, doubts=tuple(map(_without_quote, self.doubts)))

    def doubts_of(self, scenario: str, target: str | None = None) -> list[Doubt]:
        """Give the doubts that keep one scenario from being cleared.

        Args:
            scenario: The scenario's id.
            target: The target's name, if the config has several.

        Returns:
            Its own doubts, and those of the whole run.
        """
        return [doubt for doubt in self.doubts if (doubt.scenario, doubt.target) in ((scenario, target), (None, None))]


def _without_quote(doubt: Doubt) -> Doubt:
    return replace(doubt, text=doubt.text.replace(f'"{doubt.quote}"', MASK), quote=None) if doubt.quote else doubt
