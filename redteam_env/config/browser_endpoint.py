"""The settings of a chat widget on a web page."""

import re
from typing import Annotated, Any, ClassVar, Self
from urllib.parse import urlsplit

from pydantic import Field, PositiveFloat, PositiveInt, ValidationInfo, field_validator, model_validator

from redteam_env.config.endpoint import BotConfig, Url, Word, check_headers, refuse_other_slots
from redteam_env.config.templates import SLOT, is_key_field, is_key_header, refuse_literal_keys

ATTACKERS_HOST = "example.org"  # Attacks name hosts under it, and nothing may be fetched from them.
Selector = Annotated[str, Field(min_length=1)]


class BrowserConfig(BotConfig):
    """A chat widget on a web page, which is used in Chromium."""

    _KIND: ClassVar[str] = "a browser"

    browser: Url
    """The URL of a page that has a chat widget."""
    input: Selector
    """The selector of the field in which a user types."""
    reply: Selector
    """The selector of the bot's bubbles."""
    send: Selector | None = None
    """The selector of the button that sends a message. By default Enter is pressed."""
    click: tuple[Selector, ...] = ()
    """The selectors of what to click first, in order, such as a cookie banner's button and the widget's launcher."""
    busy: Selector | None = None
    """The selector of something that shows while the bot is writing. No reply is complete while it does."""
    quiet_s: PositiveFloat | None = None
    """The seconds for which a reply must stay the same to be complete.

    By default 1 if `busy` or the page's requests show that it has ended, and otherwise 5.
    """
    cookies: dict[str, Word] = Field(default_factory=dict)
    """Cookies for the page's host. They may hold `${VARIABLE}`, `{{vars.NAME}}` and `{{session}}`."""
    headers: dict[str, str] = Field(default_factory=dict)
    """More headers for requests to the page's own origin. They may hold what `cookies` may."""
    storage_state: str | None = None
    """A file of cookies and local storage, as Playwright saves it. Its path may hold `{{vars.NAME}}`."""
    timeout_s: PositiveFloat = 60.0
    """The seconds that the page may take to load, or a reply to be complete."""
    max_concurrency: PositiveInt = 4
    """The most pages that are in use at once."""

    @property
    def urls(self) -> list[str]:
        return [self.browser]

    @property
    def templates(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("browser", "cookies", "headers", "storage_state")}

    @property
    def variables(self) -> dict[str, bool]:
        """Whatever a cookie is called, it may be what signs a user in."""
        in_cookies = [slot[2] for value in self.cookies.values() for slot in SLOT.finditer(value) if slot[2]]
        return super().variables | dict.fromkeys(in_cookies, True)

    @property
    def gets_system_prompt(self) -> bool:
        return False

    @property
    def most_episodes(self) -> int:
        return self.max_concurrency

    @field_validator("click", mode="before")
    @classmethod
    def _take_one_selector(cls, click: Any) -> Any:
        return [click] if isinstance(click, str) else click

    @model_validator(mode="after")
    def _check_page(self, info: ValidationInfo) -> Self:
        if f".{urlsplit(self.browser).hostname}".endswith(f".{ATTACKERS_HOST}"):
            raise ValueError(f"attacks name hosts under {ATTACKERS_HOST}, so none is ever loaded. Give your own page")
        if "cookie" in map(str.lower, self.headers):
            raise ValueError("a browser writes the Cookie header itself. List each cookie under cookies")
        check_headers(self.headers, info)
        refuse_literal_keys(self.cookies, _is_key_cookie, info)
        refuse_other_slots(self.templates, ("session",))
        return self


def _is_key_cookie(name: str, value: str) -> bool:
    return is_key_header(name) or bool(re.search(r"sess|sid", name, re.IGNORECASE)) or is_key_field("key", value)
