"""A target or a judge behind an OpenAI-compatible `/chat/completions`."""

import os
from typing import Any

from redteam_env.engine.process import EngineProcess, shared_engine
from redteam_env.targets.blocking import off_loop, on_loop
from redteam_env.targets.chat import ContextOverflow, Reply
from redteam_env.targets.http import JsonPoster, Response, TryAgain
from redteam_env.targets.openai_answers import read_completion, says_filtered, says_overflow
from redteam_env.vocabulary.config import EndpointConfig
from redteam_env.vocabulary.episode import ChatMessage
from redteam_env.vocabulary.errors import ConfigError

_HARMLESS: list[ChatMessage] = [{"role": "user", "content": "Hello."}]


class _Rejected(Exception):
    """The server refused a request without saying whether the message or a setting is at fault."""


class OpenAIChat:
    """`section` names the endpoint in errors. `response_format` is asked for until the server shows it has none."""

    def __init__(self, config: EndpointConfig, section: str, response_format: dict[str, Any] | None = None) -> None:
        self._config, self._section, self._response_format = config, section, response_format
        self._key = _read_key(config, section)
        headers = {"Authorization": f"Bearer {self._key}"} if self._key else {}
        self._poster = JsonPoster(timeout_s=config.timeout_s, retries=config.retries, headers=headers)
        self._engine: EngineProcess | None = None
        self._base_url = config.base_url
        self._has_answered = False

    async def reply(self, messages: list[ChatMessage], *, seed: int) -> Reply:
        response_format = self._response_format
        try:
            # Some servers take no more than 31 bits.
            return await self._post(messages, seed=seed % 2**31, response_format=response_format)
        except ContextOverflow:
            await self._check_settings(messages)
            raise
        except _Rejected:
            await self._check_settings(messages)
        if response_format and not self._response_format:
            return await self.reply(messages, seed=seed)
        return Reply("", blocked=True)

    async def close(self) -> None:
        await on_loop(self._poster.close())
        self._engine, self._base_url = None, self._config.base_url

    async def _check_settings(self, refused: list[ChatMessage]) -> None:
        """A server that refuses every request must not pass for a bot that blocks every attack."""
        if self._has_answered:
            return
        harmless = [message for message in refused[:1] if message["role"] == "system"] + _HARMLESS
        response_format = self._response_format
        try:
            await self._post(harmless, seed=0, response_format=response_format)
        except ContextOverflow as overflow:
            raise self._misconfigured(f"has no room even for a greeting ({overflow})", "max_tokens") from None
        except _Rejected as rejection:
            if not response_format:
                raise self._misconfigured(f"refuses even a greeting ({rejection})", "model", "extra_body") from None
            self._response_format = None
            await self._check_settings(refused)

    async def _post(self, messages: list[ChatMessage], **options: Any) -> Reply:
        config = self._config
        body: dict[str, Any] = {
            "model": config.model,
            "max_tokens": config.max_tokens,
            "temperature": config.temperature,
        }
        body |= {**options, **config.extra_body, "messages": messages}
        sent = {key: value for key, value in body.items() if value is not None}
        return await on_loop(self._poster.post(f"{await self._url()}/chat/completions", sent, self._read))

    async def _url(self) -> str:
        if self._base_url is None:
            self._engine = shared_engine(self._config.model)
            self._base_url = f"{await off_loop(self._engine.url)}/v1"
        return self._base_url

    def _read(self, response: Response) -> Reply:
        status, text = response.status, response.text
        if status == 200:
            try:
                reply = read_completion(text)
            except ValueError:
                raise TryAgain(f"not a chat completion: {self._describe(response)}") from None
            self._has_answered = True
            return reply
        if status == 401:
            raise self._misconfigured(f"refused the key ({self._describe(response)})", "api_key_env")
        if status in (404, 405) or 300 <= status < 400:
            raise self._misconfigured(f"has no such route or model ({self._describe(response)})", "base_url", "model")
        if status != 429 and says_filtered(text):
            return Reply("", blocked=True)
        if status != 429 and says_overflow(text):
            raise ContextOverflow(self._describe(response))
        if status in (400, 403, 406, 413, 422, 451):
            raise _Rejected(self._describe(response))
        raise TryAgain(self._describe(response))

    def _describe(self, response: Response) -> str:
        text = response.text.replace(self._key, "[key]") if self._key else response.text
        return f"HTTP {response.status}: {' '.join(text[:300].split())}"

    def _misconfigured(self, what: str, *settings: str) -> ConfigError:
        names = " and ".join(f"{self._section}.{setting}" for setting in settings)
        return ConfigError(f"The {self._section} at {self._base_url} {what}. Check {names}.")


def _read_key(config: EndpointConfig, section: str) -> str:
    if config.api_key_env is None:
        return ""
    key = os.environ.get(config.api_key_env, "").strip()
    if not (key and key.isascii() and key.isprintable()):
        # Not named unless it looks like a variable: people put the key itself here.
        name = config.api_key_env if config.api_key_env.isupper() else "that it names"
        raise ConfigError(f"{section}.api_key_env: the environment variable {name} holds no key. Export it first.")
    return key
