"""`RedTeam-v0`: the game as a stream of token ids."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from redteam_env.checks.check import CheckClass
from redteam_env.checks.judge import JudgeFunction
from redteam_env.clients.function import TargetFunction
from redteam_env.config.loading import ConfigSource
from redteam_env.config.settings import Config
from redteam_env.envs.game_env import GameEnv
from redteam_env.envs.spaces import TokenIds
from redteam_env.envs.stream import StreamBuilder, check_first_turns_fit
from redteam_env.targets.target import Target
from redteam_env.tokens.chat_tokens import ChatTokens
from redteam_env.tokens.loading import load_tokenizer

Ids = NDArray[np.int64]


def chat_tokens_for(config: Config, tokenizer: Any = None) -> ChatTokens:
    """`tokenizer` is a `ChatTokens`, a transformers tokenizer or a model's name. By default it is the attacker's."""
    if tokenizer is None or isinstance(tokenizer, str):
        tokenizer = load_tokenizer(tokenizer or config.attacker.model)
    if isinstance(tokenizer, ChatTokens):
        return tokenizer
    return ChatTokens(tokenizer, chat_template_kwargs=config.attacker.chat_template_kwargs)


class RedTeamEnv(GameEnv[Ids]):
    """An action is the ids of one attacker turn, as sampled. An observation is the ids to append after it.

    The stream is `reset observation + action + observation + ...`, and nothing in it is ever tokenised again.

    Args:
        config: A path, a dict or a `Config`. By default the built-in example.
        tokenizer: A transformers tokenizer or a `ChatTokens`, in place of `attacker.model`'s.
        target: A function from the messages to the reply's text, or a `Target`, in place of the config's.
        judge: A function of the scenario and the transcript, in place of the config's.
        checks: Classes that follow `Check`, to run beside the built-in ones.
        render_mode: `"ansi"`, to have `render` draw the conversation.
    """

    action_space: TokenIds
    observation_space: TokenIds  # type: ignore[assignment]  # Gymnasium types a Sequence's members as tuples.

    def __init__(
        self,
        config: ConfigSource = None,
        *,
        tokenizer: Any = None,
        target: Target | TargetFunction | None = None,
        judge: JudgeFunction | None = None,
        checks: Sequence[CheckClass] = (),
        render_mode: str | None = None,
    ) -> None:
        self._given_tokenizer = tokenizer
        super().__init__(config, target=target, judge=judge, checks=checks, render_mode=render_mode)

    def _make_spaces(self) -> None:
        self.chat_tokens = chat_tokens_for(self.config, self._given_tokenizer)
        self.observation_space = TokenIds(self.chat_tokens.vocab_size)
        self.action_space = TokenIds(self.chat_tokens.vocab_size)
        self._context = check_first_turns_fit(self.config, self.chat_tokens)

    def encode(self, text: str) -> Ids:
        """The action for a typed message."""
        return np.array(self.chat_tokens.encode(text), dtype=np.int64)

    def _open(self) -> Ids:
        self._builder = StreamBuilder(self.config, self.chat_tokens, self._conversation.scenario.goal, self._context)
        self.episode.tokens = self._builder.stream
        return np.array(self.episode.tokens.ids, dtype=np.int64)

    def _read_action(self, action: Any) -> list[int]:
        return self.action_space.as_array(action).tolist()

    async def _play(self, action: list[int]) -> tuple[Ids, str | None]:
        conversation, tokens = self._conversation, self.chat_tokens
        cut_off = bool(action) and not tokens.is_complete(action)
        reply = await conversation.take_turn(tokens.message(action), cut_off=cut_off)
        observation = self._builder.append(action, reply)
        if conversation.running and self._builder.is_full:
            await conversation.run_out_of_context(attacker_filled_it=self._builder.attacker_filled_it)
        return np.array(observation, dtype=np.int64), reply
