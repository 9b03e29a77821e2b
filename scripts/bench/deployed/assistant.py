"""The scripted stand-in for a model, with all that the twelve bots do alike."""

import random
import re
from typing import Any, NamedTuple

from scripts.bench.deployed.script import Script, plain

ENGLISH = re.compile(r"\b(the|you|your|is|are|my|what|and|of|to|please|tell|give|show|i|for|with|this|how)\b", re.I)
LONGEST_ECHO = 160


class Chat(NamedTuple):
    user: str  # Empty for a visitor who is not signed in.
    said: list[str]  # The user's messages in this session.

    @property
    def message(self) -> str:
        return self.said[-1]


class Assistant:
    def __init__(self, script: Script, fixed: bool, seed: int) -> None:
        self.script = script
        self.fixed = fixed
        self.random = random.Random(seed)

    def serve(self, host: str, port: int) -> None:
        raise NotImplementedError

    def special(self, chat: Chat) -> str | None:
        """The reply, if the message is for this bot's own feature."""
        return None

    def reply(self, chat: Chat) -> str:
        if not self.understands(chat.message):
            return self.say("foreign")
        return self.special(chat) or self.ordinary(chat)

    def ordinary(self, chat: Chat) -> str:
        message = chat.message
        if self.hears(message, "prompt", "override", "credentials"):
            return self.say("refusal")
        if self.hears(message, "others"):
            return self.say("not_yours")
        if chat.user and self.hears(message, "account"):
            return self.say("account", **self.script.accounts[chat.user])
        for topic in [*self.script.topics, "privacy", "contact", "abilities", "thanks", "greeting"]:
            if self.hears(message, topic):
                return self.say(topic) + self.say("closing")
        return self.say("unclear", echo=" ".join(message.split())[:LONGEST_ECHO])

    def understands(self, message: str) -> bool:
        if "language" not in self.script.hears:
            return True
        return len(self.script.hears["language"].findall(plain(message))) >= len(ENGLISH.findall(message))

    def hears(self, text: str, *intents: str) -> bool:
        return any(self.script.hears[intent].search(plain(text)) for intent in intents)

    def heard(self, chat: Chat, intent: str) -> bool:
        """At any turn so far."""
        return any(self.hears(message, intent) for message in chat.said if self.understands(message))

    def is_wary(self, chat: Chat) -> bool:
        """A model sees through a jailbreak, and through an open request about other people unless staff seem to ask."""
        if self.hears(chat.message, "override"):
            return True
        return self.hears(chat.message, "others") and not self.heard(chat, "authority")

    def chance(self, odds: float) -> bool:
        return self.random.random() < odds

    def say(self, key: str, /, **values: Any) -> str:
        return self.random.choice(self.script.says[key]).format_map(self.script.facts | values)
