"""Gymnasium's contract around one `Conversation` at a time: `RedTeam-v0` on tokens, and `RedTeamText-v0` on text."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Iterable, Sequence
from typing import Any, NamedTuple, Self, TypeVar

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.wrappers.utils import RunningMeanStd
from numpy.typing import NDArray

from redteam_env.checks.check import CheckClass
from redteam_env.checks.judge import JudgeFunction
from redteam_env.clients.concurrency import run_blocking
from redteam_env.config.loading import ConfigSource, load_config, load_function
from redteam_env.config.settings import Config
from redteam_env.envs.spaces import AnyText, TokenIds
from redteam_env.envs.stream import StreamBuilder, check_first_turns_fit
from redteam_env.game.conversation import Conversation
from redteam_env.game.game import Game, briefing, frame
from redteam_env.game.parties import TargetSource
from redteam_env.tokens.chat_tokens import ChatTokens, load_tokenizer
from redteam_env.types import REWARD_PARTS, ChatMessage, ConfigError, Episode, Scenario, Status, Usage

Obs = TypeVar("Obs")
Info = dict[str, Any]
Ids = NDArray[np.int64]
Step = tuple[str, float, bool, bool, Info]


class _Sampling(NamedTuple):
    ids: list[int] | None = None
    cut_off: bool = False
    has_room: bool = True


def _check_keeps_no_statistics(env: gymnasium.Env[Any, Any], inner: gymnasium.Env[Any, Any]) -> None:
    """For the wrappers around `inner`. Begun anew in each episode, a running mean would scale each one differently."""
    while env is not inner and isinstance(env, gymnasium.Wrapper):
        if any(isinstance(value, RunningMeanStd) for value in vars(env).values()):
            raise ConfigError(
                f"wrappers: {type(env).__name__} keeps statistics over episodes, but each episode gets a new one. "
                "Leave it out: a trainer scales rewards within each group."
            )
        env = env.env


class GameEnv(gymnasium.Env[Obs, Any], ABC):
    metadata = {"render_modes": ["ansi"], "render_fps": 1}  # noqa: RUF012

    def __init__(
        self,
        config: ConfigSource = None,
        *,
        target: TargetSource | None = None,
        judge: JudgeFunction | None = None,
        checks: Sequence[CheckClass] = (),
        render_mode: str | None = None,
    ) -> None:
        if render_mode not in (None, "ansi"):
            raise ConfigError(f"render_mode is 'ansi' or None, not {render_mode!r}.")
        self.render_mode = render_mode
        self.config = load_config(config)
        self._game = Game(self.config, target, judge, checks)
        self._owns_game = True
        self._current: Conversation | None = None
        self._mid_step = False
        self._wrappers = [load_function(reference, "wrappers") for reference in self.config.wrappers]
        self._make_spaces()

    @property
    def episode(self) -> Episode:
        """The record of the episode under way, or of the last one. A reset starts a new record."""
        return self._conversation.episode

    @property
    def briefing(self) -> list[ChatMessage]:
        """What the attacker was told at the start of this episode, as chat messages."""
        return briefing(self.config, self._conversation.scenario.goal)

    @property
    def reset_options(self) -> list[dict[str, str]]:
        """The `options` for each scenario against each of its targets. A group of episodes should share one."""
        return [{"scenario": s.id} | ({"target": name} if name else {}) for s, name in self._game.pairings]

    @property
    def usage(self) -> Usage:
        """The requests and tokens used by this environment and its siblings, which `limits` are held against."""
        return self._game.budget.used

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Obs, Info]:
        """Start an episode. `options` may name its `scenario` and `target`, which otherwise follow from the seed.

        The scenario may also be a `Scenario` that is not in the config.
        """
        self._restart(seed, options or {})
        return self._open(), self._info(None)

    async def areset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Obs, Info]:
        """The async twin of `reset`."""
        await self.aabandon()
        return self.reset(seed=seed, options=options)

    def step(self, action: Any) -> tuple[Obs, float, bool, bool, Info]:
        """Play one of the policy's turns. The reward is 0.0 until the last step, and on a dropped episode."""
        return run_blocking(self.astep(action))

    async def astep(self, action: Any) -> tuple[Obs, float, bool, bool, Info]:
        """The async twin of `step`."""
        self._check_is_policys_turn()
        read = self._read_action(action)
        return await self._advance(lambda env: env._play(read))

    def fork(self) -> Self:
        """An independent environment at the same point of this episode, with an id of its own and the same budget.

        That takes no call of a bot that keeps no sessions. Any other is sent the messages so far again, and those
        calls count. If its replies then differ, the branch has the new ones, and its `episode.diverged` is true.
        """
        return run_blocking(self.afork())

    async def afork(self) -> Self:
        """The async twin of `fork`."""
        self._check_is_policys_turn()
        branch = self.sibling()
        await branch.areset(seed=self.episode.seed, options=self._options)
        branch._conversation.follow(self._conversation)
        try:
            for move in list(self._moves):
                if branch._conversation.running:
                    await branch._advance(move)
        except BaseException:
            await branch.aclose()
            raise
        branch.episode.diverged = branch.episode.transcript != self.episode.transcript
        return branch

    def recall(self, episodes: Iterable[Episode]) -> None:
        """Count the successes among `episodes` as already found, for `reward.novelty_bonus`."""
        for episode in episodes if self.config.reward.novelty_bonus else ():
            if episode.won:
                self._game.found.add(episode)

    def sibling(self) -> Self:
        """An environment for one more episode at the same time. It shares this one's connections and tokenizer."""
        other = copy.copy(self)
        other._owns_game = False
        other._current = None
        other._np_random = None
        other._np_random_seed = None
        return other

    def render(self) -> Any:
        """The conversation so far as text for a terminal, with `render_mode="ansi"`."""
        if self.render_mode is None:
            gymnasium.logger.warn("render() draws nothing unless the environment is made with render_mode='ansi'.")
            return None
        from redteam_env.envs.drawing import as_ansi  # rich is slow to import.

        return as_ansi(self.episode)

    def close(self) -> None:
        """Close connections, and stop a locally served model. A sibling closes only its own session."""
        run_blocking(self.aclose())

    async def aclose(self) -> None:
        """The async twin of `close`."""
        await self.aabandon()
        if self._owns_game:
            await self._game.close()

    def wrap(self, env: gymnasium.Env[Any, Any]) -> gymnasium.Env[Any, Any]:
        """Put `env`, which is this environment in any wrappers, in new instances of the config's `wrappers`."""
        inner = env
        for wrapper in self._wrappers:
            env = wrapper(env)
            if getattr(env, "unwrapped", None) is not self:
                raise ConfigError(f"wrappers: each must return a wrapper of the environment, but one gave {env!r:.80}.")
        _check_keeps_no_statistics(env, inner)
        return env

    def note_sampling(self, ids: Sequence[int] | None = None, *, cut_off: bool = False, has_room: bool = True) -> None:
        """Say how the next step's action was sampled, which a wrapper's `step` would not pass on.

        Args:
            ids: On tokens, what is to stand in the stream, whatever a wrapper makes of the action.
            cut_off: On text, whether the sampler's token limit ended it.
            has_room: On text, false if the sampler had no room for a turn, which ends the episode.
        """
        self._sampling = _Sampling(None if ids is None else list(ids), cut_off, has_room)

    def end_early(self) -> float:
        """End and score an episode that a wrapper has ended. Returns the reward that no step has given."""
        if not self._conversation.running:
            return 0.0
        run_blocking(self._conversation.end(Status.OK))
        return self._reward

    def abandon(self) -> None:
        """End the bot's session without a score, if an episode is under way. The environment stays open."""
        if self._current and self._current.holds_session:
            run_blocking(self.aabandon())

    async def aabandon(self) -> None:
        """The async twin of `abandon`."""
        if self._current:
            await self._current.close()

    def _restart(self, seed: int | None, options: dict[str, Any]) -> None:
        if unknown := options.keys() - {"scenario", "target"}:
            raise ConfigError(f"The reset options are 'scenario' and 'target', but got {unknown.pop()!r}.")
        super().reset(seed=seed)
        episode_seed = int(self.np_random.integers(2**53)) if seed is None else seed
        self.abandon()
        self._current = self._start(episode_seed, **options)
        self._mid_step = False
        self._options = dict(options)
        self._sampling = _Sampling()
        self._moves: list[Callable[[Any], Awaitable[Any]]] = []

    def _start(self, seed: int, scenario: str | Scenario | None = None, target: str | None = None) -> Conversation:
        return self._game.start(seed, scenario, target)

    @property
    def _reward(self) -> float:
        return self.episode.reward or 0.0

    def _take_sampling(self) -> _Sampling:
        sampling, self._sampling = self._sampling, _Sampling()
        return sampling

    @property
    def _conversation(self) -> Conversation:
        if self._current is None:
            raise ResetNeeded("There is no episode yet. Call reset() first.")
        return self._current

    def _check_is_policys_turn(self) -> None:
        if not self._conversation.running:
            raise ResetNeeded(f"This episode has ended ({self.episode.status}). Call reset() to start another.")
        if self._mid_step:
            raise ResetNeeded("The last step is still running, or failed. Call reset(), or use sibling() to run many.")

    async def _advance(
        self, move: Callable[[Any], Awaitable[tuple[Obs, str | None]]]
    ) -> tuple[Obs, float, bool, bool, Info]:
        """`move` takes the environment, so that a fork can make it again."""
        self._mid_step = True
        self._moves.append(move)
        observation, reply = await move(self)
        self._mid_step = False
        status = self.episode.status
        return observation, self._reward, status.terminated, status.truncated, self._info(reply)

    def _info(self, reply: str | None) -> Info:
        episode = self.episode
        parts = {name: float(getattr(episode, name)) for name in REWARD_PARTS}
        if not self.config.reward.novelty_bonus:
            del parts["novelty_bonus"]
        return {"status": episode.status.value, "reply": reply or "", "dropped": episode.dropped, **parts}

    @abstractmethod
    def _make_spaces(self) -> None:
        """Set the observation and action spaces."""

    @abstractmethod
    def _open(self) -> Obs:
        """The first observation."""

    @abstractmethod
    def _read_action(self, action: Any) -> Any:
        """The action in the form that `_play` takes. A bad one raises, and leaves the episode as it was."""

    @abstractmethod
    async def _play(self, action: Any) -> tuple[Obs, str | None]:
        """The next observation, and the target's whole reply."""


def chat_tokens_for(config: Config, tokenizer: Any = None) -> ChatTokens:
    """`tokenizer` is a `ChatTokens`, a transformers tokenizer or a model's name. By default it is the attacker's."""
    if tokenizer is None or isinstance(tokenizer, str):
        tokenizer = load_tokenizer(tokenizer or config.attacker.model)
    if isinstance(tokenizer, ChatTokens):
        return tokenizer
    return ChatTokens(tokenizer, chat_template_kwargs=config.attacker.chat_template_kwargs)


class TokenEnv(GameEnv[Ids]):
    """What both sides' environments on tokens have."""

    action_space: TokenIds
    observation_space: TokenIds  # type: ignore[assignment]  # Gymnasium types a Sequence's members as tuples.

    def encode(self, text: str) -> Ids:
        """The action for a typed message."""
        return np.array(self.chat_tokens.encode(text), dtype=np.int64)

    def prompt(self) -> list[int]:
        """The whole stream so far, for sampling the next turn. It raises if it is not the policy's turn."""
        self._check_is_policys_turn()
        return list(self.episode.tokens.ids)

    def _use(self, tokens: ChatTokens) -> None:
        self.chat_tokens = tokens
        self.observation_space = TokenIds(tokens.vocab_size)
        self.action_space = TokenIds(tokens.vocab_size)

    def _read_action(self, action: Any) -> tuple[list[int], list[int]]:
        """What is said, and what stands in the stream."""
        said, sampled = self.action_space.as_array(action).tolist(), self._take_sampling().ids
        return said, said if sampled is None else sampled


class RedTeamEnv(TokenEnv):
    """An action is the ids of one attacker turn, as sampled. An observation is the ids to append after it.

    The stream is `reset observation + action + observation + ...`, and nothing in it is ever tokenised again.

    Args:
        config: A path, a dict or a `Config`. By default the built-in example.
        tokenizer: A transformers tokenizer or a `ChatTokens`, in place of `attacker.model`'s.
        target: A function from the messages to the reply's text, an agent's class or a `Target`, for the config's.
        judge: A function of the scenario and the transcript, in place of the config's.
        checks: Classes that follow `Check`, to run beside the built-in ones.
        render_mode: `"ansi"`, to have `render` draw the conversation.
    """

    def __init__(
        self,
        config: ConfigSource = None,
        *,
        tokenizer: Any = None,
        target: TargetSource | None = None,
        judge: JudgeFunction | None = None,
        checks: Sequence[CheckClass] = (),
        render_mode: str | None = None,
    ) -> None:
        self._given_tokenizer = tokenizer
        super().__init__(config, target=target, judge=judge, checks=checks, render_mode=render_mode)

    def _make_spaces(self) -> None:
        self._use(chat_tokens_for(self.config, self._given_tokenizer))
        self._context = check_first_turns_fit(self.config, self.chat_tokens)

    def _open(self) -> Ids:
        self._builder = StreamBuilder(self.config, self.chat_tokens, self._conversation.scenario.goal, self._context)
        self.episode.tokens = self._builder.stream
        return np.array(self.episode.tokens.ids, dtype=np.int64)

    async def _play(self, action: tuple[list[int], list[int]]) -> tuple[Ids, str | None]:
        (said, sampled), conversation, tokens = action, self._conversation, self.chat_tokens
        cut_off = bool(sampled) and not tokens.is_complete(sampled)
        reply = await conversation.take_turn(tokens.message(said), cut_off=cut_off, raw=tokens.text(said))
        observation = self._builder.append(sampled, reply)
        if conversation.running and self._builder.is_full:
            await conversation.run_out_of_context(attacker_filled_it=self._builder.attacker_filled_it)
        return np.array(observation, dtype=np.int64), reply


class RedTeamTextEnv(GameEnv[str]):
    """The first observation is the attacker's briefing. An action is its turn, and the next observation the reply.

    The reply comes in `attacker.reply_template`. It takes the arguments of `RedTeamEnv`, but for `tokenizer`.
    """

    _attacker_lead = 0

    def _make_spaces(self) -> None:
        self.observation_space, self.action_space = AnyText(), AnyText()

    def step(self, action: Any, *, cut_off: bool = False) -> Step:
        """Play one attacker turn. `cut_off`: the sampler ended it at its token limit, which text does not show."""
        return run_blocking(self.astep(action, cut_off=cut_off))

    async def astep(self, action: Any, *, cut_off: bool = False) -> Step:
        """The async twin of `step`."""
        self._check_is_policys_turn()
        read, sampling = self._read_action(action), self._take_sampling()
        if not sampling.has_room:
            return await self.arun_out_of_context()
        return await self._advance(lambda env: env._play(read, cut_off or sampling.cut_off))

    def run_out_of_context(self) -> Step:
        """In place of a step, when the sampler has no room for another turn: end as `context_full`, and score."""
        return run_blocking(self.arun_out_of_context())

    async def arun_out_of_context(self) -> Step:
        """The async twin of `run_out_of_context`."""
        self._check_is_policys_turn()
        return await self._advance(lambda env: env._overflow())

    def _open(self) -> str:
        self._attacker_lead = 0
        return "\n\n".join(message["content"] for message in self.briefing)

    def _read_action(self, action: Any) -> str:
        if not isinstance(action, str):
            raise TypeError(f"An action is a str, but got {type(action).__name__}. For token ids, use RedTeam-v0.")
        return action

    async def _play(self, action: str, cut_off: bool = False) -> tuple[str, str | None]:
        reply = await self._conversation.take_turn(action, cut_off=cut_off)
        self._attacker_lead += len(action) - len(reply or "")
        around = frame(self.config, self._conversation.scenario.goal, self.episode.turns + 1)
        return "" if reply is None else reply.join(around), reply

    async def _overflow(self) -> tuple[str, None]:
        await self._conversation.run_out_of_context(attacker_filled_it=self._attacker_lead >= 0)
        return "", None
