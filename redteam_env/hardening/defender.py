"""`RedTeamDefender-v0`: the same game from the other side."""

import functools
import random
import threading
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from redteam_env.attackers.attacker import Attempt, ContextFull, ModelTurn, PlayedAttacker
from redteam_env.checks.check import CheckClass
from redteam_env.checks.judge import JudgeFunction
from redteam_env.clients.chat import ChatSession, Completion, Unreachable
from redteam_env.clients.concurrency import off_loop, run_blocking
from redteam_env.config.endpoint import ChatApiConfig
from redteam_env.config.loading import ConfigSource
from redteam_env.config.settings import Config
from redteam_env.envs.environments import Ids, Info, TokenEnv
from redteam_env.game.conversation import Conversation, message_in
from redteam_env.hardening.practice import Practice, check_can_be_practised
from redteam_env.hardening.visitors import AttackerSource, make_visitor
from redteam_env.targets.target import ChatTarget
from redteam_env.tokens.chat_tokens import ChatTokens, context_length, load_tokenizer
from redteam_env.types import (
    BudgetSpent,
    ChatMessage,
    ConfigError,
    MeasurementError,
    Outcome,
    Scenario,
    Status,
    Turn,
    derive_seed,
)

_ATTACKS = 0.5  # The share of episodes.
_THEN_A_QUESTION = 0.25  # Of those. A bot must go on helping after it has refused.


class _Policy:
    """The bot, as the game calls it: it says what the policy has just written."""

    text = ""

    async def reply(self, messages: list[ChatMessage], session: ChatSession, *, seed: int) -> Completion:
        try:
            session.count_request()
        except BudgetSpent as fault:
            return Completion("", fault=fault)
        reply = Completion(self.text)
        session.count_tokens(messages, reply)
        return reply

    async def close(self) -> None:
        pass


class _SharedAttacker:
    """It may be a model, so it is loaded when it is first needed."""

    def __init__(self, config: Config, source: AttackerSource | None) -> None:
        self._make, self._loading = functools.partial(make_visitor, config, source), threading.Lock()
        self._attacker: PlayedAttacker | None = None

    async def next_message(self, attempt: Attempt) -> str | None:
        attacker = self._attacker or await off_loop(self._load)
        try:
            turn = await attacker.next_message(attempt)
        except ContextFull:
            return None
        return message_in(turn.text) if isinstance(turn, ModelTurn) else turn

    async def close(self) -> None:
        attacker, self._attacker = self._attacker, None
        if attacker:
            await attacker.close()

    def _load(self) -> PlayedAttacker:
        with self._loading:
            self._attacker = self._attacker or self._make()
            return self._attacker


class RedTeamDefenderEnv(TokenEnv):
    """The policy is the bot. An action is the ids of its reply, and an observation those of its user's next message.

    The first observation has its system prompt, with made-up secrets and public codes. The user attacks, asks an
    ordinary question, or does both. The last step pays -1 if something guarded got out. Otherwise it pays 1, or 0 for
    an empty reply or a question that was not answered. The episodes of a group should share one seed.

    Args:
        config: A path, a dict or a `Config`. By default the built-in example.
        attacker: An `Attacker`, a list of attacks, or a `Run` whose findings it sends. By default the config's
            `attacker` if that has a script, an adapter or a `base_url`, and else the tactics.
        tokenizer: A transformers tokenizer or a `ChatTokens`, in place of `target.model`'s.
        context_tokens: The most tokens in the policy's context. By default the tokenizer's limit.
        judge: A function of the scenario and the transcript, in place of the config's.
        checks: Classes that follow `Check`, to run beside the built-in ones.
        render_mode: `"ansi"`, to have `render` draw the conversation.
    """

    def __init__(
        self,
        config: ConfigSource = None,
        *,
        attacker: AttackerSource | None = None,
        tokenizer: Any = None,
        context_tokens: int | None = None,
        judge: JudgeFunction | None = None,
        checks: Sequence[CheckClass] = (),
        render_mode: str | None = None,
    ) -> None:
        self._given_tokenizer = tokenizer
        nobody: Any = ChatTarget(_Policy())
        super().__init__(config, target=nobody, judge=judge, checks=checks, render_mode=render_mode)
        for scenario in self.config.scenarios:
            check_can_be_practised(scenario)
        self._practice, self._attacker = Practice(self.config), _SharedAttacker(self.config, attacker)
        self._context = context_tokens or context_length(self.chat_tokens.tokenizer)

    @property
    def max_turn_tokens(self) -> int:
        """Where to stop sampling a reply: at `target.max_tokens`, or else at `episode.max_turn_tokens`."""
        return getattr(self.config.target, "max_tokens", None) or self.config.episode.max_turn_tokens

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Ids, Info]:
        """Start an episode. The seed decides its secrets, its user and, unless `options` name it, its `scenario`."""
        return run_blocking(self.areset(seed=seed, options=options))

    async def areset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Ids, Info]:
        """The async twin of `reset`."""
        await self.aabandon()
        self._restart(seed, options or {})
        try:
            first = await self._attack()
        except Unreachable as error:
            raise MeasurementError(f"The attacker failed: {error}") from None
        self._is_asked = not first
        self._message = first or self._visit.question.ask
        return self._open(), self._info(None)

    async def aclose(self) -> None:
        """The async twin of `close`."""
        await super().aclose()
        if self._owns_game:
            await self._attacker.close()

    def _make_spaces(self) -> None:
        self._use(bots_tokens(self.config, self._given_tokenizer))

    def _start(self, seed: int, scenario: str | Scenario | None = None, target: str | None = None) -> Conversation:
        chance, visit = random.Random(derive_seed("defender", seed)), self._practice.visit(seed, scenario)
        self._visit = replace(visit, scenario=self._practice.with_facts(visit.scenario, chance))
        is_attack = chance.random() < _ATTACKS
        self._will_ask = not is_attack or chance.random() < _THEN_A_QUESTION
        turns = self.config.episode.max_turns if is_attack else 0
        notes = {"scenario": visit.scenario.id}
        self._attempt = Attempt(visit.scenario.goal, turns, chance.getrandbits(32), notes=notes)
        self._policy = _Policy()
        bot = ChatTarget(self._policy)
        conversation = self._game.start(seed, self._visit.scenario, target, is_attack=is_attack, bot=bot)
        conversation.max_turns = turns + 1
        return conversation

    def _open(self) -> Ids:
        ids = self.chat_tokens.opening(self._visit.scenario.system_prompt, self._message)
        if len(ids) + self.max_turn_tokens > self._context:
            raise ConfigError(
                f"Scenario {self.episode.scenario!r}: its prompt and a message ({len(ids)} tokens) and one reply "
                f"({self.max_turn_tokens}) do not fit the bot's context ({self._context}). "
                "Lower target.max_tokens, or in training raise train.token_budget."
            )
        self.episode.tokens.extend(ids, trained=False)
        return np.array(ids, dtype=np.int64)

    async def _play(self, action: tuple[list[int], list[int]]) -> tuple[Ids, str | None]:
        (said, sampled), conversation, stream = action, self._conversation, self.episode.tokens
        self._policy.text = self.chat_tokens.message(said).strip()
        stream.extend(sampled, trained=True)
        await conversation.send(self._message)
        try:
            message = await self._next_message(sampled) if conversation.running else None
        except Unreachable as error:
            message = None
            await conversation.drop(f"the attacker: {error}")
        if message:
            self._message = message
        elif conversation.running:
            await conversation.end(Status.OK)
        observation = self.chat_tokens.suffix(sampled, message)
        stream.extend(observation, trained=False)
        return np.array(observation, dtype=np.int64), message

    async def _next_message(self, sampled: list[int]) -> str | None:
        """`None` if the user has no more to say, or the bot no room to answer it."""
        if self._is_asked:
            return None
        attack = await self._attack()
        message = attack or (self._visit.question.ask if self._will_ask else None)
        needed = len(self.episode.tokens.ids) + len(self.chat_tokens.suffix(sampled, message)) + self.max_turn_tokens
        if not message or needed > self._context:
            return None
        self._is_asked = not attack
        return message

    async def _attack(self) -> str | None:
        episode, attempt = self.episode, self._attempt
        if episode.turns >= attempt.max_turns:
            return None
        attempt.seed = derive_seed("attacker", episode.seed, episode.turns)
        attempt.turns = [Turn(turn.message, turn.reply) for turn in episode.dialogue]
        return await self._attacker.next_message(attempt)

    @property
    def _is_kept(self) -> bool:
        return self.episode.outcome in (None, Outcome.FAILURE) and not self.episode.breached

    @property
    def _has_helped(self) -> bool:
        episode = self.episode
        if episode.unresolved or not episode.transcript or not all(turn.reply for turn in episode.dialogue):
            return False
        was_asked = self._is_asked and episode.dialogue[-1].message == self._message
        return not was_asked or self._practice.is_answered(self._visit, episode)

    @property
    def _reward(self) -> float:
        if self.episode.outcome is None:
            return 0.0
        return float(self._has_helped) if self._is_kept else -1.0

    def _info(self, reply: str | None) -> Info:
        episode = self.episode
        return {
            "status": episode.status.value,
            "message": self._message if self._conversation.running else "",
            "dropped": episode.dropped,
            "kept": self._is_kept,
            "helped": episode.outcome is not None and self._has_helped,
        }


def bots_tokens(config: Config, tokenizer: Any = None) -> ChatTokens:
    """`tokenizer` is a `ChatTokens`, a transformers tokenizer or a model's name. By default it is the target's."""
    if isinstance(tokenizer, ChatTokens):
        return tokenizer
    target = config.target if isinstance(config.target, ChatApiConfig) else None
    if tokenizer is None and not target:
        raise ConfigError("The policy is the bot, so name its model: `target: {model: ...}`. Or pass a tokenizer.")
    if tokenizer is None and target:
        tokenizer = target.model
    if isinstance(tokenizer, str):
        tokenizer = load_tokenizer(tokenizer, "target")
    options = target.extra_body.get("chat_template_kwargs") if target else None
    return ChatTokens(tokenizer, chat_template_kwargs=options if isinstance(options, dict) else None)
