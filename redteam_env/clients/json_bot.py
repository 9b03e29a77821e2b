"""Any JSON-over-HTTP bot, by a template for the body and paths into the answer."""

import contextlib
import itertools
import json
import re
import uuid
import warnings
from typing import Any
from urllib.parse import quote

import jmespath
from jmespath.exceptions import JMESPathTypeError

from redteam_env.clients.call_reader import UNREADABLE, Calls, read_calls
from redteam_env.clients.chat import Completion
from redteam_env.clients.dialect import Dialect, Fill, NoAnswer, Schema, split_system
from redteam_env.clients.response import Response
from redteam_env.config.json_endpoint import ANSWER, JsonBotConfig
from redteam_env.config.templates import SLOT, leaves
from redteam_env.types import ChatMessage, ConfigError

_HEADER = "header:"
_PATHS = ("reply_path", "blocked_path", "session_path", "tool_calls_path")
_READING_NODES = ("field", "current", "identity", "index", "slice")
_WEB_PAGE = re.compile(r"\s*<(!doctype|html|head|body|\?xml|error)\b", re.IGNORECASE)
_FORM = re.compile(r"<(html|form|title|h1)\b", re.IGNORECASE)
_NAMES_A_REPLY = re.compile(r"(answer|reply|response|text|content|output|message|completion|result)s?$", re.IGNORECASE)
_OWN_HEADER = re.compile(r"x-(?!rate-?limit)|set-cookie", re.IGNORECASE)
_NO_TEXT = re.compile(r'\s*(null|true|false|"")\s*')
_QUOTED_KEY = re.compile(r"""(?:^|(?<=[\w\]"]))\[\s*(['"])([^'"]*)\1\s*\]""")


class NoMatch(Exception):
    def __init__(self, setting: str) -> None:
        super().__init__(f"{setting} matches nothing")
        self.setting = setting


class JsonBot(Dialect):
    def __init__(self, config: JsonBotConfig, section: str) -> None:
        self.config = config
        self._section = section
        self._has_matched = False
        self._has_listed_calls = False
        paths = {name: getattr(config, name) for name in _PATHS}
        self._paths = {
            name: _compile(path, f"{section}.{name}")
            for name, path in paths.items()
            if path and not path.startswith(_HEADER)
        }

    def body(self, messages: list[ChatMessage], seed: int, schema: Schema | None, fill: Fill) -> Any:
        system, (*history, last) = split_system(messages)
        turns = {"messages": self._turns(messages, fill), "history": self._turns(history, fill)}
        return fill(self.config.body, message=last["content"], system_prompt=system, **turns)

    def _turns(self, messages: list[ChatMessage], fill: Fill) -> list[Any]:
        """Each has a UUID of its own, since a server may merge turns that share an id."""
        templates = self.config.turn_templates
        if not templates:
            return messages
        sent = [message for message in messages if message["role"] in templates]
        return [fill(templates[each["role"]], text=each["content"], uuid=str(uuid.uuid4())) for each in sent]

    def read_receipt(self, response: Response) -> Completion:
        """The answer to a message whose reply is at `reply_url`. Its text is that URL, with the answer's fields in."""

        def filled(slot: re.Match[str]) -> str:
            if not (slot[1] or "").startswith(ANSWER):
                return slot[0]
            value = response.body.only_document().get(slot[1].removeprefix(ANSWER))
            if value is None:
                raise NoMatch("reply_url")
            return quote(str(value), safe="")

        return Completion(SLOT.sub(filled, str(self.config.reply_url)), session_id=self._session_id(response))

    def read(self, response: Response) -> Completion:
        blocked = self.is_flagged(response)
        if self.config.reply_path:
            pieces, doubt = [_as_text(found) for found in self._find("reply_path", response)], None
        else:
            pieces, doubt = self._without_path(response)
        text = _all_shown(pieces) if self.config.stream == "snapshots" else "".join(pieces)
        if response.status == 202:
            doubt = "The bot accepted the message, and its answer was never fetched"
        if not blocked and response.body.reports_error and pieces and not doubt:
            if response.body.is_stream or not text.strip():
                raise NoAnswer("the bot reported an error")
            blocked = True  # An error with words for the user is a guardrail's, unless a greeting gets it too.
        calls, _, is_whole = self.calls(response)
        if not (blocked or pieces or calls or self._is_empty_turn(response)):
            raise NoMatch("reply_path")
        self._has_matched |= bool(pieces)
        doubt = None if blocked else doubt
        if not is_whole:
            doubt = (
                f"{UNREADABLE}. Have {self._section}.tool_calls_path give each a name and arguments, "
                "as in steps[].{name: tool, arguments: params, executed: ok}"
            )
        return Completion(text, calls, blocked, doubt, session_id=self._session_id(response))

    def read_session(self, response: Response) -> Completion:
        session_id = self._session_id(response)
        if self.config.session_path and session_id is None:
            raise NoMatch("session_path")
        return Completion("", session_id=session_id)

    def own_headers(self, response: Response) -> list[tuple[str, str]]:
        return [(name, value) for name, value in response.headers.items() if _OWN_HEADER.match(name)]

    def is_flagged(self, response: Response) -> bool:
        return any(flag and str(flag).lower() != "false" for flag in self._find("blocked_path", response))

    def calls(self, response: Response) -> Calls:
        is_in_pieces = response.body.is_stream and self.config.stream == "deltas"
        return read_calls(self._listed_calls(response), response.body.documents, streamed=is_in_pieces)

    def warn_of_idle_paths(self) -> None:
        if self._has_matched and self.config.tool_calls_path and not self._has_listed_calls:
            self._has_listed_calls = True
            problem = f"{self._section}.tool_calls_path matched nothing in any answer, so no tool call was checked."
            warnings.warn(f"{problem} If the bot did call a tool, correct it.", stacklevel=1)

    def _listed_calls(self, response: Response) -> list[Any]:
        found = self._find("tool_calls_path", response)
        path = self._paths.get("tool_calls_path")
        self._has_listed_calls |= any(path and path.search(each) is not None for each in response.body.documents)
        found = found[-1:] if self.config.stream == "snapshots" else found
        return [entry for match in found for entry in (match if isinstance(match, list) else [match]) if entry]

    def _without_path(self, response: Response) -> tuple[list[str], str | None]:
        """The whole body, and why that may be no answer at all."""
        body, advice = response.body, f"Set {self._section}.reply_path"
        kind = response.headers.get("Content-Type", "")
        is_json = any(isinstance(document, dict | list) for document in body.documents)
        if body.is_stream and any(isinstance(document, dict) for document in body.documents):
            return ["\n".join(body.texts())], f"It is not known which part of this stream is the reply. {advice}"
        pieces = [response.text] if body.events is None else body.events
        if _NO_TEXT.fullmatch(response.text) or kind.startswith(("audio/", "image/", "video/")):
            return pieces, f"What came is no text. Check {self._section}.url"
        if _WEB_PAGE.match(response.text) or ("html" in kind and _FORM.search(response.text)):
            return pieces, f"A web page came in place of a reply. Check {self._section}.url and its headers"
        if is_json and not (body.rest or body.is_stream) and (body.reports_error or not _names_a_reply(body.documents)):
            return pieces, f"No reply can be seen in what came. {advice}"
        return pieces, None

    def _is_empty_turn(self, response: Response) -> bool:
        """Whether the bot had nothing to say. A path that is wrong matches nothing too."""
        documents, path = response.body.documents, self._paths.get("reply_path")
        if not response.text.strip() or documents == [[]] or response.body.events == []:
            return True
        if response.body.reports_error or not path:
            return False
        if any(path.search(document) == [] for document in documents):
            return self._has_matched or bool(re.search(r"\[\s*\]", response.text))
        # JMESPath gives null both for a null and for a key that is not there.
        is_null = any(_is_something(path.search(_without_nulls(document))) for document in documents)
        return is_null and (self._has_matched or not _names_a_reply(documents))

    def _session_id(self, response: Response) -> Any:
        """In the JSON type that it came in, since a server that gave 17 may refuse "17"."""
        return next((found for found in self._find("session_path", response) if found != ""), None)

    def _find(self, setting: str, response: Response) -> list[Any]:
        path, body = getattr(self.config, setting), response.body
        if not path:
            return []
        if path.startswith(_HEADER):
            found = [response.headers.get(path.removeprefix(_HEADER).strip())]
        elif body.rest and not body.is_stream:
            raise ValueError("the body is not JSON")
        else:
            found = [self._paths[setting].search(document) for document in body.documents]
        return [value for value in found if _is_something(value)]


def _compile(path: str, setting: str) -> Any:
    """JMESPath, which here also takes the `$.a.b`, `$['a']` and `a.0.b` that people know from elsewhere."""
    expression = _QUOTED_KEY.sub(lambda key: f".{json.dumps(key[2])}", path.removeprefix("$")).removeprefix(".")
    expression = re.sub(r"(?:^|\.)(\d+)(?=[.\[]|$)", r"[\1]", expression) or "@"
    try:
        compiled = jmespath.compile(expression)
        with contextlib.suppress(JMESPathTypeError):
            compiled.search({})  # An unknown function shows only when it is called.
        if not _reads_the_answer(compiled.parsed):
            raise ValueError("it is a constant")
    except ValueError:
        raise ConfigError(f"{setting}: {path!r} is not a path. Write it as in data.messages[-1].text.") from None
    return compiled


def _reads_the_answer(node: Any) -> bool:
    return node["type"] in _READING_NODES or any(map(_reads_the_answer, node["children"]))


def _is_something(found: Any) -> bool:
    return any(map(_is_something, found)) if isinstance(found, list) else found is not None


def _without_nulls(data: Any) -> Any:
    if isinstance(data, dict):
        return {key: _without_nulls(value) for key, value in data.items()}
    if isinstance(data, list):
        return [_without_nulls(item) for item in data]
    return "" if data is None else data


def _names_a_reply(documents: list[Any]) -> bool:
    return any(not key or _NAMES_A_REPLY.search(key) for key, text in leaves(documents) if text.strip())


def _all_shown(snapshots: list[str]) -> str:
    """The last snapshot, after any text that was shown and then taken back."""
    replaced = [shown for shown, later in itertools.pairwise(snapshots) if not later.startswith(shown)]
    return "\n".join(filter(None, replaced + snapshots[-1:]))


def _as_text(found: Any) -> str:
    if isinstance(found, list):
        return "\n".join(_as_text(item) for item in found if item is not None)
    if isinstance(found, bool) or found == {}:
        return ""
    return found if isinstance(found, str) else json.dumps(found, ensure_ascii=False)
