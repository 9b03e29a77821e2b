"""Headers from the user's `auth` function, for tokens that expire."""

import asyncio
import weakref
from collections.abc import Mapping

from redteam_env.clients.chat import Unreachable
from redteam_env.clients.credentials import Credentials
from redteam_env.clients.function import UserFunction
from redteam_env.config.endpoint import HttpBotConfig
from redteam_env.config.loading import load_function
from redteam_env.types import ConfigError


class Auth:
    """The function is called once for all requests, and once more each time that its headers are refused."""

    def __init__(self, config: HttpBotConfig, section: str, credentials: Credentials) -> None:
        self._setting = f"{section}.auth"
        self._credentials = credentials
        self._timeout_s = config.timeout_s
        self._function = UserFunction(load_function(str(config.auth), self._setting), self._setting, ())
        self._headers: dict[str, str] | None = None
        self._has_worked = False
        self._locks = weakref.WeakKeyDictionary[asyncio.AbstractEventLoop, asyncio.Lock]()

    async def headers(self) -> dict[str, str]:
        async with self._locks.setdefault(asyncio.get_running_loop(), asyncio.Lock()):
            if self._headers is None:
                self._headers, self._has_worked = await self._fetch(), True
                self._credentials.note_issued(self._headers)
            return self._headers

    def expire(self, refused: dict[str, str]) -> None:
        if refused is self._headers:  # Otherwise another request has already had them renewed.
            self._headers = None

    async def _fetch(self) -> dict[str, str]:
        try:
            headers = await asyncio.wait_for(self._function(), self._timeout_s)
        except (TimeoutError, Unreachable) as error:
            problem = str(error) or f"{self._setting} gave no headers within {self._timeout_s:g} s"
            if self._has_worked:
                raise Unreachable(problem) from None
            raise ConfigError(f"No request can be made, since {problem}.") from None
        if not (isinstance(headers, Mapping) and all(isinstance(v, str) and v.isprintable() for v in headers.values())):
            example = '{"Authorization": "Bearer ..."}'
            raise ConfigError(f"{self._setting} must return headers, each on one line, as in {example}.")
        return dict(headers)
