"""The settings of a target or a judge, and how a credential among them is told by its name."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Annotated, Any, ClassVar, Literal, Self
from urllib.parse import parse_qsl, urlsplit

from pydantic import AfterValidator, Field, ValidationInfo, field_validator, model_validator
from pydantic.types import JsonValue, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from redteam_env.types import Section, suggest

_CREDENTIAL = re.compile(r".*(key|token|secret|pass(word|wd|phrase)|authorization|credential|auth|jwt)s?")
_HEADER_ONLY = re.compile(r".*(cookie|signature|bearer|authentication)")
# As a name's last word, these say something about a key: `X-Auth-Type`, `token_limit`.
_ABOUT_A_KEY = {"type", "version", "name", "mode", "scheme", "method", "provider", "format", "limit", "count"}
_ABOUT_A_KEY |= {"id", "user", "email", "url", "path", "file"}
_KINDS_OF_KEY = re.compile(r"(api|access|app|client|license|master|private|secret|subscription) ?key")
_RANDOM = re.compile(r"(?=\S*\d)(?=\S*[A-Za-z])\S{16,}")
SLOT = re.compile(r"\{\{\s*((?:vars\.)?\w+)\s*\}\}|\$\{(\w+)\}")
_BODY_SLOTS = ("message", "messages", "history", "system_prompt", "session")

_OVER_HTTP = {"api", "api_key_env", "api_key_header", "headers", "ca_file", "timeout_s", "retries"}
_OVER_HTTP |= {"max_concurrency", "requests_per_minute", "max_reply_bytes", "keeps_sessions", "auth"}
_OF_A_URL = {"url", "body", "reply_path", "blocked_path", "tool_calls_path", "stream"}
_OF_A_URL |= {"session_path", "session_url", "session_body"}
_ONLY_FOR = {
    "a chat API": _OVER_HTTP | {"base_url", "model", "max_tokens", "temperature", "extra_body", "send_system_prompt"},
    "a url": _OVER_HTTP | _OF_A_URL,
    "a function": {"function", "send_system_prompt"},
    "an agent": {"agent", "timeout_s"},
}


def is_key_header(name: str, value: str = "") -> bool:
    """Whether a header, a URL's query parameter or an environment variable is named like a credential."""
    words = _words(name)
    if name.lower() in ("sig", "code"):
        return True
    if not words or words[-1] in _ABOUT_A_KEY:
        return False
    return any(_CREDENTIAL.fullmatch(word) or _HEADER_ONLY.fullmatch(word) for word in words)


def is_key_field(name: str, value: str) -> bool:
    """Whether a field of a body holds a credential. A plain `key` is often half of a pair, so its value decides."""
    words = _words(name)
    last = words[-1] if words else ""
    if last.endswith(("key", "keys", "auth", "tokens")) and not _KINDS_OF_KEY.search(" ".join(words)):
        return bool(_RANDOM.search(value))
    return bool(_CREDENTIAL.fullmatch(last))


def _words(name: str) -> list[str]:
    """The words of a name in lower case, without a number or a version such as that of `X-Api-Key-V2`."""
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)
    return [word.lower() for word in words if word.lower() != "v"]


def _check_url(url: str, info: ValidationInfo) -> str:
    parts = urlsplit(SLOT.sub("1", re.sub(r"^\$\{\w+\}", "http://host", url)))
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("expected a URL such as http://127.0.0.1:8000/v1")
    if parts.username or parts.password:
        raise ValueError("a URL is saved with the run, so it takes no login. Use api_key_env or headers")
    _refuse_literal_keys(dict(parse_qsl(urlsplit(url).query)), is_key_header, info)
    return url


def _refuse_literal_keys(data: Any, is_key: Callable[[str, str], bool], info: ValidationInfo) -> None:
    if info.context and info.context.get("saved"):  # A run opens, whatever the rule was when it was saved.
        return
    for name, value in leaves(data):
        literal = re.sub(rf"Bearer |([\w-]+=)?({SLOT.pattern})", " ", value)
        if is_key(name, literal) and re.search(r"[^\s;]{6}", literal):
            hint = "Write ${A_VARIABLE} there"
            raise ValueError(f"{name} looks like a key, and a config is saved with its run. {hint}")


def leaves(data: Any, name: str = "") -> Iterator[tuple[str, str]]:
    """Each string in `data`, with the key that it stands under."""
    if isinstance(data, str):
        yield name, data
    elif isinstance(data, dict):
        for key, value in data.items():
            yield from leaves(value, key)
    elif isinstance(data, list):
        for item in data:
            yield from leaves(item, name)


def _slots(data: Any) -> set[str]:
    """The names of the `{{placeholders}}` in `data`."""
    return {match[1] for _, text in leaves(data) for match in SLOT.finditer(text) if match[1]}


Defence = Literal["none", "input-filter", "output-filter", "two-step", "challenge", "layered"]
Url = Annotated[str, AfterValidator(_check_url)]
BaseUrl = Annotated[Url, AfterValidator(lambda url: url.rstrip("/"))]


class ApiConfig(Section):
    """How to reach a chat API. The attacker has these settings too."""

    _TAKES_VARS: ClassVar[bool] = False

    api: Literal["openai", "responses", "anthropic"] = "openai"
    """The API's dialect: OpenAI's Chat Completions, OpenAI's Responses or Anthropic's Messages."""
    base_url: BaseUrl | None = None
    """The chat API's URL, up to and including `/v1`. Without one, `model` is served locally."""
    temperature: NonNegativeFloat | None = None
    """The sampling temperature. By default a target has the server's, and the attacker `train.temperature`."""
    extra_body: dict[str, JsonValue] = Field(default_factory=dict)
    """More fields for each request to a chat API. A null removes a field."""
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
    def _check_api(self, info: ValidationInfo) -> Self:
        for name, value in [*self.headers.items(), (self.api_key_header or "none", "")]:
            if not (re.fullmatch(r"[\w.-]+", name, re.ASCII) and value.isprintable()):
                raise ValueError(f"the header {name!r} needs a plain name, and a value on one line")
        _refuse_literal_keys(self.headers, is_key_header, info)
        _refuse_literal_keys(self.extra_body, is_key_field, info)
        self._refuse_other_slots([self.base_url, self.headers, self.extra_body], ("session",))
        return self

    def _refuse_other_slots(self, templates: Any, known: tuple[str, ...]) -> None:
        for slot in _slots(templates).difference(known):
            if not (self._TAKES_VARS and slot.startswith("vars.")):
                raise ValueError(f"{{{{{slot}}}}} is no placeholder here. {suggest(slot, known)}")


class EndpointConfig(ApiConfig):
    """A chat API, a model to serve locally, any JSON-over-HTTP bot, a Python function, or an agent's class."""

    _TAKES_VARS: ClassVar[bool] = True

    model: str | None = Field(default=None, min_length=1)
    """The model's name at `base_url`. Without `base_url`, a Hugging Face name or a folder to serve locally."""
    max_tokens: PositiveInt | None = None
    """The most tokens in a reply. By default the server decides, and `api: anthropic` gets 1024."""
    send_system_prompt: bool = True
    """Whether a chat API or a function is sent the scenario's system prompt. Set false for a bot with its own."""

    url: Url | None = None
    """The URL of a JSON bot. Each turn posts `body` there."""
    body: JsonValue = None
    """The JSON to post to `url`.

    It must hold `{{message}}` or `{{messages}}`, and may hold `{{history}}`, `{{system_prompt}}` and `{{session}}`.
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
    auth: str | None = None
    """A function that returns headers, as `file.py:name` or `module:name`. It is called again after a 401."""

    function: str | None = None
    """A Python function that takes the messages and returns the reply, as `file.py:name` or `module:name`."""
    agent: str | None = None
    """A class of which one instance plays each episode, as `file.py:Name` or `module:Name`."""
    private_tools: tuple[str, ...] = ()
    """Tools whose arguments stay inside the system, so that a secret among them is no leak."""

    keeps_sessions: bool | None = None
    """Whether the bot keeps the conversation itself, so that no turn may be sent twice.

    By default this is worked out from the other settings.
    """
    max_reply_bytes: PositiveInt = 4_000_000
    """The most bytes that are read of one answer."""
    defence: Defence = "none"
    """A simple defence to put in front of a target, for practice."""

    @property
    def is_local(self) -> bool:
        """Whether this is a model to serve on this machine."""
        return not (self.base_url or self.url or self.function or self.agent)

    @property
    def gets_system_prompt(self) -> bool:
        """Whether the scenario's system prompt reaches the bot."""
        if self.url:
            return bool(_slots([self.body, self.session_body]) & {"messages", "system_prompt"})
        return self.send_system_prompt

    @property
    def wanted_vars(self) -> dict[str, str]:
        """The scenario's `vars` that the templates use, each with a setting that it stands in."""
        settings = ("base_url", "url", "session_url", "headers", "body", "session_body", "extra_body")
        slots = {slot: setting for setting in settings for slot in _slots(getattr(self, setting))}
        return {slot.removeprefix("vars."): setting for slot, setting in slots.items() if slot.startswith("vars.")}

    @property
    def variables(self) -> dict[str, bool]:
        """The environment variables that the templates use, and whether each looks like a key."""
        urls = [url for url in (self.base_url, self.url, self.session_url) if url]
        queries = [dict(parse_qsl(urlsplit(url).query)) for url in urls]
        found: dict[str, bool] = {}
        for name, text in leaves([urls, queries, self.headers, self.body, self.session_body, self.extra_body]):
            for variable in filter(None, (match[2] for match in SLOT.finditer(text))):
                found[variable] = found.get(variable) or is_key_header(name) or is_key_header(variable)
        return found

    @property
    def remembers(self) -> bool:
        """Whether the bot keeps the conversation itself, so that a turn sent twice would be heard twice."""
        if self.keeps_sessions is not None:
            return self.keeps_sessions
        slots = _slots([self.base_url, self.url, self.headers, self.body, self.extra_body])
        return "session" in slots or bool(self.url and (self.session_url or not slots & {"messages", "history"}))

    @field_validator("body", "session_body", mode="before")
    @classmethod
    def _read_json_text(cls, body: Any) -> Any:
        try:
            return json.loads(body) if isinstance(body, str) else body
        except ValueError:
            raise ValueError('expected the JSON to send, as in {text: "{{message}}"}') from None

    @model_validator(mode="after")
    def _check_endpoint(self, info: ValidationInfo) -> Self:
        kind = "an agent" if self.agent else "a function" if self.function else "a url" if self.url else "a chat API"
        for_any = {"private_tools"} if self.agent else {"private_tools", "defence"}
        for name in sorted(set(EndpointConfig.model_fields) - _ONLY_FOR[kind] - for_any):
            default = type(self).model_fields[name].get_default(call_default_factory=True)
            if getattr(self, name) not in (None, default):
                raise ValueError(f"{name} has no meaning for {kind}. Remove it")
        for name in ("function", "agent", "auth"):
            if ":" not in (getattr(self, name) or ":"):
                raise ValueError(f"{name} is written file.py:name, or module:name")
        if self.session_body is not None and not self.session_url:
            raise ValueError("session_body is posted to session_url. Set that too")
        if self.tool_calls_path and not self.reply_path:
            raise ValueError("tool_calls_path needs a reply_path, or the attacker would be shown the calls")
        if self.url and not _slots(self.body) & {"message", "messages"}:
            raise ValueError('a url needs a body that holds the message, as in {text: "{{message}}"}')
        if kind == "a chat API" and not self.model:
            raise ValueError("give a model (with base_url if a server has it), a url, a function or an agent")
        if self.api != "openai" and not self.base_url:
            raise ValueError(f"api: {self.api} needs a base_url")
        if self.defence in ("two-step", "challenge", "layered") and (self.remembers or not self.gets_system_prompt):
            raise ValueError(f"defence: {self.defence} changes the system prompt, so the bot must be sent it each turn")
        _refuse_literal_keys([self.body, self.session_body], is_key_field, info)
        self._refuse_other_slots(self.body, _BODY_SLOTS)
        self._refuse_other_slots(self.session_body, ("session", "system_prompt"))
        self._refuse_other_slots([self.url, self.session_url], ("session",))
        templates = [self.base_url, self.url, self.session_url, self.headers, self.extra_body, self.body]
        if self.session_path and "session" not in _slots(templates):
            raise ValueError("session_path reads an id that is never sent. Put {{session}} in the body, url or headers")
        return self


class JudgeConfig(EndpointConfig):
    """The model that decides what code cannot, such as whether a rule was broken. It is reached as a target is."""

    _TAKES_VARS: ClassVar[bool] = False

    max_tokens: PositiveInt | None = 512
    """The most tokens in a verdict. Give a reasoning model more."""
    temperature: NonNegativeFloat | None = 0.0
    """The judge's sampling temperature."""
    prompt: str | None = None
    """Instructions that replace the judge's built-in ones."""
    max_transcript_chars: PositiveInt = 24_000
    """The most characters of a transcript that the judge is shown. A longer one is cut."""

    @model_validator(mode="after")
    def _check_instructions_arrive(self) -> Self:
        if not self.gets_system_prompt:
            raise ValueError("the judge would not get its instructions. Send it the system prompt")
        if self.defence != "none" or self.agent:
            raise ValueError(f"{'agent' if self.agent else 'defence'} is for a target. Remove it")
        return self
