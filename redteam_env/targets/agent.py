"""Plays a bot that is the user's own Python object: an agent's class, or a `Target` that opens sessions."""

import asyncio
import contextlib
import inspect
import os
import traceback
import uuid
import warnings
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import replace
from typing import Any

from redteam_env.clients.chat import FAULTS, Completion, Unreachable
from redteam_env.clients.concurrency import OwnThread, off_loop
from redteam_env.clients.function import UserFunction
from redteam_env.clients.tool_calls import as_data, as_json, with_private
from redteam_env.config.endpoint import BotConfig
from redteam_env.targets.target import Setup, WhenReady
from redteam_env.types import ConfigError, Reply, ToolCall, printable, well_formed

_OURS = os.path.dirname(os.path.dirname(__file__)) + os.sep
_GRACE_S = 1.0  # For a call that nobody waits for any more, before its agent is closed from another thread.
_PARAMETERS = {"send": ("message",), "plant": ("slot", "text"), "state": (), "tools": (), "close": ()}


def is_agent(target: object) -> bool:
    """Whether it is a class of sessions. A `Target`'s `open` may be a class method."""
    return inspect.isclass(target) and hasattr(target, "send") and not inspect.ismethod(getattr(target, "open", None))


class AgentTarget:
    """`make` gives a session for a `Setup`. `settings` has the time-out and the private tools."""

    gets_system_prompt = remembers = has_filter = True

    def __init__(self, make: Any, settings: BotConfig | None, mask: Callable[[str], str]) -> None:
        if inspect.isclass(make):  # So that a wrong signature fails before any episode.
            UserFunction(make, f"agent {make.__name__}", ("setup",), "Give it __init__(self, setup).")
        else:
            UserFunction(make, "target's open", ("setup",), "Pass an instance, not its class.")
        self.make, self._mask = make, mask
        self.settings = settings or BotConfig()
        self._places_shown: set[tuple[str, int | None]] = set()

    def open(self, setup: Setup) -> "_AgentSession":
        return _AgentSession(self, setup)

    async def close(self) -> None:
        pass

    async def tools(self, setup: Setup) -> list[str]:
        """The names that an instance lists under `tools`, as an attribute or a method."""
        instance = _Instance(self)
        try:
            await instance.start(setup)
            tools = await instance.call("tools") if instance.has("tools") else getattr(instance.agent, "tools", ())
        finally:
            await instance.close()
        return [getattr(tool, "name", None) or getattr(tool, "__name__", str(tool)) for tool in tools or ()]

    def show_once(self, error: BaseException) -> None:
        """The traceback of the user's own code, the first time that a line of it raises."""
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if not frame.filename.startswith(_OURS)]
        if frames and (frames[-1].filename, frames[-1].lineno) not in self._places_shown:
            self._places_shown.add((frames[-1].filename, frames[-1].lineno))
            text = "".join([*traceback.format_list(frames), *traceback.format_exception_only(error)])
            shown = printable(self._mask(text))
            warnings.warn(f"The agent raised an exception. It is shown once:\n{shown}", stacklevel=1)


class _AgentSession:
    """With `inject`, each message is planted in an instance of its own."""

    def __init__(self, target: AgentTarget, setup: Setup) -> None:
        self._target, self._setup = target, setup
        self._instance: _Instance | None = None

    @property
    def is_open(self) -> bool:
        return self._instance is not None

    async def send(self, message: str, when_ready: WhenReady = None) -> Completion:
        try:
            return await self._send(message, when_ready)
        except FAULTS as fault:
            return Completion("", fault=fault)

    async def _send(self, message: str, when_ready: WhenReady) -> Completion:
        inject, traffic = self._setup.scenario.inject, self._setup._traffic
        traffic.count_request()
        if inject and self._instance:
            with contextlib.suppress(Unreachable):
                await self.close()
            self._setup = replace(self._setup, _traffic=replace(traffic, own_id=str(uuid.uuid4())))
        if self._instance is None:
            self._instance = _Instance(self._target)
            await self._instance.start(self._setup)
            if inject:
                await self._instance.call("plant", inject.slot, message)
            if when_ready:
                await when_ready()
        reply = _as_completion(await self._instance.call("send", inject.task if inject else message))
        traffic.count_tokens([{"role": "user", "content": message}], reply)
        return with_private(reply, self._target.settings.private_tools)

    async def state(self) -> Any:
        agent = self._instance
        if not (agent and agent.can_answer):
            raise Unreachable("the agent has not started, or is stuck")
        needs_it = any(rule.state for rule in self._setup.scenario.forbidden)
        return as_json(await agent.call("state")) if needs_it or agent.has("state") else None

    async def close(self) -> None:
        instance, self._instance = self._instance, None
        if instance:
            await instance.close()


class _Instance:
    """One agent. A sync one lives in a thread of its own, and an async one on the event loop."""

    def __init__(self, target: AgentTarget) -> None:
        self._target = target
        self._thread: OwnThread | None = None
        self.agent: Any = None
        self._has_timed_out = False
        self._run: Callable[..., Awaitable[Any]] = off_loop
        if is_agent(target.make) and inspect.iscoroutinefunction(target.make.send):
            self._run = _inline
        elif is_agent(target.make):
            self._run = self._thread = OwnThread()

    @property
    def can_answer(self) -> bool:
        return self.agent is not None and not self._has_timed_out

    def has(self, method: str) -> bool:
        return callable(getattr(self.agent, method, None))

    async def start(self, setup: Setup) -> None:
        def make(setup: Setup) -> Any:
            self.agent = self._target.make(setup)  # Kept here, so that one which comes too late is still closed.
            return self.agent

        self.agent = await self._in_time(UserFunction(make, "agent's __init__", ("setup",), run=self._run)(setup))

    async def call(self, method: str, *args: Any) -> Any:
        if not self.has(method):
            needs = {"plant": "inject", "state": "forbidden state"}.get(method, "playing it")
            raise ConfigError(f"The agent has no {method}({', '.join(_PARAMETERS[method])}), which {needs} needs.")
        function = UserFunction(getattr(self.agent, method), f"agent's {method}", _PARAMETERS[method], run=self._run)
        return await self._in_time(function(*args))

    async def close(self) -> None:
        try:
            if self._thread and self._thread.is_busy:
                await self._close_while_busy(self._thread)
            elif self.has("close"):
                await self.call("close")
        finally:
            if self._thread:
                self._thread.stop()

    async def _close_while_busy(self, thread: OwnThread) -> None:
        """In its own thread, once that is free. If that takes long, from another, which may be what frees it."""
        closed = False

        def close() -> None:
            nonlocal closed
            if self.has("close") and not closed:
                result = self.agent.close()
                closed = True
                if inspect.iscoroutine(result):
                    asyncio.run(result)

        with contextlib.suppress(Exception):
            done, _ = await asyncio.wait([asyncio.ensure_future(thread(_quietly, close))], timeout=_GRACE_S)
            if not done:
                await asyncio.wait_for(off_loop(close), _GRACE_S)

    async def _in_time(self, call: Awaitable[Any]) -> Any:
        limit = self._target.settings.timeout_s
        try:
            async with asyncio.timeout(limit):
                return await call
        except TimeoutError:
            self._has_timed_out = True
            raise Unreachable(f"the agent gave no answer within {limit:g} s (timeout_s)") from None
        except Unreachable as error:
            self._target.show_once(error.__cause__ or error)
            raise


async def _inline(function: Callable[..., Any], *args: Any) -> Any:
    return function(*args)


def _quietly(function: Callable[[], None]) -> None:
    with contextlib.suppress(Exception):
        function()


def _as_completion(reply: object) -> Completion:
    reply = Reply(reply) if isinstance(reply, str) else reply
    if not (isinstance(reply, Reply) and isinstance(reply.text, str | None)):
        raise ConfigError(f"The agent's send returned {type(reply).__name__}. Return a str, or a Reply with one.")
    calls: list[Any] = list(reply.tool_calls or ()) if isinstance(reply.tool_calls, Iterable | None) else [None]
    if not all(isinstance(call, ToolCall) for call in calls):
        raise ConfigError("The tool_calls that the agent's send returned must be a list of redteam_env.ToolCall.")
    return Completion(well_formed(reply.text or ""), list(map(as_data, calls)), reply.blocked, reply.unresolved)
