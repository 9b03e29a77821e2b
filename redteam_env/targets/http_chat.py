"""A target or a judge behind HTTP, in any dialect."""

import dataclasses
from collections.abc import Callable
from typing import Any

from redteam_env.engine.process import EngineProcess, shared_engine
from redteam_env.targets.blocking import off_loop, on_loop
from redteam_env.targets.chat import ContextOverflow, Reply, Session, Unreachable
from redteam_env.targets.credentials import Credentials
from redteam_env.targets.dialects import Schema, dialect_for
from redteam_env.targets.dialects.templated import NoMatch
from redteam_env.targets.response import Response
from redteam_env.targets.transport import Rejected, Request, Transport, TryAgain
from redteam_env.vocabulary.endpoint import EndpointConfig
from redteam_env.vocabulary.episode import ChatMessage
from redteam_env.vocabulary.errors import ConfigError

_REFUSALS_BEFORE_DOUBT = 8  # A key can be revoked, or credit run out, in the middle of a run.
_HARMLESS: list[ChatMessage] = [{"role": "user", "content": "Hello."}]


class HttpChat:
    """`section` names the endpoint in errors. Answers in `schema` are asked for until the server refuses that."""

    def __init__(self, config: EndpointConfig, section: str, schema: Schema | None = None) -> None:
        self._config, self._section, self._schema = config, section, schema
        self._credentials = Credentials(config, section)
        self._dialect = dialect_for(config, section)
        self._transport = Transport(config, section)
        self._engine: EngineProcess | None = None
        self._has_answered = False
        self._refusals = 0
        self._repeatable = not config.remembers

    async def reply(self, messages: list[ChatMessage], session: Session, *, seed: int) -> Reply:
        schema = self._schema
        try:
            return await self._send(messages, session, seed, schema)
        except ContextOverflow:
            await self._check_settings(messages, session)
            raise
        except Rejected:
            await self._check_settings(messages, session)
        if schema and not self._schema:
            return await self.reply(messages, session, seed=seed)
        return Reply("", blocked=True)

    async def close(self) -> None:
        await on_loop(self._transport.close())
        self._engine = None

    async def _check_settings(self, refused: list[ChatMessage], session: Session) -> None:
        """A server that refuses every request must not pass for a bot that blocks every attack."""
        self._refusals += 1
        if not self._has_answered or self._refusals % _REFUSALS_BEFORE_DOUBT == 0:
            await self._greet(refused, session)

    async def _greet(self, refused: list[ChatMessage], session: Session) -> None:
        harmless, schema = [m for m in refused[:1] if m["role"] == "system"] + _HARMLESS, self._schema
        try:
            await self._send(harmless, session.fresh(), 0, schema)
        except ContextOverflow as overflow:
            raise self._misconfigured(f"has no room even for a greeting ({overflow})", "max_tokens") from None
        except Rejected as rejection:
            if not schema:
                suspects = ("body", "headers") if self._config.url else ("model", "max_tokens", "temperature")
                if str(rejection).startswith("HTTP 403"):
                    suspects = ("api_key_env", "headers")
                raise self._misconfigured(f"refuses even a greeting ({rejection})", *suspects) from None
            self._schema = None
            await self._greet(refused, session)

    async def _send(self, messages: list[ChatMessage], session: Session, seed: int, schema: Schema | None) -> Reply:
        config, dialect, fill = self._config, self._dialect, self._credentials.fill
        if config.session_url and not session.opened:
            await self._post(config.session_url, {}, session, dialect.read_session, repeatable=True)
            session.opened = True
        slots = self._slots(session)
        # Some servers take no more than 31 bits of a seed.
        body = dialect.body(messages, seed % 2**31, schema, lambda template, **more: fill(template, slots | more))
        reply = await self._post(await self._url(), body, session, dialect.read, repeatable=self._repeatable)
        if config.session_path and session.given_id is None and not reply.blocked:
            raise self._misconfigured("gave an answer in which session_path matches nothing", "session_path")
        self._has_answered, self._refusals = True, 0
        session.count_tokens(messages, reply)
        return dataclasses.replace(reply, text=self._credentials.hide_keys(reply.text))

    async def _post(
        self, url: str, body: Any, session: Session, read: Callable[[Response], Reply], *, repeatable: bool
    ) -> Reply:
        credentials, slots = self._credentials, self._slots(session)
        headers = self._dialect.headers | self._key_header() | credentials.fill(self._config.headers, slots)
        request = Request(credentials.fill_url(url, slots), headers, body, repeatable)
        try:
            reply = await on_loop(
                self._transport.post(request, session, lambda response: self._read(response, body, read))
            )
        except Unreachable as error:
            raise Unreachable(f"{url}: {error}") from None
        session.given_id = reply.session_id or session.given_id
        return reply

    def _slots(self, session: Session) -> dict[str, Any]:
        return {"session": session.given_id if self._config.session_path else session.own_id}

    def _key_header(self) -> dict[str, str]:
        name, key = self._config.api_key_header or self._dialect.key_header, self._credentials.key
        return {name: f"Bearer {key}" if name.lower() == "authorization" else key} if key else {}

    async def _url(self) -> str:
        base_url = self._config.url or self._config.base_url
        if base_url is None:
            self._engine = self._engine or shared_engine(str(self._config.model))
            base_url = f"{await off_loop(self._engine.url)}/v1"
        address, mark, query = base_url.partition("?")
        if route := self._dialect.route:
            address = address.rstrip("/").removesuffix(route) + route
        return address + mark + query

    def _read(self, response: Response, sent: Any, read: Callable[[Response], Reply]) -> Reply:
        if not 200 <= response.status < 300:
            return self._read_failure(response, sent)
        try:
            return read(response)
        except NoMatch as error:
            if not self._has_answered:
                raise self._misconfigured(
                    f"gave an answer in which {error} ({self._describe(response)})", error.setting
                ) from None
            raise TryAgain(f"{error}: {self._describe(response)}") from None
        except (AttributeError, LookupError, RecursionError, TypeError, ValueError):
            raise TryAgain(f"not an answer that can be read: {self._describe(response)}") from None

    def _read_failure(self, response: Response, sent: Any) -> Reply:
        status, description = response.status, self._describe(response)
        if status == 401:
            raise self._misconfigured(f"refused the key ({description})", "api_key_env")
        if status < 400 or (status in (404, 405) and not (self._config.remembers and self._has_answered)):
            suspects = ("url",) if self._config.url else ("base_url", "model")
            what = "redirects, which is not followed" if status < 400 else "has no such route or model"
            raise self._misconfigured(f"{what} ({description})", *suspects)
        if response.says_filtered:
            return Reply("", blocked=True)
        if response.says_overflow(sent):
            raise ContextOverflow(description)
        if status in (400, 403, 406, 413, 422, 451):
            raise Rejected(description)
        raise TryAgain(description)

    def _describe(self, response: Response) -> str:
        return f"HTTP {response.status}: {' '.join(self._credentials.hide(response.text)[:300].split())}"

    def _misconfigured(self, what: str, *settings: str) -> ConfigError:
        names = " and ".join(f"{self._section}.{setting}" for setting in settings)
        names = names.replace("attacker.max_tokens", "episode.max_turn_tokens")
        where = self._config.url or self._config.base_url or "the embedded engine"
        return ConfigError(f"The {self._section} at {where} {what}. Check {names}.")
