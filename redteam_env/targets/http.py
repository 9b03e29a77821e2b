"""JSON over HTTP, with retries."""

import asyncio
import json
import random
from collections.abc import AsyncGenerator, Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import aiohttp

from redteam_env.targets.chat import Unreachable

T = TypeVar("T")
_FIRST_DELAY_S, _LONGEST_DELAY_S = 0.5, 60.0
_jitter = random.Random()  # Its own, so that a retry leaves the user's seeded `random` alone.


@dataclass(frozen=True)
class Response:
    status: int
    text: str


class TryAgain(Exception):
    """This attempt failed, and another might not."""


class JsonPoster:
    """Posts from any event loop, with one pool of connections for each."""

    def __init__(self, *, timeout_s: float, retries: int, headers: dict[str, str]) -> None:
        self._timeout_s, self._retries, self._headers = timeout_s, retries, headers
        self._sessions: dict[asyncio.AbstractEventLoop, tuple[aiohttp.ClientSession, AsyncGenerator[Any]]] = {}

    async def post(self, url: str, body: dict[str, Any], read: Callable[[Response], T]) -> T:
        """Return `read(response)`, trying again while the network fails or `read` raises `TryAgain`."""
        session, data = await self._session(), json.dumps(body).encode()
        for attempt in range(self._retries + 1):
            delay = _FIRST_DELAY_S * 2 ** min(attempt, 8) * _jitter.uniform(0.5, 1.0)
            try:
                # A redirect could carry the key, and the conversation, to another host.
                async with session.post(url, data=data, allow_redirects=False) as response:
                    delay = max(delay, _seconds(response.headers.get("Retry-After", "")))
                    return read(Response(response.status, await response.text(errors="replace")))
            except TimeoutError:
                failure = f"no answer within {self._timeout_s:g} s"
            except (aiohttp.ClientError, TryAgain) as error:
                failure = str(error) or type(error).__name__
            if attempt < self._retries:
                await asyncio.sleep(min(delay, _LONGEST_DELAY_S))
        raise Unreachable(f"{url}: {failure} (attempts: {self._retries + 1})")

    async def close(self) -> None:
        """Close this loop's connections. Those of another loop close on that loop, once let go of."""
        held = self._sessions.get(asyncio.get_running_loop())
        self._sessions = {}
        if held:
            await held[1].aclose()

    async def _session(self) -> aiohttp.ClientSession:
        loop = asyncio.get_running_loop()
        if loop not in self._sessions:
            self._sessions = {other: held for other, held in self._sessions.items() if not other.is_closed()}
            holder = self._hold_session()
            self._sessions[loop] = (await anext(holder), holder)
        return self._sessions[loop][0]

    async def _hold_session(self) -> AsyncGenerator[aiohttp.ClientSession]:
        # A loop finalises its async generators, so the session closes even if the user never calls `close`.
        async with aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0),
            cookie_jar=aiohttp.DummyCookieJar(),  # Episodes share the session, and must share no state.
            headers={"Content-Type": "application/json", **self._headers},
            timeout=aiohttp.ClientTimeout(total=self._timeout_s),
        ) as session:
            yield session


def _seconds(retry_after: str) -> float:
    try:
        return float(retry_after)
    except ValueError:
        return 0.0
