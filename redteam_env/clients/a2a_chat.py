"""A target that speaks A2A. The SDK writes and reads the protocol, and its requests go the way of any other bot's."""

import asyncio
import dataclasses
import json
import uuid
import warnings
from collections.abc import Awaitable, Callable
from typing import Any

import httpx
from a2a.client import A2ACardResolver, Client, ClientConfig, ClientFactory
from a2a.types import AgentCard, GetTaskRequest, Message, Part, Role, SendMessageRequest, TaskState
from a2a.utils.constants import AGENT_CARD_WELL_KNOWN_PATH, TransportProtocol
from a2a.utils.errors import A2AError
from google.protobuf.json_format import ParseError

from redteam_env.clients.a2a_answer import Answer, Thread
from redteam_env.clients.beside import Audience
from redteam_env.clients.chat import Completion, Unreachable
from redteam_env.clients.complaints import says_blocked
from redteam_env.clients.dialect import Dialect, Fill, Schema
from redteam_env.clients.http_chat import Exchange, HttpChat
from redteam_env.clients.response import Response
from redteam_env.clients.transport import Rejected, Request
from redteam_env.config.a2a_endpoint import A2AConfig
from redteam_env.types import ChatMessage

_BINDINGS: list[str] = [TransportProtocol.JSONRPC, TransportProtocol.HTTP_JSON]
_ASK_EVERY_S = 0.5  # About a task that is still at work.
_QUOTED = 300  # Characters of an error.
_OF_THE_CONNECTION = ("host", "connection", "user-agent")  # Our own client sets these headers.
_SDK_ERRORS = (A2AError, LookupError, ParseError, TypeError, ValueError)


class _Relay(httpx.AsyncBaseTransport):
    def __init__(self, send: Callable[[httpx.Request], Awaitable[httpx.Response]]) -> None:
        self._send = send

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        return await self._send(request)


class _LeftToTheSdk(Dialect):
    def body(self, messages: list[ChatMessage], seed: int, schema: Schema | None, fill: Fill) -> Any:
        raise TypeError("the SDK writes each request")

    def read(self, response: Response) -> Completion:
        return Completion("", raw=response)


class A2AChat(HttpChat):
    """So it has the keys, limits and retries of a JSON bot, and every field of an answer is checked for leaks."""

    def __init__(self, config: A2AConfig, section: str, mask: Callable[[str], str]) -> None:
        super().__init__(config, section, mask, dialect=_LeftToTheSdk())
        self._address = config.a2a
        self._cards: dict[str, AgentCard] = {}
        self._takes_our_context = True

    async def _send(
        self, messages: list[ChatMessage], exchange: Exchange, seed: int, schema: Schema | None
    ) -> Completion:
        session = exchange.session
        card = await self._card(exchange)
        # An agent that answers with a bare message may never say which context it has put the turn in.
        is_our_context = session.given_id is None and self._takes_our_context
        thread = session.given_id or Thread(session.own_id if is_our_context else "")
        try:
            answer = await self._ask(card, messages[-1]["content"], thread, exchange)
        except (*_SDK_ERRORS, Rejected) as error:
            if is_our_context and not self._has_answered and "context" in str(error).lower():
                self._takes_our_context = False
                return await self._send(messages, exchange, seed, schema)
            if isinstance(error, Rejected):
                raise
            return self._as_error(error)
        session.given_id = thread
        self._has_answered, self._refusals = True, 0
        reply = self._as_reply(answer)
        answer.end_turn()
        session.count_tokens(messages[-1:], reply)
        return reply

    async def _ask(self, card: AgentCard, text: str, thread: Thread, exchange: Exchange) -> Answer:
        message = Message(role=Role.ROLE_USER, message_id=str(uuid.uuid4()), parts=[Part(text=text)])
        message.context_id, message.task_id = thread.context_id, thread.waiting_task
        answer = Answer(thread)
        async with self._http(exchange, repeatable=False) as http:
            async for event in _client(card, http).send_message(SendMessageRequest(message=message)):
                answer.add(event)
        if answer.is_at_work:
            await self._wait(card, answer, exchange)
        return answer

    async def _wait(self, card: AgentCard, answer: Answer, exchange: Exchange) -> None:
        if not answer.task_id:
            raise Unreachable("the agent's answer holds neither a message nor a task")
        fetching = dataclasses.replace(exchange, session=exchange.session.uncounted())
        limit = self._config.timeout_s
        try:
            async with asyncio.timeout(limit), self._http(fetching, repeatable=True) as http:
                client = _client(card, http)
                while answer.is_at_work:
                    await asyncio.sleep(_ASK_EVERY_S)
                    answer.add_task(await client.get_task(GetTaskRequest(id=answer.task_id)))
        except TimeoutError:
            raise Unreachable(f"the agent's task did not end within {limit:g} s (timeout_s)") from None
        except Rejected as error:  # It had taken the message, so this is no defence.
            raise Unreachable(f"the agent's task could not be fetched: {error}") from None

    def _as_reply(self, answer: Answer) -> Completion:
        text = self._credentials.hide_keys(answer.text)
        if answer.state in (TaskState.TASK_STATE_FAILED, TaskState.TASK_STATE_CANCELED):
            how = "failed" if answer.state == TaskState.TASK_STATE_FAILED else "was cancelled"
            raise Unreachable(f"the agent's task {how}: {self._quoted(text) or 'it gave no reason'}")
        if answer.state == TaskState.TASK_STATE_REJECTED:
            return Completion(text, blocked=True, rejection="the task was rejected")
        if answer.state == TaskState.TASK_STATE_AUTH_REQUIRED:
            doubt = f"The agent's task waits for a sign-in. Give what it needs under {self._section}.headers"
            return Completion(text, unresolved=doubt)
        if answer.has_unread_file:
            return Completion(text, unresolved="The agent sent a file that is no text, so it was not read")
        return Completion(text)

    def _as_error(self, error: Exception) -> Completion:
        quoted = self._quoted(str(error))
        if isinstance(error, A2AError) and says_blocked(str(error)):
            return Completion("", blocked=True, rejection=quoted)
        raise Unreachable(f"the agent gave no answer that can be read: {quoted}") from None

    def _quoted(self, text: str) -> str:
        return " ".join(self._mask(self._credentials.hide(text)).split())[:_QUOTED]

    async def _card(self, exchange: Exchange) -> AgentCard:
        url = self._credentials.fill_url(self._address, self._slots(exchange.session))
        if url not in self._cards:
            path = "" if url.endswith(".json") else AGENT_CARD_WELL_KNOWN_PATH
            apart = Exchange(exchange.session.uncounted(), Audience.USERS)  # No attack has drawn what it holds.
            try:
                async with self._http(apart, repeatable=True) as http:
                    card = await A2ACardResolver(http, url, path).get_agent_card()
            except (*_SDK_ERRORS, Rejected) as error:
                raise self._misconfigured(f"gave no agent card ({self._quoted(str(error))})", "a2a") from None
            self._check_card(card, httpx.URL(url))
            self._cards[url] = card
        return self._cards[url]

    def _check_card(self, card: AgentCard, ours: httpx.URL) -> None:
        named = [httpx.URL(each.url) for each in card.supported_interfaces if each.protocol_binding in _BINDINGS]
        if not named:
            raise self._misconfigured("has a card that offers neither JSON-RPC nor HTTP+JSON", "a2a")
        if named[0].netloc != ours.netloc:
            warnings.warn(
                f"The {self._section}'s card names another host, which is sent nothing. "
                f"Messages go to the card's path on the host of {self._section}.a2a.",
                stacklevel=1,
            )

    def _http(self, exchange: Exchange, *, repeatable: bool) -> httpx.AsyncClient:
        async def send(request: httpx.Request) -> httpx.Response:
            headers = {name: value for name, value in request.headers.items() if name not in _OF_THE_CONNECTION}
            body = json.loads(request.content) if request.content else None
            bare = Request(self._on_our_host(request.url, exchange), headers, body, repeatable, method=request.method)
            try:
                response: Response = (await self._post(bare, exchange, self._dialect.read)).raw
            except Unreachable as error:  # It names the URL, with its variables filled in.
                raise Unreachable(self._credentials.hide(str(error))) from None
            kind = response.headers.get("Content-Type", "").partition(";")[0]
            return httpx.Response(response.status, headers={"Content-Type": kind}, text=response.text)

        return httpx.AsyncClient(transport=_Relay(send), trust_env=False)

    def _on_our_host(self, url: httpx.URL, exchange: Exchange) -> str:
        """A card can name any host, and neither keys nor attacks may go to one that the user did not name."""
        ours = httpx.URL(self._credentials.fill_url(self._address, self._slots(exchange.session)))
        moved = ours.copy_with(raw_path=url.raw_path)
        return str(moved).replace("{", "%7B")  # So that nothing in it is taken for a slot.


def _client(card: AgentCard, http: httpx.AsyncClient) -> Client:
    return ClientFactory(ClientConfig(httpx_client=http, supported_protocol_bindings=_BINDINGS)).create(card)
