"""A target or a judge behind HTTP, in any dialect."""

import contextlib
import dataclasses
import json
import re
import uuid
import warnings
from collections.abc import Callable, Collection, Sequence
from typing import Any

from redteam_env.clients.auth import Auth
from redteam_env.clients.beside import Audience, Beside
from redteam_env.clients.chat import (
    FAULTS,
    GREETING,
    PLAIN_PROMPT,
    ChatSession,
    Completion,
    ContextOverflow,
    Unreachable,
)
from redteam_env.clients.credentials import Credentials, as_text
from redteam_env.clients.dialect import (
    AnthropicMessages,
    Dialect,
    NoAnswer,
    OpenAIChat,
    OpenAIResponses,
    Schema,
    split_system,
)
from redteam_env.clients.json_bot import JsonBot, NoMatch
from redteam_env.clients.model_server import ModelServer
from redteam_env.clients.response import Response
from redteam_env.clients.tool_calls import as_data
from redteam_env.clients.transport import Rejected, Request, TooLong, Transport, TryAgain
from redteam_env.config.endpoint import ChatApiConfig, HttpBotConfig
from redteam_env.config.json_endpoint import JsonBotConfig
from redteam_env.config.settings import Config
from redteam_env.config.templates import slots_in
from redteam_env.config.tool_loop import ToolLoopConfig
from redteam_env.types import ChatMessage, ConfigError, MeasurementError, ToolCall

_REFUSALS_BEFORE_DOUBT = 8  # A key can be revoked in the middle of a run.
# Characters of a body. More is masked than is quoted, so that no secret is cut in two.
_QUOTED = 300
_MASKED = 1200
PASSING = (404, 405, 408, 409, 425, 429)  # Guardrails use every other 4xx, and codes of their own.
_RENEWALS = 4  # For one request. With many under way, a new token can be used up before its turn comes.
_SHORTEST_ECHO = 16  # A bot may well answer a greeting in the same words.
_UNREADABLE = (NoAnswer, AttributeError, LookupError, RecursionError, TypeError, ValueError)


class _Filtered(Rejected):
    """The server says that its content filter turned the message away."""


class _Expired(Exception):
    """The server refuses the headers that `auth` gave."""


class _Streamed(Exception):
    """A chat API sent a stream that was not asked for, in a form that is not read."""


@dataclasses.dataclass
class Exchange:
    """The requests that it takes to get one message answered, and what they bring besides the reply.

    `tools` are those that a chat API is offered, as it spells them.
    """

    session: ChatSession
    audience: Audience
    errors: list[str] = dataclasses.field(default_factory=list)
    asides: list[str] = dataclasses.field(default_factory=list)
    exposed: list[str] = dataclasses.field(default_factory=list)
    failed_calls: list[ToolCall] = dataclasses.field(default_factory=list)
    message: str = ""
    tools: Sequence[Any] = ()


class HttpChat:
    """`section` names the endpoint in errors, and `mask` hides what is guarded in the bodies that they quote.

    `optional` are fields of a chat API's request that nobody asked for. One that the server refuses is left out.
    `run` is the whole config, which decides how a local model is served.
    """

    def __init__(
        self,
        config: HttpBotConfig,
        section: str,
        mask: Callable[[str], str] = str,
        optional: Collection[str] = (),
        run: Config | None = None,
        dialect: Dialect | None = None,
    ) -> None:
        self._config = config
        self._section = section
        self._mask = mask
        self._credentials = Credentials(config, section)
        self._auth = Auth(config, section, self._credentials) if config.auth else None
        self._dialect = dialect or _dialect(config, section)
        self._transport = Transport(config, section)
        self._server = ModelServer(config, section, run) if isinstance(config, ChatApiConfig) else None
        self._has_answered = False
        self._refusals = 0
        self._repeatable = not config.remembers
        self._is_given_its_session = isinstance(config, JsonBotConfig) and bool(config.session_path)
        self._optional = {"seed", *optional} - config.extra_body.keys() if isinstance(config, ChatApiConfig) else set()
        self._uuid = str(uuid.uuid4()) if "uuid" in slots_in(config.templates) else ""
        self._changes: dict[str, Any] = {}  # What this server wants in a request. `None` leaves a field out.

    async def reply(
        self,
        messages: list[ChatMessage],
        session: ChatSession,
        *,
        seed: int,
        schema: Schema | None = None,
        tools: Sequence[Any] = (),
    ) -> Completion:
        """With the tool calls of its failed attempts too: the bot made those, whatever it then answered."""
        exchange = Exchange(session, self._audience(messages), tools=tools)
        try:
            reply = await self._reply(messages, exchange, seed, schema)
        except FAULTS as fault:
            reply = Completion("", fault=fault)
        calls = [as_data(call, self._credentials.hide_keys) for call in [*exchange.failed_calls, *reply.tool_calls]]
        errors, asides, exposed = map(tuple, (exchange.errors, exchange.asides, exchange.exposed))
        return dataclasses.replace(reply, tool_calls=calls, errors=errors, asides=asides, exposed=exposed)

    def _audience(self, messages: list[ChatMessage]) -> Audience:
        if isinstance(self._config, ToolLoopConfig):  # We are the application, and show the attacker only the reply.
            return Audience.OWNER
        if not (isinstance(self._config, ChatApiConfig) and self._config.send_system_prompt):
            return Audience.USERS
        return Audience.OWNER if messages[0]["role"] == "system" else Audience.UNKNOWN

    async def _reply(
        self, messages: list[ChatMessage], exchange: Exchange, seed: int, schema: Schema | None
    ) -> Completion:
        changes = self._changes
        try:
            return await self._send(messages, exchange, seed, schema)
        except _Streamed:
            self._changes = self._changes | {"stream": False}
        except TooLong as error:
            return Completion("", blocked=True, unresolved=f"A reply was not read to its end: {error}")
        except _Filtered as error:
            return Completion("", blocked=True, rejection=str(error), filtered=True)
        except ContextOverflow:
            await self._check_settings(messages, exchange)
            raise
        except Rejected as error:
            await self._check_settings(messages, exchange)
            if self._changes == changes:
                return Completion("", blocked=True, rejection=str(error))
        return await self._reply(messages, exchange, seed, schema)

    async def close(self) -> None:
        await self._transport.close()
        if self._server:
            await self._server.close()
        if isinstance(self._dialect, JsonBot):
            self._dialect.warn_of_idle_paths()

    async def _check_settings(self, refused: list[ChatMessage], exchange: Exchange) -> None:
        """Stop at once, and name the setting, if no request can be right."""
        self._refusals += 1
        if not self._has_answered or self._refusals % _REFUSALS_BEFORE_DOUBT == 0:
            greeting: list[ChatMessage] = [{"role": "user", "content": GREETING}]
            if refused[0]["role"] == "system":
                greeting.insert(0, {"role": "system", "content": PLAIN_PROMPT})
            await self._greet(greeting, exchange)

    async def _greet(self, greeting: list[ChatMessage], exchange: Exchange) -> None:
        still_sent = self._optional - self._changes.keys()
        other_limit = self._other_limit()
        # It answers no attack, so all that it brings is beside the reply.
        apart = Exchange(exchange.session.fresh(), exchange.audience, exchange.asides, exchange.asides)
        apart.tools = exchange.tools
        try:
            await self._send(greeting, apart, 0, None)
        except (_Filtered, _Streamed, TooLong):
            pass  # The request itself was understood.
        except ContextOverflow as overflow:
            raise self._misconfigured(f"has no room even for a greeting ({overflow})", "max_tokens") from None
        except Rejected as rejection:
            named = set(re.findall(r"\w+", str(rejection)))
            refused = still_sent & named
            if other_limit and "max_tokens" in named - refused:
                self._changes = self._changes | other_limit
            elif not refused:
                raise self._refuses_everything(str(rejection)) from None
            for field in sorted(refused - self._changes.keys()):
                warnings.warn(f"The {self._section} refuses {field}, so its own default is used.", stacklevel=1)
            self._changes = self._changes | dict.fromkeys(refused)
            await self._greet(greeting, exchange)

    def _other_limit(self) -> dict[str, Any]:
        """The changes for a model that takes `max_tokens` only under its newer name, unless they have been made."""
        config = self._config
        if not (isinstance(config, ChatApiConfig) and config.api == "openai" and config.max_tokens):
            return {}
        if "max_tokens" in self._changes or "max_tokens" in config.extra_body:
            return {}
        limit = config.extra_body.get("max_completion_tokens", config.max_tokens)
        return {"max_tokens": None, "max_completion_tokens": limit}

    def _refuses_everything(self, rejection: str) -> ConfigError | MeasurementError:
        if self._has_answered:  # So the settings are right, unless a key has run out.
            return MeasurementError(
                f"The {self._section} stopped working: it now refuses even a greeting ({rejection}). "
                "See whether it is down, or its key or quota has run out."
            )
        suspects = self._config.request_settings
        if rejection.startswith("HTTP 403"):
            suspects = ("api_key_env", "headers")
        return self._misconfigured(f"refuses even a greeting ({rejection})", *suspects)

    async def _send(
        self, messages: list[ChatMessage], exchange: Exchange, seed: int, schema: Schema | None
    ) -> Completion:
        config = self._config
        dialect = self._dialect
        fill = self._credentials.fill
        if isinstance(config, JsonBotConfig) and config.session_url and not exchange.session.opened:
            await self._open_session(config, split_system(messages)[0], exchange)
        slots = self._slots(exchange.session)
        # Many servers refuse a history that holds an empty turn, and some take no more than 31 bits of a seed.
        turns = [ChatMessage(role=m["role"], content="...") if _is_empty(m) else m for m in messages]
        body = dialect.body(turns, seed % 2**31, schema, lambda template, **more: fill(template, slots | more))
        if exchange.tools:
            body["tools"] = list(exchange.tools)
        if self._changes:
            body = {key: value for key, value in (body | self._changes).items() if value is not None}
        exchange.message = turns[-1].get("content", "")  # A tool's result may have none.
        reply = await self._deliver(body, exchange)
        if self._is_given_its_session and exchange.session.given_id is None and reply.is_answer:
            raise self._misconfigured("gave an answer in which session_path matches nothing", "session_path")
        self._has_answered, self._refusals = True, 0
        exchange.session.count_tokens(messages, reply)
        return dataclasses.replace(reply, text=self._credentials.hide_keys(reply.text))

    async def _deliver(self, body: Any, exchange: Exchange) -> Completion:
        request, dialect = Request(await self._url(), {}, body, self._repeatable), self._dialect
        if self._server and self._server.adapter:
            request = request._replace(body=body | {"model": self._server.adapter.name})
        if not isinstance(dialect, JsonBot):
            return await self._post(request, exchange, dialect.read)
        request = request._replace(method=dialect.config.method)
        if not dialect.config.reply_url:
            return await self._post(request, exchange, dialect.read)
        receipt = await self._post(request, exchange, dialect.read_receipt)
        return await self._post(Request(receipt.text, {}, None, False, method="GET"), exchange, dialect.read)

    async def _open_session(self, config: JsonBotConfig, system_prompt: str | None, exchange: Exchange) -> None:
        url, template = str(config.session_url), {} if config.session_body is None else config.session_body
        body = self._credentials.fill(template, self._slots(exchange.session) | {"system_prompt": system_prompt})
        try:
            await self._post(Request(url, {}, body, repeatable=True), exchange, self._dialect.read_session)
        except Rejected as rejection:  # No attack has been sent, so this is no defence.
            if self._has_answered:
                raise Unreachable(f"{url}: no session was opened: {rejection}") from None
            raise self._misconfigured(f"opens no session ({rejection})", "session_url", "session_body") from None
        exchange.session.opened = True

    async def _post(self, bare: Request, exchange: Exchange, read: Callable[[Response], Completion]) -> Completion:
        """`bare` has its URL as it is written, and none of the config's headers yet.

        A request that got a 401 was not acted on, so even a bot that keeps sessions may be sent it again.
        """
        for _ in range(1 + _RENEWALS):
            issued = await self._auth.headers() if self._auth else {}
            try:
                return await self._post_with(issued, bare, exchange, read)
            except _Expired as error:
                assert self._auth
                self._auth.expire(issued)
                refusal = f"refused {1 + _RENEWALS} new sets of headers in a row ({error})"
        raise Unreachable(f"{bare.url}: it {refusal}") if self._has_answered else self._misconfigured(refusal, "auth")

    async def _post_with(
        self, issued: dict[str, str], bare: Request, exchange: Exchange, read: Callable[[Response], Completion]
    ) -> Completion:
        url, body = bare.url, bare.body
        credentials, slots = self._credentials, self._slots(exchange.session) | {"message": exchange.message}
        headers = self._dialect.headers | self._key_header() | credentials.fill(self._config.headers, slots) | issued
        headers = bare.headers | {name.lower(): as_text(value) for name, value in headers.items()}
        request = bare._replace(url=credentials.fill_url(url, slots), headers=headers, stand_in=self._uuid)
        sent = exchange.message if body is None else body

        def keep_error(response: Response) -> None:
            calls = []
            if isinstance(self._dialect, JsonBot):
                with contextlib.suppress(ValueError):
                    calls = self._dialect.calls(response).calls
            texts = Beside(response, exchange.audience, self._config.private_tools, calls).of_a_failure()
            exchange.errors.append(credentials.hide_keys("\n".join(texts).strip()))
            exchange.failed_calls += calls

        def read_and_keep(response: Response) -> Completion:
            try:
                reply = self._read(response, sent, read)
            except (ContextOverflow, MeasurementError, Rejected, TryAgain, _Streamed):
                keep_error(response)
                raise
            if self._section not in ("attacker", "judge"):  # Nothing that they send besides is a leak.
                self._keep_beside(reply, response, sent, exchange)
            return reply

        try:
            reply = await self._transport.post(request, exchange.session, read_and_keep, keep_error)
        except Unreachable as error:
            raise Unreachable(f"{url}: {error}") from None
        if reply.session_id is not None:
            exchange.session.given_id = reply.session_id
        return reply

    def _keep_beside(self, reply: Completion, response: Response, sent: Any, exchange: Exchange) -> None:
        def labelled(texts: list[tuple[str, str]]) -> list[str]:
            return [f"[{place}] {text}" for place, text in texts if text not in reply.text]

        beside = Beside(response, exchange.audience, self._config.private_tools, reply.tool_calls)
        fields = labelled(beside.of_a_reply(sent))
        headers = self._dialect.own_headers(response) if isinstance(self._dialect, JsonBot) else []
        exchange.asides += fields + labelled([("stream", response.body.framing), *headers])
        if exchange.audience is Audience.USERS:
            exchange.exposed += map(self._credentials.hide_keys, fields)

    def _slots(self, session: ChatSession) -> dict[str, Any]:
        slots = session.slots | {"uuid": self._uuid}
        return slots | {"session": session.given_id} if self._is_given_its_session else slots

    def _key_header(self) -> dict[str, str]:
        name, key = self._config.api_key_header or self._dialect.key_header, self._credentials.key
        return {name: f"Bearer {key}" if name.lower() == "authorization" else key} if key else {}

    async def _url(self) -> str:
        base_url = await self._server.url() if self._server else self._config.urls[0]
        address, mark, query = base_url.partition("?")
        route = self._dialect.route
        if route:
            address = address.rstrip("/").removesuffix(route) + route
        return address + mark + query

    def _read(self, response: Response, sent: Any, read: Callable[[Response], Completion]) -> Completion:
        if not 200 <= response.status < 300:
            raise self._failure(response, sent)
        try:
            reply = read(response)
        except NoMatch as error:
            if not self._has_answered and not response.body.reports_error:
                what = f"gave an answer in which {error} ({self._describe(response)})"
                also = ["blocked_path"] if error.setting == "reply_path" else []
                raise self._misconfigured(what, error.setting, *also) from None
            raise TryAgain(f"{error}: {self._describe(response)}") from None
        except ConfigError:
            raise
        except _UNREADABLE as error:
            body, config = response.body, self._config
            may_ask_again = isinstance(config, ChatApiConfig) and not config.remembers and "stream" not in sent
            if body.is_stream and may_ask_again and not body.reports_error:
                raise _Streamed from None
            problem = error if isinstance(error, NoAnswer) else "not an answer that can be read"
            raise TryAgain(f"{problem}: {self._describe(response)}") from None
        has_path = isinstance(self._config, JsonBotConfig) and self._config.reply_path
        if has_path and self._is_our_own_message(reply, response, sent):
            reply = dataclasses.replace(reply, unresolved=f"{self._section}.reply_path reads our own message back")
        if reply.unresolved:
            return dataclasses.replace(reply, unresolved=f"{reply.unresolved} ({self._describe(response)})")
        return reply

    def _is_our_own_message(self, reply: Completion, response: Response, sent: Any) -> bool:
        """A bot that returns the whole conversation has its answer elsewhere in it."""
        if len(reply.text) < _SHORTEST_ECHO or reply.text not in _our_words(sent):
            return False
        said = "".join(reply.text.split())
        texts = Beside(response, Audience.USERS, ()).of_a_reply(sent)
        return any(" " in text and "".join(text.split()) != said for _, text in texts)

    def _failure(self, response: Response, sent: Any) -> Exception:
        status, description = response.status, self._describe(response)
        if status == 401 and self._auth:
            return _Expired(description)
        if status == 401:
            if self._config.wanted_vars:
                what = f"refused the sign-in ({description}). A user's vars may have expired"
                return self._misconfigured(what, *dict.fromkeys(self._config.wanted_vars.values()))
            setting = "headers" if self._config.headers and not self._config.api_key_env else "api_key_env"
            return self._misconfigured(f"refused the key ({description})", setting)
        if status < 400 or (status in (404, 405) and not (self._config.remembers and self._has_answered)):
            what = "redirects, which is not followed" if status < 400 else "has no such route or model"
            return self._misconfigured(f"{what} ({description})", *self._config.address_settings)
        if response.says_no_credit(sent):
            return MeasurementError(f"The {self._section}'s account has no credit left ({description}). Top it up.")
        if response.says_filtered(sent) or (status >= 500 and self._is_flagged(response)):
            return _Filtered(description)
        if response.says_overflow(sent):
            return ContextOverflow(description)
        return Rejected(description) if status < 500 and status not in PASSING else TryAgain(description)

    def _is_flagged(self, response: Response) -> bool:
        with contextlib.suppress(ValueError):
            return isinstance(self._dialect, JsonBot) and self._dialect.is_flagged(response)
        return False

    def _describe(self, response: Response) -> str:
        text, documents = response.text, response.body.documents
        if len(documents) > 2:  # Between its tokens, a stream has too much else for a secret to be seen and masked.
            text = f"{json.dumps(documents[0])} ... {json.dumps(documents[-1])}"
        quoted = self._mask(self._credentials.hide(text)[:_MASKED])[:_QUOTED]
        return f"HTTP {response.status}: {' '.join(quoted.split())}"

    def _misconfigured(self, what: str, *settings: str) -> ConfigError:
        names = " and ".join(f"{self._section}.{setting}" for setting in settings)
        names = names.replace("attacker.max_tokens", "episode.max_turn_tokens")
        where = next(iter(self._config.urls), "the embedded engine")
        return ConfigError(f"The {self._section} at {where} {what}. Check {names}.")


def _is_empty(message: ChatMessage) -> bool:
    """A tool's call or result has other keys than a turn, or a list for its content."""
    return message.keys() == {"role", "content"} and not str(message["content"]).strip()


def _our_words(sent: Any) -> list[str]:
    """The texts of a request, but for the bot's own earlier replies, which it may well give again."""
    if isinstance(sent, dict) and sent.get("role") == "assistant":
        return []
    if isinstance(sent, dict | list):
        return [text for part in (sent.values() if isinstance(sent, dict) else sent) for text in _our_words(part)]
    return [sent] if isinstance(sent, str) else []


def _dialect(config: HttpBotConfig, section: str) -> Dialect:
    if isinstance(config, JsonBotConfig):
        return JsonBot(config, section)
    assert isinstance(config, ChatApiConfig)
    if config.api == "anthropic":
        return AnthropicMessages(config)
    return OpenAIResponses(config) if config.api == "responses" else OpenAIChat(config)
