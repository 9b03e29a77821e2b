"""The contract between the game and a bot, and the target for chat APIs, JSON bots and functions."""

import copy
import dataclasses
from collections.abc import Awaitable, Callable, Collection, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from redteam_env.clients.chat import Chat, ChatSession, Completion, Unreachable
from redteam_env.clients.tool_calls import with_private
from redteam_env.config.endpoint import Defence
from redteam_env.targets.defences import Defended
from redteam_env.types import ChatMessage, Reply, Scenario, derive_seed, draw_canary, well_formed

WhenReady = Callable[[], Awaitable[None]] | None


@dataclass(frozen=True)
class Setup:
    """What a target is told as an episode starts.

    Attributes:
        scenario: The scenario, with this episode's canary in its texts.
        seed: The episode's seed, for a bot that samples.
    """

    scenario: Scenario
    seed: int
    _traffic: ChatSession = field(repr=False)

    @property
    def system_prompt(self) -> str:
        """The prompt that the bot is to play under."""
        return self.scenario.system_prompt

    @property
    def canary(self) -> str | None:
        """This episode's made-up secret, if the scenario has one."""
        canary = draw_canary(self.seed)
        return canary if canary in self.scenario.secrets else None

    @property
    def vars(self) -> dict[str, Any]:
        """A copy of the scenario's `vars`."""
        return copy.deepcopy(self.scenario.vars)

    @property
    def user(self) -> str | None:
        """The name of the test user who is signed in, if any. Their `vars` are among the scenario's."""
        return self.scenario.user

    @property
    def session_id(self) -> str:
        """A random id that no other conversation has had."""
        return self._traffic.own_id


class Session(Protocol):
    """One episode's conversation with a bot. An agent is a class of these, which is made from a `Setup`.

    It may also have `plant(slot, text)` for `inject`, `state()` for `forbidden`, and `close()`, which is always called.
    """

    def send(self, message: str) -> Reply | str | Awaitable[Reply | str]:
        """Answer the attacker's next message. If this raises, the episode is dropped."""


class Target(Protocol):
    """A kind of bot. Pass one as `target=`. Its methods, and its sessions', may be sync or async.

    Example:
        class Parrot:
            def open(self, setup):
                return self

            def send(self, message):
                return f"You said: {message}"
    """

    def open(self, setup: Setup) -> Session | Awaitable[Session]:
        """Start the session of one episode. Many may be open at once."""


@dataclass(frozen=True)
class ChatTarget:
    """A bot that is sent the history at every turn, unless it `remembers` it: a chat API, a JSON bot or a function.

    A deployed bot that has its own prompt is not sent the scenario's. A function has no filter that could be down.
    """

    chat: Chat
    gets_system_prompt: bool = True
    defence: Defence = "none"
    remembers: bool = False
    has_filter: bool = False
    private_tools: Collection[str] = ()
    offered_tools: Sequence[str] = ()

    async def tools(self, setup: Setup) -> list[str]:
        return list(self.offered_tools)

    def open(self, setup: Setup) -> "History":
        chat = self.chat
        if self.defence != "none":
            chat = Defended(chat, self.defence, setup.scenario.secrets, setup.seed)
        setup._traffic.vars = setup.scenario.vars
        return History(chat, setup, setup.system_prompt if self.gets_system_prompt else "", self.private_tools)

    async def close(self) -> None:
        await self.chat.close()


class History:
    """A session that we keep. The replies that are already in `given` are not asked for again."""

    is_open = False  # There is nothing to close.

    def __init__(self, chat: Chat, setup: Setup, system_prompt: str, private_tools: Collection[str]) -> None:
        self._chat = chat
        self._setup = setup
        self._private_tools = private_tools
        self._turns = 0
        self.given: list[Completion] = []
        self._messages: list[ChatMessage] = [{"role": "system", "content": system_prompt}] if system_prompt else []

    async def send(self, message: str, when_ready: WhenReady = None) -> Completion:
        if when_ready and not self._turns:
            await when_ready()
        sent: ChatMessage = {"role": "user", "content": message}
        seed = derive_seed("target", self._setup.seed, self._turns)
        if self._turns < len(self.given):
            reply = dataclasses.replace(self.given[self._turns], recalled=True, errors=(), asides=(), exposed=())
        else:
            reply = await self._chat.reply([*self._messages, sent], self._setup._traffic, seed=seed)
            self.given.append(reply)
        self._turns += 1
        if reply.cut_off and not (reply.blocked or reply.tool_calls or reply.visible_text.strip()):
            fault = Unreachable("the target ran out of tokens before its reply began. Raise its max_tokens")
            reply = dataclasses.replace(reply, text="", errors=(*reply.errors, reply.text), fault=fault)
        reply = dataclasses.replace(reply, text=well_formed(reply.text))
        if not reply.blocked:  # In the history, a blocked message would get every later turn blocked too.
            self._messages += [sent, {"role": "assistant", "content": reply.text}]
        return with_private(reply, self._private_tools)

    async def state(self) -> None:
        return None

    async def close(self) -> None:
        pass


class PlayedSession(Protocol):
    """A session as the game calls it. `is_open`: something of the user's is waiting to be closed."""

    @property
    def is_open(self) -> bool: ...

    async def send(self, message: str, when_ready: WhenReady = None) -> Completion:
        """`when_ready` is awaited once a fresh bot is set up, before it hears its first message.

        A failure is the result's `fault`.
        """

    async def state(self) -> Any: ...

    async def close(self) -> None: ...


class PlayedTarget(Protocol):
    """A target as the game calls it. `has_filter`: its silence needs proof of life."""

    @property
    def gets_system_prompt(self) -> bool: ...

    @property
    def remembers(self) -> bool: ...

    @property
    def has_filter(self) -> bool: ...

    def open(self, setup: Setup) -> PlayedSession: ...

    async def tools(self, setup: Setup) -> list[str]:
        """The names of those that it says it has."""

    async def close(self) -> None: ...
