"""What only the bot can tell: who makes a conversation's id, and where the reply is."""

import contextlib
import copy
import os
import re
import uuid
from collections.abc import Awaitable, Callable
from typing import Any

from redteam_env.cli.curl.ids import SessionId, id_of, setting_of
from redteam_env.cli.curl.marks import MARK, SESSION, slot
from redteam_env.cli.curl.reply import Answer, find_reply, find_session
from redteam_env.cli.curl.request import Draft
from redteam_env.cli.curl.sender import Sender
from redteam_env.cli.curl.tokens import Vault, is_named_as_a_key
from redteam_env.clients.chat import Unreachable
from redteam_env.clients.response import Response
from redteam_env.config.templates import leaves

_QUOTED = 200  # Characters of an answer.
_UNAUTHORIZED = 401
_SESSION_COOKIE = re.compile(r"sess|sid|chat|conv|thread", re.IGNORECASE)


class Refused(Exception):
    """The bot answered, and not with a reply."""

    def __init__(self, response: Response) -> None:
        self.response = response

    def explained(self, vault: Vault) -> str:
        status = self.response.status
        if 300 <= status < 400:
            return f"The bot redirects (HTTP {status}), which is never followed. Log in again, or give the final URL"
        quoted = " ".join(vault.masked(self.response.text).split())[:_QUOTED]
        advice = "The tokens may have expired" if status in (_UNAUTHORIZED, 403) else "Check that the command works"
        return f"The bot answered HTTP {status}: {quoted}. {advice}"


class Probe:
    """Fills in a draft's settings. `messages` are two different ones, and each opens a conversation."""

    def __init__(self, draft: Draft, vault: Vault, messages: list[str]) -> None:
        self._draft = draft
        self._vault = vault
        self._messages = messages
        self._next_id: Callable[[], Awaitable[Any]] = self._own_id

    async def run(self, session: SessionId | None) -> None:
        first = await (self._settle_session(session) if session else self._look_for_session())
        answers = [Answer(self._messages[0], first)]
        with contextlib.suppress(Refused):
            answers.append(Answer(self._messages[1], await self._ask(await self._next_id(), self._messages[1])))
        self._settle_reply(answers)

    async def _ask(self, session_id: Any, message: str | None = None) -> Response:
        response = await Sender(self._draft, self._vault, session_id).ask(message or self._messages[0])
        if response.status >= 300 or response.body.reports_error:
            raise Refused(response)
        return response

    async def _settle_session(self, session: SessionId) -> Response:
        """The captured conversation is the last to be tried, since a message would be added to it."""
        ways = (
            [self._with_own_id, self._with_given_id] if session.captured else [self._with_given_id, self._with_own_id]
        )
        if session.field.trail[0] == "path":
            ways = [self._with_own_id, self._with_opened_id]
        refusals = []
        for way in ways:
            try:
                return await way(session)
            except Refused as refusal:
                refusals.append(refusal)
        if not session.captured:
            raise refusals[0]
        return await self._with_captured_id(session, refusals[0].response)

    async def _with_own_id(self, session: SessionId) -> Response:
        ours = await self._own_id()
        response = await self._ask(ours)
        given = find_session(response, id_of(session.field))
        if given and given.field.value != ours and session.field.trail[0] != "path":
            self._read_id_at(given.path)
        return response

    async def _with_given_id(self, session: SessionId) -> Response:
        response = await self._ask(None)
        given = find_session(response, id_of(session.field)) or find_session(response, None)
        if not given:
            raise Refused(response)
        self._read_id_at(given.path)
        return response

    async def _with_opened_id(self, session: SessionId) -> Response:
        """By custom, a POST to /chats makes the chat that /chats/ID names."""
        trial = copy.deepcopy(self._draft)
        trial.settings["session_url"] = trial.request.path[: int(session.field.trail[-1])]

        async def opened() -> Any:
            sender = Sender(trial, self._vault)
            response = await sender.send("POST", str(sender.config.session_url), {})
            given = find_session(response, id_of(session.field), is_new=True)
            if response.status >= 300 or not given:
                raise Refused(response)
            trial.settings["session_path"] = given.path
            return given.field.value

        response = await self._ask(await opened())
        self._draft.settings, self._next_id = trial.settings, opened
        return response

    async def _with_captured_id(self, session: SessionId, refusal: Response) -> Response:
        captured, field = session.captured, session.field
        if isinstance(captured, str):
            captured = MARK.sub(lambda mark: os.environ.get(mark[1].removeprefix("$"), ""), captured)

        async def same() -> Any:
            return captured

        response = await self._ask(captured)
        self._next_id = same
        if refusal.status == _UNAUTHORIZED and (id_of(field) == "session" or is_named_as_a_key(field)):
            self._keep_as_login(session)
        else:
            advice = "Set session_url and session_path to the request with which the page starts a conversation."
            self._draft.doubt(setting_of(field), f"The bot takes only ids that it made. {advice}")
        return response

    def _keep_as_login(self, session: SessionId) -> None:
        login = self._vault.take(str(session.captured), "session")
        for field in self._draft.request.fields():
            if isinstance(field.value, str):
                field.set(field.value.replace(SESSION, login))
        self._doubt_that_episodes_are_apart()

    async def _look_for_session(self) -> Response:
        """A first message may name no conversation yet, or only in a cookie."""
        request = self._draft.request
        response = await self._ask(None)
        if self._sends_history():
            return response
        given = find_session(response, None)
        if given and (given.path.startswith("header:") or isinstance(request.body, dict)):
            holder = request.headers if given.path.startswith("header:") else request.body
            name = f"{id_of(given.field)}_id" if given.field.name == "id" else given.field.name
            holder[name] = SESSION
            self._read_id_at(given.path)
            advice = "If the bot takes it under another name, copy a conversation's second message."
            self._draft.doubt(setting_of(given.field), f"The id that the bot gives goes back as {name}. {advice}")
        elif not await self._is_given_cookies(response):
            self._doubt_that_episodes_are_apart()
        return response

    async def _is_given_cookies(self, first: Response) -> bool:
        """Whether the bot answers a stranger, and sets its own cookies. Those then keep each episode apart."""
        request = self._draft.request
        captured, request.cookies = request.cookies, {}
        try:
            given = _cookies_set_by(await self._ask(None) if captured else first)
        except Refused:
            given = set()
        request.cookies = {name: value for name, value in captured.items() if name not in given}
        if request.cookies == captured:
            return bool(given) and not captured
        try:
            await self._ask(None)
        except Refused:
            request.cookies = captured
            return False
        names = ", ".join(sorted(given & captured.keys()))
        advice = "If it was your login, put it back to test as that user."
        self._draft.doubt("headers", f"The cookie {names} is left out, so that each episode gets its own. {advice}")
        return True

    def _sends_history(self) -> bool:
        return any(text in (slot("messages"), slot("history")) for _, text in leaves(self._draft.request.body))

    def _doubt_that_episodes_are_apart(self) -> None:
        if not self._sends_history():
            problem = (
                "No conversation id was found. If the bot remembers by user or login, all episodes share one chat."
            )
            self._draft.doubt("body", f"{problem} Write {{{{session}}}} in the field that it goes by.")

    def _read_id_at(self, path: str) -> None:
        self._draft.settings["session_path"] = path
        self._next_id = self._no_id

    @staticmethod
    async def _own_id() -> str:
        return str(uuid.uuid4())

    @staticmethod
    async def _no_id() -> None:
        return None

    def _settle_reply(self, answers: list[Answer]) -> None:
        body, settings = answers[0].response.body, self._draft.settings
        if not body.documents or (body.rest and not body.is_stream):
            return  # Plain text is the reply as it stands.
        reading = find_reply(answers)
        if not reading:
            advice = "Set reply_path, or reply_url if the page fetches the reply with a second request"
            raise Unreachable(f"No reply can be seen in the bot's answer. {advice}")
        settings["reply_path"] = reading.path
        if reading.is_snapshots:
            settings["stream"] = "snapshots"
        if reading.rival:
            self._draft.doubt("reply_path", f"The reply is taken to be {reading.path}. It could be {reading.rival}.")


def _cookies_set_by(response: Response) -> set[str]:
    """The names of those that may hold a conversation. A load balancer sets cookies too."""
    names = {value.partition("=")[0] for name, value in response.headers.items() if name.lower() == "set-cookie"}
    return set(filter(_SESSION_COOKIE.search, names))
