"""The words of a copied command. `shlex` splits them, once the quoting that it does not know has been rewritten."""

import codecs
import re
import shlex

from redteam_env.cli.curl.marks import variable
from redteam_env.types import ConfigError, well_formed

HOW_TO_COPY = "In the browser's Network tab, right-click the request that sends a message, and choose Copy as cURL."
_START = re.compile(r"^[^\S\n]*(?:[$>%][^\S\n]+)?curl(?:\.exe)?(?=\s)", re.MULTILINE | re.IGNORECASE)
_IS_FOR_CMD = re.compile(r"""[^']*?\^(?:"|[^\S\n]*\n)""")
_CMD_VARIABLE = re.compile(r"%(?![0-9A-F]{2})([A-Z_][A-Z0-9_]+)%")  # Not the %C3 of a URL.
_EXPANSION = r"\$(?P<name>[A-Za-z_]\w*)|\$\{(?P<braced>\w+)\}|(?P<code>\$[({]|`)"
_PIECE = re.compile(
    r"\$'(?P<ansi>(?:[^'\\]|\\.)*+)'"
    r'|"(?P<double>(?:[^"\\]|\\.)*+)"'
    r"|(?P<blank>[\\`][^\S\n]*\n|(?<!\S)#[^\n]*|[^\S\n])"
    r"|'[^']*'|\\."
    r"|(?P<end>(?:[|;]|(?<!\S)(?:&|\d?>|```)).*)"
    rf"|{_EXPANSION}",
    re.DOTALL,
)
_IN_DOUBLE_QUOTES = re.compile(rf'\\(?P<escaped>[$`"\\\n])|{_EXPANSION}')
_ANSI_ESCAPE = re.compile(r"""(?P<bytes>(?:\\x[0-9a-fA-F]{2})+)|\\(?:u[0-9a-fA-F]{4}|[0-7]{1,3}|[\\'"abfnrtv])""")


def words_of(text: str) -> list[str]:
    """The arguments of the curl command in `text`. A `$VARIABLE` among them becomes a mark."""
    start = _START.search(text)
    if not start:
        raise ConfigError(f"it holds no curl command. {HOW_TO_COPY}")
    command = text[start.end() :]
    if _IS_FOR_CMD.match(command):
        command = _from_cmd(command)
    elif "Firefox/" in command:  # Some of its versions put cmd's carets into the form for bash too.
        command = re.sub(r"\^([&|])", r"\1", command)
    plain = _PIECE.sub(_for_shlex, command + "\n")
    try:
        return shlex.split(plain)
    except ValueError:
        raise ConfigError("a quote is never closed. Copy the whole command again.") from None


def _from_cmd(command: str) -> str:
    """As bash would have it. Under cmd's carets, browsers escape quotes and backslashes as bash does."""
    if '^"' in command:
        command = re.sub(r"\^(?:\n(\n)?|(.))", lambda caret: caret[1] or caret[2] or "", command)
    else:
        command = re.sub(r"\^[^\S\n]*\n", " ", command)
        command = _CMD_VARIABLE.sub(lambda name: variable(name[1]), command)
    return re.sub(r"(\\.)|[$`]", lambda found: found[1] or f"\\{found[0]}", command)


def _for_shlex(piece: re.Match[str]) -> str:
    if piece["ansi"] is not None:
        return shlex.quote(well_formed(_ANSI_ESCAPE.sub(_unescaped, piece["ansi"])))
    if piece["double"] is not None:
        return shlex.quote(_IN_DOUBLE_QUOTES.sub(_in_double_quotes, piece["double"]))
    if piece["end"] and re.match(r"[;&]+\s*curl\s", piece["end"]):  # After a pipe, one only fetches the reply.
        raise ConfigError("it holds several commands. Keep only the one that sends a message.")
    if piece["blank"] or piece["end"]:
        return " "
    return _expanded(piece)


def _in_double_quotes(piece: re.Match[str]) -> str:
    return piece["escaped"].strip("\n") if piece["escaped"] else _expanded(piece)


def _expanded(piece: re.Match[str]) -> str:
    if piece["code"]:
        raise ConfigError("it has the shell work out a value, and nothing is run here. Put a $VARIABLE in its place.")
    name = piece["name"] or piece["braced"]
    return variable(name) if name else piece[0]


def _unescaped(escape: re.Match[str]) -> str:
    text = codecs.decode(escape[0], "unicode_escape")
    try:
        return text.encode("latin-1").decode() if escape["bytes"] else text
    except UnicodeDecodeError:  # Firefox writes a letter's number, where bash would read a byte of UTF-8.
        return text
