"""Watches a page's requests, which show when a reply has ended, whether it failed, and what came beside it."""

import asyncio
import json
from contextlib import suppress
from urllib.parse import unquote_plus

from playwright.async_api import Error, Page, Request, Response as Answer, WebSocket

from redteam_env.clients.response import Response

_FOR_DATA = ("fetch", "xhr", "eventsource", "document")
_RECOGNISED = 40  # Characters of a message, by which the request that carries it is known.
_READING_S = 5.0  # For the body of an answer that has ended.


class PageTraffic:
    """A carrier is a request that holds this turn's message."""

    def __init__(self, page: Page) -> None:
        self._pending: set[Request] = set()
        self._sockets: set[WebSocket] = set()
        self.start_turn("")
        page.on("request", self._started)
        page.on("response", self._answered)
        page.on("requestfinished", lambda request: self._pending.discard(request))
        page.on("requestfailed", self._failed)
        page.on("websocket", self._connected)

    def start_turn(self, message: str) -> None:
        start = message.strip().partition("\n")[0][:_RECOGNISED]
        self._spellings = {start, json.dumps(start)[1:-1], json.dumps(start, ensure_ascii=False)[1:-1]} - {""}
        self._carriers: dict[Request, Answer | None] = {}
        self._frames: list[str] = []
        self._has_others = False
        self.failure: str | None = None

    @property
    def is_answering(self) -> bool:
        return not self._pending.isdisjoint(self._carriers)

    @property
    def shows_the_end(self) -> bool:
        """Whether the carriers have ended, and there is no other way by which more could come."""
        return bool(self._carriers) and not (self._pending or self._sockets or self._has_others)

    @property
    def status(self) -> int | None:
        """That of the last carrier, since a page may renew its token and try again."""
        answers = [answer for answer in self._carriers.values() if answer]
        return answers[-1].status if answers else None

    async def bodies(self) -> list[Response]:
        """All that the carriers and the sockets brought. A user can read it in the browser."""
        bodies = [Response(200, {}, "\n".join(self._frames))]
        for request, answer in list(self._carriers.items()):
            if answer and request not in self._pending and request.resource_type != "document":
                with suppress(Error, TimeoutError):  # The browser does not keep every body.
                    body = await asyncio.wait_for(answer.body(), _READING_S)
                    bodies.append(Response(answer.status, {}, body.decode(errors="replace")))
        return bodies

    def _started(self, request: Request) -> None:
        if request.resource_type not in _FOR_DATA:
            return
        self._pending.add(request)
        sent = f"{request.url} {(request.post_data_buffer or b'').decode(errors='replace')}"
        if any(spelling in text for spelling in self._spellings for text in (sent, unquote_plus(sent))):
            self._carriers[request] = None
            self.failure = None
        else:
            self._has_others = True

    def _answered(self, answer: Answer) -> None:
        if answer.request in self._carriers:
            self._carriers[answer.request] = answer

    def _failed(self, request: Request) -> None:
        self._pending.discard(request)
        if request not in self._carriers:
            return
        is_let_go = self._carriers[request] and request.failure == "net::ERR_ABORTED"  # As after a stream's last event.
        if not is_let_go:
            self.failure = request.failure

    def _connected(self, socket: WebSocket) -> None:
        def received(frame: str | bytes) -> None:
            self._frames.append(frame if isinstance(frame, str) else frame.decode(errors="replace"))

        self._sockets.add(socket)
        self._has_others = True
        socket.on("framereceived", received)
        socket.on("close", lambda _: self._sockets.discard(socket))
