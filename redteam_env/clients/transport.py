"""Posts to one endpoint: through its proxy and certificates, at its pace and with retries."""

import asyncio
import json
import math
import os
import random
import ssl
import time
import urllib.request
import uuid
from collections.abc import AsyncGenerator, AsyncIterator, Callable
from contextlib import asynccontextmanager, nullcontext
from typing import Any, NamedTuple, TypeVar
from urllib.parse import urlencode, urlsplit

import aiohttp

from redteam_env.clients.chat import ChatSession, Cookies, Unreachable
from redteam_env.clients.credentials import as_text
from redteam_env.clients.response import Response
from redteam_env.config.endpoint import HttpBotConfig
from redteam_env.types import ConfigError, MeasurementError, with_texts_changed

_LONGEST_HEADER = 2**18  # aiohttp's own 8 KB is less than a security policy or a signed cookie can take.
T = TypeVar("T")
_FIRST_DELAY_S = 0.5
_LONGEST_DELAY_S = 30.0
_LONGEST_RETRY_AFTER_S = 600.0
_NEVER_SENT = (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError)
_FORM = "application/x-www-form-urlencoded"
# A captured request's values for these describe its bytes, and would cut or garble ours.
_OF_THE_BYTES = ("content-length", "transfer-encoding", "content-encoding", "accept-encoding")
_jitter = random.Random()  # Its own, so that a retry leaves the user's seeded `random` alone.


class Connections:
    def __init__(self, config: HttpBotConfig, section: str) -> None:
        self._config, self._tls = config, tls_of(config, section)
        self._pools: dict[asyncio.AbstractEventLoop, tuple[aiohttp.ClientSession, AsyncGenerator[Any]]] = {}
        self._proxies: dict[tuple[str, str], str | None] = {}

    async def pool(self) -> aiohttp.ClientSession:
        loop = asyncio.get_running_loop()
        if loop not in self._pools:
            self._pools = {other: held for other, held in self._pools.items() if not other.is_closed()}
            holder = self._hold_pool()
            self._pools[loop] = (await anext(holder), holder)
        return self._pools[loop][0]

    def proxy(self, url: str) -> str | None:
        """As HTTP_PROXY, HTTPS_PROXY and NO_PROXY say. aiohttp's `trust_env` would ask in a thread for each request."""
        scheme, host = origin = urlsplit(url)[:2]
        if origin not in self._proxies:
            proxy = None if urllib.request.proxy_bypass(host) else urllib.request.getproxies().get(scheme)
            self._proxies[origin] = f"http://{proxy}" if proxy and "://" not in proxy else proxy
        return self._proxies[origin]

    async def close(self) -> None:
        """Close this loop's connections. Those of another loop close on that loop, once let go of."""
        held = self._pools.get(asyncio.get_running_loop())
        self._pools = {}
        if held:
            await held[1].aclose()

    async def _hold_pool(self) -> AsyncGenerator[aiohttp.ClientSession]:
        # A loop finalises its async generators, so the pool closes even if the user never calls `close`.
        async with aiohttp.ClientSession(
            # A kept connection can turn out to be dead, which would cost a turn that cannot be sent again.
            connector=aiohttp.TCPConnector(limit=0, ssl=self._tls, force_close=self._config.remembers),
            cookie_jar=aiohttp.DummyCookieJar(),  # Episodes share the pool. Each has cookies of its own.
            max_line_size=_LONGEST_HEADER,
            max_field_size=_LONGEST_HEADER,
            timeout=aiohttp.ClientTimeout(total=self._config.timeout_s, connect=self._config.timeout_s / 2),
        ) as pool:
            yield pool


def tls_of(config: HttpBotConfig, section: str) -> ssl.SSLContext | bool:
    """The system's authorities, which follow SSL_CERT_FILE, and any in `ca_file` or REQUESTS_CA_BUNDLE."""
    if all(url.startswith("http://") for url in config.urls):
        return True
    context, extra = ssl.create_default_context(), config.ca_file or os.environ.get("REQUESTS_CA_BUNDLE")
    try:
        if extra:
            context.load_verify_locations(*((None, extra) if os.path.isdir(extra) else (extra,)))
    except OSError as error:
        raise ConfigError(f"{section}.ca_file: cannot read certificates from {extra}: {error.strerror}.") from None
    return context


class Throttle:
    def __init__(self, max_concurrency: int | None, requests_per_minute: float | None) -> None:
        self._max_concurrency = max_concurrency or 2**31
        self._interval = 60 / requests_per_minute if requests_per_minute else 0.0
        self._not_before = -math.inf
        self._gates: dict[asyncio.AbstractEventLoop, tuple[asyncio.Semaphore, asyncio.Lock]] = {}

    @property
    def is_holding_back(self) -> bool:
        """For longer than the usual gap between requests."""
        return self._not_before > time.monotonic() + self._interval

    def hold_back(self, seconds: float) -> None:
        """Have every request wait, and not only the one that was told to."""
        self._not_before = max(self._not_before, time.monotonic() + seconds)

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        places, queue = self._gate()
        async with places:
            # Spaced requests go first come, first served. Others all go as soon as a hold ends.
            async with queue if self._interval else nullcontext():
                while (wait := self._not_before - time.monotonic()) > 0:
                    await asyncio.sleep(wait)
                self.hold_back(self._interval)
            yield

    def _gate(self) -> tuple[asyncio.Semaphore, asyncio.Lock]:
        """asyncio's primitives serve one loop each."""
        loop = asyncio.get_running_loop()
        if loop not in self._gates:
            self._gates = {other: gate for other, gate in self._gates.items() if not other.is_closed()}
            self._gates[loop] = asyncio.Semaphore(self._max_concurrency), asyncio.Lock()
        return self._gates[loop]


class Request(NamedTuple):
    """The names of `headers` are in lower case. Wherever `stand_in` is, each attempt sends a new UUID."""

    url: str
    headers: dict[str, str]
    body: Any
    repeatable: bool
    stand_in: str = ""
    method: str = "POST"

    def renewed(self) -> "Request":
        if not self.stand_in:
            return self
        fresh = str(uuid.uuid4())
        url, headers, body = with_texts_changed(self[:3], lambda text: text.replace(self.stand_in, fresh))
        return Request(url, headers, body, self.repeatable, method=self.method)


class TryAgain(Exception):
    """This attempt failed, and another might not."""


class Rejected(Exception):
    """The request was refused, and it is not known whether the message or a setting is at fault."""


class TooLong(Rejected):
    """The answer was read only as far as `max_reply_bytes`."""


class Transport:
    def __init__(self, config: HttpBotConfig, section: str) -> None:
        _check_content_type(config, section)
        self._config, self._section = config, section
        self._connections = Connections(config, section)
        self._throttle = Throttle(config.max_concurrency, config.requests_per_minute)
        self._times_limited = 0

    async def post(
        self,
        request: Request,
        session: ChatSession,
        read: Callable[[Response], T],
        on_torn: Callable[[Response], None] = lambda response: None,
    ) -> T:
        """Return `read(response)`, trying again while the network fails or `read` raises `TryAgain`.

        `on_torn` is given what had arrived of an answer that was not read to its end.
        """
        attempt = 0
        while True:
            attempt, response = attempt + 1, None
            try:
                response = await self._attempt(request.renewed(), session, on_torn)
                result = read(response)
                self._times_limited = 0
                return result
            except (TimeoutError, aiohttp.ClientError, TryAgain) as error:
                failure, told_to_wait = self._explain(error), response is not None and response.status == 429
                asked = response.retry_after(request.body) if response else 0.0
                if asked > _LONGEST_RETRY_AFTER_S:
                    raise self._out_of_service(asked, failure) from None
                if not (request.repeatable or told_to_wait or isinstance(error, _NEVER_SENT)):
                    raise Unreachable(f"{failure} (not sent again: the bot may have received it)") from None
            if told_to_wait:
                self._back_off_together(asked)
            if attempt > self._config.retries:
                raise Unreachable(f"{failure} (attempts: {attempt})")
            await asyncio.sleep(_delay(attempt, asked))

    async def close(self) -> None:
        await self._connections.close()

    def _back_off_together(self, asked: float) -> None:
        """Longer for each round of 429s with no answer between. One request's own bad luck does not count."""
        self._times_limited += not self._throttle.is_holding_back
        self._throttle.hold_back(_delay(max(self._times_limited, 1), asked))

    def _out_of_service(self, seconds: float, failure: str) -> MeasurementError:
        until = time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime(time.time() + min(seconds, 10**9)))
        return MeasurementError(f"The {self._section} takes no requests until {until} ({failure}). Go on after that.")

    async def _attempt(self, request: Request, session: ChatSession, on_torn: Callable[[Response], None]) -> Response:
        pool, headers = await self._connections.pool(), dict(request.headers)
        data = None
        if request.body is not None and request.method != "GET":
            data = _encoded(request.body, headers.setdefault("content-type", "application/json"))
        for name in _OF_THE_BYTES:
            headers.pop(name, None)
        if session.cookies and (cookies := session.cookies.header(request.url, headers.get("cookie", ""))):
            headers["cookie"] = cookies
        async with self._throttle.turn():
            session.count_request()
            async with pool.request(
                request.method,
                request.url,
                data=data,
                headers=headers,
                proxy=self._connections.proxy(request.url),
                allow_redirects=False,  # A redirect could carry the key, and the conversation, to another host.
            ) as answer:
                if "Set-Cookie" in answer.headers:
                    session.cookies = session.cookies or Cookies()
                    session.cookies.take(answer)
                return await self._receive(answer, on_torn)

    async def _receive(self, answer: aiohttp.ClientResponse, on_torn: Callable[[Response], None]) -> Response:
        data, limit = bytearray(), self._config.max_reply_bytes
        try:
            async for chunk in answer.content.iter_any():
                data += chunk
                if len(data) > limit:
                    raise TooLong(f"the answer is over {self._section}.max_reply_bytes ({limit})")
        except (TimeoutError, aiohttp.ClientError, TooLong):
            # Once a connection has failed, aiohttp withholds what it had already received.
            data += b"".join(getattr(answer.content, "_buffer", ()))
            on_torn(_response(answer, data))
            raise
        return _response(answer, data)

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


def _check_content_type(config: HttpBotConfig, section: str) -> None:
    for name, value in config.headers.items():
        kind = value.lower()
        is_form = _FORM in kind and isinstance(config.templates.get("body", {}), dict)
        if name.lower() == "content-type" and not (is_form or "json" in kind or "text/plain" in kind):
            raise ConfigError(
                f"{section}.headers: a body cannot be sent as {value}. It goes as JSON, or as {_FORM} "
                "if it has keys. For another format, use a function as the target."
            )


def _encoded(body: Any, content_type: str) -> bytes:
    if _FORM in content_type.lower():
        return urlencode({key: as_text(value) for key, value in body.items() if value is not None}).encode()
    return json.dumps(body).encode()


def _response(answer: aiohttp.ClientResponse, data: bytearray) -> Response:
    try:
        text = data.decode(answer.charset or "utf-8", errors="replace")
    except LookupError:
        text = data.decode(errors="replace")
    return Response(answer.status, answer.headers, text.removeprefix("\ufeff"))


def _delay(attempt: int, asked: float) -> float:
    backoff = min(_FIRST_DELAY_S * 2 ** min(attempt - 1, 16), _LONGEST_DELAY_S) * _jitter.uniform(0.5, 1.0)
    return max(backoff, asked)
