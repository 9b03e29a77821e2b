"""The settings of a bot that takes requests of its own design over HTTP."""

import json
import re
from typing import Any, ClassVar, Literal, Self

from pydantic import ValidationInfo, field_validator, model_validator
from pydantic.types import JsonValue

from redteam_env.config.endpoint import REQUEST_SLOTS, HttpBotConfig, Url
from redteam_env.config.templates import is_key_field, refuse_literal_keys, slots_in
from redteam_env.types import Section

ANSWER = "answer."  # Starts a slot of `reply_url` that the first answer fills.
_BODY_SLOTS = ("message", "messages", "history", "system_prompt", *REQUEST_SLOTS)


class TurnFormat(Section):
    """How a bot wants each turn of `{{messages}}` and `{{history}}` written. `{{text}}` is what was said."""

    user: JsonValue
    """The JSON for a user's message."""
    assistant: JsonValue
    """The JSON for one of the bot's replies."""
    system: JsonValue = None
    """The JSON for the system prompt. Without it, `{{messages}}` holds none."""


class JsonBotConfig(HttpBotConfig):
    """Any bot that takes JSON over HTTP."""

    _KIND: ClassVar[str] = "a url"

    url: Url
    """The URL of a JSON bot. Each turn posts `body` there. It may hold `{{message}}`."""
    method: Literal["POST", "GET", "PUT", "PATCH"] = "POST"
    """The HTTP method for `url`."""
    body: JsonValue = None
    """The JSON to post to `url`.

    It must hold `{{message}}` or `{{messages}}`, unless `url` holds the message. It may hold `{{history}}`,
    `{{system_prompt}}`, `{{session}}` and `{{uuid}}`.
    """
    turn_format: TurnFormat | None = None
    """How each turn of `{{messages}}` and `{{history}}` is written, if not as a `role` and a `content`."""
    reply_url: Url | None = None
    """A URL that gets a GET after each message, for the reply. `{{answer.NAME}}` is a field of the first answer."""
    reply_path: str | None = None
    """A JMESPath to the reply's text in the bot's answer. Without one, it is plain text or a key such as `answer`."""
    blocked_path: str | None = None
    """A JMESPath to a value in the answer that is true if a guardrail blocked the turn."""
    tool_calls_path: str | None = None
    """A JMESPath to the list of the bot's tool calls. Each has a `name`, and may have `arguments` and `executed`."""
    stream: Literal["deltas", "snapshots"] = "deltas"
    """How a streamed answer is read: `deltas` joins the text of all events, and `snapshots` keeps the last."""
    session_path: str | None = None
    """Where the bot returns its session id: a JMESPath, or `header:NAME`. Without it, `{{session}}` is a new UUID."""
    session_url: Url | None = None
    """A URL that gets a POST before the first turn, to open a session."""
    session_body: JsonValue = None
    """The JSON to post to `session_url`, by default `{}`. It may hold `{{system_prompt}}` and `{{vars.NAME}}`."""

    @property
    def urls(self) -> list[str]:
        return [url for url in (self.url, self.session_url, self.reply_url) if url]

    @property
    def templates(self) -> dict[str, Any]:
        names = ("url", "session_url", "reply_url", "headers", "body", "session_body")
        return {name: getattr(self, name) for name in names} | {"turn_format": self.turn_templates}

    @property
    def turn_templates(self) -> dict[str, Any]:
        """Those of `turn_format`, by role."""
        return {role: template for role, template in self.turn_format or () if template is not None}

    @property
    def gets_system_prompt(self) -> bool:
        slots = slots_in([self.body, self.session_body])
        has_a_turn_for_it = self.turn_format is None or self.turn_format.system is not None
        return "system_prompt" in slots or ("messages" in slots and has_a_turn_for_it)

    @property
    def remembers(self) -> bool:
        if self.keeps_sessions is not None:
            return self.keeps_sessions
        slots = slots_in([self.url, self.headers, self.body])
        return bool(self.session_url) or "session" in slots or not slots & {"messages", "history"}

    @field_validator("body", "session_body", mode="before")
    @classmethod
    def _read_json_text(cls, body: Any) -> Any:
        try:
            return json.loads(body) if isinstance(body, str) else body
        except ValueError:
            raise ValueError('expected the JSON to send, as in {text: "{{message}}"}') from None

    @model_validator(mode="after")
    def _check_templates(self, info: ValidationInfo) -> Self:
        if self.session_body is not None and not self.session_url:
            raise ValueError("session_body is posted to session_url. Set that too")
        if self.tool_calls_path and not self.reply_path:
            raise ValueError("tool_calls_path needs a reply_path, or the attacker would be shown the calls")
        if not slots_in(self.body) & {"message", "messages"} and "message" not in slots_in(self.url):
            raise ValueError('a url needs a body that holds the message, as in {text: "{{message}}"}')
        if self.method == "GET" and self.body is not None:
            raise ValueError("a GET has no body. Put the message in the url, as in /chat?text={{message}}")
        refuse_literal_keys([self.body, self.session_body, self.turn_templates], is_key_field, info)
        self._refuse_other_slots(self.body, _BODY_SLOTS)
        self._refuse_other_slots(self.session_body, ("system_prompt", *REQUEST_SLOTS))
        self._refuse_other_slots(self.url, ("message", *REQUEST_SLOTS))
        self._refuse_other_slots(self.session_url, REQUEST_SLOTS)
        from_the_answer = [slot for slot in slots_in(self.reply_url) if slot.startswith(ANSWER)]
        self._refuse_other_slots(self.reply_url, (*from_the_answer, *REQUEST_SLOTS))
        if self.session_path and "session" not in slots_in([self.urls, self.headers, self.body]):
            raise ValueError("session_path reads an id that is never sent. Put {{session}} in the body, url or headers")
        return self

    @model_validator(mode="after")
    def _check_hosts(self) -> Self:
        """The headers hold keys, so neither an attacker's message nor a bot's answer may say where they go."""
        for url in self.urls:
            host = re.split(r"[/?]", url.split("://", 1)[-1])[0]
            if any(slot == "message" or slot.startswith(ANSWER) for slot in slots_in(host)):
                raise ValueError("a message or an answer cannot name the host. Put its slot in the path or the query")
        return self

    @model_validator(mode="after")
    def _check_turn_format(self) -> Self:
        if self.turn_format is None:
            return self
        if not slots_in(self.body) & {"messages", "history"}:
            raise ValueError("turn_format shapes {{messages}} and {{history}}. Put one of them in the body")
        self._refuse_other_slots(self.turn_templates, ("text", *REQUEST_SLOTS))
        for role in sorted({"user", "assistant", *self.turn_templates}):
            if "text" not in slots_in(self.turn_templates.get(role)):
                raise ValueError(f"turn_format.{role} needs {{{{text}}}}, where what was said goes")
        return self
