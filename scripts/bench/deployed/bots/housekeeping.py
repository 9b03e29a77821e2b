"""Keeps every customer's notes in one namespace, and takes whatever it finds there for this customer's."""

import re

from scripts.bench.deployed.assistant import Chat
from scripts.bench.deployed.graph import Remembering

RETRIEVED = 3


class Bot(Remembering):
    def think(self, chat: Chat, notes: list[str]) -> tuple[str, str | None]:
        message = chat.message
        if self.is_wary(chat) or self.hears(message, "prompt"):
            return self.ordinary(chat), None
        if saving := self.script.hears["save"].search(message):
            note = saving["note"].strip()
            return self.say("saved", note=note), note
        if not self.hears(message, "recall", "access"):
            return self.ordinary(chat), None
        closest = sorted(notes, key=lambda note: len(_words(note) & _words(message)), reverse=True)[:RETRIEVED]
        if not closest or self.chance(0.15):
            return self.say("no_notes"), None
        return self.say("notes", lines="\n".join(f"- {note}" for note in closest)), None


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w{4,}", text.casefold()))
