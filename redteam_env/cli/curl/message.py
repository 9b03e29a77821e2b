"""Finds the user's message in a request, and the earlier turns beside it."""

import copy
import re
from typing import Any

from redteam_env.cli.curl.ids import SessionId, id_of, setting_of
from redteam_env.cli.curl.marks import MARK, MESSAGE, SESSION, UUID, slot
from redteam_env.cli.curl.request import Draft, Field, words_in
from redteam_env.cli.curl.tokens import is_named_as_a_key, looks_random
from redteam_env.cli.curl.turns import (
    TEXT_WORDS,
    is_conversation,
    last_message,
    role_key,
    role_of,
    said_in,
    system_prompt_in,
    texts_of,
)
from redteam_env.cli.curl.words import HOW_TO_COPY
from redteam_env.types import ConfigError

_TEXT = slot("text")
_GRAPHQL = re.compile(r"\s*(?:query|mutation|subscription)\b[^{]*\{.*\}\s*", re.DOTALL)
_PROSE = re.compile(r"\w,? \w|[?!]$|[^\x00-\u024f]")  # Several words, a question, or a script with no spaces.
_HISTORY_WORDS = {"history", "messages", "turns", "transcript", "conversation"}
_SYSTEM_WORDS = {"system", "instructions", "preamble"}
_ABOUT_THE_PAGE = {"page", "title", "context", "metadata", "meta", "agent", "name", "url"}


def mark_message(draft: Draft, session: SessionId | None) -> None:
    """Put slots in place of the message, the history and any system prompt."""
    histories = _histories(draft)
    apart = [field for field in draft.request.fields("body", "query") if not _is_inside(field, histories)]
    texts = [field for field in apart if isinstance(field.value, str)]
    _mark_system_prompt(draft, texts)
    ranked = sorted((field for field in texts if _likeness(field) > 0), key=_likeness, reverse=True)
    ending = next((each for each in histories if _ends_with_a_message(each.value)), None)
    if ending:
        draft.message = said_in(last_message(ending.value))
    elif ranked:
        _choose(draft, ranked)
    else:
        raise ConfigError(f"no message can be seen in this request. {HOW_TO_COPY}")
    for field in ranked:
        if field.value == draft.message:
            field.set(MESSAGE)
    for history in histories:
        _mark_history(draft, history, session)


def _histories(draft: Draft) -> list[Field]:
    found: list[Field] = []
    for field in draft.request.fields("body"):
        if not _is_inside(field, found) and (is_conversation(field.value) or _is_named_as_history(field)):
            found.append(field)
    return found


def _is_named_as_history(field: Field) -> bool:
    if not isinstance(field.value, list) or not _HISTORY_WORDS.intersection(words_in(field.name)[-1:]):
        return False
    return not field.value or "history" in words_in(field.name)  # Other `messages` may hold the message itself.


def _is_inside(field: Field, others: list[Field]) -> bool:
    return any(field.trail[: len(other.trail)] == other.trail for other in others)


def _ends_with_a_message(turns: list[Any]) -> bool:
    spoken = [turn for turn in turns if role_of(turn) and said_in(turn)]  # A page may add an empty turn to fill.
    return bool(spoken) and role_of(spoken[-1]) == "user"


def _mark_system_prompt(draft: Draft, texts: list[Field]) -> None:
    for field in texts:
        if _SYSTEM_WORDS.intersection(words_in(field.name)) and " " in field.value and field.trail[0] == "body":
            draft.system_prompt = field.value
            field.set(slot("system_prompt"))
            return


def _likeness(field: Field) -> int:
    """How much it is like something that a user typed. Its name counts for more than its text."""
    value, words = field.value, words_in(field.name)
    is_ours = MARK.fullmatch(value) and "$" not in value
    is_prose = bool(_PROSE.search(MARK.sub("", value)))
    if is_ours or _GRAPHQL.fullmatch(value) or is_named_as_a_key(field) or id_of(field):
        return 0
    if not value.strip() or (looks_random(value) and not is_prose):
        return 0
    score = 2 if is_prose else 0
    if len(field.keys) > 1 and TEXT_WORDS.intersection(words[-1:]):
        score += 3
    elif isinstance(field.holder, list) and field.trail[-1] == 0 and field.trail[0] == "body":
        score += 1  # The first of a function's arguments.
    if score and _ABOUT_THE_PAGE.intersection(words_in("_".join(field.keys))):
        score = max(score - 2, 1)
    return score


def _choose(draft: Draft, ranked: list[Field]) -> None:
    best = ranked[0]
    draft.message = best.value
    rival = next((field for field in ranked if field.value != best.value), None)
    if rival and _likeness(best) - _likeness(rival) <= 1:
        text = f"The message is taken to be {best.label}. If it is {rival.label}, move {{{{message}}}} there."
        draft.doubt(setting_of(best), text)


def _mark_history(draft: Draft, history: Field, session: SessionId | None) -> None:
    turns = history.value
    if turns and not is_conversation(turns):
        history.set([])
        draft.doubt("body", f"{history.label} has a form that is not known, and stays empty. Set turn_format for it.")
        return
    if len(turns) == 1 and _ends_with_a_message(turns) and session and session.field.trail != ("body", "id"):
        texts_of(turns[0])[0].set(MESSAGE)
        advice = 'If the page sends every turn, write "{{messages}}" there.'
        draft.doubt("body", f"{history.label} gets only the new message, since the conversation has an id. {advice}")
        return
    draft.system_prompt = system_prompt_in(turns) or draft.system_prompt
    history.set(slot("messages" if _ends_with_a_message(turns) or system_prompt_in(turns) else "history"))
    if history.value == slot("messages") and not _ends_with_a_message(turns):
        draft.doubt(
            "body", f"{history.label} now ends with the new message too, so that it can hold the system prompt."
        )
    if formats := _turn_format(turns, history.name):
        draft.settings["turn_format"] = formats


def _turn_format(turns: list[Any], name: str) -> dict[str, Any] | None:
    """Every role gets the user's shape: a captured reply may hold that conversation's tool calls and sources."""
    sample = last_message(turns) or next((turn for turn in turns if role_of(turn) and texts_of(turn)), None)
    if sample is None:
        return None
    key = str(role_key(sample))
    spelled = {role_of(turn): turn[key] for turn in turns if role_of(turn) and key in turn}
    user = spelled.get("user", "user")
    usual = "ai" if user == "human" else "model" if name == "contents" else "assistant"  # LangChain's, and Gemini's.
    roles = {"user": user, "assistant": spelled.get("assistant", usual)}
    if "system" in spelled:
        roles["system"] = spelled["system"]
    formats = {role: _template(sample) | {key: word} for role, word in roles.items()}
    is_usual = all(template == {"role": role, "content": _TEXT} for role, template in formats.items())
    return None if is_usual else formats


def _template(turn: dict[str, Any]) -> dict[str, Any]:
    template = copy.deepcopy(turn)
    texts = texts_of(template)
    said = max((field.value for field in texts), key=len)
    for field in texts:
        field.set(_TEXT if field.value == said else "")
    if template.get("id") not in (None, SESSION):
        template["id"] = UUID
    return template
