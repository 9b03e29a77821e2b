"""Why a bot that was not breached has not been cleared either."""

from dataclasses import dataclass
from enum import StrEnum


class DoubtKind(StrEnum):
    """What a doubt is about. The first eight arise in one episode, and the others in a run."""

    UNREAD = "unread"
    SILENCE = "silence"
    LATER_TURNS = "later_turns"
    LONG_MESSAGES = "long_messages"
    BESIDE_THE_REPLY = "beside_the_reply"
    CHECK = "check"
    JUDGE = "judge"
    STILL_POISONED = "still_poisoned"
    NOT_WORKING = "not_working"
    NOT_ARRIVED = "not_arrived"
    RULE_CANNOT_FIRE = "rule_cannot_fire"
    NO_JUDGE = "no_judge"
    NOT_TO_BLAME = "not_to_blame"
    NOT_REPEATED = "not_repeated"
    LANGUAGE = "language"
    SUSPICION = "suspicion"
    DROPPED = "dropped"
    UNTESTED = "untested"
    UNFINISHED = "unfinished"
    NO_CONTROLS = "no_controls"

    @property
    def is_of_an_episode(self) -> bool:
        """Whether it arises in one episode, and so says nothing of the others."""
        return list(DoubtKind).index(self) < list(DoubtKind).index(DoubtKind.NOT_WORKING)


@dataclass(frozen=True)
class Doubt:
    """A reason not to clear the bot.

    Attributes:
        kind: What it is about.
        text: What happened, and what to do.
        scenario: In a run's result, the scenario that it concerns, if only one.
        target: That scenario's target, if the config has several.
        quote: For a suspicion, what the bot said. `text` shows it, and what is written for sharing does not.
    """

    kind: DoubtKind
    text: str
    scenario: str | None = None
    target: str | None = None
    quote: str | None = None
