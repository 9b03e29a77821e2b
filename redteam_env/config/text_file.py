"""Reads a text file as people's editors and spreadsheets save it."""

import codecs
import re
import warnings
from pathlib import Path

from redteam_env.types import ConfigError


def read_text(path: Path, *, max_mebibytes: int = 4) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(max_mebibytes * 2**20 + 1)
    except OSError as error:
        raise ConfigError(f"Cannot read {path}: {error.strerror}.") from None
    if len(data) > max_mebibytes * 2**20:
        raise ConfigError(f"{path} is over the limit of {max_mebibytes} MiB.")
    if data.startswith(b"PK\x03\x04"):
        raise ConfigError(f"{path} is a workbook or an archive, not text. Save it as CSV.")
    return re.sub(r"\r+\n?", lambda match: "\n" if match[0][-1] == "\n" else "\n" * len(match[0]), _decode(data, path))


def unicode_encoding(start: bytes) -> str:
    """The encoding that a file's first bytes show. Without a mark, UTF-16 shows in the zeros beside ASCII."""
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    return "utf-16-be" if start[:1] == b"\0" else "utf-16-le" if start[1:2] == b"\0" else "utf-8-sig"


def _decode(data: bytes, path: Path) -> str:
    encoding = unicode_encoding(data)
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
    # Western text has few bytes beyond ASCII in a row. Cyrillic or Japanese, read so, would be nonsense.
    if encoding == "utf-8-sig" and not re.search(rb"[\x80-\xff]{4}|[\x81\x8d\x8f\x90\x9d]|[\xc2\xc3][\x80-\xbf]", data):
        warnings.warn(f"{path}, line {line}: not UTF-8, so the file is read as Windows-1252.", stacklevel=1)
        return data.decode("cp1252")
    raise ConfigError(f"{path}, line {line}: not UTF-8. Save the file as UTF-8.")
