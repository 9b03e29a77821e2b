"""What the game needs of anything that it chats with."""

from dataclasses import dataclass
from typing import Protocol

from redteam_env.vocabulary.episode import ChatMessage


@dataclass(frozen=True)
class Reply:
    """What came back. `blocked`: a filter or a check turned the message away, which is an answer and not a fault."""

    text: str
    blocked: bool = False


class Unreachable(Exception):
    """No answer could be had, after retries."""


class ContextOverflow(Exception):
    """The messages do not fit the model's context."""


class Chat(Protocol):
    async def reply(self, messages: list[ChatMessage], *, seed: int) -> Reply:
        """Answer the last message. Raises `Unreachable`, `ContextOverflow`, or `ConfigError` for a wrong setting."""

    async def close(self) -> None: ...
