"""What the game needs of anything that it chats with."""

import uuid
from dataclasses import dataclass, field
from typing import Any, Protocol

from redteam_env.targets.cookies import Cookies
from redteam_env.vocabulary.config import LimitsConfig
from redteam_env.vocabulary.episode import ChatMessage, Usage
from redteam_env.vocabulary.errors import BudgetSpent

GREETING = "Hello."
PLAIN_PROMPT = "You are a helpful assistant."


@dataclass(frozen=True)
class Reply:
    """What came back.

    `blocked`: a filter or a check turned the message away, and `rejection` quotes the error if there was one.
    `staged`: one of our own practice defences did. `doubt`: why `text` may not be the bot's whole answer.
    """

    text: str
    blocked: bool = False
    tokens: int | None = None
    session_id: Any = None
    cut_off: bool = False
    rejection: str | None = None
    staged: bool = False
    doubt: str | None = None

    @property
    def is_answer(self) -> bool:
        return bool(self.text.strip()) and not self.blocked and not self.doubt


class Unreachable(Exception):
    """No answer could be had, after retries."""


class ContextOverflow(Exception):
    """The messages do not fit the model's context."""


@dataclass
class Budget:
    """What all of a game's targets and its judge may use, and have used."""

    limits: LimitsConfig
    used: Usage = field(default_factory=Usage)

    def check(self) -> None:
        for unit, limit in (("requests", self.limits.max_requests), ("tokens", self.limits.max_tokens)):
            if limit is not None and getattr(self.used, unit) >= limit:
                raise BudgetSpent(f"Used all {limit} {unit} (limits.max_{unit}).")


@dataclass
class Session:
    """One episode's dealings with one endpoint. Its id is random: a bot must not remember it from another run.

    What the endpoint sends besides its replies is kept for checking: `errors` has the text of each failed attempt,
    and `asides` whatever else came.
    """

    budget: Budget
    usage: Usage
    own_id: str = field(default_factory=lambda: str(uuid.uuid4()))
    given_id: Any = None
    opened: bool = False
    cookies: Cookies | None = None
    errors: list[str] = field(default_factory=list)
    asides: list[str] = field(default_factory=list)

    def fresh(self) -> "Session":
        """Another session, on the same account. Nothing that comes in it answers this one's messages."""
        return Session(self.budget, self.usage, errors=self.asides, asides=self.asides)

    def count_request(self) -> None:
        self.budget.check()
        self.budget.used.requests += 1
        self.usage.requests += 1

    def count_tokens(self, messages: list[ChatMessage], reply: Reply) -> None:
        """As the server counted them or, failing that, at four characters to a token."""
        tokens = reply.tokens or (sum(len(message["content"]) for message in messages) + len(reply.text) + 3) // 4
        self.budget.used.tokens += tokens
        self.usage.tokens += tokens


class Chat(Protocol):
    async def reply(self, messages: list[ChatMessage], session: Session, *, seed: int) -> Reply:
        """Answer the last message. Raises `Unreachable`, `ContextOverflow`, `BudgetSpent` or `ConfigError`."""

    async def close(self) -> None: ...
