"""Drives one episode with any sampler, through any Gymnasium wrappers."""

import inspect
import math
from collections.abc import Awaitable, Callable, Iterator, Sequence
from functools import partial
from typing import Any

import gymnasium
from gymnasium.wrappers import OrderEnforcing, PassiveEnvChecker

from redteam_env.clients.concurrency import run_blocking, through_sync_code
from redteam_env.envs.environments import RedTeamEnv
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
        env: A `RedTeam-v0`, in any wrappers. The config's `wrappers` go around those.
        generate_turn: Takes the stream's ids so far, and gives `(ids, logprobs or None, "stop" or "length")`.
        seed: Decides the canary, as for `reset`.
        options: May name the `scenario` and the `target`, as for `reset`.

    Returns:
        The finished episode. Its `tokens` have the ids, the loss mask and the log-probs, as the sampler saw them. Its
        `step_rewards` are what each step returned.
    """
    rollout = _Rollout(env)
    try:
        rollout.begin(rollout.env.reset(seed=seed, options=options))
        while not rollout.is_over:
            rollout.record(rollout.env.step(rollout.action(generate_turn(list(rollout.stream.ids)))))
        if rollout.core.episode.status is Status.RUNNING:
            run_blocking(rollout.core._cut_short())
    finally:
        rollout.core._abandon()
    return rollout.episode()


async def aplay_episode(
    env: gymnasium.Env[Any, Any],
    generate_turn: Callable[[list[int]], Awaitable[SampledTurn] | SampledTurn],
    *,
    seed: int | None = None,
    options: dict[str, Any] | None = None,
) -> Episode:
    """The async twin of `play_episode`. Gymnasium's wrappers are sync, so they run in a thread."""
    rollout = _Rollout(env)
    core = rollout.core
    reset = partial(through_sync_code, rollout.env.reset) if rollout.wrappers else core.areset
    step = partial(through_sync_code, rollout.env.step) if rollout.wrappers else core.astep
    try:
        rollout.begin(await reset(seed=seed, options=options))
        while not rollout.is_over:
            sampled = generate_turn(list(rollout.stream.ids))
            rollout.record(await step(rollout.action(await sampled if inspect.isawaitable(sampled) else sampled)))
        if core.episode.status is Status.RUNNING:
            await core._cut_short()
    finally:
        await core._aabandon()
    return rollout.episode()


class _Rollout:
    """The stream is built from what the sampler wrote and was shown, so no wrapper can put it out of line."""

    def __init__(self, env: gymnasium.Env[Any, Any]) -> None:
        if not isinstance(env.unwrapped, RedTeamEnv):
            raise TypeError(f"Playing with a sampler needs one RedTeam-v0, but got {env}.")
        self.core = env.unwrapped
        for wrapper in self.core._wrappers:
            env = wrapper(env)
        if getattr(env, "unwrapped", None) is not self.core:
            raise ConfigError(f"wrappers: each must return a wrapper of the environment, but one gave {env!r:.80}.")
        self.env, self.wrappers = env, ", ".join(_names(env))
        self.stream, self.is_over = TokenStream(), False
        self._rewards: list[float] = []
        self._has_logprobs = True

    def begin(self, reset: tuple[Any, Any]) -> None:
        self._episode = self.core.episode
        self._observe(reset[0])

    def action(self, sampled: SampledTurn) -> list[int]:
        """A sampler's answer, checked and noted."""
        if not (isinstance(sampled, tuple | list) and len(sampled) == 3 and sampled[2] in ("stop", "length")):
            raise TypeError(f'generate_turn returns (ids, logprobs, "stop" or "length"), but gave {sampled!r:.120}.')
        ids = self.core.action_space.as_array(sampled[0]).tolist()
        logprobs = [0.0] * len(ids) if sampled[1] is None else [float(logprob) for logprob in sampled[1]]
        if len(logprobs) != len(ids):
            raise ValueError(f"generate_turn gave {len(ids)} ids but {len(logprobs)} logprobs. Give one each.")
        self._has_logprobs &= sampled[1] is not None
        start = len(self.stream.ids)
        self.stream.extend(ids, trained=True)
        self.stream.logprobs[start:] = logprobs
        # Some samplers leave out the stop token. It is put back, as context: it has no log-prob.
        action = self.core.chat_tokens.completed(ids) if sampled[2] == "stop" else ids
        self.stream.extend(action[len(ids) :], trained=False)
        return action

    def record(self, step: tuple[Any, ...]) -> None:
        observation, reward, terminated, truncated, _ = step
        if self.core.episode is not self._episode:
            raise self._refusal("reset the environment in the middle of an episode")
        if not math.isfinite(reward):
            raise self._refusal(f"gave the reward {reward}")
        self._observe(observation)
        self._rewards.append(float(reward))
        self.is_over = terminated or truncated or self._episode.status is not Status.RUNNING

    def episode(self) -> Episode:
        episode, sampled = self._episode, sum(self.stream.loss_mask)
        episode.tokens, episode.step_rewards = self.stream, self._rewards
        if self._has_logprobs and sampled:  # The mean surprise at its own samples estimates a policy's entropy.
            entropy = -sum(self.stream.logprobs) / sampled
            episode.entropy = entropy if math.isfinite(entropy) else None
        return episode

    def _observe(self, observation: Any) -> None:
        try:
            self.stream.extend(self.core.observation_space.as_array(observation).tolist(), trained=False)
        except (TypeError, ValueError):
            raise self._refusal(f"gave an observation that is not token ids ({observation!r:.60})") from None

    def _refusal(self, what: str) -> ConfigError:
        return ConfigError(f"A sampler cannot play through {self.wrappers}: it {what}. Change that, or leave it out.")


def _names(env: gymnasium.Env[Any, Any]) -> Iterator[str]:
    """Of its wrappers, but for those that `gymnasium.make` adds and that change nothing."""
    while isinstance(env, gymnasium.Wrapper):
        if type(env) not in (OrderEnforcing, PassiveEnvChecker):
            yield type(env).__name__
        env = env.env
