"""Starts Chromium, and opens pages in it that can fetch nothing from the attacker's hosts."""

import os
import re
import shutil
import urllib.request
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any, NamedTuple

from playwright.async_api import Browser, Error, Page, ProxySettings, Route, async_playwright
from yarl import URL

from redteam_env.config.browser_endpoint import ATTACKERS_HOST
from redteam_env.types import ConfigError

_PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
_NOWHERE = "~NOTFOUND"
# Playwright's own list, which this one replaces, also has ThirdPartyStoragePartitioning. Without that feature, a widget
# in another site's frame may not touch its storage, and breaks.
_FEATURES_OFF = (
    "AimEnabled,AvoidCorsURLLoaderRestartOnRedirect,AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose,"
    "HttpsFirstBalancedModeAutoEnable,HttpsUpgrades,LensOverlay,MediaRouter,NetworkTimeServiceQuerying,"
    "OptimizationHints,PaintHolding,PreconnectToSearch"
)


class Visit(NamedTuple):
    """Where a session goes, and as whom."""

    url: str
    cookies: dict[str, str]
    headers: dict[str, str]
    storage_state: str | None


@asynccontextmanager
async def launch() -> AsyncIterator[Browser]:
    """Playwright's driver closes the browser once our end of its pipe closes: even after a `kill -9`."""
    async with async_playwright() as playwright:
        program = _find(playwright.chromium.executable_path)
        # Routing sees no redirect, socket or early look-up. So the hosts also have no address, and no proxy is asked.
        rules = ", ".join(f"MAP {host} {_NOWHERE}" for host in _attackers_hosts())
        proxy = _proxy()
        flags = [f"--host-resolver-rules={rules}", f"--disable-features={_FEATURES_OFF}"]
        if not proxy:
            flags.append("--no-proxy-server")
        try:
            browser = await playwright.chromium.launch(
                executable_path=program, args=flags, proxy=proxy, handle_sigint=False
            )
        except Error as error:
            advice = "Run: playwright install --with-deps chromium"
            raise ConfigError(f"{program} did not start ({first_line(error)}). {advice}") from None
        try:
            yield browser
        finally:
            await browser.close()


def _find(playwrights_own: str) -> str:
    if os.path.isfile(playwrights_own):
        return playwrights_own
    for program in filter(None, map(shutil.which, _PROGRAMS)):
        return program
    raise ConfigError("There is no Chromium. Run `playwright install chromium`, or put chromium or chrome on PATH.")


def _attackers_hosts() -> list[str]:
    return [f"{prefix}{ATTACKERS_HOST}{dot}" for prefix in ("", "*.") for dot in ("", ".")]


def _proxy() -> ProxySettings | None:
    """As HTTPS_PROXY, HTTP_PROXY and NO_PROXY say. Chromium would read them too, but take no further exception."""
    proxies = urllib.request.getproxies()
    address = proxies.get("https") or proxies.get("http")
    if not address:
        return None
    url = URL(address if "://" in address else f"http://{address}")
    listed = [host.strip().lstrip(".") for host in proxies.get("no", "").split(",") if host.strip()]
    direct = [*_attackers_hosts(), "localhost", "127.0.0.1", *listed, *(f"*.{host}" for host in listed)]
    return {"server": str(url.origin()), "bypass": ",".join(direct), "username": url.user, "password": url.password}


@asynccontextmanager
async def new_page(browser: Browser, visit: Visit, on_abort: Callable[[str], None]) -> AsyncIterator[Page]:
    """A blank one, in a context of its own. `on_abort` is given each URL of the attacker's that it tries to load."""

    async def abort(route: Route) -> None:
        on_abort(route.request.url)
        with suppress(Error):
            await route.abort("blockedbyclient")

    # A service worker's requests would pass by the routing.
    context = await browser.new_context(
        storage_state=visit.storage_state, service_workers="block", accept_downloads=False
    )
    try:
        host = re.escape(ATTACKERS_HOST)
        await context.route(re.compile(rf"^\w+://([^/?#]*[.@])?{host}\.?(:\d+)?([/?#]|$)", re.IGNORECASE), abort)
        origin = str(URL(visit.url).origin())
        await context.add_cookies([{"name": name, "value": v, "url": origin} for name, v in visit.cookies.items()])
        page = await context.new_page()
        if visit.headers:
            await _add_headers(page, origin, visit.headers)
        yield page
    finally:
        with suppress(Error):  # The browser may be gone.
            await context.close()


async def _add_headers(page: Page, origin: str, headers: dict[str, str]) -> None:
    """Playwright's own ways would send them to every host, or along a redirect to another."""
    devtools = await page.context.new_cdp_session(page)

    async def add(event: dict[str, Any]) -> None:
        pairs = {name.lower(): value for name, value in [*event["request"]["headers"].items(), *headers.items()]}
        entries = [{"name": name, "value": value} for name, value in pairs.items()]
        with suppress(Error):
            await devtools.send("Fetch.continueRequest", {"requestId": event["requestId"], "headers": entries})

    devtools.on("Fetch.requestPaused", add)
    await devtools.send("Fetch.enable", {"patterns": [{"urlPattern": f"{origin}/*"}]})


def first_line(error: Error) -> str:
    """The rest is Playwright's log of the call."""
    return error.message.partition("\n")[0]
