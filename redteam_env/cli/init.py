"""`redteam init`."""

import os
import re
import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from redteam_env.cli.curl.connect import Connection, Connector
from redteam_env.cli.curl.tokens import BRACE
from redteam_env.cli.env_file import write_env_file
from redteam_env.cli.starter import starter
from redteam_env.cli.terminal import make_console
from redteam_env.clients.concurrency import run_blocking
from redteam_env.config.files import decode, read_text
from redteam_env.types import ConfigError, MeasurementError, printable

_SHOWN = 300  # Characters of a reply.


def write_starter(path: Path) -> None:
    _write(path, starter())
    print(f"Wrote {path}. Fill in its target, then run: redteam search {shlex.quote(str(path))}")
    print("Or have one worked out from a request that your browser copied: redteam init --curl request.txt")


def write_from_curl(path: Path, source: Path) -> None:
    _check_is_free(path)  # Before the bot is sent anything.
    connector = _read(source)
    with make_console(stderr=True).status("Trying the bot"):
        found = run_blocking(connector.connect())
    text = starter(found.target, found.system_prompt, found.benign)
    values = {name: value for name, value in connector.vault.values.items() if re.search(rf"\b{name}\b", text)}
    with _writing(path.parent):
        setting_them = write_env_file(path, values) if values else None
    _write(path, text)
    _show_trial(found)
    print(f"Wrote {path}.")
    _show_doubts(found, path, text)
    _show_variables(list(values), source)
    print("Once it is mended, run:" if found.problem else "Next, run:")
    if setting_them:
        print(f"  {setting_them}")
    print(f"  redteam {'check' if found.problem else 'search'} {shlex.quote(str(path))}")
    if found.problem:
        advice = f"Edit the target from line {_line_of('target', text)}, or remove the file and run this again."
        raise MeasurementError(f"{path} has what is known, but did not work. {found.problem.rstrip('.')}. {advice}")


def _read(source: Path) -> Connector:
    is_piped = str(source) == "-"
    command = _piped_text() if is_piped else read_text(source)
    try:
        return Connector(command)
    except ConfigError as error:
        raise ConfigError(f"{'The input' if is_piped else source}: {error}") from None


def _piped_text() -> str:
    if sys.stdin.isatty():
        print("Paste the command, then press Ctrl-D on a line of its own.", file=sys.stderr)
    stream = getattr(sys.stdin, "buffer", None)
    text = decode(stream.read(), Path("The input")) if stream else sys.stdin.read()
    return re.sub(r"\r+\n?", "\n", text)


def _check_is_free(path: Path) -> None:
    if os.path.lexists(path):
        raise ConfigError(f"{path} already exists. Give another name.")
    if not path.parent.is_dir():
        raise ConfigError(f"Cannot write {path}: there is no folder {path.parent}.")


def _write(path: Path, text: str) -> None:
    _check_is_free(path)
    with _writing(path), path.open("x", encoding="utf-8") as file:
        file.write(text)


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ConfigError(f"Cannot write {error.filename or path}: {error.strerror}.") from None


def _show_trial(found: Connection) -> None:
    for message, reply in found.turns:
        print(f"you: {_one_line(message)}")
        print(f"bot: {_one_line(reply)}")


def _one_line(text: str) -> str:
    line = " ".join(text.split())
    return printable(line if len(line) <= _SHOWN else f"{line[:_SHOWN]}...")


def _show_doubts(found: Connection, path: Path, text: str) -> None:
    for doubt in found.doubts:
        print(f"Check {path}, line {_line_of(doubt.setting, text)}: {printable(doubt.text)}")


def _line_of(setting: str, text: str) -> int:
    """Or that of the target, if the setting is not written."""
    found = re.search(rf"^ *{setting}:", text, re.MULTILINE) or re.search(r"^target:", text, re.MULTILINE)
    return text.count("\n", 0, found.start() if found else 0) + 1


def _show_variables(names: list[str], source: Path) -> None:
    if BRACE in names:
        print(f"The request holds text that looks like a slot. ${{{BRACE}}} is its first brace, so that it stays text.")
    tokens = ", ".join(name for name in names if name != BRACE)
    if tokens:
        print(f"It holds no token. The values of {tokens} are in a file that only you can read, and git ignores.")
    if tokens and str(source) != "-":
        print(f"{source} still holds them, so delete it.")
