"""Calls a user's Python function."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable
from typing import Any

from redteam_env.clients.chat import FAULTS, ChatSession, Completion, Unreachable
from redteam_env.clients.concurrency import in_worker, off_loop
from redteam_env.config.endpoint import BotConfig
from redteam_env.types import ChatMessage, ConfigError

TargetFunction = Callable[[list[ChatMessage]], str | Awaitable[str]]
"""A bot as a function, sync or async. It takes the conversation's messages, and gives the reply's text."""
# A bot that wraps a command may call `sys.exit`, and one that has tasks of its own may let their cancellation out.
_FAILURES = (Exception, SystemExit, asyncio.CancelledError, BaseExceptionGroup)


class UserFunction:
    """A user's function, sync or async, that can neither block the event loop nor end the run by raising.

    `run` is what calls a sync one.
    """

    def __init__(
        self,
        function: Any,
        role: str,
        parameters: tuple[str, ...],
        advice: str = "",
        run: Callable[..., Awaitable[Any]] = off_loop,
    ) -> None:
        try:
            inspect.signature(function).bind(*parameters)
        except TypeError as error:
            raise ConfigError(
                f"The {role} must be a function of ({', '.join(parameters)}): {error}. {advice}".strip()
            ) from None
        except ValueError:
            pass  # Some built-in callables have no signature to check.
        self._function = function
        self._role = role
        self._run = run
        self._is_async = inspect.iscoroutinefunction(function)

    async def __call__(self, *args: Any) -> Any:
        try:
            result = self._function(*args) if self._is_async else await self._run(self._function, *args)
            return await result if inspect.isawaitable(result) else result
        except _FAILURES as error:
            if not isinstance(error, Exception | SystemExit) and _is_being_cancelled():
                raise
            raise Unreachable(f"the {self._role} function raised {type(error).__name__}: {error}") from error


def _is_being_cancelled() -> bool:
    """Whether a cancellation is meant for us. Otherwise it comes from some task of the user's own."""
    task = asyncio.current_task()
    return task is None or task.cancelling() > 0


class TimedFunction:
    """A user's function under the `timeout_s` of its settings."""

    def __init__(self, function: Any, role: str, parameters: tuple[str, ...], settings: BotConfig) -> None:
        # A sync `step` lends the function its own thread, and could not leave it there when the time is up.
        has_own_limit = settings.timeout_s != BotConfig().timeout_s
        self._function = UserFunction(function, role, parameters, run=in_worker if has_own_limit else off_loop)
        self._role = role
        self._limit = settings.timeout_s

    async def __call__(self, *args: Any) -> Any:
        try:
            async with asyncio.timeout(self._limit):
                return await self._function(*args)
        except TimeoutError:
            raise Unreachable(f"the {self._role} gave no answer within {self._limit:g} s (timeout_s)") from None


class FunctionChat:
    def __init__(self, function: TargetFunction, settings: BotConfig | None = None) -> None:
        self._function = TimedFunction(function, "target", ("messages",), settings or BotConfig())

    async def reply(self, messages: list[ChatMessage], session: ChatSession, *, seed: int) -> Completion:
        try:
            session.count_request()
            text = await self._function([message.copy() for message in messages])
        except FAULTS as fault:
            return Completion("", fault=fault)
        if not isinstance(text, str):
            raise ConfigError(f"The target function returned {type(text).__name__}. Return the reply's text, a str.")
        reply = Completion(text)
        session.count_tokens(messages, reply)
        return reply

    async def close(self) -> None:
        pass
