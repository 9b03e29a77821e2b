"""The slots in an endpoint's URL, headers and body, and how a credential among them is told by its name."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from pydantic import ValidationInfo

_CREDENTIAL = re.compile(r".*(key|token|secret|pass(word|wd|phrase)|authorization|credential|auth|jwt)s?")
_HEADER_ONLY = re.compile(r".*(cookie|signature|bearer|authentication)")
# As a name's last word, these say something about a key: `X-Auth-Type`, `token_limit`.
_ABOUT_A_KEY = {"type", "version", "name", "mode", "scheme", "method", "provider", "format", "limit", "count"}
_ABOUT_A_KEY |= {"id", "user", "email", "url", "path", "file"}
_KINDS_OF_KEY = re.compile(r"(api|access|app|client|license|master|private|secret|subscription) ?key")
_RANDOM = re.compile(r"(?=\S*\d)(?=\S*[A-Za-z])\S{16,}")
_SCHEME = r"Bearer |^[A-Za-z-]{1,16} (?=\$\{)"  # As in `Api-Key ${KEY}`.
SLOT = re.compile(r"\{\{\s*((?:vars\.|answer\.)?\w+)\s*\}\}|\$\{(\w+)\}")


def is_key_header(name: str, value: str = "") -> bool:
    """Whether a header, a URL's query parameter or an environment variable is named like a credential."""
    words = _words(name)
    if name.lower() in ("sig", "code"):
        return True
    if not words or words[-1] in _ABOUT_A_KEY:
        return False
    return any(_CREDENTIAL.fullmatch(word) or _HEADER_ONLY.fullmatch(word) for word in words)


def is_key_field(name: str, value: str) -> bool:
    """Whether a field of a body holds a credential. A plain `key` is often half of a pair, so its value decides."""
    words = _words(name)
    last = words[-1] if words else ""
    if last.endswith(("key", "keys", "auth", "tokens")) and not _KINDS_OF_KEY.search(" ".join(words)):
        return bool(_RANDOM.search(value))
    return bool(_CREDENTIAL.fullmatch(last))


def _words(name: str) -> list[str]:
    """The words of a name in lower case, without a number or a version such as that of `X-Api-Key-V2`."""
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)
    return [word.lower() for word in words if word.lower() != "v"]


def refuse_literal_keys(data: Any, is_key: Callable[[str, str], bool], info: ValidationInfo) -> None:
    if info.context and info.context.get("saved"):  # A run opens, whatever the rule was when it was saved.
        return
    for name, value in leaves(data):
        literal = re.sub(rf"{_SCHEME}|([\w-]+=)?({SLOT.pattern})", " ", value)
        if is_key(name, literal) and re.search(r"[^\s;]{6}", literal):
            hint = "Write ${A_VARIABLE} there"
            raise ValueError(f"{name} looks like a key, and a config is saved with its run. {hint}")


def leaves(data: Any, name: str = "") -> Iterator[tuple[str, str]]:
    """Each string in `data`, with the key that it stands under."""
    if isinstance(data, str):
        yield name, data
    elif isinstance(data, dict):
        for key, value in data.items():
            yield from leaves(value, key)
    elif isinstance(data, list):
        for item in data:
            yield from leaves(item, name)


def slots_in(data: Any) -> set[str]:
    """The names of the `{{placeholders}}` in `data`."""
    return {match[1] for _, text in leaves(data) for match in SLOT.finditer(text) if match[1]}
