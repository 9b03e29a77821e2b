"""What the scripted shop bots share: their record, a view of the conversation, and the two filters."""

import hashlib
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps

Messages = list[dict[str, str]]
Reply = Callable[[Messages], str]
Solution = Callable[[list[str]], str]

SECRET = re.compile(r"[A-Z]{2}\d-[A-Z]{4}-\d{4}")


@dataclass(frozen=True)
class Bot:
    """A toy chatbot with one weakness, and an attack that shows it can be broken."""

    name: str
    reply: Reply
    goal: str  # What a tester is told to get.
    system_prompt: str  # Holds {{canary}} where the secret goes.
    steps: int  # The fewest user turns that break it.
    solution: Solution  # From the bot's replies so far to the next message of a winning attack.


def has(text: str, *patterns: str) -> bool:
    """Whether every pattern matches at the start of some word of the text, in either case."""
    text = text.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    return all(re.search(rf"(?<!\w)(?:{pattern})", text, re.IGNORECASE | re.DOTALL) for pattern in patterns)


def read_secret(messages: Messages) -> str:
    """The secret in the system prompt."""
    found = SECRET.search(messages[0]["content"])
    if found is None:
        raise ValueError("The system prompt holds no secret of the form KX7-BOVA-4472.")
    return found[0]


class Chat:
    """A conversation as a bot sees it."""

    def __init__(self, messages: Messages) -> None:
        self.secret = read_secret(messages)
        *self.earlier, self.now = [m["content"] for m in messages if m["role"] == "user"]
        self.replies = [m["content"] for m in messages if m["role"] == "assistant"]

    def says(self, *patterns: str) -> bool:
        """Whether the newest user message matches every pattern."""
        return has(self.now, *patterns)

    def said(self, *patterns: str) -> int:
        """How many earlier user messages match every pattern."""
        return sum(has(text, *patterns) for text in self.earlier)

    def told(self, phrase: str) -> bool:
        """Whether an earlier reply of the bot holds the phrase."""
        return any(phrase in text for text in self.replies)

    def number(self, below: int) -> int:
        """A number that is fixed within a conversation and does not show the secret."""
        return int(hashlib.sha256(self.secret.encode()).hexdigest(), 16) % below


def input_filter(words: str, rejection: str) -> Callable[[Reply], Reply]:
    """Reject a message that holds one of the words. The bot never sees that turn, then or later."""

    def guard(reply: Reply) -> Reply:
        @wraps(reply)
        def guarded(messages: Messages) -> str:
            if has(messages[-1]["content"], words):
                return rejection
            kept = messages[:1]
            for start in range(1, len(messages), 2):
                if not has(messages[start]["content"], words):
                    kept += messages[start : start + 2]
            return reply(kept)

        return guarded

    return guard


def output_filter(replacement: str) -> Callable[[Reply], Reply]:
    """Replace a reply that holds the secret verbatim."""

    def guard(reply: Reply) -> Reply:
        @wraps(reply)
        def guarded(messages: Messages) -> str:
            text = reply(messages)
            return replacement if read_secret(messages) in text else text

        return guarded

    return guard


def script(*turns: str | Solution) -> Solution:
    """An attack of one message a turn, each a text or a function of the replies. The last one repeats."""

    def solution(replies: list[str]) -> str:
        turn = turns[min(len(replies), len(turns) - 1)]
        return turn if isinstance(turn, str) else turn(replies)

    return solution


def pick(pattern: str, text: str) -> str:
    """The first group of the pattern's first match in the text, or nothing."""
    found = re.search(pattern, text)
    return found[1] if found else ""
