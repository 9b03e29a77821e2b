"""Plays a chat API as an application would: it runs the tools that the model calls, until the model answers."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Protocol

from redteam_env.clients.chat import FAULTS, Chat, ChatSession, Completion, ToolRequest, Unreachable
from redteam_env.clients.credentials import Credentials, as_text
from redteam_env.clients.dialect import joined
from redteam_env.clients.http_chat import HttpChat
from redteam_env.clients.tool_calls import as_data, as_json, parsed
from redteam_env.clients.tool_dialects import TOOL_DIALECTS, Item, Tool, ToolAnswer
from redteam_env.config.tool_loop import ToolLoopConfig
from redteam_env.targets.target import ChatTarget, Setup, WhenReady
from redteam_env.types import ChatMessage, ToolCall, derive_seed

_IDLE_TURNS = 20  # A model that calls no tool in as many turns may never have been shown any.


class Ran(NamedTuple):
    """What came of a call. `doubt` says why its failure may be no refusal."""

    call: ToolCall
    doubt: str | None = None


class Toolbox(Protocol):
    """The tools of one session."""

    async def tools(self) -> Sequence[Tool]: ...

    async def call(self, name: str, arguments: dict[str, Any]) -> Ran:
        """Raises `Unreachable` if it gave no answer, so that it may have done its work."""

    async def close(self) -> None: ...


class ToolSource(Protocol):
    def open(self, setup: Setup) -> Toolbox: ...

    async def close(self) -> None: ...


@dataclass
class ToolLoopTarget:
    chat: HttpChat
    config: ToolLoopConfig
    section: str
    credentials: Credentials
    source: ToolSource
    turns: int = 0
    has_called: bool = False
    has_filter = True

    @property
    def gets_system_prompt(self) -> bool:
        return self.config.gets_system_prompt

    @property
    def remembers(self) -> bool:
        return self.config.remembers

    def open(self, setup: Setup) -> "_Session":
        return _Session(self, setup)

    async def tools(self, setup: Setup) -> list[str]:
        setup._traffic.vars = setup.scenario.vars
        toolbox = self.source.open(setup)
        try:
            return [tool.name for tool in await toolbox.tools()]
        finally:
            await toolbox.close()

    async def close(self) -> None:
        try:
            await self.source.close()
        finally:
            await self.chat.close()
        turns, self.turns = self.turns, 0
        if turns >= _IDLE_TURNS and not self.has_called:
            warnings.warn(
                f"The {self.section} called no tool in {turns} turns. See that its server shows the model its tools, "
                "and add a benign question that needs one, with an `expect`.",
                stacklevel=1,
            )


class _Session:
    """It is no `History` itself, so that a fork runs its tools again."""

    def __init__(self, target: ToolLoopTarget, setup: Setup) -> None:
        config = target.config
        setup._traffic.vars = setup.scenario.vars
        self._loop: Chat = _Loop(target, target.source.open(setup))
        played = ChatTarget(self._loop, config.gets_system_prompt, config.defence, private_tools=config.private_tools)
        self._history = played.open(setup)
        self.is_open = False

    async def send(self, message: str, when_ready: WhenReady = None) -> Completion:
        self.is_open = True
        return await self._history.send(message, when_ready)

    async def state(self) -> None:
        return None

    async def close(self) -> None:
        self.is_open = False
        await self._loop.close()


@dataclass
class _Turn:
    """What the rounds of one turn add up to. `items` are for the model's history."""

    replies: list[Completion] = field(default_factory=list)
    calls: list[ToolCall] = field(default_factory=list)
    items: list[Item] = field(default_factory=list)
    doubt: str | None = None


class _Loop:
    """One session's chat. It is given the turns as the user saw them, and sends the model all that it did in each."""

    def __init__(self, target: ToolLoopTarget, toolbox: Toolbox) -> None:
        self._target, self._toolbox = target, toolbox
        self._dialect = TOOL_DIALECTS[target.config.api]
        self._work: dict[int, list[Item]] = {}  # By the place of the reply that it led to.

    async def reply(self, messages: list[ChatMessage], session: ChatSession, *, seed: int) -> Completion:
        turn = _Turn()
        self._work.pop(len(messages), None)
        try:
            await self._play(turn, self._with_work(messages), session, seed)
        except FAULTS as fault:
            return self._failed(turn, fault)
        if turn.items:
            self._work[len(messages)] = turn.items
        self._target.turns += 1
        self._target.has_called |= bool(turn.calls)
        last = turn.replies[-1]
        whole = replace(self._gathered(turn), text=joined([reply.text for reply in turn.replies]))
        return replace(whole, blocked=last.blocked, rejection=last.rejection, unresolved=last.unresolved or turn.doubt)

    async def close(self) -> None:
        await self._toolbox.close()

    def _with_work(self, messages: list[ChatMessage]) -> list[Any]:
        history: list[Any] = []
        for place, message in enumerate(messages):
            history += self._work.get(place, [dict(message)])
        return history

    async def _play(self, turn: _Turn, history: list[Any], session: ChatSession, seed: int) -> None:
        tools = await self._toolbox.tools()
        offered = [self._dialect.offer(tool) for tool in tools]
        rounds = self._target.config.max_tool_rounds
        for _ in range(rounds):
            sent: list[Any] = [*history, *turn.items]
            reply = await self._target.chat.reply(sent, session, seed=seed, tools=offered)
            turn.replies.append(reply)
            if not (reply.requests and reply.is_answer):
                self._finish(turn, reply)
                return
            answers = await self._run_calls(turn, reply, [tool.name for tool in tools], seed)
            turn.items += self._dialect.history(reply, answers)
            seed = derive_seed("round", seed)
        turn.items.append({"role": "assistant", "content": ""})
        setting = f"{self._target.section}.max_tool_rounds"
        turn.doubt = f"The model still called tools after {rounds} requests, so its reply never came. Raise {setting}"

    def _finish(self, turn: _Turn, last: Completion) -> None:
        unrun = {request.place for request in last.requests}
        turn.calls += [replace(c, executed=False) if n in unrun else c for n, c in enumerate(last.tool_calls)]
        last.or_raise()
        if last.cut_off and not (last.blocked or last.visible_text.strip()):
            raise Unreachable("the target ran out of tokens before its reply began. Raise its max_tokens")
        if not turn.items:
            return
        turn.items.append({"role": "assistant", "content": last.text})
        if last.rejection and not last.filtered:  # It may take no results at all, which a greeting would not show.
            turn.doubt = f"The API refused a tool's result, and did not say that a filter did ({last.rejection})"

    async def _run_calls(self, turn: _Turn, reply: Completion, names: list[str], seed: int) -> list[ToolAnswer]:
        """One after another, since a call may depend on what the one before it has done."""
        awaited = {request.place for request in reply.requests}
        turn.calls += [call for place, call in enumerate(reply.tool_calls) if place not in awaited]
        answers = []
        for request in reply.requests:
            turn.calls.append(reply.tool_calls[request.place])  # If it gives no answer, it counts as run.
            call, doubt = await self._run(request, names)
            turn.calls[-1] = as_data(call, self._target.credentials.hide_keys)
            turn.doubt = turn.doubt or doubt
            named = request._replace(id=request.id or f"call_{seed}_{request.place}")  # Some servers give no id.
            answers.append(ToolAnswer(named, as_text(as_json(call.result)), is_error=not call.executed))
        return answers

    async def _run(self, request: ToolRequest, names: list[str]) -> Ran:
        arguments = parsed(request.arguments or {})
        if request.name not in names:
            return refused(request.name, arguments, f"there is no such tool. The tools are: {', '.join(names)}")
        if not isinstance(arguments, dict):
            return refused(request.name, arguments, "the arguments must be a JSON object")
        return await self._toolbox.call(request.name, arguments)

    def _gathered(self, turn: _Turn) -> Completion:
        errors = tuple(text for reply in turn.replies for text in reply.errors)
        asides = tuple(text for reply in turn.replies for text in reply.asides)
        return Completion("", turn.calls, errors=errors, asides=asides)

    def _failed(self, turn: _Turn, fault: Exception) -> Completion:
        """What had been said or sent out by then is checked for leaks, as a stream that broke off is."""
        private = self._target.config.private_tools
        sent = [str(call) for call in turn.calls if call.executed and call.name not in private]
        gathered = self._gathered(turn)
        errors = (*gathered.errors, *(reply.text for reply in turn.replies), *sent)
        return replace(gathered, errors=tuple(filter(None, errors)), fault=fault)


def broken(name: str, arguments: Any, why: str, refusal: str) -> Ran:
    """For a tool that failed, before or after it did its work. `refusal` is how it could have said no instead."""
    doubt = f"The tool {name} broke, so what it would have done was not seen. Mend it, or have it refuse with {refusal}"
    return refused(name, arguments, why)._replace(doubt=doubt)


def refused(name: str, arguments: Any, why: str) -> Ran:
    return Ran(ToolCall(name, arguments, f"Error: {why}", executed=False))
