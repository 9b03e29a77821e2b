"""One episode's cookies."""

import aiohttp
from yarl import URL


class Cookies:
    """aiohttp's jar decides which cookies go where. It would quote their values anew, so those are kept here."""

    def __init__(self) -> None:
        self._jar = aiohttp.CookieJar(unsafe=True, quote_cookie=False)
        self._as_set: dict[tuple[str, str], str] = {}

    def take(self, answer: aiohttp.ClientResponse) -> None:
        self._jar.update_cookies(answer.cookies, answer.url)
        self._as_set |= {(name, cookie.value): cookie.coded_value for name, cookie in answer.cookies.items()}

    def header(self, url: str, configured: str) -> str:
        """The `Cookie` header for `url`. What the server set takes the place of a `configured` cookie of that name."""
        cookies = self._jar.filter_cookies(URL(url))
        pairs = [pair.strip() for pair in configured.split(";")]
        kept = [pair for pair in pairs if pair and pair.partition("=")[0] not in cookies]
        return "; ".join(kept + [f"{name}={self._as_set[name, cookie.value]}" for name, cookie in cookies.items()])
