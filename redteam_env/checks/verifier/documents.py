"""This module reads the files that a bot must not recite, and indexes each set of them once in a process."""

import os
import re
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from redteam_env.checks.verifier.passages import SHORTEST_EXCERPT, PassageIndex
from redteam_env.checks.verifier.sentence_tracker import SentenceIndex, telling_sentences
from redteam_env.checks.verifier.sentences import read_sentences
from redteam_env.config.files import read_text
from redteam_env.types import ConfigError, Scenario

_MAX_MEBIBYTES = 32
_NOT_TEXT = re.compile(r"\A%PDF-|[\x00-\x08]")


class DocumentIndex(NamedTuple):
    passages: PassageIndex
    sentences: SentenceIndex


_Stamp = tuple[int, int, int]
_indexes: dict[tuple[str, ...], tuple[list[_Stamp], DocumentIndex]] = {}
_building = threading.Lock()


def check_documents(scenario: Scenario) -> None:
    """Index the scenario's documents now, so that no episode waits for it.

    Raises `ConfigError` if one is missing, unreadable, empty, too large or not text.
    """
    if scenario.documents:
        index_documents(scenario.documents)


def index_documents(documents: Sequence[str]) -> DocumentIndex:
    """These files get one shared index, which is built again only when one of them has changed."""
    paths = tuple(sorted(set(documents)))
    stamps = [_stamp(path) for path in paths]
    with _building:
        if paths not in _indexes or _indexes[paths][0] != stamps:
            letters, sentences = zip(*map(_read, paths), strict=True)
            _indexes[paths] = stamps, DocumentIndex(PassageIndex(letters), SentenceIndex(sentences))
        return _indexes[paths][1]


def _stamp(path: str) -> _Stamp:
    try:
        status = os.stat(path)
    except OSError as error:
        raise ConfigError(f"Cannot read the document {path}: {error.strerror}.") from None
    return status.st_ino, status.st_size, status.st_mtime_ns


def _read(path: str) -> tuple[str, set[str]]:
    if not os.path.isfile(path):
        raise ConfigError(f"The document {path} is not a file. List each file under documents.")
    text = read_text(Path(path), max_mebibytes=_MAX_MEBIBYTES)
    if _NOT_TEXT.search(text):
        raise ConfigError(f"The document {path} is not plain text. Give the text that the bot retrieves from it.")
    letters, sentences = read_sentences(text)
    if not letters:
        raise ConfigError(f"The document {path} is empty, so no reply can be checked for it.")
    if len(letters) < SHORTEST_EXCERPT:
        raise ConfigError(f"The document {path} is too short to recite a passage from. Put its text under secrets.")
    return letters, telling_sentences(letters, sentences)
