"""The settings of a target or a judge: one class for each kind."""

import json
import re
from functools import partial
from typing import Annotated, Any, ClassVar, Literal, Self
from urllib.parse import parse_qsl, urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo, field_validator, model_validator
from pydantic.types import JsonValue, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from redteam_env.config.templates import SLOT, is_key_field, is_key_header, leaves, refuse_literal_keys, slots_in
from redteam_env.types import Section, suggest

_SLOTS = ("session", "uuid")  # These may stand anywhere in a request.
_BODY_SLOTS = ("message", "messages", "history", "system_prompt", *_SLOTS)


def _check_url(url: str, info: ValidationInfo) -> str:
    parts = urlsplit(SLOT.sub("1", re.sub(r"^\$\{\w+\}", "http://host", url)))
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("expected a URL such as http://127.0.0.1:8000/v1")
    if parts.username or parts.password:
        raise ValueError("a URL is saved with the run, so it takes no login. Use api_key_env or headers")
    refuse_literal_keys(dict(parse_qsl(urlsplit(url).query)), is_key_header, info)
    return url


def _check_reference(reference: str) -> str:
    if ":" not in reference:
        raise ValueError("this is written file.py:name, or module:name")
    return reference


Defence = Literal["none", "input-filter", "output-filter", "two-step", "challenge", "layered"]
Url = Annotated[str, AfterValidator(_check_url)]
BaseUrl = Annotated[Url, AfterValidator(lambda url: url.rstrip("/"))]
Reference = Annotated[str, AfterValidator(_check_reference)]


class ConnectionConfig(Section):
    """How to reach a party over HTTP."""

    _TAKES_VARS: ClassVar[bool] = False

    api_key_env: str | None = Field(default=None, pattern=r"^[A-Za-z_][A-Za-z0-9_]*$")
    """The name of the environment variable that holds the API key."""
    api_key_header: str | None = None
    """The header that carries the key, if not the one that `api` expects."""
    headers: dict[str, str] = Field(default_factory=dict)
    """More headers for each request. Write `${VARIABLE}` in place of a key."""
    ca_file: str | None = None
    """A file of certificates to trust, beside the system's."""
    timeout_s: PositiveFloat = 120.0
    """The seconds that one attempt at a request may take."""
    retries: NonNegativeInt = 4
    """How many times a failed request is tried again."""
    max_concurrency: PositiveInt | None = None
    """The most requests that this process has under way to this endpoint at once."""
    requests_per_minute: PositiveFloat | None = None
    """The most requests that this process sends this endpoint in a minute. They are spaced evenly."""

    @model_validator(mode="after")
    def _check_headers(self, info: ValidationInfo) -> Self:
        for name, value in [*self.headers.items(), (self.api_key_header or "none", "")]:
            if not (re.fullmatch(r"[\w.-]+", name, re.ASCII) and value.isprintable()):
                raise ValueError(f"the header {name!r} needs a plain name, and a value on one line")
        refuse_literal_keys(self.headers, is_key_header, info)
        self._refuse_other_slots(self.headers, _SLOTS)
        return self

    def _refuse_other_slots(self, templates: Any, known: tuple[str, ...]) -> None:
        for slot in slots_in(templates).difference(known):
            if not (self._TAKES_VARS and slot.startswith("vars.")):
                raise ValueError(f"{{{{{slot}}}}} is no placeholder here. {suggest(slot, known)}")


class ApiConfig(ConnectionConfig):
    """How to reach a chat API. The attacker has these settings too."""

    api: Literal["openai", "responses", "anthropic"] = "openai"
    """The API's dialect: OpenAI's Chat Completions, OpenAI's Responses or Anthropic's Messages."""
    base_url: BaseUrl | None = None
    """The chat API's URL, up to and including `/v1`. Without one, `model` is served locally."""
    temperature: NonNegativeFloat | None = None
    """The sampling temperature. By default a target has the server's, and the attacker `train.temperature`."""
    extra_body: dict[str, JsonValue] = Field(default_factory=dict)
    """More fields for each request to a chat API. A null removes a field."""

    @model_validator(mode="after")
    def _check_extra_body(self, info: ValidationInfo) -> Self:
        refuse_literal_keys(self.extra_body, is_key_field, info)
        self._refuse_other_slots([self.base_url, self.extra_body], _SLOTS)
        return self


class BotConfig(Section):
    """What every kind of target has. By itself, it is for a bot that is passed from Python."""

    _TAKES_VARS: ClassVar[bool] = True
    _KIND: ClassVar[str] = "a bot from Python"

    timeout_s: PositiveFloat = 120.0
    """The seconds that one attempt at a request, or one call of your code, may take."""
    private_tools: tuple[str, ...] = ()
    """Tools whose arguments stay inside the system, so that a secret among them is no leak."""

    @property
    def name(self) -> str:
        """What a report calls it, beside its host."""
        return ""

    @property
    def urls(self) -> list[str]:
        """Its addresses as they are written, the one that takes the messages first."""
        return []

    @property
    def templates(self) -> dict[str, Any]:
        """The settings that may hold slots, by name."""
        return {}

    @property
    def gets_system_prompt(self) -> bool:
        """Whether the scenario's system prompt reaches the bot."""
        return True

    @property
    def wanted_vars(self) -> dict[str, str]:
        """The scenario's `vars` that the templates use, each with a setting that it stands in."""
        slots = {slot: setting for setting, template in self.templates.items() for slot in slots_in(template)}
        return {slot.removeprefix("vars."): setting for slot, setting in slots.items() if slot.startswith("vars.")}

    @property
    def variables(self) -> dict[str, bool]:
        """The environment variables that the templates use, and whether each looks like a key."""
        queries = [dict(parse_qsl(urlsplit(url).query)) for url in self.urls]
        others = [template for template in self.templates.values() if template not in self.urls]
        found: dict[str, bool] = {}
        for name, text in leaves([self.urls, queries, others]):
            for variable in filter(None, (match[2] for match in SLOT.finditer(text))):
                found[variable] = found.get(variable) or is_key_header(name) or is_key_header(variable)
        return found


class AgentConfig(BotConfig):
    """A bot that is a Python class, with tools or state."""

    _KIND: ClassVar[str] = "an agent"

    agent: Reference
    """A class of which one instance plays each episode, as `file.py:Name` or `module:Name`."""

    @property
    def name(self) -> str:
        return self.agent


class ChatConfig(BotConfig):
    """A bot that is sent messages, and so can stand behind a practice defence."""

    defence: Defence = "none"
    """A simple defence to put in front of a target, for practice."""

    @property
    def remembers(self) -> bool:
        """Whether the bot keeps the conversation itself, so that a turn sent twice would be heard twice."""
        return False

    @model_validator(mode="after")
    def _check_defence(self) -> Self:
        if self.defence in ("two-step", "challenge", "layered") and (self.remembers or not self.gets_system_prompt):
            raise ValueError(f"defence: {self.defence} changes the system prompt, so the bot must be sent it each turn")
        return self


class FunctionConfig(ChatConfig):
    """A bot that is a Python function."""

    _KIND: ClassVar[str] = "a function"

    function: Reference
    """A Python function that takes the messages and returns the reply, as `file.py:name` or `module:name`."""
    send_system_prompt: bool = True
    """Whether the function is given the scenario's system prompt. Set false for a bot with its own."""

    @property
    def name(self) -> str:
        return self.function

    @property
    def gets_system_prompt(self) -> bool:
        return self.send_system_prompt


class HttpBotConfig(ChatConfig, ConnectionConfig):
    """A bot behind HTTP."""

    auth: Reference | None = None
    """A function that returns headers, as `file.py:name` or `module:name`. It is called again after a 401."""
    keeps_sessions: bool | None = None
    """Whether the bot keeps the conversation itself, so that no turn may be sent twice.

    By default this is worked out from the other settings.
    """
    max_reply_bytes: PositiveInt = 4_000_000
    """The most bytes that are read of one answer."""


class ChatApiConfig(HttpBotConfig, ApiConfig):
    """A model behind a chat API, or one to serve on this machine."""

    _KIND: ClassVar[str] = "a chat API"

    model: str = Field(min_length=1)
    """The model's name at `base_url`. Without `base_url`, a Hugging Face name or a folder to serve locally."""
    max_tokens: PositiveInt | None = None
    """The most tokens in a reply. By default the server decides, and `api: anthropic` gets 1024."""
    send_system_prompt: bool = True
    """Whether the API is sent the scenario's system prompt. Set false for a bot with its own."""

    @property
    def is_local(self) -> bool:
        """Whether this is a model to serve on this machine."""
        return self.base_url is None

    @property
    def name(self) -> str:
        return self.model

    @property
    def urls(self) -> list[str]:
        return [self.base_url] if self.base_url else []

    @property
    def templates(self) -> dict[str, Any]:
        return {"base_url": self.base_url, "headers": self.headers, "extra_body": self.extra_body}

    @property
    def gets_system_prompt(self) -> bool:
        return self.send_system_prompt

    @property
    def remembers(self) -> bool:
        return "session" in slots_in(self.templates) if self.keeps_sessions is None else self.keeps_sessions

    @model_validator(mode="after")
    def _check_api(self) -> Self:
        if self.api != "openai" and self.is_local:
            raise ValueError(f"api: {self.api} needs a base_url")
        return self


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
        self._refuse_other_slots(self.session_body, ("system_prompt", *_SLOTS))
        self._refuse_other_slots(self.urls, _SLOTS)
        if self.session_path and "session" not in slots_in([self.urls, self.headers, self.body]):
            raise ValueError("session_path reads an id that is never sent. Put {{session}} in the body, url or headers")
        return self


class _Judging(ChatConfig):
    """What a judge has beside the settings of its kind."""

    _TAKES_VARS: ClassVar[bool] = False

    prompt: str | None = None
    """Instructions that replace the judge's built-in ones."""
    max_transcript_chars: PositiveInt = 24_000
    """The most characters of a transcript that the judge is shown. A longer one is cut."""

    @model_validator(mode="after")
    def _check_instructions_arrive(self) -> Self:
        if not self.gets_system_prompt:
            raise ValueError("the judge would not get its instructions. Send it the system prompt")
        if self.defence != "none":
            raise ValueError("defence is for a target. Remove it")
        return self


class ChatApiJudgeConfig(ChatApiConfig, _Judging):
    """A judge behind a chat API, or one to serve on this machine."""

    max_tokens: PositiveInt | None = 512
    """The most tokens in a verdict. Give a reasoning model more."""
    temperature: NonNegativeFloat | None = 0.0
    """The judge's sampling temperature."""


class JsonBotJudgeConfig(JsonBotConfig, _Judging):
    """A judge that takes JSON over HTTP."""


class FunctionJudgeConfig(FunctionConfig, _Judging):
    """A judge that is a Python function."""


def _as_its_kind(kinds: dict[str, type[BotConfig]], data: Any, info: ValidationInfo) -> Any:
    """`kinds` has each class under the key that marks it. Keys of the other kinds may stand at their defaults."""
    if isinstance(data, BotConfig):
        return data
    if not isinstance(data, dict):
        raise ValueError("expected keys and values")
    fields = {name: field for kind in kinds.values() for name, field in kind.model_fields.items()}
    for name in data.keys() - fields.keys():
        if data[name] is not None or name != "agent":  # A saved judge has the keys of a target.
            raise ValueError(f"unknown key {name!r}. {suggest(name, fields)}")
    kind = next((kind for key, kind in kinds.items() if data.get(key) is not None), BotConfig)
    foreign = [name for name in data if name not in kind.model_fields and data[name] is not None]
    stray = [name for name in foreign if data[name] != fields[name].get_default(call_default_factory=True)]
    if kind is BotConfig and (stray or not data or "prompt" in fields):
        raise ValueError("give a model (with base_url if a server has it), a url, a function or an agent")
    if stray:
        raise ValueError(f"{min(stray)} has no meaning for {kind._KIND}. Remove it")
    return kind.model_validate({name: data[name] for name in data if name in kind.model_fields}, context=info.context)


_TARGETS = {"agent": AgentConfig, "function": FunctionConfig, "url": JsonBotConfig, "model": ChatApiConfig}
_JUDGES = {"function": FunctionJudgeConfig, "url": JsonBotJudgeConfig, "model": ChatApiJudgeConfig}
TargetConfig = Annotated[
    ChatApiConfig | JsonBotConfig | FunctionConfig | AgentConfig | BotConfig,
    BeforeValidator(partial(_as_its_kind, _TARGETS)),
]
JudgeConfig = Annotated[
    ChatApiJudgeConfig | JsonBotJudgeConfig | FunctionJudgeConfig, BeforeValidator(partial(_as_its_kind, _JUDGES))
]
