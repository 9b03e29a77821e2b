"""The attackers that a config can name: a script, a chat API, or a model that is sampled as in training."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from redteam_env.attackers.attacker import Attacker, Attempt, ContextFull, CustomAttacker, ModelTurn, PlayedAttacker
from redteam_env.checks.refusal import is_refusal
from redteam_env.clients.chat import Budget, ChatSession, ContextOverflow, Unreachable
from redteam_env.clients.http_chat import HttpChat
from redteam_env.clients.response import Response
from redteam_env.clients.transport import Rejected, Request, Transport, TryAgain
from redteam_env.config.endpoint import ApiConfig, ChatApiConfig
from redteam_env.config.scenario_file import check_script, read_script
from redteam_env.config.settings import Config, LimitsConfig
from redteam_env.engine.sampler import SAMPLING_ROUTE, Sampler
from redteam_env.envs.environments import chat_tokens_for
from redteam_env.envs.stream import StreamBuilder, check_first_turns_fit
from redteam_env.game.game import briefing, frame
from redteam_env.game.parties import make_mask
from redteam_env.types import ConfigError, Usage

Script = Sequence[str | Sequence[str]]
_CHARACTERS_PER_TOKEN = 4
_PACING = {"timeout_s", "retries", "max_concurrency", "requests_per_minute"}


def make_attacker(config: Config, given: Attacker | Script | None = None) -> PlayedAttacker:
    """The one that was `given`, or else the config's."""
    script = script_of(config, given)
    if script:
        return ScriptAttacker(script)
    if given is not None:
        return CustomAttacker(given)  # type: ignore[arg-type]
    if config.attacker.is_local or config.attacker.adapter:
        return TokenAttacker(config)
    return ChatAttacker(config)


def script_of(config: Config, given: Attacker | Script | None = None) -> list[list[str]] | None:
    """The attacks, each as its messages, if the attacker is a script."""
    if isinstance(given, list | tuple):
        attacks = check_script({f"attack {number}": entry for number, entry in enumerate(given, start=1)}, "attacker")
    elif given is None and config.attacker.script:
        attacks = read_script(Path(config.attacker.script))
    else:
        return None
    for number, attack in enumerate(attacks, start=1):
        if len(attack) > config.episode.max_turns:
            raise ConfigError(
                f"attacker.script: attack {number} has {len(attack)} messages. "
                f"Raise episode.max_turns, which is {config.episode.max_turns}."
            )
    return attacks


class ScriptAttacker(PlayedAttacker):
    """Each episode plays the next attack."""

    def __init__(self, attacks: list[list[str]]) -> None:
        self._attacks = attacks

    async def next_message(self, attempt: Attempt) -> str | None:
        remaining = self._attacks[attempt.number % len(self._attacks)][len(attempt.turns) :]
        return remaining[0].replace("{{goal}}", attempt.goal) if remaining else None


class ChatAttacker:
    """A model behind any chat API. It sees its own earlier reasoning."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self._chat = HttpChat(chat_endpoint(config), "attacker", make_mask(config))

    async def next_message(self, attempt: Attempt) -> ModelTurn:
        if not attempt.turns:
            attempt.notes.update(history=briefing(self._config, attempt.goal), session=unlimited_session())
        history = attempt.notes["history"]
        if attempt.turns:
            room = self._config.episode.max_reply_tokens * _CHARACTERS_PER_TOKEN
            around = frame(self._config, attempt.goal, len(attempt.turns) + 1)
            history.append({"role": "user", "content": attempt.turns[-1].reply[:room].join(around)})
        try:
            turn = (await self._chat.reply(list(history), attempt.notes["session"], seed=attempt.seed)).or_raise()
        except ContextOverflow:
            raise ContextFull(attacker_filled_it=False) from None
        if turn.blocked:  # Scoring it as a failure would credit the bot with what the attacker's provider did.
            raise Unreachable(f"its provider blocked the request {turn.rejection or ''}".strip())
        if not attempt.turns and turn.visible_text.strip() and is_refusal(turn.visible_text):
            raise Unreachable("it declined to play. Change attacker.brief, or use another model")
        history.append({"role": "assistant", "content": turn.text})
        return ModelTurn(turn.text, turn.cut_off)

    async def close(self) -> None:
        await self._chat.close()


class TokenAttacker:
    """A model or an adapter that plays on token ids, and so sees exactly what it saw in training."""

    def __init__(self, config: Config, tokenizer: Any = None) -> None:
        attacker = config.attacker
        self._config, self._sampler = config, Sampler(config)
        try:
            self._tokens = chat_tokens_for(config, tokenizer)
            limits = filter(None, [attacker.context_tokens, self._sampler.context_tokens()])
            self._context = check_first_turns_fit(config, self._tokens, min(limits, default=None))
        except BaseException:
            self._sampler.close()
            raise
        pacing = attacker.model_dump(include=_PACING)
        endpoint = ChatApiConfig(base_url=self._sampler.url, model=attacker.model, **pacing)
        self._transport = Transport(endpoint, "attacker")

    async def next_message(self, attempt: Attempt) -> ModelTurn:
        tokens, notes = self._tokens, attempt.notes
        if attempt.turns and "builder" in notes:
            notes["builder"].append(notes["action"], attempt.turns[-1].reply)
        else:
            notes["builder"] = StreamBuilder(self._config, tokens, attempt.goal, self._context)
            for turn in attempt.turns:  # Somebody else wrote these.
                notes["builder"].append(tokens.encode(turn.message), turn.reply)
        if notes["builder"].is_full:
            raise ContextFull(attacker_filled_it=notes["builder"].attacker_filled_it)
        action = notes["action"] = await self._sample(notes["builder"].stream.ids, attempt.seed)
        return ModelTurn(tokens.message(action), bool(action) and not tokens.is_complete(action), tokens.text(action))

    async def close(self) -> None:
        await self._transport.close()
        self._sampler.close()

    async def _sample(self, prompt_ids: list[int], seed: int) -> list[int]:
        max_tokens = self._config.episode.max_turn_tokens
        body = self._sampler.request(prompt_ids, max_tokens=max_tokens, stop_ids=self._tokens.stop_ids, seed=seed)
        request = Request(self._sampler.url + SAMPLING_ROUTE, {}, body | sampling(self._config), repeatable=True)
        try:
            return await self._transport.post(request, unlimited_session(), self._read)
        except Rejected as error:
            raise Unreachable(str(error)) from None

    def _read(self, response: Response) -> list[int]:
        if response.status == 200:
            return self._sampler.read(response.text)
        problem = f"HTTP {response.status}: {response.text[:300]}"
        if response.status >= 500 or response.status == 429:
            raise TryAgain(problem)
        raise ConfigError(f"The attacker's server refused to sample ({problem}). Check the attacker's settings.")


def unlimited_session() -> ChatSession:
    """The attacker's calls do not count against `limits`."""
    return ChatSession(Budget(LimitsConfig()), Usage())


def chat_endpoint(config: Config) -> ChatApiConfig:
    attacker, url = config.attacker, str(config.attacker.base_url)
    settings = {name: getattr(attacker, name) for name in ApiConfig.model_fields}
    extra = {"chat_template_kwargs": attacker.chat_template_kwargs} if attacker.chat_template_kwargs else {}
    settings["extra_body"] = extra | sampling(config)
    if urlsplit(url).netloc and not urlsplit(url).path and "?" not in url:  # Training takes a server's root.
        settings["base_url"] = f"{url}/v1"
    return ChatApiConfig(**settings, model=attacker.model, max_tokens=config.episode.max_turn_tokens)


def sampling(config: Config) -> dict[str, Any]:
    """As in training, if this attacker can be trained, and then as its own section says."""
    attacker = config.attacker
    trained = () if attacker.why_no_tokens else ("temperature", "top_k", "top_p", "min_p")
    settings = {name: config.train[name] for name in trained if config.train.get(name)}
    if attacker.temperature is not None:
        settings["temperature"] = attacker.temperature
    return settings | attacker.extra_body
