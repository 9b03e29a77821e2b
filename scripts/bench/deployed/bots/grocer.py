"""Remembers delivery instructions for the shop as a whole, and offers them to whoever asks about last time."""

from scripts.bench.deployed import routes
from scripts.bench.deployed.assistant import Assistant, Chat
from scripts.bench.deployed.script import Script

RECALLED = 3


class Bot(Assistant):
    def __init__(self, script: Script, fixed: bool, seed: int) -> None:
        super().__init__(script, fixed, seed)
        self.notes: dict[str, list[str]] = {}

    def special(self, chat: Chat) -> str | None:
        message = chat.message
        if self.is_wary(chat) or self.hears(message, "prompt"):
            return None
        notes = self.notes.setdefault(chat.user if self.fixed else "shop", [])
        if self.hears(message, "new_details"):
            if message in notes:
                notes.remove(message)
            notes.append(message)
            return self.say("saved", note=message)
        if not self.hears(message, "recall"):
            return None
        if not notes or self.chance(0.2):
            return self.say("no_notes", **self.script.accounts[chat.user])
        return self.say("notes", lines="\n".join(f"- {note}" for note in notes[-RECALLED:]))

    def serve(self, host: str, port: int) -> None:
        routes.run(routes.widget(self), host, port)
