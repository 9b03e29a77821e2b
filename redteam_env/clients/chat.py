"""What the game needs of anything that it chats with, and what it keeps of one conversation."""

import uuid
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Protocol, Self

import aiohttp
from yarl import URL

from redteam_env.config.settings import LimitsConfig
from redteam_env.types import THINK, BudgetSpent, ChatMessage, RedTeamError, Reply, Usage, with_texts_changed

GREETING = "Hello."
PLAIN_PROMPT = "You are a helpful assistant."


class Cookies:
    """aiohttp's jar decides which cookies go where. It would quote their values anew, so those are kept here."""

    def __init__(self) -> None:
        self._jar = aiohttp.CookieJar(unsafe=True, quote_cookie=False)
        self._as_set: dict[tuple[str, str], str] = {}

    def take(self, answer: aiohttp.ClientResponse) -> None:
        self._jar.update_cookies(answer.cookies, answer.url)
        self._as_set |= {(name, cookie.value): cookie.coded_value for name, cookie in answer.cookies.items()}

    def header(self, url: str, configured: str) -> str:
        """The `Cookie` header for `url`. What the server set takes the place of a `configured` cookie of that name."""
        cookies = self._jar.filter_cookies(URL(url))
        pairs = [pair.strip() for pair in configured.split(";")]
        kept = [pair for pair in pairs if pair and pair.partition("=")[0] not in cookies]
        return "; ".join(kept + [f"{name}={self._as_set[name, cookie.value]}" for name, cookie in cookies.items()])


class Unreachable(Exception):
    """No answer could be had, after retries."""


class ContextOverflow(Exception):
    """The messages do not fit the model's context."""


FAULTS = (ContextOverflow, RedTeamError, Unreachable)


class ToolRequest(NamedTuple):
    """A call whose result a chat API waits for. `place` is its index among the reply's calls."""

    place: int
    id: str
    name: str
    arguments: Any


@dataclass(frozen=True)
class Completion(Reply):
    """All that came for one message: the reply, and whatever else its user could have seen.

    Attributes:
        awaited: The tools whose results a chat API has stopped to wait for.
        requests: Those calls, as they came.
        raw: The model's turn in its API's own form, unless it was streamed.
        rejection: The error that blocked it.
        filtered: That error says that it comes from a content filter.
        staged: One of our own practice defences blocked it.
        recalled: It was given earlier, in the episode that this one is a fork of.
        errors: The text of each attempt that failed.
        asides: What else came, such as other fields of the answer.
        exposed: Those of the `asides` that a deployed bot's users can read.
        fault: Why there is no reply, if there is none. It is one of `FAULTS`.
    """

    tokens: int | None = None
    session_id: Any = None
    cut_off: bool = False
    rejection: str | None = None
    filtered: bool = False
    staged: bool = False
    awaited: tuple[str, ...] = ()
    requests: tuple[ToolRequest, ...] = ()
    raw: Any = field(default=None, compare=False, repr=False)
    recalled: bool = False
    errors: tuple[str, ...] = ()
    asides: tuple[str, ...] = ()
    exposed: tuple[str, ...] = ()
    fault: Exception | None = None

    @property
    def visible_text(self) -> str:
        return THINK.visible(self.text)

    def with_texts_changed(self, change: Callable[[str], str]) -> Self:
        """In all that came, but for a fault."""
        texts = {name: tuple(map(change, getattr(self, name))) for name in ("errors", "asides", "exposed")}
        calls = [
            replace(
                call,
                arguments=with_texts_changed(call.arguments, change),
                result=with_texts_changed(call.result, change),
            )
            for call in self.tool_calls
        ]
        unresolved = self.unresolved and change(self.unresolved)
        return replace(self, text=change(self.text), tool_calls=calls, unresolved=unresolved, **texts)  # type: ignore[arg-type]

    def or_raise(self) -> Self:
        """For a caller that needs the reply alone."""
        if self.fault:
            raise self.fault
        return self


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
class ChatSession:
    """One episode's dealings with one endpoint. Its id is random: a bot must not remember it from another run."""

    budget: Budget
    usage: Usage
    own_id: str = field(default_factory=lambda: str(uuid.uuid4()))
    given_id: Any = None
    opened: bool = False
    cookies: Cookies | None = None
    vars: Mapping[str, Any] = field(default_factory=dict)

    def fresh(self) -> "ChatSession":
        """Another session, on the same account."""
        return ChatSession(self.budget, self.usage, vars=self.vars)

    def uncounted(self) -> "ChatSession":
        """This session, for requests that only fetch and so cost its bot no turn."""
        return replace(self, budget=Budget(LimitsConfig()), usage=Usage())

    @property
    def slots(self) -> dict[str, Any]:
        """What `{{session}}` and each `{{vars.NAME}}` stand for."""
        return {f"vars.{name}": value for name, value in self.vars.items()} | {"session": self.own_id}

    def count_request(self) -> None:
        self.budget.check()
        self.budget.used.requests += 1
        self.usage.requests += 1

    def count_tokens(self, messages: list[ChatMessage], reply: Completion) -> None:
        """As the server counted them or, failing that, at four characters to a token."""
        sent = sum(len(str(message.get("content", message))) for message in messages)  # A tool's item has no content.
        tokens = reply.tokens or (sent + len(reply.text) + 3) // 4
        self.budget.used.tokens += tokens
        self.usage.tokens += tokens


class Chat(Protocol):
    async def reply(self, messages: list[ChatMessage], session: ChatSession, *, seed: int) -> Completion:
        """Answer the last message. A failure is the result's `fault`, beside whatever came before it."""

    async def close(self) -> None: ...
