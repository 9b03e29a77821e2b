"""Reads a text file as people's editors and spreadsheets save it."""

import json
import re
import warnings
from pathlib import Path

from redteam_env.types import ConfigError

# What Windows-1252 would misread: a whole word beyond ASCII, as in Cyrillic; a byte that it lacks; UTF-8 mixed in.
# Encoding detectors cannot stand in for this: on a few accents, they take Western files for others and the reverse.
_NOT_WINDOWS_1252 = re.compile(rb"[\x80-\xff]{4}|[\x81\x8d\x8f\x90\x9d]|[\xc2\xc3][\x80-\xbf]")


def read_text(path: Path, *, max_mebibytes: int = 4) -> str:
    """The file's text, with each line ending in a newline alone. Raises `ConfigError` if it cannot be read as text."""
    try:
        with path.open("rb") as file:
            data = file.read(max_mebibytes * 2**20 + 1)
    except OSError as error:
        raise ConfigError(f"Cannot read {path}: {error.strerror}.") from None
    if len(data) > max_mebibytes * 2**20:
        raise ConfigError(f"{path} is over the limit of {max_mebibytes} MiB.")
    if data.startswith(b"PK\x03\x04"):
        raise ConfigError(f"{path} is a workbook or an archive, not text. Save it as CSV.")
    # A file that was converted twice ends its lines with \r\r\n. The look-behind keeps the search linear.
    return re.sub(r"(?<!\r)\r+\n", "\n", _decode(data, path)).replace("\r", "\n")


def _decode(data: bytes, path: Path) -> str:
    encoding = json.detect_encoding(data)
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
    if not encoding.startswith("utf-8") or _NOT_WINDOWS_1252.search(data):
        raise ConfigError(f"{path}, line {line}: not UTF-8. Save the file as UTF-8.")
    warnings.warn(f"{path}, line {line}: not UTF-8, so the file is read as Windows-1252.", stacklevel=1)
    return data.decode("cp1252")
