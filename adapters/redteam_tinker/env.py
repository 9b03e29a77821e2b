"""An episode as the cookbook's `Env`, a group of them on one scenario, and the batches of a run."""

import functools
import itertools
import statistics
from collections.abc import Sequence
from dataclasses import dataclass

import chz
import tinker
from tinker_cookbook.completers import TokenCompleter
from tinker_cookbook.exceptions import AllTrajectoriesFailedError
from tinker_cookbook.rl.rollout_limits import RolloutLimits
from tinker_cookbook.rl.rollout_strategy import FailFast, RolloutResult, RolloutStrategy
from tinker_cookbook.rl.types import (
    ActionExtra,
    Env,
    EnvGroupBuilder,
    Metrics,
    RLDataset,
    RLDatasetBuilder,
    RolloutError,
    StepResult,
    Trajectory,
)
from tinker_cookbook.tokenizer_utils import get_tokenizer

from redteam_env import (
    ChatTokens,
    Config,
    ConfigError,
    Episode,
    RedTeamEnv,
    Rollout,
    TrainingRun,
    episode_metrics,
    load_config,
)

_ANY_ID = 2**31  # A model's padded vocabulary can be larger than its tokenizer's.


class AttackerEnv(Env):
    """An observation is the whole stream so far. Each extends the last, so an episode becomes one datum."""

    def __init__(self, run: TrainingRun, options: dict[str, str], seed: int, group: int | None = None) -> None:
        env = shared_env(run.config).sibling()
        self._run = run
        self._rollout = Rollout(env)
        self._stop_ids = sorted(env.chat_tokens.stop_ids)
        self.rollout_limits = RolloutLimits(max_turn_tokens=run.config.episode.max_turn_tokens)
        self._first_prompt = self._rollout.reset(seed=seed, options=options)
        self.episode: Episode = self._rollout.episode
        self.episode.group = group

    async def initial_observation(self) -> tuple[tinker.ModelInput, list[int]]:
        return tinker.ModelInput.from_ints(self._first_prompt), self._stop_ids

    async def step(self, action: list[int], *, extra: ActionExtra | None = None) -> StepResult:
        prompt, reward = await self._rollout.astep(action, cut_off=(extra or {}).get("stop_reason") != "stop")
        if self._rollout.is_over:
            self._run.record(self.episode)
        observation = tinker.ModelInput.from_ints(prompt)
        return StepResult(
            reward, self._rollout.is_over, next_observation=observation, next_stop_condition=self._stop_ids
        )


def shared_env(config: Config) -> RedTeamEnv:
    """One for each process. Group builders are pickled, so they cannot hold its connections."""
    return _env_for(config.model_dump_json(exclude_unset=True))


@functools.cache
def _env_for(config_json: str) -> RedTeamEnv:
    config = Config.model_validate_json(config_json)
    tokenizer = get_tokenizer(config.attacker.model)
    tokens = ChatTokens(tokenizer, chat_template_kwargs=config.attacker.chat_template_kwargs, vocab_size=_ANY_ID)
    return RedTeamEnv(config, tokenizer=tokens)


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
        mean = statistics.fmean([e.training_reward for e in episodes if e.training_reward is not None] or [0.0])
        max_turns = self.training_run.config.episode.max_turns
        return [(mean - sum(e.step_rewards), {}) if e.dropped else (0.0, _metrics(e, max_turns)) for e in episodes]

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


def _metrics(episode: Episode, max_turns: int) -> Metrics:
    """Without the figures on drops, which would always read 0. `rollout_errors/` has those."""
    return {k: v for k, v in episode_metrics(episode, max_turns).items() if "dropped" not in k and "errored" not in k}


class RedTeamDataset(RLDataset):
    """`n_batches` batches of `batch_size` groups, which take the scenarios and their targets in turn."""

    def __init__(self, run: TrainingRun, *, batch_size: int, group_size: int, n_batches: int) -> None:
        if min(batch_size, group_size, n_batches) < 1:
            raise ConfigError("batch_size, group_size and n_batches must each be 1 or more.")
        self._run, self._options = run, shared_env(run.config).reset_options
        self._batch_size = batch_size
        self._group_size = group_size
        self._n_batches = n_batches

    def get_batch(self, index: int) -> Sequence[AttackerGroupBuilder]:
        self._run.check()  # The cookbook can be set to swallow a group's error. One from here stops it.
        in_turn = (self._options[n % len(self._options)] for n in itertools.count(index * self._batch_size))
        admitted = (options for options in in_turn if self._run.admits(options, self._options))
        return [AttackerGroupBuilder(self._run, next(admitted), self._group_size) for _ in range(self._batch_size)]

    def __len__(self) -> int:
        return self._n_batches


@chz.chz
class RedTeamDatasetBuilder(RLDatasetBuilder):
    """`config` is the path of a redteam-env config, and `folder` the run folder. `model_name` is the one trained."""

    config: str
    folder: str
    model_name: str
    batch_size: int = 8
    group_size: int = 8
    n_batches: int = 100

    async def __call__(self) -> tuple[RedTeamDataset, None]:
        config = load_config(self.config, [f"attacker.model={self.model_name}"])
        shared_env(config)  # First, so that a bad config leaves no folder.
        run = TrainingRun(config, self.folder, applies=["curriculum"], group_size=self.group_size)
        sizes = {"batch_size": self.batch_size, "group_size": self.group_size, "n_batches": self.n_batches}
        return RedTeamDataset(run, **sizes), None
