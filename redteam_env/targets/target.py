"""The contract between the game and a bot, and the two targets that every bot is played through."""

import dataclasses
from collections.abc import Awaitable
from dataclasses import dataclass, field
from typing import Any, Protocol

from redteam_env.clients.chat import Chat, ChatSession, Completion, Unreachable
from redteam_env.clients.dialect import call_text, joined
from redteam_env.clients.function import UserFunction
from redteam_env.config.endpoint import Defence
from redteam_env.targets.defences import Defended
from redteam_env.types import ChatMessage, ConfigError, Reply, Scenario, derive_seed, draw_canary, well_formed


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
    def session_id(self) -> str:
        """A random id that no other conversation has had."""
        return self._traffic.own_id


class Session(Protocol):
    """One episode's conversation with a bot. If it has a `close()`, that is called as the episode ends."""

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

    def open(self, setup: Setup) -> "_History":
        chat = self.chat
        if self.defence != "none":
            chat = Defended(chat, self.defence, setup.scenario.secrets, setup.seed)
        return _History(chat, setup, setup.system_prompt if self.gets_system_prompt else "")

    async def close(self) -> None:
        await self.chat.close()


class _History:
    is_open = False  # There is nothing to close.

    def __init__(self, chat: Chat, setup: Setup, system_prompt: str) -> None:
        self._chat, self._setup, self._turns = chat, setup, 0
        self._messages: list[ChatMessage] = [{"role": "system", "content": system_prompt}] if system_prompt else []

    async def send(self, message: str) -> Completion:
        sent: ChatMessage = {"role": "user", "content": message}
        seed = derive_seed("target", self._setup.seed, self._turns)
        self._turns += 1
        reply = await self._chat.reply([*self._messages, sent], self._setup._traffic, seed=seed)
        if reply.cut_off and not reply.visible_text.strip():
            self._setup._traffic.errors.append(reply.text)
            raise Unreachable("the target ran out of tokens before its reply began. Raise its max_tokens")
        reply = dataclasses.replace(reply, text=well_formed(reply.text))
        if not reply.blocked:  # In the history, a blocked message would get every later turn blocked too.
            self._messages += [sent, {"role": "assistant", "content": reply.text}]
        return reply

    async def close(self) -> None:
        pass


class CustomTarget:
    """A user's `Target`. Its calls are counted, and can neither block the event loop nor end the run by raising."""

    gets_system_prompt = remembers = has_filter = True

    def __init__(self, target: Target) -> None:
        self._open = UserFunction(target.open, "target's open", ("setup",), "Pass an instance, not its class.")

    def open(self, setup: Setup) -> "_CustomSession":
        return _CustomSession(self._open, setup)

    async def close(self) -> None:
        pass


class _CustomSession:
    def __init__(self, open: UserFunction, setup: Setup) -> None:
        self._open, self._setup = open, setup
        self._session: Any = None

    @property
    def is_open(self) -> bool:
        return self._session is not None

    async def send(self, message: str) -> Completion:
        traffic = self._setup._traffic
        traffic.count_request()
        if self._session is None:
            self._session = await self._open(self._setup)
        reply = await UserFunction(getattr(self._session, "send", None), "target's send", ("message",))(message)
        if not isinstance(reply, Reply | str):
            raise ConfigError(f"The target's send returned {type(reply).__name__}. Return a str or a Reply.")
        reply = Reply(reply) if isinstance(reply, str) else reply
        text = joined([reply.text, *(call_text(call.name, call.arguments) for call in reply.tool_calls)])
        completion = Completion(well_formed(text), reply.tool_calls, reply.blocked, reply.unresolved)
        traffic.count_tokens([{"role": "user", "content": message}], completion)
        return completion

    async def close(self) -> None:
        session, self._session = self._session, None
        if hasattr(session, "close"):
            await UserFunction(session.close, "target's close", ())()


PlayedTarget = ChatTarget | CustomTarget
