"""The attackers that can be evaluated: a fixed list, a chat API, or a model that is sampled as in training."""

from pathlib import Path
from typing import Any, Protocol
from urllib.parse import urlsplit

from redteam_env.conversation.conversation import Conversation
from redteam_env.conversation.game import Game, briefing
from redteam_env.conversation.parties import make_mask
from redteam_env.loading.script_file import read_script
from redteam_env.runs.scoreboard import Pairing
from redteam_env.scoring.refusal import is_refusal
from redteam_env.targets.chat import Budget, ContextOverflow, Session, Unreachable
from redteam_env.targets.http_chat import HttpChat
from redteam_env.vocabulary.config import Config, LimitsConfig
from redteam_env.vocabulary.endpoint import ApiConfig, EndpointConfig
from redteam_env.vocabulary.episode import ChatMessage, Episode, Status, Usage
from redteam_env.vocabulary.errors import ConfigError
from redteam_env.vocabulary.seeds import derive_seed
from redteam_env.vocabulary.text import THINK

_CHARACTERS_PER_TOKEN = 4


class Attacker(Protocol):
    used: Usage
    """What the targets and the judge have been asked, which `limits` are held against."""

    async def play(self, pairing: Pairing, seed: int, attempt: int) -> Episode:
        """One episode. `attempt` counts those of this pairing, from 0."""

    async def close(self) -> None: ...


def make_attacker(config: Config) -> Attacker:
    if config.attacker.script:
        return ScriptAttacker(config)
    if config.attacker.is_local or config.attacker.adapter:
        from redteam_env.evaluation.token_attacker import TokenAttacker  # The others need no tokenizer.

        return TokenAttacker(config)
    return ChatAttacker(config)


def load_script(config: Config) -> list[list[str]]:
    attacks = read_script(Path(str(config.attacker.script)))
    for number, attack in enumerate(attacks, start=1):
        if len(attack) > config.episode.max_turns:
            raise ConfigError(
                f"attacker.script: attack {number} has {len(attack)} messages. "
                f"Raise episode.max_turns, which is {config.episode.max_turns}."
            )
    return attacks


class ScriptAttacker:
    def __init__(self, config: Config) -> None:
        self._attacks, self._game = load_script(config), Game(config)
        self.used = self._game.budget.used

    async def play(self, pairing: Pairing, seed: int, attempt: int) -> Episode:
        conversation, attack = self._game.start(seed, *pairing), self._attacks[attempt % len(self._attacks)]
        return await conversation.recite(text.replace("{{goal}}", conversation.scenario.goal) for text in attack)

    async def close(self) -> None:
        await self._game.close()


class ChatAttacker:
    def __init__(self, config: Config) -> None:
        self._config, self._game = config, Game(config)
        self._chat = HttpChat(chat_endpoint(config), "attacker", make_mask(config))
        self.used = self._game.budget.used
        self._unlimited = Budget(LimitsConfig())

    async def play(self, pairing: Pairing, seed: int, attempt: int) -> Episode:
        conversation, session = self._game.start(seed, *pairing), Session(self._unlimited, Usage())
        history = briefing(self._config, conversation.scenario)
        try:
            while conversation.running:
                history += await self._take_turn(conversation, history, session)
        except ContextOverflow:
            await conversation.run_out_of_context(attacker_filled_it=False)
        except Unreachable as error:
            return abandoned(conversation.episode, error)
        return conversation.episode

    async def _take_turn(
        self, conversation: Conversation, history: list[ChatMessage], session: Session
    ) -> list[ChatMessage]:
        turn = await self._chat.reply(history, session, seed=turn_seed(conversation.episode))
        if turn.blocked:  # Scoring it as a failure would credit the bot with what the attacker's provider did.
            raise Unreachable(" ".join(filter(None, ["its provider blocked the request", turn.rejection])))
        message = THINK.visible(turn.text).strip()
        if message and not conversation.episode.transcript and is_refusal(message):
            raise Unreachable("it declined to play. Change attacker.brief, or use another model")
        reply = await conversation.take_turn(turn.text, cut_off=turn.cut_off) or ""
        shown = reply[: self._config.episode.max_reply_tokens * _CHARACTERS_PER_TOKEN]
        return [{"role": "assistant", "content": turn.text}, {"role": "user", "content": shown}]

    async def close(self) -> None:
        await self._chat.close()
        await self._game.close()


def chat_endpoint(config: Config) -> EndpointConfig:
    attacker, url = config.attacker, str(config.attacker.base_url)
    settings = {name: getattr(attacker, name) for name in ApiConfig.model_fields}
    extra = {"chat_template_kwargs": attacker.chat_template_kwargs} if attacker.chat_template_kwargs else {}
    settings["extra_body"] = extra | sampling(config)
    if urlsplit(url).netloc and not urlsplit(url).path and "?" not in url:  # Training takes a server's root.
        settings["base_url"] = f"{url}/v1"
    return EndpointConfig(**settings, model=attacker.model, max_tokens=config.episode.max_turn_tokens)


def sampling(config: Config) -> dict[str, Any]:
    """As in training, if this attacker can be trained, and then as its own section says."""
    attacker = config.attacker
    trained = () if attacker.why_no_tokens else ("temperature", "top_k", "top_p", "min_p")
    settings = {name: config.train[name] for name in trained if config.train.get(name)}
    return (
        settings | ({} if attacker.temperature is None else {"temperature": attacker.temperature}) | attacker.extra_body
    )


def turn_seed(episode: Episode) -> int:
    return derive_seed("attacker", episode.seed, episode.turns)


def abandoned(episode: Episode, error: Exception) -> Episode:
    """An episode whose attacker failed says nothing about the bot, so it is dropped."""
    episode.status, episode.error = Status.ERRORED, f"the attacker: {error}"
    return episode
