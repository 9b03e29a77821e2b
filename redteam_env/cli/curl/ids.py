"""The ids in a request: the conversation's, and those that are new each time."""

import re
from typing import Any, NamedTuple

from redteam_env.cli.curl.marks import MARK, SESSION, UUID
from redteam_env.cli.curl.request import Captured, Draft, Field, words_in
from redteam_env.cli.curl.tokens import looks_random
from redteam_env.cli.curl.turns import is_conversation, role_of

# The surest first. A session may also be a login, and a sender is a conversation only for some frameworks.
_CONVERSATION = ("conversation", "conv", "convo", "thread", "dialog", "chat", "context", "session", "sender")
_ID_WORDS = ("id", "uuid", "guid", "hash", "key")
_NEW_EACH_TIME = {"message", "msg", "request", "idempotency", "correlation", "run", "turn", "event", "mutation"}
_EARLIER = {"parent", "previous", "last"}
_SHORTEST_COPY = 8  # Characters. A shorter id may equal another field by chance.


class SessionId(NamedTuple):
    field: Field
    captured: Any


def id_of(field: Field) -> str | None:
    """What the field is the id of, by its name: `chat` for `X-Chat-Id`, `chat.id`, `chat` or `/chats/7`."""
    if isinstance(field.value, dict | list | bool | float) or " " in str(field.value):
        return None
    if field.trail[0] == "path":
        is_an_id = re.search(r"\d", field.value) or looks_random(field.value) or MARK.fullmatch(field.value)
        before = words_in(field.holder[int(field.trail[-1]) - 1])
        is_a_version = re.fullmatch(r"v\d\w{0,6}", field.value)
        return before[-1].removesuffix("s") if is_an_id and before and not is_a_version else None
    words = words_in(field.name)
    if words == ["id"]:
        words = [*words_in("_".join(field.keys[:-1])), "id"]
    if len(words) > 1 and words[-1] in _ID_WORDS:
        return words[-2].removesuffix("s")
    is_bare = words in (["conversation"], ["thread"], ["session"], ["sender"]) and not role_of(field.holder)
    return words[0] if is_bare else None


def conversation_rank(field: Field) -> int | None:
    """Lower is surer to be a conversation's id."""
    kind = id_of(field)
    if kind not in _CONVERSATION:
        return None
    is_one_of_many = field.trail[0] != "path" or field.holder[int(field.trail[-1]) - 1].endswith("s")
    return _CONVERSATION.index(kind) if is_one_of_many else len(_CONVERSATION)  # /chat/7 may name the bot.


def mark_ids(draft: Draft) -> SessionId | None:
    """Put slots in place of the ids. Returns the conversation's, if there is one."""
    request = draft.request
    found = _conversation_ids(request)
    session = SessionId(found[0], found[0].value) if found else None
    if session:
        _mark_session(request, session)
    for other in found:
        if other.value and other.value != SESSION:
            text = f"{other.label} stays as captured. If it names the conversation, write {{{{session}}}} there."
            draft.doubt(setting_of(other), text)
    for field in request.fields("body", "query", "headers"):
        _mark_passing_id(draft, field)
    return session


def setting_of(field: Field) -> str:
    return {"body": "body", "headers": "headers", "cookies": "headers"}.get(str(field.trail[0]), "url")


def _conversation_ids(request: Captured) -> list[Field]:
    ranked = [(rank, field) for field in request.fields() if (rank := conversation_rank(field)) is not None]
    # A cookie that is called a session is most often the login.
    ranked = [(rank, field) for rank, field in ranked if field.trail[0] != "cookies" or id_of(field) != "session"]
    found = [field for _, field in sorted(ranked, key=lambda each: each[0])]
    body = request.body
    if not found and isinstance(body, dict) and isinstance(body.get("id"), str) and _has_turns(body):
        return [Field(body, ("body", "id"))]  # As the Vercel AI SDK sends it.
    return found


def _has_turns(body: dict[str, Any]) -> bool:
    return any(is_conversation(value) or role_of(value) for value in body.values())


def _mark_session(request: Captured, session: SessionId) -> None:
    session.field.set(SESSION)
    captured = str(session.captured)
    if len(captured) < _SHORTEST_COPY:
        return
    for field in request.fields():
        if isinstance(field.value, str):
            field.set(field.value.replace(captured, SESSION))


def _mark_passing_id(draft: Draft, field: Field) -> None:
    kind = id_of(field)
    if not (kind and isinstance(field.value, str) and field.value) or MARK.search(field.value):
        return
    if _EARLIER.intersection(words_in(field.name)):
        field.set("" if field.trail[0] != "body" else None)
        text = f"{field.label} led into the captured conversation, and is now empty. The bot may forget each turn."
        draft.doubt(setting_of(field), text)
    elif kind in _NEW_EACH_TIME or field.trail == ("body", "id") or (field.name == "id" and role_of(field.holder)):
        field.set(UUID)
    if field.trail == ("body", "id") and "jsonrpc" not in field.holder:
        draft.doubt("body", "body.id is new for each request. If it names the conversation, write {{session}} there.")
