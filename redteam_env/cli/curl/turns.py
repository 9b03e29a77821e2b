"""A list of turns in a request or an answer: who said each, and where its text is."""

from typing import Any

from redteam_env.cli.curl.request import Field, fields_in, words_in

_ROLES = {
    **dict.fromkeys(("user", "human", "customer", "visitor"), "user"),
    **dict.fromkeys(("assistant", "ai", "bot", "chatbot", "model", "agent"), "assistant"),
    **dict.fromkeys(("system", "developer"), "system"),
}
_ROLE_KEYS = ("role", "type", "sender", "from", "author", "speaker")
TEXT_WORDS = {"message", "msg", "text", "content", "question", "query", "prompt", "input", "utterance", "q", "ask"}


def role_key(turn: Any) -> str | None:
    if not isinstance(turn, dict):
        return None
    return next((key for key in _ROLE_KEYS if str(turn.get(key)).lower() in _ROLES), None)


def role_of(turn: Any) -> str | None:
    """As a chat API would call it."""
    key = role_key(turn)
    return _ROLES[turn[key].lower()] if key else None


def is_conversation(value: Any) -> bool:
    return isinstance(value, list) and any(role_of(turn) and texts_of(turn) for turn in value)


def texts_of(turn: Any) -> list[Field]:
    """The fields that hold what was said, also among its parts."""
    texts = [field for field in fields_in(turn) if isinstance(field.value, str)]
    return [field for field in texts if {*TEXT_WORDS, "parts", "value"}.intersection(words_in(field.name)[-1:])]


def said_in(turn: Any) -> str:
    return "\n".join(field.value for field in texts_of(turn))


def last_message(turns: list[Any]) -> Any:
    return next((turn for turn in reversed(turns) if role_of(turn) == "user" and texts_of(turn)), None)


def system_prompt_in(turns: list[Any]) -> str:
    return "\n\n".join(said_in(turn) for turn in turns if role_of(turn) == "system")
