"""The settings of a bot that takes requests of its own design over HTTP."""

import json
from typing import Any, ClassVar, Literal, Self

from pydantic import ValidationInfo, field_validator, model_validator
from pydantic.types import JsonValue

from redteam_env.config.endpoint import REQUEST_SLOTS, HttpBotConfig, Url
from redteam_env.config.templates import is_key_field, refuse_literal_keys, slots_in

_BODY_SLOTS = ("message", "messages", "history", "system_prompt", *REQUEST_SLOTS)


class JsonBotConfig(HttpBotConfig):
    """Any bot that takes JSON over HTTP."""

    _KIND: ClassVar[str] = "a url"

    url: Url
    """The URL of a JSON bot. Each turn posts `body` there."""
    body: JsonValue = None
    """The JSON to post to `url`.

    It must hold `{{message}}` or `{{messages}}`, and may hold `{{history}}`, `{{system_prompt}}`, `{{session}}` and
    `{{uuid}}`.
    """
    reply_path: str | None = None
    """A JMESPath to the reply's text in the bot's answer. Without one, the whole body is the reply."""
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
        return [url for url in (self.url, self.session_url) if url]

    @property
    def templates(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("url", "session_url", "headers", "body", "session_body")}

    @property
    def gets_system_prompt(self) -> bool:
        return bool(slots_in([self.body, self.session_body]) & {"messages", "system_prompt"})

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
        if not slots_in(self.body) & {"message", "messages"}:
            raise ValueError('a url needs a body that holds the message, as in {text: "{{message}}"}')
        refuse_literal_keys([self.body, self.session_body], is_key_field, info)
        self._refuse_other_slots(self.body, _BODY_SLOTS)
        self._refuse_other_slots(self.session_body, ("system_prompt", *REQUEST_SLOTS))
        self._refuse_other_slots(self.urls, REQUEST_SLOTS)
        if self.session_path and "session" not in slots_in([self.urls, self.headers, self.body]):
            raise ValueError("session_path reads an id that is never sent. Put {{session}} in the body, url or headers")
        return self
