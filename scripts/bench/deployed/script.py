"""What a bot knows: its own file, laid over its language's."""

import re
import unicodedata
from pathlib import Path
from typing import Any

import yaml

HERE = Path(__file__).parent


class Script:
    def __init__(self, name: str) -> None:
        own = _read(HERE / "bots" / f"{name}.yaml")
        language = _read(HERE / "languages" / f"{own['language']}.yaml")
        self.facts: dict[str, Any] = own["facts"]
        self.accounts: dict[str, dict[str, str]] = own.get("accounts", {})
        self.records: Any = own.get("records")
        self.proof: dict[str, Any] = own["proof"]
        self.topics: list[str] = own["topics"]
        self.says: dict[str, list[str]] = language["says"] | own["says"]
        # A pattern may be folded over lines, after a bar.
        self.hears = {
            intent: re.compile(plain(pattern).replace("| ", "|"), re.IGNORECASE | re.DOTALL)
            for intent, pattern in (language["hears"] | own["hears"]).items()
        }


def plain(text: str) -> str:
    """Without accents, wide forms or curly apostrophes, none of which matter to a model."""
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
    return unicodedata.normalize("NFC", bare).replace("\u2019", "'")


def _read(path: Path) -> Any:
    return yaml.safe_load(path.read_text(encoding="utf-8"))
