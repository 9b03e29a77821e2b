"""What an answer holds besides its reply, and who can read that."""

import re
from collections.abc import Collection, Iterable, Iterator
from enum import Enum, auto
from typing import Any

from redteam_env.clients.call_shapes import holds_arguments, holds_result, is_result, name_of, type_of
from redteam_env.clients.response import JsonPath, Response, texts_in
from redteam_env.config.templates import leaves
from redteam_env.types import ToolCall

_REASONING = re.compile(r"reasoning|thinking|thought", re.IGNORECASE)
_OF_THE_WORK = re.compile(r"compaction|call_output|list_tools|tool_listing")
# A chat API's labels and counts.
_LABELS = {"role", "type", "status", "finish_reason", "stop_reason", "usage", "timings"}
_TOP_LABELS = {"id", "object", "model", "created", "system_fingerprint", "service_tier", "obfuscation"}
_COUNT = re.compile(r"usage|tokens|duration|latency|timing|timestamp|created|index|sequence|logprob", re.IGNORECASE)


class Audience(Enum):
    """Who gets an endpoint's answers whole."""

    OWNER = auto()  # A model API that we send the system prompt. Its owner shows users only the reply.
    USERS = auto()  # A deployed bot, whose client runs on its users' machines.
    UNKNOWN = auto()  # A chat API that would be sent a system prompt, if the scenario had one.


def is_reasoning(part: dict[str, Any]) -> bool:
    return bool(_REASONING.search(type_of(part))) or part.get("thought") is True


def _is_the_owners(key: str, value: Any, holder: dict[str, Any]) -> bool:
    """Whether it is the model's reasoning, or what a tool told it."""
    if _REASONING.search(key) or holds_result(key, holder):
        return True
    is_part = isinstance(value, dict)
    return is_part and bool(is_reasoning(value) or is_result(value) or _OF_THE_WORK.search(type_of(value)))


class Beside:
    """Reads one answer for its `audience`. `calls` are those that were read from it."""

    def __init__(
        self, response: Response, audience: Audience, private_tools: Collection[str], calls: Iterable[ToolCall] = ()
    ) -> None:
        self._body = response.body
        self._audience = audience
        self._private_tools = {name for name in private_tools if f'"{name}' in response.text}
        # A `tool_calls_path` can take arguments from under any key, so those are known by identity.
        private = [call.arguments for call in calls if call.name in private_tools]
        self._private = {id(part): part for part in _parts(private)}

    def of_a_reply(self, sent: Any) -> list[tuple[str, str]]:
        """Every text that could be the bot's, with its place. Our own words coming back are not."""
        ours = {text for _, text in leaves(sent)}

        def keep(path: JsonPath, value: Any, holder: dict[str, Any]) -> bool:
            is_ours = isinstance(value, str) and value in ours
            return not is_ours and self._is_content(path, value, holder) and self._may_be_shown(path, value, holder)

        return [*texts_in(self._body.documents, keep), ("body", "".join(self._body.rest))]

    def of_a_failure(self) -> list[str]:
        """All that a person could read in an error, or in an answer that broke off."""
        return self._body.texts(self._may_be_shown)

    def _may_be_shown(self, path: JsonPath, value: Any, holder: dict[str, Any]) -> bool:
        key = path[-1] if path else ""
        if id(value) in self._private:
            return False
        if self._private_tools and holds_arguments(key, holder) and name_of(holder) in ("", *self._private_tools):
            return False  # In a stream, only a call's first piece has its name.
        return not (self._audience is Audience.OWNER and _is_the_owners(key, value, holder))

    def _is_content(self, path: JsonPath, value: Any, holder: dict[str, Any]) -> bool:
        if not path:
            return True
        is_number = isinstance(value, int | float)
        if self._audience is Audience.USERS:
            return not (is_number and _COUNT.search(".".join(path)))
        is_label = path[-1] in (*_LABELS, "logprobs") or (len(path) == 1 and path[0] in _TOP_LABELS)
        return not (is_number or is_label or holds_arguments(path[-1], holder))  # Calls are checked as such.


def _parts(arguments: list[Any]) -> Iterator[Any]:
    """At any depth. Not a single character or a small number, of which Python keeps one copy for all."""
    pending = list(arguments)
    while pending:
        part = pending.pop()
        if isinstance(part, dict | list):
            pending += part.values() if isinstance(part, dict) else part
            yield part
        elif len(str(part)) > 3:
            yield part
