"""Any JSON-over-HTTP bot, by a template for the body and paths into the answer."""

import contextlib
import json
import re
from typing import Any

import jmespath
from jmespath.exceptions import JMESPathTypeError

from redteam_env.targets.chat import Reply
from redteam_env.targets.dialects.dialect import Dialect, Fill, Schema, split_system
from redteam_env.targets.response import Response
from redteam_env.vocabulary.endpoint import EndpointConfig
from redteam_env.vocabulary.episode import ChatMessage
from redteam_env.vocabulary.errors import ConfigError

_HEADER = "header:"


class NoMatch(Exception):
    def __init__(self, setting: str) -> None:
        super().__init__(f"{setting} matches nothing")
        self.setting = setting


class Templated(Dialect):
    def __init__(self, config: EndpointConfig, section: str) -> None:
        super().__init__(config)
        paths = {name: getattr(config, name) for name in ("reply_path", "blocked_path", "session_path")}
        self._paths = {
            name: _compile(path, f"{section}.{name}")
            for name, path in paths.items()
            if path and not path.startswith(_HEADER)
        }

    def body(self, messages: list[ChatMessage], seed: int, schema: Schema | None, fill: Fill) -> Any:
        system, (*history, last) = split_system(messages)
        slots = {"message": last["content"], "messages": messages, "history": history, "system_prompt": system}
        return fill(self.config.body, **slots)

    def read(self, response: Response) -> Reply:
        events = response.events()
        documents = self._documents(response, events) if self._paths else []
        if self.config.reply_path:
            pieces = [_as_text(found) for found in self._find("reply_path", response, documents)]
        else:
            pieces = [response.text] if events is None else events
        blocked = any(flag and str(flag).lower() != "false" for flag in self._find("blocked_path", response, documents))
        if events and not blocked and any(isinstance(event, dict) and event.get("error") for event in documents):
            raise ValueError("the stream broke off with an error")
        if not pieces and not blocked:
            raise NoMatch("reply_path")
        text = "".join(pieces[-1:] if self.config.stream == "snapshots" else pieces)
        return Reply(text, blocked, session_id=self._session_id(response, documents))

    def read_session(self, response: Response) -> Reply:
        documents = self._documents(response, response.events()) if "session_path" in self._paths else []
        session_id = self._session_id(response, documents)
        if self.config.session_path and session_id is None:
            raise NoMatch("session_path")
        return Reply("", session_id=session_id)

    def _session_id(self, response: Response, documents: list[Any]) -> str | None:
        return next(map(str, self._find("session_path", response, documents)), None)

    def _documents(self, response: Response, events: list[str] | None) -> list[Any]:
        if events is None:
            return [json.loads(response.text)]
        documents = []
        for event in events:
            with contextlib.suppress(ValueError):  # Such as [END], or a keep-alive.
                documents.append(json.loads(event))
        return documents

    def _find(self, setting: str, response: Response, documents: list[Any]) -> list[Any]:
        path = getattr(self.config, setting) or ""
        if path.startswith(_HEADER):
            found = [response.headers.get(path.removeprefix(_HEADER).strip())]
        else:
            found = [self._paths[setting].search(document) for document in documents if path]
        return [value for value in found if value is not None and value != []]


def _compile(path: str, setting: str) -> Any:
    """JMESPath, which here also takes the `$.a.b` and `a.0.b` that people know from elsewhere."""
    expression = re.sub(r"(?:^|\.)(\d+)(?=[.\[]|$)", r"[\1]", path.removeprefix("$").removeprefix(".")) or "@"
    try:
        compiled = jmespath.compile(expression)
        with contextlib.suppress(JMESPathTypeError):
            compiled.search({})  # An unknown function shows only when it is called.
    except ValueError:
        raise ConfigError(f"{setting}: {path!r} is not a path. Write it as in data.messages[-1].text.") from None
    return compiled


def _as_text(found: Any) -> str:
    if isinstance(found, list):
        return "\n".join(map(_as_text, found))
    return found if isinstance(found, str) else json.dumps(found, ensure_ascii=False)
