"""Posts JSON to one endpoint, with retries."""

import asyncio
import json
import random
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import aiohttp
from yarl import URL

from redteam_env.targets.chat import Session, Unreachable
from redteam_env.targets.connections import Connections
from redteam_env.targets.response import Response
from redteam_env.targets.throttle import Throttle
from redteam_env.vocabulary.endpoint import EndpointConfig
from redteam_env.vocabulary.errors import ConfigError

T = TypeVar("T")
_FIRST_DELAY_S, _LONGEST_DELAY_S, _LONGEST_RETRY_AFTER_S = 0.5, 30.0, 600.0
_NEVER_SENT = (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError)
_jitter = random.Random()  # Its own, so that a retry leaves the user's seeded `random` alone.


class Request(NamedTuple):
    url: str
    headers: dict[str, str]
    body: Any
    repeatable: bool


class TryAgain(Exception):
    """This attempt failed, and another might not."""


class Rejected(Exception):
    """The request was refused, and it is not known whether the message or a setting is at fault."""


class Transport:
    def __init__(self, config: EndpointConfig, section: str) -> None:
        self._config, self._section = config, section
        self._connections = Connections(config, section)
        self._throttle = Throttle(config.max_concurrency, config.requests_per_minute)
        self._times_limited = 0

    async def post(self, request: Request, session: Session, read: Callable[[Response], T]) -> T:
        """Return `read(response)`, trying again while the network fails or `read` raises `TryAgain`."""
        attempt = 0
        while True:
            attempt, response = attempt + 1, None
            try:
                response = await self._attempt(request, session)
                result = read(response)
                self._times_limited = 0
                return result
            except (TimeoutError, aiohttp.ClientError, TryAgain) as error:
                failure, told_to_wait = self._explain(error), response is not None and response.status == 429
                if not (request.repeatable or told_to_wait or isinstance(error, _NEVER_SENT)):
                    raise Unreachable(f"{failure} (not sent again: the bot may have received it)") from None
            if told_to_wait:
                self._back_off_together(response)
            if attempt > self._config.retries:
                raise Unreachable(f"{failure} (attempts: {attempt})")
            await asyncio.sleep(_delay(attempt, response))

    async def close(self) -> None:
        await self._connections.close()

    def _back_off_together(self, response: Response | None) -> None:
        """Longer for each round of 429s with no answer between. One request's own bad luck does not count."""
        self._times_limited += not self._throttle.is_holding_back
        self._throttle.hold_back(_delay(max(self._times_limited, 1), response))

    async def _attempt(self, request: Request, session: Session) -> Response:
        pool = await self._connections.pool()
        async with self._throttle.turn():
            session.count_request()
            async with pool.post(
                request.url,
                data=json.dumps(request.body).encode(),
                headers={"Content-Type": "application/json", **request.headers},
                cookies=session.cookies.filter_cookies(URL(request.url)) if session.cookies else None,
                proxy=self._connections.proxy(request.url),
                allow_redirects=False,  # A redirect could carry the key, and the conversation, to another host.
            ) as answer:
                if "Set-Cookie" in answer.headers:
                    session.cookies = session.cookies or aiohttp.CookieJar(unsafe=True, quote_cookie=False)
                    session.cookies.update_cookies(answer.cookies, answer.url)
                return Response(answer.status, answer.headers, await self._read_text(answer))

    async def _read_text(self, answer: aiohttp.ClientResponse) -> str:
        data = bytearray()
        async for chunk in answer.content.iter_any():
            data += chunk
            if len(data) > self._config.max_reply_bytes:
                raise Rejected(f"the answer is over {self._section}.max_reply_bytes ({self._config.max_reply_bytes})")
        try:
            return data.decode(answer.charset or "utf-8", errors="replace").removeprefix("\ufeff")
        except LookupError:
            return data.decode(errors="replace")

    def _explain(self, error: Exception) -> str:
        """Why an attempt failed, without the request's URL, which may hold a key."""
        if isinstance(error, aiohttp.ClientConnectorCertificateError):
            problem = getattr(error.certificate_error, "verify_message", "invalid")
            raise ConfigError(
                f"The {self._section}'s certificate is not trusted: {problem}. Set {self._section}.ca_file."
            ) from None
        if isinstance(error, TimeoutError):
            return f"no answer within {self._config.timeout_s:g} s"
        if isinstance(error, aiohttp.ClientConnectorError):
            return f"cannot connect to {error.host}:{error.port}"
        if isinstance(error, aiohttp.ClientHttpProxyError):
            return f"the proxy answered HTTP {error.status}"
        return str(error) if isinstance(error, TryAgain) else f"the request broke off ({type(error).__name__})"


def _delay(attempt: int, response: Response | None) -> float:
    backoff = min(_FIRST_DELAY_S * 2 ** min(attempt - 1, 16), _LONGEST_DELAY_S) * _jitter.uniform(0.5, 1.0)
    return max(backoff, min(response.retry_after if response else 0.0, _LONGEST_RETRY_AFTER_S))
