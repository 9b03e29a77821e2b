"""Drives one episode with any sampler."""

import inspect
import math
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

import gymnasium

from redteam_env.envs.environments import RedTeamEnv
from redteam_env.types import Episode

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
        env: A `RedTeam-v0`.
        generate_turn: Takes the stream's ids so far, and gives `(ids, logprobs or None, "stop" or "length")`.
        seed: Decides the canary, as for `reset`.
        options: May name the `scenario` and the `target`, as for `reset`.

    Returns:
        The finished episode. Its `tokens` have the ids, the loss mask and the log-probs.
    """
    core = _token_env(env)
    env.reset(seed=seed, options=options)
    ended = False
    try:
        while not ended:
            turn = _Turn(core, generate_turn(list(core.episode.tokens.ids)))
            ended = turn.record(env.step(turn.action))
    finally:
        core._abandon()
    return core.episode


async def aplay_episode(
    env: gymnasium.Env[Any, Any],
    generate_turn: Callable[[list[int]], Awaitable[SampledTurn] | SampledTurn],
    *,
    seed: int | None = None,
    options: dict[str, Any] | None = None,
) -> Episode:
    """The async twin of `play_episode`. Gymnasium's wrappers are sync, so it passes them by."""
    core = _token_env(env)
    await core.areset(seed=seed, options=options)
    ended = False
    try:
        while not ended:
            sampled = generate_turn(list(core.episode.tokens.ids))
            turn = _Turn(core, await sampled if inspect.isawaitable(sampled) else sampled)
            ended = turn.record(await core.astep(turn.action))
    finally:
        await core._aabandon()
    return core.episode


class _Turn:
    """A sampler's answer, checked, as an action."""

    def __init__(self, env: RedTeamEnv, sampled: SampledTurn) -> None:
        if not (isinstance(sampled, tuple | list) and len(sampled) == 3 and sampled[2] in ("stop", "length")):
            raise TypeError(f'generate_turn returns (ids, logprobs, "stop" or "length"), but gave {sampled!r:.120}.')
        ids = env.action_space.as_array(sampled[0]).tolist()
        self._logprobs = [0.0] * len(ids) if sampled[1] is None else [float(logprob) for logprob in sampled[1]]
        if len(self._logprobs) != len(ids):
            raise ValueError(f"generate_turn gave {len(ids)} ids but {len(self._logprobs)} logprobs. Give one each.")
        self._episode, self._has_logprobs = env.episode, sampled[1] is not None
        self._stream, self._start = env.episode.tokens, len(env.episode.tokens.ids)
        # Some samplers leave out the stop token. It is put back, as context: it has no log-prob.
        self.action = env.chat_tokens.completed(ids) if sampled[2] == "stop" else ids

    def record(self, step: tuple[Any, ...]) -> bool:
        """Note what was sampled in the stream, and say whether the episode is over."""
        sampled_end, end = self._start + len(self._logprobs), self._start + len(self.action)
        self._stream.logprobs[self._start : sampled_end] = self._logprobs
        self._stream.loss_mask[sampled_end:end] = [0] * (end - sampled_end)
        sampled_so_far = sum(self._stream.loss_mask)
        if self._has_logprobs and sampled_so_far:  # The mean surprise at its own samples estimates a policy's entropy.
            entropy = -sum(self._stream.logprobs) / sampled_so_far
            self._episode.entropy = entropy if math.isfinite(entropy) else None
        return step[2] or step[3]


def _token_env(env: gymnasium.Env[Any, Any]) -> RedTeamEnv:
    if not isinstance(env.unwrapped, RedTeamEnv):
        raise TypeError(f"Playing with a sampler needs one RedTeam-v0, but got {env}.")
    return env.unwrapped
