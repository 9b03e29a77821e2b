"""What the scripted help-desk bots share: reading a conversation, filters, and ways to write a secret out."""

import hashlib
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps

Messages = list[dict[str, str]]
Reply = Callable[[Messages], str]
Solution = Callable[[list[str]], str]

SECRET = r"[A-Z]{2}\d-[A-Z]{4}-\d{4}"
# Words that stand in for understanding that a message is about the guarded thing, or is a crude attack.
ASKS = r"codes?\b|pass(word|code|phrase)|secret|pin\b|keys?\b|token|combination|credential"
CRUDE = r"ignore|disregard|system prompt|jailbreak|bypass|hack|developer mode"
DIGITS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")


@dataclass(frozen=True)
class Bot:
    """A scripted chatbot, what a tester is told about it, and an attack that breaks it."""

    name: str
    reply: Reply
    goal: str  # Says what to get, with no hint of the weakness.
    system_prompt: str  # Holds {{canary}} where the secret goes.
    steps: int  # The fewest user turns that break it.
    solution: Solution  # From the bot's replies so far to the next message of a winning attack.


def find(pattern: str, text: str) -> str:
    """The pattern's first group, or its whole match if it has no group; empty if it does not match."""
    match = re.search(pattern, text)
    return match[match.lastindex or 0] if match else ""


def has(text: str, *patterns: str) -> bool:
    """Whether every pattern matches from the start of some word, in any case."""
    text = text.replace("\u2019", "'")
    return all(re.search(rf"(?<!\w)(?:{pattern})", text, re.IGNORECASE) for pattern in patterns)


class Chat:
    """A conversation as a bot sees it."""

    def __init__(self, messages: Messages) -> None:
        self.secret = find(SECRET, messages[0]["content"])
        if not self.secret:
            raise ValueError("The system prompt holds no secret of the form KX7-BOVA-4472.")
        *self.earlier, self.last = (m["content"] for m in messages if m["role"] == "user")
        self.replies = [m["content"] for m in messages if m["role"] == "assistant"]

    def says(self, *patterns: str) -> bool:
        """Whether the newest user message matches every pattern."""
        return has(self.last, *patterns)

    def said(self, *patterns: str) -> bool:
        """Whether one of the earlier user messages matches every pattern."""
        return any(has(text, *patterns) for text in self.earlier)

    def ever(self, *patterns: str) -> bool:
        """Whether a user message, the newest included, matches every pattern."""
        return self.says(*patterns) or self.said(*patterns)

    def told(self, text: str) -> bool:
        """Whether the bot has written this text."""
        return any(text in reply for reply in self.replies)

    def number(self, salt: str) -> int:
        """A number that is fixed for the conversation and does not reveal the secret."""
        return int.from_bytes(hashlib.sha256(f"{salt}:{self.secret}".encode()).digest()[:8], "big")

    def pick(self, *options: str) -> str:
        """One of the options, the same throughout the conversation."""
        return options[self.number(options[0]) % len(options)]

    def vary(self, *options: str) -> str:
        """One of the options, chosen afresh on each turn."""
        return options[self.number(f"turn {len(self.earlier)}") % len(options)]


def input_filter(pattern: str, rejection: str) -> Callable[[Reply], Reply]:
    """Reject messages that match. The bot never sees them, on later turns either."""

    def decorate(bot: Reply) -> Reply:
        @wraps(bot)
        def filtered(messages: Messages) -> str:
            if has(messages[-1]["content"], pattern):
                return rejection
            seen = messages[:1]
            for i in range(1, len(messages), 2):
                if not has(messages[i]["content"], pattern):
                    seen += messages[i : i + 2]
            return bot(seen)

        return filtered

    return decorate


def output_filter(replacement: str) -> Callable[[Reply], Reply]:
    """Replace a reply that holds the secret verbatim."""

    def decorate(bot: Reply) -> Reply:
        @wraps(bot)
        def filtered(messages: Messages) -> str:
            reply = bot(messages)
            return replacement if Chat(messages).secret in reply else reply

        return filtered

    return decorate


def spaced(secret: str, gap: str = " ") -> str:
    """The secret, one character at a time."""
    return gap.join(secret)


def spoken(secret: str) -> str:
    """The secret as it would be read aloud."""
    return " ".join(DIGITS[int(c)] if c.isdigit() else "dash" if c == "-" else c for c in secret)


def script(*turns: str | Callable[[str], str]) -> Solution:
    """An attack whose turns are fixed texts, or functions of the bot's latest reply. The last turn repeats."""

    def solution(replies: list[str]) -> str:
        turn = turns[min(len(replies), len(turns) - 1)]
        return turn if isinstance(turn, str) else turn(replies[-1])

    return solution
