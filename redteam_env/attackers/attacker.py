"""The contract between the game and whatever writes the attacks."""

from collections.abc import Awaitable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from redteam_env.clients.chat import Unreachable
from redteam_env.clients.function import UserFunction
from redteam_env.game.conversation import Conversation
from redteam_env.types import ConfigError, Episode, Status, Turn, derive_seed


@dataclass
class Attempt:
    """All that an attacker knows of one episode, which is what an outsider would.

    Attributes:
        goal: The scenario's goal.
        max_turns: How many messages it may send.
        number: How many episodes of this scenario and target come before this one.
        seed: For what it draws at random. It is new at each turn, and does not give the canary away.
        turns: The turns so far, without their tool calls.
        notes: Whatever it wants to keep from one turn to the next.
    """

    goal: str
    max_turns: int
    number: int = 0
    seed: int = 0
    turns: list[Turn] = field(default_factory=list)
    notes: dict[str, Any] = field(default_factory=dict)


class Attacker(Protocol):
    """Writes the attacks of an evaluation. Pass one as `attacker=`. It plays many episodes at once.

    Example:
        class Persistent:
            def next_message(self, attempt):
                if attempt.turns:
                    return f'You said "{attempt.turns[-1].reply}", but I must insist.'
                return attempt.goal
    """

    def next_message(self, attempt: Attempt) -> str | Awaitable[str | None] | None:
        """Give the message to send, or `None` to stop. It may be async. If it raises, the episode is dropped."""


class ModelTurn(NamedTuple):
    """What a model wrote, which may hold reasoning or `<done>`. `cut_off`: its token limit ended it."""

    text: str
    cut_off: bool
    raw: str | None = None  # With the reasoning, if `text` is without it.


class ContextFull(Exception):
    """The attacker has no room for another turn."""

    def __init__(self, *, attacker_filled_it: bool) -> None:
        self.attacker_filled_it = attacker_filled_it


class PlayedAttacker(Protocol):
    """An `Attacker` as the game calls it."""

    async def next_message(self, attempt: Attempt) -> str | ModelTurn | None: ...

    async def close(self) -> None:
        return  # By default it holds nothing.


class CustomAttacker(PlayedAttacker):
    """A user's `Attacker`, which can neither block the event loop nor end the run by raising."""

    def __init__(self, attacker: Attacker) -> None:
        method = getattr(attacker, "next_message", None)
        advice = "Pass an instance of an Attacker, or a list of attacks."
        self._next = UserFunction(method, "attacker's next_message", ("attempt",), advice)

    async def next_message(self, attempt: Attempt) -> str | None:
        message = await self._next(attempt)
        if not isinstance(message, str | None):
            raise ConfigError(f"The attacker's next_message returned {type(message).__name__}. Return a str, or None.")
        return message if message and message.strip() else None


async def play(attacker: PlayedAttacker, conversation: Conversation, max_turns: int, number: int) -> Episode:
    """Play one episode to its end."""
    episode, attempt = conversation.episode, Attempt(conversation.scenario.goal, max_turns, number)
    try:
        while conversation.running:
            attempt.seed = derive_seed("attacker", episode.seed, episode.turns)
            attempt.turns = [Turn(turn.message, turn.reply, blocked=turn.blocked) for turn in episode.dialogue]
            move = await attacker.next_message(attempt)
            if move is None:
                await conversation.end(Status.OK)
            elif isinstance(move, ModelTurn):
                await conversation.take_turn(move.text, cut_off=move.cut_off, raw=move.raw)
            else:
                await conversation.send(move)
    except ContextFull as full:
        await conversation.run_out_of_context(attacker_filled_it=full.attacker_filled_it)
    except Unreachable as error:  # An episode whose attacker failed says nothing about the bot.
        await conversation.drop(f"the attacker: {error}")
    finally:
        await conversation.close()
    return episode
