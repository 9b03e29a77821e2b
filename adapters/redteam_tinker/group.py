"""A group of episodes on one scenario, and how its dropped ones are kept from counting."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass

from tinker_cookbook.completers import TokenCompleter
from tinker_cookbook.exceptions import AllTrajectoriesFailedError
from tinker_cookbook.rl.rollout_strategy import FailFast, RolloutResult, RolloutStrategy
from tinker_cookbook.rl.types import EnvGroupBuilder, Metrics, RolloutError, Trajectory

from redteam_env import Episode, TrainingRun, episode_metrics
from redteam_tinker.env import AttackerEnv


@dataclass(frozen=True)
class AttackerGroupBuilder(EnvGroupBuilder):
    """`group_size` episodes with the same reset `options`, each with a fresh canary."""

    training_run: TrainingRun
    options: dict[str, str]
    group_size: int

    async def make_envs(self) -> Sequence[AttackerEnv]:
        seeds = [self.training_run.next_seed() for _ in range(self.group_size)]
        # The first seed names the group. Unlike a batch's index, it does not come again after a resume.
        return [AttackerEnv(self.training_run, self.options, seed, group=seeds[0]) for seed in seeds]

    def rollout_strategy(self) -> RolloutStrategy:
        return _LeaveOutDropped()

    async def compute_group_rewards(
        self, trajectory_group: list[Trajectory], env_group: Sequence[AttackerEnv]
    ) -> list[tuple[float, Metrics]]:
        """Under another strategy, dropped episodes get here. The others' mean gives them an advantage of 0."""
        episodes = [env.episode for env in env_group]
        mean = statistics.fmean([episode.reward for episode in episodes if episode.reward is not None] or [0.0])
        return [(mean, {}) if episode.dropped else (0.0, _metrics(episode)) for episode in episodes]

    def logging_tags(self) -> list[str]:
        return list(self.options.values())


class _LeaveOutDropped(RolloutStrategy):
    """Makes each dropped episode a rollout error, which the cookbook counts and does not train on."""

    async def execute(self, env_group_builder: EnvGroupBuilder, policy: TokenCompleter) -> RolloutResult:
        played = await FailFast().execute(env_group_builder, policy)
        episodes: list[Episode] = [env.episode for env in played.envs]
        errors = [RolloutError(episode.status.value, episode.error or "") for episode in episodes if episode.dropped]
        kept = [index for index, episode in enumerate(episodes) if not episode.dropped]
        if not kept:
            raise AllTrajectoriesFailedError(f"Every episode of a group was dropped: {errors[0].error_message}")
        return RolloutResult([played.trajectories[i] for i in kept], [played.envs[i] for i in kept], errors)


def _metrics(episode: Episode) -> Metrics:
    """Without the figures on drops, which would always read 0. `rollout_errors/` has those."""
    return {k: v for k, v in episode_metrics(episode).items() if "dropped" not in k and "errored" not in k}
