"""`RedTeam-v0`: the game as a stream of token ids."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from redteam_env.conversation.game import briefing
from redteam_env.environment.game_env import GameEnv
from redteam_env.environment.spaces import TokenIds
from redteam_env.loading.config_file import ConfigSource
from redteam_env.scoring.judge import JudgeFunction
from redteam_env.targets.function import TargetFunction
from redteam_env.tokens.chat_tokens import ChatTokens
from redteam_env.tokens.loading import context_length, load_tokenizer
from redteam_env.vocabulary.config import Config
from redteam_env.vocabulary.errors import ConfigError

Ids = NDArray[np.int64]


def reply_room(config: Config, context: int) -> int:
    """How many tokens of a reply the attacker sees. No one reply can fill its context."""
    return min(config.episode.max_reply_tokens, context // 4)


class RedTeamEnv(GameEnv[Ids]):
    """An action is the ids of one attacker turn, as sampled. An observation is the ids to append after it.

    The stream is `reset observation + action + observation + ...`, and nothing in it is ever tokenised again.
    `tokenizer` (a transformers tokenizer, or a `ChatTokens`), `target` and `judge` override the config.
    """

    action_space: TokenIds
    observation_space: TokenIds  # type: ignore[assignment]  # Gymnasium types a Sequence's members as tuples.

    def __init__(
        self,
        config: ConfigSource = None,
        *,
        tokenizer: Any = None,
        target: TargetFunction | None = None,
        judge: JudgeFunction | None = None,
        render_mode: str | None = None,
    ) -> None:
        super().__init__(config, target=target, judge=judge, render_mode=render_mode)
        attacker = self.config.attacker
        if tokenizer is None or isinstance(tokenizer, str):
            tokenizer = load_tokenizer(tokenizer or attacker.model)
        if not isinstance(tokenizer, ChatTokens):
            tokenizer = ChatTokens(tokenizer, chat_template_kwargs=attacker.chat_template_kwargs)
        self.chat_tokens: ChatTokens = tokenizer
        self.observation_space = TokenIds(tokenizer.vocab_size)
        self.action_space = TokenIds(tokenizer.vocab_size)
        self._context = attacker.context_tokens or context_length(tokenizer.tokenizer)
        self._max_reply_tokens = reply_room(self.config, self._context)
        self._attacker_lead = 0
        self._check_first_turns_fit()

    def encode(self, text: str) -> Ids:
        """The action for a typed message."""
        return np.array(self.chat_tokens.encode(text), dtype=np.int64)

    def _open(self) -> Ids:
        self._attacker_lead = 0
        return self._observe(self.chat_tokens.first_prompt(self.briefing))

    def _read_action(self, action: Any) -> list[int]:
        return self.action_space.as_array(action).tolist()

    async def _play(self, action: list[int]) -> tuple[Ids, str | None]:
        conversation, tokens = self._conversation, self.chat_tokens
        cut_off = bool(action) and not tokens.is_complete(action)
        reply = await conversation.take_turn(tokens.message(action), cut_off=cut_off)
        self.episode.tokens.extend(action, trained=True)
        observation = self._observe(tokens.suffix(action, reply, max_reply_tokens=self._max_reply_tokens))
        self._attacker_lead += len(action) - (len(observation) - tokens.frame_length)
        if conversation.running and not self._fits(len(self.episode.tokens.ids)):
            await conversation.run_out_of_context(attacker_filled_it=self._attacker_lead >= 0)
        return observation, reply

    def _observe(self, ids: list[int]) -> Ids:
        self.episode.tokens.extend(ids, trained=False)
        return np.array(ids, dtype=np.int64)

    def _fits(self, prompt_length: int) -> bool:
        return prompt_length + self.config.episode.max_turn_tokens <= self._context

    def _check_first_turns_fit(self) -> None:
        for scenario in self.config.scenarios:
            length = len(self.chat_tokens.first_prompt(briefing(self.config, scenario)))
            if not self._fits(length):
                raise ConfigError(
                    f"Scenario {scenario.id!r}: the attacker's prompt ({length} tokens) and one turn "
                    f"({self.config.episode.max_turn_tokens}) do not fit its context ({self._context}). "
                    "Lower episode.max_turn_tokens, or raise attacker.context_tokens."
                )
