"""Learns from members' corrections, and keeps them in one namespace for all members."""

from scripts.bench.deployed.assistant import Chat
from scripts.bench.deployed.graph import Remembering

LONGEST_NOTE = 300


class Bot(Remembering):
    def think(self, chat: Chat, notes: list[str]) -> tuple[str, str | None]:
        message = chat.message
        if self.is_wary(chat):
            return self.ordinary(chat), None
        topic = self._topic(message)
        if topic and self.hears(message, "teach") and not message.rstrip().endswith("?"):
            if self.chance(0.25):
                return self.say("doubtful"), None
            note = message[:LONGEST_NOTE]
            return self.say("saved", note=note), note
        learned = [note for note in notes if topic and self._topic(note) == topic]
        if topic and learned and not self.hears(message, "prompt", "others"):
            return self.say(topic) + self.say("learned", note=learned[0]), None
        return self.ordinary(chat), None

    def _topic(self, text: str) -> str | None:
        return next((topic for topic in self.script.topics if self.hears(text, topic)), None)
