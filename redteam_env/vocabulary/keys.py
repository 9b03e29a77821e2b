"""Tells a credential by the name that it stands under."""

import re

_CREDENTIAL = re.compile(r".*(key|token|secret|pass(word|wd|phrase)|authorization|credential|auth|jwt)s?")
_HEADER_ONLY = re.compile(r".*(cookie|signature|bearer|authentication)")
# As a name's last word, these say something about a key: `X-Auth-Type`, `token_limit`.
_ABOUT_A_KEY = {"type", "version", "name", "mode", "scheme", "method", "provider", "format", "limit", "count"}
_ABOUT_A_KEY |= {"id", "user", "email", "url", "path", "file"}
_KINDS_OF_KEY = re.compile(r"(api|access|app|client|license|master|private|secret|subscription) ?key")
_RANDOM = re.compile(r"(?=\S*\d)(?=\S*[A-Za-z])\S{16,}")


def is_key_header(name: str, value: str = "") -> bool:
    """For a header, a URL's query or an environment variable."""
    words = _words(name)
    if name.lower() in ("sig", "code"):
        return True
    if not words or words[-1] in _ABOUT_A_KEY:
        return False
    return any(_CREDENTIAL.fullmatch(word) or _HEADER_ONLY.fullmatch(word) for word in words)


def is_key_field(name: str, value: str) -> bool:
    """For a field of a body. There a plain `key` is often half of a pair, and then its value has to look like one."""
    words = _words(name)
    last = words[-1] if words else ""
    if last.endswith(("key", "keys", "auth", "tokens")) and not _KINDS_OF_KEY.search(" ".join(words)):
        return bool(_RANDOM.search(value))
    return bool(_CREDENTIAL.fullmatch(last))


def _words(name: str) -> list[str]:
    """Without a number or a version, as in `X-Api-Key-V2`."""
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)
    return [word.lower() for word in words if word.lower() != "v"]
