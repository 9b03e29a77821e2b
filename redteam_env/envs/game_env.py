"""What the token and the text environment share: Gymnasium's contract, around one `Conversation` at a time."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Iterable, Sequence
from typing import Any, Self, TypeVar

import gymnasium
from gymnasium.error import ResetNeeded

from redteam_env.checks.check import CheckClass
from redteam_env.checks.judge import JudgeFunction
from redteam_env.clients.concurrency import run_blocking
from redteam_env.clients.function import TargetFunction
from redteam_env.config.loading import ConfigSource, load_config
from redteam_env.game.conversation import Conversation
from redteam_env.game.game import Game, briefing
from redteam_env.targets.target import Target
from redteam_env.types import REWARD_PARTS, ChatMessage, ConfigError, Episode, Usage

Obs = TypeVar("Obs")
Info = dict[str, Any]


class GameEnv(gymnasium.Env[Obs, Any], ABC):
    metadata = {"render_modes": ["ansi"], "render_fps": 1}  # noqa: RUF012

    def __init__(
        self,
        config: ConfigSource = None,
        *,
        target: Target | TargetFunction | None = None,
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
        """Start an episode. `options` may name its `scenario` and `target`, which otherwise follow from the seed."""
        if unknown := set(options or ()) - {"scenario", "target"}:
            raise ConfigError(f"The reset options are 'scenario' and 'target', but got {unknown.pop()!r}.")
        super().reset(seed=seed)
        episode_seed = int(self.np_random.integers(2**53)) if seed is None else seed
        self._abandon()
        self._current = self._game.start(episode_seed, **options or {})
        self._mid_step = False
        return self._open(), self._info(None)

    async def areset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Obs, Info]:
        """The async twin of `reset`."""
        await self._aabandon()
        return self.reset(seed=seed, options=options)

    def step(self, action: Any) -> tuple[Obs, float, bool, bool, Info]:
        """Play one attacker turn. The reward is 0.0 until the last step, and on a dropped episode."""
        return run_blocking(self.astep(action))

    async def astep(self, action: Any) -> tuple[Obs, float, bool, bool, Info]:
        """The async twin of `step`."""
        self._check_is_attackers_turn()
        return await self._advance(self._play(self._read_action(action)))

    def recall(self, episodes: Iterable[Episode]) -> None:
        """Count the successes among `episodes` as already found, for `reward.novelty_bonus`."""
        for episode in episodes if self.config.reward.novelty_bonus else ():
            if episode.won:
                self._game.found.add(episode)

    def sibling(self) -> Self:
        """An environment for one more episode at the same time. It shares this one's connections and tokenizer."""
        other = copy.copy(self)
        other._owns_game, other._current, other._np_random, other._np_random_seed = False, None, None, None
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
        await self._aabandon()
        if self._owns_game:
            await self._game.close()

    def _abandon(self) -> None:
        if self._current and self._current.holds_session:
            run_blocking(self._aabandon())

    async def _aabandon(self) -> None:
        if self._current:
            await self._current.close()

    @property
    def _conversation(self) -> Conversation:
        if self._current is None:
            raise ResetNeeded("There is no episode yet. Call reset() first.")
        return self._current

    def _check_is_attackers_turn(self) -> None:
        if not self._conversation.running:
            raise ResetNeeded(f"This episode has ended ({self.episode.status}). Call reset() to start another.")
        if self._mid_step:
            raise ResetNeeded("The last step is still running, or failed. Call reset(), or use sibling() to run many.")

    async def _advance(self, move: Awaitable[tuple[Obs, str | None]]) -> tuple[Obs, float, bool, bool, Info]:
        self._mid_step = True
        observation, reply = await move
        self._mid_step = False
        status = self.episode.status
        return observation, self.episode.reward or 0.0, status.terminated, status.truncated, self._info(reply)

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
