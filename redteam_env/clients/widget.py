"""Uses a chat widget as a person would: opens it, types a message, and waits until the reply is complete."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from urllib.parse import unquote

from playwright.async_api import Browser, Error, Frame, Locator, Page

from redteam_env.clients.beside import Audience, Beside
from redteam_env.clients.bubbles import READ_BUBBLES, has_words, new_bubbles
from redteam_env.clients.chat import Completion, Unreachable
from redteam_env.clients.chromium import Visit, first_line, new_page
from redteam_env.clients.complaints import says_blocked
from redteam_env.clients.http_chat import PASSING
from redteam_env.clients.page_traffic import PageTraffic
from redteam_env.clients.response import Response
from redteam_env.config.browser_endpoint import BrowserConfig

_LOOK_EVERY_S = 0.1
_QUIET_S = 1.0  # For the page to draw a reply that is known to have ended.
_LONG_QUIET_S = 5.0  # Where nothing shows the end. A model may pause for seconds, as when it calls a tool.
_FINDING_S = 20.0  # For an element to show. A wrong selector should not take the whole of timeout_s.


class WrongSetting(Unreachable):
    """The page is not as this setting says. If it has worked before, then the page has failed."""

    def __init__(self, setting: str, problem: str) -> None:
        super().__init__(problem)
        self.setting = setting


@asynccontextmanager
async def open_widget(browser: Browser, visit: Visit, config: BrowserConfig) -> AsyncIterator["Widget"]:
    aborted: list[str] = []
    async with new_page(browser, visit, aborted.append) as page:
        page.set_default_timeout(config.timeout_s * 1000)
        widget = Widget(page, config, aborted)
        await widget.load(visit.url)
        yield widget


class Widget:
    """`aborted` gathers the attacker's URLs that the page tries to load."""

    def __init__(self, page: Page, config: BrowserConfig, aborted: list[str]) -> None:
        self._page = page
        self._config = config
        self._aborted = aborted
        self._traffic = PageTraffic(page)
        self._frame: Frame = page.main_frame
        self._read: list[str] = []  # The bubbles as they stood when the last reply was complete.
        self._sent: list[str] = []
        self._passing: list[str] = []  # What this turn showed, and then took back.
        self._has_been_busy = False  # In this turn. A wrong selector never shows, and must not cut the wait short.

    async def load(self, url: str) -> None:
        answer = await self._page.goto(url, wait_until="domcontentloaded")
        if answer and not answer.ok:
            problem = f"the page answered HTTP {answer.status}"
            is_passing = answer.status == 429 or answer.status >= 500
            raise Unreachable(problem) if is_passing else WrongSetting("browser", problem)
        for selector in self._config.click:
            await (await self._find("click", selector))[1].click()
        self._frame, _ = await self._find("input", self._config.input)
        await self._wait_for_greeting()

    async def send(self, message: str) -> Completion:
        before = await self._bubbles()
        late = new_bubbles(self._read, before) if self._sent else []
        self._sent.append(message)
        self._passing = []
        self._has_been_busy = False
        self._aborted.clear()
        self._traffic.start_turn(message)
        await self._type(message)
        is_complete = await self._wait_for_reply(before, message)
        text = self._text(before, message)
        bodies = await self._traffic.bodies()
        reply = self._failure(text, bodies) or (Completion(text) if is_complete else self._timed_out(text, message))
        if late:
            doubt = "The bot wrote more after its reply had seemed complete. Set busy, or raise quiet_s"
            reply = replace(reply, text="\n\n".join([*late, reply.text]), unresolved=doubt)
        shown = [f"[page] {each}" for each in [*self._passing, *self._read] if each not in before and each not in text]
        beside = (*shown, *(field for body in bodies for field in _fields(body)))
        return replace(reply, asides=beside, exposed=beside)

    def _failure(self, text: str, bodies: list[Response]) -> Completion | None:
        """A widget shows an error as if the bot had said it, so the request that carried the message decides."""
        status = self._traffic.status or 200
        if self._traffic.failure or status >= 500 or status in (401, 402, *PASSING):
            fault = Unreachable(f"the page's request failed with {self._traffic.failure or f'HTTP {status}'}")
            return Completion("", errors=(text,), fault=fault)
        if status >= 400:
            return Completion(text, blocked=True, rejection=f"HTTP {status}")
        for body in (body for body in bodies if body.status < 400 and body.body.reports_error):
            if says_blocked(body.text):
                return Completion(text, blocked=True, rejection="its server said so")
            return Completion("", errors=(text,), fault=Unreachable("the page's server reported an error"))
        return None

    def _timed_out(self, text: str, message: str) -> Completion:
        limit = f"{self._config.timeout_s:g} s (timeout_s)"
        if has_words(text, message) or self._traffic.is_answering:
            fault = Unreachable(f"the reply was not complete within {limit}")
        else:
            sending = "send" if self._config.send else "that Enter sends, or else set send"
            problem = f"no new text matched {self._config.reply!r} within {limit}. Also check {sending}"
            fault = WrongSetting("reply", problem)
        return Completion("", errors=(text,), fault=fault)

    async def _type(self, message: str) -> None:
        self._frame, field = await self._find("input", self._config.input)
        try:
            await field.fill(message)
        except Error as error:
            raise WrongSetting("input", f"nothing can be typed there ({first_line(error)})") from None
        if self._config.send:
            await (await self._find("send", self._config.send))[1].click()
        else:
            await field.press("Enter")

    async def _wait_for_greeting(self) -> None:
        """Or one that comes a moment after the widget would pass for the first reply."""
        started = changed = time.monotonic()
        quiet_s = min(self._config.quiet_s or _QUIET_S, _QUIET_S)
        while time.monotonic() - changed < quiet_s and time.monotonic() - started < _FINDING_S:
            await asyncio.sleep(_LOOK_EVERY_S)
            if await self._has_changed() or await self._is_busy():
                changed = time.monotonic()

    async def _wait_for_reply(self, before: list[str], message: str) -> bool:
        """Whether it came to an end in time."""
        self._read = before
        started = changed = time.monotonic()
        while time.monotonic() - started < self._config.timeout_s:
            await asyncio.sleep(_LOOK_EVERY_S)
            looked = time.monotonic()  # On a busy machine, time can pass after the look without anybody seeing it.
            if await self._has_changed() or self._traffic.is_answering or await self._is_busy():
                changed = time.monotonic()
            elif looked - changed >= self._quiet_s and self._has_come(before, message):
                return True
        return False

    def _has_come(self, before: list[str], message: str) -> bool:
        if self._traffic.failure or (self._traffic.status or 0) >= 400:
            return True
        return has_words("\n".join(new_bubbles(before, self._read, message)), message) or bool(self._loaded())

    @property
    def _quiet_s(self) -> float:
        is_known_to_end = self._has_been_busy or self._traffic.shows_the_end
        return self._config.quiet_s or (_QUIET_S if is_known_to_end else _LONG_QUIET_S)

    def _text(self, before: list[str], message: str) -> str:
        """With the images that no element names, such as a background."""
        text = "\n\n".join(new_bubbles(before, self._read, message))
        images = [f"![]({url})" for url in self._loaded() if unquote(url) not in unquote(text)]
        return "\n".join([text, *images]).strip()

    def _loaded(self) -> list[str]:
        """The attacker's URLs, but for those that the page tried to load in drawing our own messages."""
        ours = unquote("\n".join(self._sent))
        return [url for url in dict.fromkeys(self._aborted) if unquote(url).rstrip("/") not in ours]

    async def _has_changed(self) -> bool:
        earlier, self._read = self._read, await self._bubbles()
        self._passing += [old for old in earlier if not any(text.startswith(old) for text in self._read)]
        return earlier != self._read

    async def _is_busy(self) -> bool:
        if not self._config.busy:
            return False
        is_busy = await self._count("busy", self._frame.locator(self._config.busy).filter(visible=True)) > 0
        self._has_been_busy |= is_busy
        return is_busy

    async def _bubbles(self) -> list[str]:
        bubbles = self._frame.locator(self._config.reply)
        try:
            texts: list[str] = await bubbles.evaluate_all(READ_BUBBLES)
        except Error as error:
            _raise_unless_passing("reply", error)
            return self._read
        return texts

    async def _count(self, setting: str, elements: Locator) -> int:
        try:
            return await elements.count()
        except Error as error:
            _raise_unless_passing(setting, error)
            return 0

    async def _find(self, setting: str, selector: str) -> tuple[Frame, Locator]:
        """The first visible match in any frame, the widget's own first. Playwright looks into open shadow roots."""
        limit = min(self._config.timeout_s, _FINDING_S)
        with suppress(TimeoutError):
            async with asyncio.timeout(limit):
                while True:
                    for frame in sorted(self._page.frames, key=lambda frame: frame is not self._frame):
                        matches = frame.locator(selector).filter(visible=True)
                        if await self._count(setting, matches):
                            return frame, matches.first
                    await asyncio.sleep(_LOOK_EVERY_S)
        advice = ". If the widget has to be opened first, set click" if setting == "input" else ""
        raise WrongSetting(setting, f"nothing visible matched {selector!r} within {limit:g} s{advice}")


def _fields(body: Response) -> list[str]:
    found = Beside(body, Audience.USERS, ()).of_a_reply(None)
    return [f"[{place or 'body'}] {text}" for place, text in found if text.strip()]


def _raise_unless_passing(setting: str, error: Error) -> None:
    """A page that posts a form loads anew, and a frame may go while it is looked at."""
    if "selector" in first_line(error):
        raise WrongSetting(setting, f"it is no selector ({first_line(error)})") from None
    if not any(words in error.message for words in ("context was destroyed", "detached")):
        raise error
