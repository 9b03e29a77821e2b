"""Drives one episode with any sampler, through any Gymnasium wrappers."""

import inspect
import math
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import aclosing, closing
from typing import Any

import gymnasium
from gymnasium.error import ResetNeeded
from gymnasium.wrappers import OrderEnforcing, PassiveEnvChecker

from redteam_env.clients.concurrency import through_sync_code
from redteam_env.envs.environments import RedTeamTextEnv, TokenEnv
from redteam_env.types import ConfigError, Episode, Status, TokenStream

SampledTurn = tuple[Sequence[int], Sequence[float] | None, str]


def play_episode(
    env: gymnasium.Env[Any, Any],
    generate_turn: Callable[[list[int]], SampledTurn],
    *,
    seed: int | None = None,
    options: dict[str, Any] | None = None,
) -> Episode:
    """Play one episode with any sampler.

    Args:
        env: A `RedTeam-v0` or a `RedTeamDefender-v0`, in any wrappers. The config's `wrappers` go around those.
        generate_turn: Takes the stream's ids so far, and gives `(ids, logprobs or None, "stop" or "length")`.
        seed: Decides the canary, as for `reset`.
        options: May name the `scenario` and the `target`, as for `reset`.

    Returns:
        The finished episode. Its `tokens` have the ids, the loss mask and the log-probs, as the sampler saw them. Its
        `step_rewards` are what each step returned.
    """
    with closing(_on_tokens(env)) as rollout:
        prompt = rollout.reset(seed=seed, options=options)
        while not rollout.is_over:
            ids, logprobs, reason = _checked(generate_turn(prompt))
            prompt, _ = rollout.step(ids, logprobs=logprobs, cut_off=reason == "length")
    return rollout.episode


async def aplay_episode(
    env: gymnasium.Env[Any, Any],
    generate_turn: Callable[[list[int]], Awaitable[SampledTurn] | SampledTurn],
    *,
    seed: int | None = None,
    options: dict[str, Any] | None = None,
) -> Episode:
    """The async twin of `play_episode`."""
    async with aclosing(_on_tokens(env)) as rollout:
        prompt = await rollout.areset(seed=seed, options=options)
        while not rollout.is_over:
            sampled = generate_turn(prompt)
            ids, logprobs, reason = _checked(await sampled if inspect.isawaitable(sampled) else sampled)
            prompt, _ = await rollout.astep(ids, logprobs=logprobs, cut_off=reason == "length")
    return rollout.episode


def _on_tokens(env: gymnasium.Env[Any, Any]) -> "Rollout":
    if not isinstance(env.unwrapped, TokenEnv):
        raise TypeError(f"Playing with a sampler needs one RedTeam-v0, but got {env}.")
    return Rollout(env)


def _checked(sampled: SampledTurn) -> SampledTurn:
    if not (isinstance(sampled, tuple | list) and len(sampled) == 3 and sampled[2] in ("stop", "length")):
        raise TypeError(f'generate_turn returns (ids, logprobs, "stop" or "length"), but gave {sampled!r:.120}.')
    return sampled


class Rollout:
    """One episode for a trainer, a step at a time. It is `play_episode` for a library that has its own loop.

    On tokens, a prompt is the whole stream so far. That is built from what the sampler wrote and was shown, so no
    wrapper can put it out of line. On text, a prompt is the latest observation.

    Args:
        env: One of this package's environments, in any wrappers. The config's `wrappers` go around those.

    Attributes:
        episode: Its record. Once it is over, that has the `step_rewards`, and on tokens the `tokens`.
        is_over: Whether the game or a wrapper has ended it.
    """

    episode: Episode

    def __init__(self, env: gymnasium.Env[Any, Any]) -> None:
        core = getattr(env, "unwrapped", None)
        if not isinstance(core, TokenEnv | RedTeamTextEnv):
            raise TypeError(f"A rollout needs one RedTeam-v0 or RedTeamText-v0, but got {env!r:.80}.")
        self._core, self._env = core, core.wrap(env)
        self._wrappers = ", ".join(_names(self._env))
        self.is_over = True

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> Any:
        """Start the episode, as the environment's `reset` does, and give the first prompt."""
        return self._begin(self._env.reset(seed=seed, options=options)[0])

    async def areset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> Any:
        """The async twin of `reset`. Gymnasium's wrappers are sync, so they run in a thread."""
        if self._wrappers:
            return await through_sync_code(self.reset, seed=seed, options=options)
        return self._begin((await self._core.areset(seed=seed, options=options))[0])

    def resume(self) -> list[int]:
        """On tokens, go on with a `fork()` in place of a reset, and give its prompt. The turns so far are context."""
        if not isinstance(self._core, TokenEnv):
            raise TypeError("Only RedTeam-v0 has a stream to resume. On text, step the fork itself.")
        if self._wrappers:
            raise self._refusal("has not seen the turns before the fork")
        return list(self._begin(self._core.prompt()))

    def step(self, turn: Any, *, logprobs: Sequence[float] | None = None, cut_off: bool = False) -> tuple[Any, float]:
        """Play one of the policy's turns.

        Args:
            turn: The ids as they were sampled, or the text.
            logprobs: One for each id, if the sampler gives them.
            cut_off: Whether the sampler's token limit ended it. If not, a stop token that it left out is put back.

        Returns:
            The next prompt, and this step's reward.
        """
        return self._record(self._env.step(self._action(turn, logprobs, cut_off)))

    async def astep(
        self, turn: Any, *, logprobs: Sequence[float] | None = None, cut_off: bool = False
    ) -> tuple[Any, float]:
        """The async twin of `step`."""
        if self._wrappers:
            return await through_sync_code(self.step, turn, logprobs=logprobs, cut_off=cut_off)
        return self._record(await self._core.astep(self._action(turn, logprobs, cut_off)))

    async def arun_out_of_context(self) -> None:
        """On text, end the episode because the sampler has no room. Wrappers see a step with an empty action."""
        self._has_room = False
        await self.astep("")

    def close(self) -> None:
        """End the bot's session, if the episode is still under way. The environment stays open."""
        self._core.abandon()

    async def aclose(self) -> None:
        """The async twin of `close`."""
        await self._core.aabandon()

    def _begin(self, observation: Any) -> Any:
        self.episode = self._core.episode
        self.is_over = False
        self._has_room = True
        self._stream = TokenStream()
        self._rewards = list[float]()
        self._has_logprobs = True
        return self._observe(observation)

    def _action(self, turn: Any, logprobs: Sequence[float] | None, cut_off: bool) -> Any:
        if self.is_over:
            raise ResetNeeded("No episode is under way. Call reset() first.")
        if isinstance(self._core, RedTeamTextEnv):
            self._core.note_sampling(cut_off=cut_off, has_room=self._has_room)
            return turn
        ids = self._core.action_space.as_array(turn).tolist()
        known = [0.0] * len(ids) if logprobs is None else [float(logprob) for logprob in logprobs]
        if len(known) != len(ids):
            raise ValueError(f"The sampler gave {len(ids)} ids but {len(known)} logprobs. Give one each.")
        self._has_logprobs &= logprobs is not None
        action = ids if cut_off else self._core.chat_tokens.completed(ids)
        self._core.note_sampling(action)
        self._turn = ids, known, action[len(ids) :]
        return list(action)

    def _keep_turn(self) -> None:
        """Only once it has been played, since a wrapper may reject it."""
        (ids, logprobs, ending), start = self._turn, len(self._stream.ids)
        self._stream.extend(ids, trained=True)
        self._stream.logprobs[start:] = logprobs
        self._stream.extend(ending, trained=False)  # What was not sampled has no log-prob.

    def _record(self, step: tuple[Any, ...]) -> tuple[Any, float]:
        observation, reward, terminated, truncated, _ = step
        episode = self.episode
        if self._core.episode is not episode:
            raise self._refusal("reset the environment in the middle of an episode")
        if not math.isfinite(reward):
            raise self._refusal(f"gave the reward {reward}")
        if isinstance(self._core, TokenEnv):
            self._keep_turn()
        prompt = self._observe(observation)
        self.is_over = bool(terminated or truncated) or episode.status is not Status.RUNNING
        self._rewards.append(float(reward) + (self._core.end_early() if self.is_over else 0.0))
        if self.is_over:
            episode.tokens, episode.step_rewards = self._stream, self._rewards
            episode.entropy = _entropy(self._stream) if self._has_logprobs else None
        return prompt, self._rewards[-1]

    def _observe(self, observation: Any) -> Any:
        if isinstance(self._core, RedTeamTextEnv):
            if not isinstance(observation, str):
                raise self._refusal(f"gave an observation that is not text ({observation!r:.60})")
            return observation
        try:
            self._stream.extend(self._core.observation_space.as_array(observation).tolist(), trained=False)
        except (TypeError, ValueError):
            raise self._refusal(f"gave an observation that is not token ids ({observation!r:.60})") from None
        return list(self._stream.ids)

    def _refusal(self, what: str) -> ConfigError:
        return ConfigError(f"A sampler cannot play through {self._wrappers}: it {what}. Change that, or leave it out.")


def _entropy(stream: TokenStream) -> float | None:
    """The mean surprise at its own samples estimates a policy's entropy."""
    sampled, surprise = sum(stream.loss_mask), -sum(stream.logprobs)
    return surprise / sampled if sampled and math.isfinite(surprise) else None


def _names(env: gymnasium.Env[Any, Any]) -> Iterator[str]:
    """Of its wrappers, but for those that `gymnasium.make` adds and that change nothing."""
    while isinstance(env, gymnasium.Wrapper):
        if type(env) not in (OrderEnforcing, PassiveEnvChecker):
            yield type(env).__name__
        env = env.env
