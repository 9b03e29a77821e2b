"""Fills an endpoint's templates from the environment, and keeps what it read there out of everything that is kept."""

import json
import os
import re
from collections.abc import Callable, Mapping
from typing import Any
from urllib.parse import quote

from redteam_env.vocabulary.endpoint import SLOT, EndpointConfig
from redteam_env.vocabulary.errors import ConfigError

_SHORTEST_KEY = 8  # Hiding a shorter value, such as a tenant's name, would garble replies.
_LEFT_OUT = object()


class Credentials:
    def __init__(self, config: EndpointConfig, section: str) -> None:
        templates = config.model_dump_json(include={"base_url", "url", "session_url", "headers", "body", "extra_body"})
        self._values = {match[2]: _read(match[2], section) for match in SLOT.finditer(templates) if match[2]}
        self.key = _read(config.api_key_env, f"{section}.api_key_env") if config.api_key_env else ""
        hidden = [value for value in [*self._values.values(), self.key] if len(value) >= _SHORTEST_KEY]
        self._hidden = (
            re.compile("|".join(map(_any_escaping, sorted(hidden, key=len, reverse=True)))) if hidden else None
        )

    def hide(self, text: str) -> str:
        return self._hidden.sub("[key]", text) if self._hidden else text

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

    def fill_url(self, template: str, slots: Mapping[str, Any]) -> str:
        """Values are escaped, except for a variable at the very start: that one holds the address itself."""
        start = SLOT.match(template)
        address = self._values[start[2]] if start else ""
        return address + self._fill_text(template[start.end() if start else 0 :], slots, lambda v: quote(v, safe=""))

    def _fill_text(self, template: str, slots: Mapping[str, Any], escape: Callable[[str], str]) -> str:
        def value(match: re.Match[str]) -> str:
            found = slots[match[1]] if match[1] else self._values[match[2]]
            return escape(json.dumps(found, ensure_ascii=False) if isinstance(found, list) else found or "")

        return SLOT.sub(value, template)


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
