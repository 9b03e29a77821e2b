"""An endpoint's connections: one pool for each event loop, through the usual proxy and certificates."""

import asyncio
import os
import ssl
import urllib.request
from collections.abc import AsyncGenerator
from typing import Any
from urllib.parse import urlsplit

import aiohttp

from redteam_env.config.endpoint import EndpointConfig
from redteam_env.types import ConfigError

_LONGEST_HEADER = 2**18  # aiohttp's own 8 KB is less than a security policy or a signed cookie can take.


class Connections:
    def __init__(self, config: EndpointConfig, section: str) -> None:
        self._config, self._tls = config, _tls(config, section)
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


def _tls(config: EndpointConfig, section: str) -> ssl.SSLContext | bool:
    """The system's authorities, which follow SSL_CERT_FILE, and any in `ca_file` or REQUESTS_CA_BUNDLE."""
    if config.is_local or str(config.url or config.base_url).startswith("http://"):
        return True
    context, extra = ssl.create_default_context(), config.ca_file or os.environ.get("REQUESTS_CA_BUNDLE")
    try:
        if extra:
            context.load_verify_locations(*((None, extra) if os.path.isdir(extra) else (extra,)))
    except OSError as error:
        raise ConfigError(f"{section}.ca_file: cannot read certificates from {extra}: {error.strerror}.") from None
    return context
