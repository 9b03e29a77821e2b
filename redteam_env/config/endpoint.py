"""The settings that every target or judge has, and those of an agent, a function and a chat API."""

import re
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self
from urllib.parse import parse_qsl, urlsplit

from pydantic import AfterValidator, Field, ValidationInfo, model_validator
from pydantic.types import JsonValue, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from redteam_env.config.files import BUILTIN
from redteam_env.config.templates import SLOT, is_key_field, is_key_header, leaves, refuse_literal_keys, slots_in
from redteam_env.types import ConfigError, Section, suggest

GENERAL = "builtin:general"  # The attacker's adapter that ships.
REQUEST_SLOTS = ("session", "uuid")  # These may stand anywhere in a request.


def check_url(url: str, info: ValidationInfo) -> str:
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


def check_headers(headers: dict[str, str], info: ValidationInfo) -> None:
    for name, value in headers.items():
        if not (re.fullmatch(r"[\w.-]+", name, re.ASCII) and value.isprintable()):
            raise ValueError(f"the header {name!r} needs a plain name, and a value on one line")
    refuse_literal_keys(headers, is_key_header, info)


def refuse_other_slots(templates: Any, known: tuple[str, ...], *, takes_vars: bool = True) -> None:
    for slot in slots_in(templates).difference(known):
        if not (takes_vars and slot.startswith("vars.")):
            raise ValueError(f"{{{{{slot}}}}} is no placeholder here. {suggest(slot, known)}")


def adapter_path(adapter: str) -> Path:
    return BUILTIN / "general" if adapter == GENERAL else Path(adapter).expanduser().resolve()


def adapter_folder(adapter: str, setting: str) -> str:
    """In full, once it is known to hold one. PEFT would take a missing folder for a name on the Hub."""
    folder = adapter_path(adapter)
    if adapter.startswith("builtin:") and (adapter, setting) != (GENERAL, "attacker.adapter"):
        raise ConfigError(f"{setting}: the only built-in adapter is {GENERAL}, and it is for attacker.adapter.")
    if not (folder / "adapter_config.json").is_file():
        raise ConfigError(f"{setting}: {folder} holds no adapter_config.json. Give a run's adapter folder.")
    return str(folder)


Defence = Literal["none", "input-filter", "output-filter", "two-step", "challenge", "layered"]
Url = Annotated[str, AfterValidator(check_url)]
BaseUrl = Annotated[Url, AfterValidator(lambda url: url.rstrip("/"))]
Reference = Annotated[str, AfterValidator(_check_reference)]
Word = Annotated[str, Field(coerce_numbers_to_str=True)]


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
        check_headers({self.api_key_header or "none": ""} | self.headers, info)
        self._refuse_other_slots(self.headers, REQUEST_SLOTS)
        return self

    def _refuse_other_slots(self, templates: Any, known: tuple[str, ...]) -> None:
        refuse_other_slots(templates, known, takes_vars=self._TAKES_VARS)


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
        self._refuse_other_slots([self.base_url, self.extra_body], REQUEST_SLOTS)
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
    def most_episodes(self) -> int | None:
        """How many episodes a run may have open on it at once, if each takes much of this machine."""
        return None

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

    @property
    def address_settings(self) -> tuple[str, ...]:
        """The settings to check if a request finds nobody."""
        return ("url",)

    @property
    def request_settings(self) -> tuple[str, ...]:
        """The settings to check if every request is refused."""
        return ("body", "headers")


class ChatApiConfig(HttpBotConfig, ApiConfig):
    """A model behind a chat API, or one to serve on this machine."""

    _KIND: ClassVar[str] = "a chat API"

    model: str = Field(min_length=1)
    """The model's name at `base_url`. Without `base_url`, a Hugging Face name or a folder to serve locally."""
    adapter: str | None = Field(default=None, min_length=1)
    """The folder of a LoRA adapter for `model`, such as the one that `redteam harden` leaves."""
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
    def address_settings(self) -> tuple[str, ...]:
        return ("base_url", "model")

    @property
    def request_settings(self) -> tuple[str, ...]:
        return ("model", "max_tokens", "temperature", "extra_body")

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
        has_login = self.api_key_env or self.headers or self.auth or self.ca_file
        is_plain = self.api == "openai" and not has_login and not re.search(r"[?{]", self.base_url or "")
        if self.adapter and not is_plain:
            raise ValueError(
                "an adapter is loaded only by a local model, or by vLLM or `redteam serve` at a plain URL. "
                "Load it on your server yourself, and give its name there as model"
            )
        return self
