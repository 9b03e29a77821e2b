"""A batch of environments behind Gymnasium's vector API, whose targets are all asked at once."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any, cast

import gymnasium
from gymnasium.vector import AutoresetMode, SyncVectorEnv

from redteam_env.envs.environments import GameEnv, RedTeamEnv, RedTeamTextEnv
from redteam_env.types import ConfigError

Env = gymnasium.Env[Any, Any]


class RedTeamVectorEnv(SyncVectorEnv):
    """As Gymnasium's `SyncVectorEnv`, but a step takes as long as its slowest reply, and not as all of them together.

    Actions and observations are tuples, with one entry for each environment.

    Args:
        env: A `RedTeamEnv` or a `RedTeamTextEnv`. The batch shares its connections and its budget, and closes it.
        num_envs: How many episodes are played side by side.
        wrap_env: Puts each environment in a Gymnasium wrapper. The config's `wrappers` go around that.
        autoreset_mode: When an episode that has ended is followed by the next, as in Gymnasium.
    """

    def __init__(
        self,
        env: RedTeamEnv | RedTeamTextEnv,
        num_envs: int,
        *,
        wrap_env: Callable[[Env], Env] | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
    ) -> None:
        if num_envs < 1:
            raise ConfigError(f"num_envs is {num_envs}. A batch takes 1 or more.")
        if env is not env.unwrapped:
            raise ConfigError("Each episode needs wrappers of its own. Pass env.unwrapped, and those as wrap_env.")
        self._shared, self._threads = env, ThreadPoolExecutor(num_envs, "redteam-env-batch")
        siblings = [env.sibling() for _ in range(num_envs)]
        self._members = [_Member(each.wrap(wrap_env(each) if wrap_env else each)) for each in siblings]
        unmade = iter(self._members)
        super().__init__([lambda: next(unmade)] * num_envs, autoreset_mode=autoreset_mode)

    def step(self, actions: Any) -> Any:
        """Play one turn in each environment. If one raises, the others still end their turns, and then so does this."""
        if len(actions) != self.num_envs:
            raise ValueError(f"A batch of {self.num_envs} takes as many actions, but got {len(actions)}.")
        turns = [pair for pair in zip(self._members, actions, strict=True) if not pair[0].has_ended]
        for member, action in turns:
            if not member.action_space.contains(action):
                raise ValueError(f"{action!r:.80} is not in the action space, so no environment has been stepped.")
        wait([member.start(self._threads, action) for member, action in turns])
        return super().step(actions)

    def close_extras(self, **kwargs: Any) -> None:
        """Close each environment, and the one that they share."""
        super().close_extras(**kwargs)
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._shared.close()


class _Member(gymnasium.Wrapper[Any, Any, Any, Any]):
    """Its `step` gives the result of the turn that `start` began, so that Gymnasium's own loop can gather them."""

    has_ended = False

    def start(self, threads: ThreadPoolExecutor, action: Any) -> Future[Any]:
        self._turn = threads.submit(self._play, action)
        return self._turn

    def _play(self, action: Any) -> Any:
        observation, reward, terminated, truncated, info = self.env.step(action)
        if terminated or truncated:
            reward = float(reward) + cast(GameEnv[Any], self.unwrapped).end_early()
        return observation, reward, terminated, truncated, info

    def step(self, action: Any) -> Any:
        result = self._turn.result()
        self.has_ended = result[2] or result[3]
        return result

    def reset(self, **kwargs: Any) -> Any:
        self.has_ended = False
        return self.env.reset(**kwargs)
