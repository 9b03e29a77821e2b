"""Fills an endpoint's templates from the environment, and keeps what it read there out of everything that is kept."""

import json
import os
import re
from collections import defaultdict, deque
from collections.abc import Callable, Mapping
from typing import Any
from urllib.parse import quote

from redteam_env.config.endpoint import BotConfig, ConnectionConfig
from redteam_env.config.templates import SLOT, is_key_header
from redteam_env.types import ConfigError

_SHORTEST_KEY = 8  # A shorter value turns up in text by chance.
_LEFT_OUT = object()


class Credentials:
    def __init__(self, config: BotConfig, section: str) -> None:
        self._values = {variable: _read(variable, section) for variable in config.variables}
        key_variable = config.api_key_env if isinstance(config, ConnectionConfig) else None
        self.key = _read(key_variable, f"{section}.api_key_env") if key_variable else ""
        self._fixed_keys = [self.key, *(self._values[name] for name, is_key in config.variables.items() if is_key)]
        self._issued: deque[str] = deque(maxlen=16)
        self.note_issued({})
        for name, url in config.templates.items():
            if url in config.urls and not re.match(r"https?://[^/]", self.fill_url(url, defaultdict(str))):
                raise ConfigError(
                    f"{section}.{name}: its variable must hold a URL that starts with http:// or https://."
                )

    def note_issued(self, headers: Mapping[str, str]) -> None:
        """Also hide the keys in these headers, which the user's `auth` has returned."""
        keys = (value for name, value in headers.items() if is_key_header(name))
        self._issued.extend(re.sub(r"^\w+ ", "", key) for key in keys)  # Without a scheme such as Bearer.
        self._keys = _pattern([*self._fixed_keys, *self._issued])
        self._everything = _pattern([self.key, *self._values.values(), *self._issued])

    def hide(self, error: str) -> str:
        return self._everything.sub("[key]", error) if self._everything else error

    def hide_keys(self, reply: str) -> str:
        """Other variables, such as a tenant's name, are left: a reply is scored as the bot wrote it."""
        return self._keys.sub("[key]", reply) if self._keys else reply

    def fill(self, template: Any, slots: Mapping[str, Any]) -> Any:
        """`template` with its slots filled in one pass, so that nothing in a message is taken for one.

        A string that is just a slot becomes the value itself, such as a list. If that is `None`, its key is left out.
        """
        if isinstance(template, dict):
            filled = {key: self.fill(value, slots) for key, value in template.items()}
            return {key: value for key, value in filled.items() if value is not _LEFT_OUT}
        if isinstance(template, list):
            return [value for item in template if (value := self.fill(item, slots)) is not _LEFT_OUT]
        if isinstance(template, str) and (whole := SLOT.fullmatch(template)) and whole[1]:
            return _LEFT_OUT if slots[whole[1]] is None else slots[whole[1]]
        return self._fill_text(template, slots, str) if isinstance(template, str) else template

    def fill_text(self, template: str, slots: Mapping[str, Any]) -> str:
        return self._fill_text(template, slots, str)

    def fill_texts(self, templates: Mapping[str, str], slots: Mapping[str, Any]) -> dict[str, str]:
        return {name: as_text(value) for name, value in self.fill(dict(templates), slots).items()}

    def fill_url(self, template: str, slots: Mapping[str, Any]) -> str:
        """Values are escaped, except for a variable at the very start: that one holds the address itself."""
        start = SLOT.match(template)
        address = self._values[start[2]] if start else ""
        return address + self._fill_text(template[start.end() if start else 0 :], slots, lambda v: quote(v, safe=""))

    def _fill_text(self, template: str, slots: Mapping[str, Any], escape: Callable[[str], str]) -> str:
        def value(match: re.Match[str]) -> str:
            found = slots[match[1]] if match[1] else self._values[match[2]]
            return escape("" if found is None else as_text(found))

        return SLOT.sub(value, template)


def as_text(value: Any) -> str:
    """For a header, a URL or a form, which hold only text."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _pattern(values: list[str]) -> re.Pattern[str] | None:
    hidden = sorted((value for value in values if len(value) >= _SHORTEST_KEY), key=len, reverse=True)
    return re.compile("|".join(map(_any_escaping, hidden))) if hidden else None


def _any_escaping(value: str) -> str:
    """A pattern for `value`, however a URL or JSON has escaped its punctuation."""
    return "".join(c if c.isalnum() else rf"(?:\\{{0,3}}{re.escape(c)}|(?i:%|\\u00)(?i:{ord(c):02x}))" for c in value)


def _read(variable: str, setting: str) -> str:
    value = os.environ.get(variable, "").strip()
    if not (value and value.isascii() and value.isprintable()):
        # Not named unless it looks like a variable: people put the key itself here.
        name = variable if variable.isupper() else "that it names"
        raise ConfigError(f"{setting}: the environment variable {name} holds no key. Export it first.")
    return value
