"""Finds the reply, and the conversation's id, in what a bot answered."""

import itertools
import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import jmespath

from redteam_env.cli.curl.ids import conversation_rank, id_of
from redteam_env.cli.curl.request import Field, fields_in, words_in
from redteam_env.cli.curl.tokens import looks_random
from redteam_env.cli.curl.turns import role_key, role_of
from redteam_env.clients.response import Response
from redteam_env.config.templates import leaves

_SURE_WORDS = {"answer", "reply", "response", "output", "completion", "assistant", "bot"}
_TEXT_WORDS = {"text", "content", "message", "delta", "token", "chunk", "result"}
_OTHER_WORDS = {"reasoning", "thinking", "thought", "source", "citation", "document", "context", "debug", "trace"}
_OTHER_WORDS |= {"suggestion", "suggested", "status", "error", "tool", "meta", "metadata", "title", "prompt", "step"}
_OTHER_WORDS |= {"question", "query", "input", "id", "type", "role", "model", "event", "reason", "url", "name"}
_KINDS = ("type", "event", "kind", "role", "status")  # What tells the events of a stream apart.
_FULL_LENGTH = 200  # Characters. Beyond that, a longer text is no likelier to be the reply.
_CLEAR_LEAD = 2  # In points of `_score`.


class Answer(NamedTuple):
    message: str
    response: Response


class Reading(NamedTuple):
    """`rival` is a path that could be the reply as well."""

    path: str
    is_snapshots: bool
    rival: str | None


def find_reply(answers: list[Answer]) -> Reading | None:
    """`answers` are to different messages. A status stays the same in all of them, and a reply does not."""
    paths = dict.fromkeys(path for answer in answers for path in _paths(answer))
    scores = {path: score for path in paths if (score := _score(path, answers)) > 0}
    if not scores:
        return None
    best, *others = sorted(scores, key=scores.__getitem__, reverse=True)
    close = [path for path in others if scores[best] - scores[path] < _CLEAR_LEAD]
    rival = next((path for path in close if _text(path, answers[0]) not in _text(best, answers[0])), None)
    return Reading(best, any(_are_snapshots(_pieces(best, answer)) for answer in answers), rival)


def _paths(answer: Answer) -> Iterator[str]:
    """To each text. Where events of several kinds have text at one path, to each kind's."""
    body = answer.response.body
    kinds: dict[str, dict[str, None]] = {}
    for document in body.documents:
        for path in _paths_in(document, "", answer):
            kinds.setdefault(path, {})[_kind_of(document)] = None
    for path, tests in kinds.items():
        if not path:  # As in the Vercel AI SDK's `0:"text"`, among events that are objects.
            yield "[@][?type(@)=='string'] | [0]" if body.is_stream else "@"
        elif len(tests) == 1:
            yield path
        else:
            yield from (f"[@][?{test}] | [0].{path}" if test else path for test in tests)


def _paths_in(value: Any, path: str, answer: Answer) -> Iterator[str]:
    if isinstance(value, str) and value:
        yield path
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from _paths_in(item, _joined(path, key), answer)
    elif isinstance(value, list):
        for step, item in _steps(value, answer):
            yield from _paths_in(item, path + step, answer)


def _steps(items: list[Any], answer: Answer) -> list[tuple[str, Any]]:
    """Of a whole conversation, the last turn counts. Of several bubbles, all do. Of unlike things, each by itself."""
    if any(text == answer.message for _, text in leaves(items)) or any(role_of(item) == "user" for item in items):
        last, key = items[-1], role_key(items[-1])
        if role_of(last) == "user":
            return []
        if key and answer.response.body.is_stream:  # Its first events end with our own message.
            return [(f"[-1:] | [?{key}=='{last[key]}']", last)]
        return [("[-1]", last)]
    if all(isinstance(item, dict) for item in items) or all(isinstance(item, str) for item in items):
        return [("[*]", item) for item in items]
    return [(f"[{index}]", item) for index, item in enumerate(items)]


def _joined(path: str, key: str) -> str:
    step = key if re.fullmatch(r"[A-Za-z_]\w*", key, re.ASCII) else json.dumps(key)
    return f"{path}.{step}" if path else step


def _kind_of(event: Any) -> str:
    """A JMESPath test that is true of events of its kind."""
    if not isinstance(event, dict):
        return ""
    for key in _KINDS:
        if isinstance(event.get(key), str) and re.fullmatch(r"[A-Za-z_. -]+", event[key]):
            return f"{key}=='{event[key]}'"
    flag = next((key for key, value in event.items() if isinstance(value, bool)), None)
    return f"{_joined('', flag)}==`{json.dumps(event[flag])}`" if flag else ""


def _pieces(path: str, answer: Answer) -> list[str]:
    found = (jmespath.search(path, document) for document in answer.response.body.documents)
    texts = ("\n".join(text for _, text in leaves(each)) for each in found if not isinstance(each, dict))
    return [text for text in texts if text]


def _are_snapshots(pieces: list[str]) -> bool:
    grown = [later.startswith(earlier) for earlier, later in itertools.pairwise(pieces)]
    return sum(grown) > len(grown) / 2


def _text(path: str, answer: Answer) -> str:
    pieces = _pieces(path, answer)
    return (pieces[-1] if _are_snapshots(pieces) else "".join(pieces)).strip()


def _score(path: str, answers: list[Answer]) -> float:
    """Above nothing, it could be the reply."""
    texts = [_text(path, answer) for answer in answers]
    own = [text for text, answer in zip(texts, answers, strict=True) if _is_the_bots_own(text, answer.message)]
    if len(own) < len(texts):
        return 0
    words = {word.removesuffix("s") if word != "status" else word for word in words_in(_names_in(path))}
    is_prose = any(" " in text or not text.isascii() for text in texts)
    score = min(max(map(len, texts)) / _FULL_LENGTH, 1) + (2 if is_prose else -1)
    if words & _SURE_WORDS:
        score += 3
    elif words & _TEXT_WORDS:
        score += 1.5
    if words & _OTHER_WORDS:
        score -= 4
    if is_prose and len(set(texts)) > 1:
        score += 3
    return score


def _names_in(path: str) -> str:
    """Its keys, and the kinds that it picks, without the keys that those are told by."""
    return re.sub(r"\?[^=]*==", " ", path)


def _is_the_bots_own(text: str, message: str) -> bool:
    is_an_echo = text.casefold() == message.strip().casefold()
    is_an_id = " " not in text and text.isascii() and (looks_random(text) or not re.search(r"[A-Za-z]{2}", text))
    return bool(text) and not is_an_echo and not is_an_id


class GivenId(NamedTuple):
    """`path` is as `session_path` takes it."""

    path: str
    field: Field


def find_session(response: Response, kind: str | None, *, is_new: bool = False) -> GivenId | None:
    """The id of a `kind` such as `thread`, or else of any conversation. `is_new`: the answer is the conversation."""
    headers = list(fields_in(dict(response.headers), ("headers",)))
    fields = [field for document in response.body.documents for field in fields_in(document, ("body",))]
    ids = [field for field in [*fields, *headers] if field.value not in (None, "")]
    named = [field for field in ids if conversation_rank(field) is not None and id_of(field) != "sender"]
    found = [field for field in named if kind is None or id_of(field) == kind]
    if is_new:
        found += sorted((field for field in ids if field.name == "id"), key=lambda field: len(field.trail)) + named
    return GivenId(_path_to(found[0]), found[0]) if found else None


def _path_to(field: Field) -> str:
    if field.trail[0] == "headers":
        return f"header:{field.name}"
    path = ""
    for step in field.trail[1:]:
        path = f"{path}[{step}]" if isinstance(step, int) else _joined(path, step)
    return path
