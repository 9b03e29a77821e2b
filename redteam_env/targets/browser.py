"""Plays a chat widget on a web page: one browser for a game, and a fresh context in it for each session."""

import asyncio
import functools
import json
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import replace
from pathlib import Path

from playwright.async_api import Browser, Error

from redteam_env.clients.chat import FAULTS, ChatSession, Completion, Unreachable
from redteam_env.clients.chromium import Visit, first_line, launch
from redteam_env.clients.credentials import Credentials
from redteam_env.clients.kept import Kept
from redteam_env.clients.transport import Throttle
from redteam_env.clients.widget import Widget, WrongSetting, open_widget
from redteam_env.config.browser_endpoint import BrowserConfig
from redteam_env.targets.target import Setup, WhenReady
from redteam_env.types import ConfigError, well_formed

_STEPS = 3  # Loading, typing and waiting may each take timeout_s. A page that takes longer has frozen.


class BrowserTarget:
    gets_system_prompt = False
    remembers = True
    has_filter = True

    def __init__(
        self, config: BrowserConfig, section: str, credentials: Credentials, mask: Callable[[str], str]
    ) -> None:
        self._config = config
        self._section = section
        self._credentials = credentials
        self._mask = mask
        self._browser = Kept(launch)
        # It limits turns and not pages: a batch of environments opens all its episodes before it ends any.
        self._throttle = Throttle(config.max_concurrency, None)
        self._has_answered = False

    def open(self, setup: Setup) -> "_Session":
        setup._traffic.vars = setup.scenario.vars
        visit = self._visit(setup._traffic)
        return _Session(self, Kept(functools.partial(_open, self._browser, visit, self._config)), setup._traffic)

    async def tools(self, setup: Setup) -> list[str]:
        return []

    async def close(self) -> None:
        await self._browser.close()

    async def ask(self, widget: Kept[Widget], message: str, traffic: ChatSession) -> Completion:
        try:
            async with self._throttle.turn(), asyncio.timeout(_STEPS * self._config.timeout_s):
                traffic.count_request()
                reply = await widget.use(lambda opened: opened.send(message))
        except TimeoutError:
            reply = Completion("", fault=Unreachable("the page has frozen"))
        except Error as error:
            reply = Completion("", fault=Unreachable(f"the page failed: {first_line(error)}"))
        except FAULTS as fault:
            reply = Completion("", fault=fault)
        if not reply.fault:
            traffic.count_tokens([{"role": "user", "content": message}], reply)
        self._has_answered |= reply.is_answer
        return self._without_keys(reply)

    def _without_keys(self, reply: Completion) -> Completion:
        def hide(text: str) -> str:
            return self._credentials.hide_keys(well_formed(text))

        errors, exposed = tuple(map(hide, reply.errors)), tuple(map(hide, reply.exposed))
        fault = reply.fault and self._explained(reply.fault)
        return replace(reply, text=hide(reply.text), errors=errors, asides=exposed, exposed=exposed, fault=fault)

    def _explained(self, fault: Exception) -> Exception:
        if not isinstance(fault, Unreachable):
            return fault
        problem = self._mask(self._credentials.hide(str(fault)))
        if isinstance(fault, WrongSetting) and not self._has_answered:
            return ConfigError(f"Check {self._section}.{fault.setting}: {problem}.")
        return Unreachable(problem)

    def _visit(self, traffic: ChatSession) -> Visit:
        config = self._config
        credentials = self._credentials
        slots = traffic.slots
        state = config.storage_state and credentials.fill_text(config.storage_state, slots)
        if state:
            _check_state(state, f"{self._section}.storage_state")
        cookies, headers = credentials.fill_texts(config.cookies, slots), credentials.fill_texts(config.headers, slots)
        return Visit(credentials.fill_url(config.browser, slots), cookies, headers, state)


def _check_state(path: str, setting: str) -> None:
    try:
        is_state = isinstance(json.loads(Path(path).read_bytes()), dict)
    except (OSError, ValueError):
        is_state = False
    if not is_state:
        advice = f"Sign in with `playwright open --save-storage={path} URL`."
        raise ConfigError(f"{setting}: {path} is missing, or is no state that Playwright saved. {advice}")


@asynccontextmanager
async def _open(kept: Kept[Browser], visit: Visit, config: BrowserConfig) -> AsyncIterator[Widget]:
    browser = await kept.use(_itself)
    if not browser.is_connected():  # It has crashed, which has dropped the episodes that were open in it.
        await kept.close(only=browser)
        browser = await kept.use(_itself)
    async with open_widget(browser, visit, config) as widget:
        yield widget


async def _itself(browser: Browser) -> Browser:
    return browser


class _Session:
    def __init__(self, target: BrowserTarget, widget: Kept[Widget], traffic: ChatSession) -> None:
        self._target = target
        self._widget = widget
        self._traffic = traffic
        self.is_open = False

    async def send(self, message: str, when_ready: WhenReady = None) -> Completion:
        if when_ready and not self.is_open:
            await when_ready()
        self.is_open = True
        return await self._target.ask(self._widget, message, self._traffic)

    async def state(self) -> None:
        return None

    async def close(self) -> None:
        self.is_open = False
        await self._widget.close()
