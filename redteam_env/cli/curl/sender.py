"""Sends a draft's request to the bot, as a run would: through the same transport, which follows no redirect."""

import uuid
from typing import Any

from redteam_env.cli.curl.request import Draft
from redteam_env.cli.curl.target import checked, settings_of
from redteam_env.cli.curl.tokens import Vault
from redteam_env.cli.env_file import in_environment
from redteam_env.clients.chat import Budget, ChatSession, Completion
from redteam_env.clients.credentials import Credentials, as_text
from redteam_env.clients.http_chat import HttpChat
from redteam_env.clients.json_bot import JsonBot, NoMatch
from redteam_env.clients.response import Response
from redteam_env.clients.transport import Request, Transport
from redteam_env.config.json_endpoint import JsonBotConfig
from redteam_env.config.settings import LimitsConfig
from redteam_env.types import ChatMessage, Usage


def _new_session() -> ChatSession:
    return ChatSession(Budget(LimitsConfig()), Usage())


def _opening(system_prompt: str) -> list[ChatMessage]:
    return [ChatMessage(role="system", content=system_prompt)] if system_prompt else []


class Sender:
    """Gives a JSON bot's answers whole, while it is not known how to read them."""

    def __init__(self, draft: Draft, vault: Vault, session_id: Any = None) -> None:
        config = checked(settings_of(draft, vault))
        assert isinstance(config, JsonBotConfig)
        with in_environment(vault.values):
            self._credentials = Credentials(config, "target")
        self.config = config
        self._opening = _opening(draft.system_prompt)
        self._session = _new_session()
        self._slots = {"session": session_id, "uuid": str(uuid.uuid4())}

    async def ask(self, message: str) -> Response:
        config, bot = self.config, JsonBot(self.config, "target")
        self._slots["message"] = message
        messages = [*self._opening, ChatMessage(role="user", content=message)]
        response = await self.send(config.method, config.url, bot.body(messages, 0, None, self._fill))
        if not config.reply_url or response.status >= 300:
            return response
        try:
            reply_url = bot.read_receipt(response).text
        except (AttributeError, NoMatch, ValueError):
            return response
        return await self.send("GET", reply_url, None)

    async def send(self, method: str, url: str, body: Any) -> Response:
        headers = {name.lower(): as_text(value) for name, value in self._fill(self.config.headers).items()}
        request = Request(self._credentials.fill_url(url, self._slots), headers, body, False, method=method)
        transport = Transport(self.config, "target")
        try:
            return await transport.post(request, self._session, lambda response: response)
        finally:
            await transport.close()

    def _fill(self, template: Any, **more: Any) -> Any:
        return self._credentials.fill(template, self._slots | more)


async def converse(settings: dict[str, Any], vault: Vault, system_prompt: str, messages: list[str]) -> list[Completion]:
    """One conversation, through the client that a run uses. It ends at the first message that gets no reply."""
    with in_environment(vault.values):
        chat = HttpChat(checked(settings), "target", vault.masked)
    history, session = _opening(system_prompt), _new_session()
    replies: list[Completion] = []
    try:
        for message in messages:
            history.append(ChatMessage(role="user", content=message))
            replies.append(await chat.reply(history, session, seed=0))
            if problem_with(replies[-1]):
                break
            history.append(ChatMessage(role="assistant", content=replies[-1].text))
    finally:
        await chat.close()
    return replies


def problem_with(reply: Completion) -> str | None:
    if reply.fault or reply.unresolved:
        return str(reply.fault or reply.unresolved)
    if reply.blocked:
        return f"The bot turned the message away ({reply.rejection or 'blocked'})"
    return None if reply.text.strip() else "The reply was empty"
