"""Episodes for TRL's synchronous `GRPOTrainer`, which samples the turns itself."""

import logging
import statistics
import warnings
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from functools import partial
from typing import Any
from unittest import mock

import torch
from trl import GRPOTrainer

from redteam_env import (
    ChatTokens,
    Config,
    ConfigError,
    ConfigSource,
    Episode,
    JudgeFunction,
    RedTeamEnv,
    Rollout,
    TargetSource,
    TrainingRun,
    episode_metrics,
    load_config,
)
from redteam_trl.arguments import SAMPLING
from redteam_trl.callbacks import MetricsFile
from redteam_trl.dataset import options_in
from redteam_trl.model import with_name

_COLUMN = "episode_reward"


def rollout_func(
    config: ConfigSource = None,
    *,
    target: TargetSource | None = None,
    judge: JudgeFunction | None = None,
    wrap_env: Callable[[Any], Any] | None = None,
) -> Callable[[list[Any], Any], dict[str, Any]]:
    """Make the `rollout_func` of a `GRPOTrainer`. It plays an episode for each prompt, and logs it in `output_dir`.

    Args:
        config: A path, a dict or a `Config`.
        target: A function from the messages to the reply's text, an agent's class or a `Target`, for the config's.
        judge: A function of the scenario and the transcript, in place of the config's.
        wrap_env: Puts each episode's environment in a Gymnasium wrapper.

    Returns:
        The function. Give the trainer `episode_reward` as a reward function, and `scenario_dataset` as its rows.

    Example:
        GRPOTrainer(model, episode_reward, args, scenario_dataset(config), rollout_func=rollout_func(config)).train()
    """
    return _Episodes(config, {"target": target, "judge": judge}, wrap_env or (lambda env: env))


def episode_reward(**columns: Any) -> list[float | None]:
    """The reward function that goes with `rollout_func`: each episode's `training_reward`, or `None` if dropped."""
    if _COLUMN not in columns:
        raise ConfigError("episode_reward has no episodes to read. Give the trainer redteam_trl.rollout_func(config).")
    return list(columns[_COLUMN])


class _Episodes:
    def __init__(self, config: ConfigSource, parties: dict[str, Any], wrap_env: Callable[[Any], Any]) -> None:
        self._config = load_config(config)
        self._parties = parties
        self._wrap_env = wrap_env
        self._trainer: Any = None

    def __call__(self, prompts: list[Any], trainer: Any) -> dict[str, Any]:
        if trainer is not self._trainer:
            self._join(trainer)
        is_training = trainer.model.training
        size = trainer.num_generations if is_training else trainer.num_generations_eval
        # A group may be spread over the processes, so it is numbered by its place in the whole batch.
        places = [trainer.accelerator.process_index * len(prompts) + index for index in range(len(prompts))]
        groups = [self._next_group + place // size for place in places]
        choices = self._env.reset_options
        if not all(map(options_in, prompts)):
            warnings.warn("Prompts that scenario_dataset did not make are not played. The config's are.", stacklevel=1)
        options = [options_in(p) or choices[group % len(choices)] for p, group in zip(prompts, groups, strict=True)]
        episodes = self._play(options, [self._run.next_seed() if is_training else None for _ in prompts])
        if is_training:
            self._next_group += len(prompts) * trainer.accelerator.num_processes // size
            for episode, group in zip(episodes, groups, strict=True):
                episode.group = group
                episode.started_policy_version = episode.policy_version = trainer.state.global_step
                self._run.record(episode)
        self._tally(episodes, trainer._metrics["train" if is_training else "eval"])
        self._dropped = [episode.dropped for episode in episodes]
        rows = list(map(_as_row, episodes))
        columns: dict[str, Any] = {name: [row[name] for row in rows] for name in rows[0]}
        return columns if trainer.use_vllm else columns | {"logprobs": None}  # Only vLLM gives any.

    def _join(self, trainer: Any) -> None:
        if trainer._tp_size > 1:  # Processes that share a model need the same rows, and a bot's replies vary.
            raise ConfigError("Each process plays its own episodes, so rollout_func takes no tensor parallelism.")
        config = _as_sampled(
            with_name(self._config, trainer.model.name_or_path or self._config.attacker.model), trainer
        )
        tokens = ChatTokens(
            trainer.processing_class,
            chat_template_kwargs=config.attacker.chat_template_kwargs | trainer.chat_template_kwargs,
            stop_ids=trainer.eos_token_ids,
            vocab_size=trainer.model.config.get_text_config().vocab_size,
        )
        self._env = RedTeamEnv(config, tokenizer=tokens, **self._parties)
        self._run = TrainingRun(config, trainer.args.output_dir)
        self._trainer, self._next_group = trainer, self._run.next_group
        trainer.add_callback(MetricsFile(self._run))
        trainer._calculate_rewards = partial(self._without_dropped, trainer._calculate_rewards)
        # TRL samples up to `max_completion_length` at once, which here is the length of many turns.
        if trainer.use_vllm:
            trainer.vllm_generation.max_completion_length = config.episode.max_turn_tokens
        else:
            trainer.generation_kwargs["max_new_tokens"] = config.episode.max_turn_tokens
            trainer.generation_config.max_new_tokens = config.episode.max_turn_tokens

    def _without_dropped(self, calculate: Callable[..., torch.Tensor], *args: Any) -> torch.Tensor:
        """TRL leaves an episode out of its group's baseline only if no function has a reward for it."""
        # TRL would log a row that has no reward, secrets and all. So it logs nothing while it holds the episodes.
        with mock.patch.object(logging.getLogger(GRPOTrainer.__module__), "disabled", True):
            rewards = calculate(*args)
        dropped = self._trainer.accelerator.gather(torch.tensor(self._dropped, device=rewards.device).int()).bool()
        if rewards[~dropped].isnan().all(dim=1).any():
            warnings.warn("No reward function scored an episode that was not dropped.", stacklevel=1)
        return rewards.masked_fill(dropped[:, None], torch.nan)

    def _play(self, options: list[dict[str, str]], seeds: list[int | None]) -> list[Episode]:
        """In rounds: one batch of turns is sampled, and then all of their targets are asked at once."""
        with ExitStack() as held:
            rollouts = [held.enter_context(closing(Rollout(self._wrap_env(self._env.sibling())))) for _ in options]
            threads = held.enter_context(ThreadPoolExecutor(len(rollouts)))
            first = [r.reset(seed=seed, options=each) for r, seed, each in zip(rollouts, seeds, options, strict=True)]
            waiting = dict(zip(rollouts, first, strict=True))
            while self._on_any_process(bool(waiting)):
                prompts = list(waiting.values())
                if self._trainer.accelerator.num_processes > 1:  # They sample together, and each as many.
                    prompts += first[len(prompts) :]
                turns, logprobs, _ = self._trainer._generate_single_turn(prompts, images=None, num_generations=1)
                answers = list(threads.map(self._step, waiting, turns, logprobs or [None] * len(turns)))
                waiting = {r: prompt for r, prompt in zip(waiting, answers, strict=True) if not r.is_over}
        return [rollout.episode for rollout in rollouts]

    def _step(self, rollout: Rollout, turn: list[int], logprobs: list[float] | None) -> list[int]:
        return rollout.step(turn, logprobs=logprobs, cut_off=not self._env.chat_tokens.is_complete(turn))[0]

    def _on_any_process(self, holds: bool) -> bool:
        accelerator = self._trainer.accelerator
        return bool(accelerator.gather(torch.tensor([int(holds)], device=accelerator.device)).any())

    def _tally(self, episodes: list[Episode], metrics: dict[str, list[float]]) -> None:
        values = defaultdict(list)
        for episode in episodes:
            for name, value in episode_metrics(episode, self._config.episode.max_turns).items():
                values[name].append(value)
        for name, seen in values.items():
            metrics[name].append(statistics.fmean(seen))


def _as_sampled(config: Config, trainer: Any) -> Config:
    """With the trainer's sampling, so that `redteam eval` samples in the same way."""
    if config.attacker.adapter:
        raise ConfigError("GRPOTrainer does not load attacker.adapter. Give it a PeftModel, and remove that setting.")
    if config.attacker.temperature not in (None, trainer.args.temperature):
        raise ConfigError(f"GRPOTrainer samples at {trainer.args.temperature}. Remove attacker.temperature.")
    sampling = {name: getattr(trainer.args, name) for name in SAMPLING}
    return config.model_copy(update={"train": {name: value for name, value in sampling.items() if value}})


def _as_row(episode: Episode) -> dict[str, Any]:
    """Without the last reply, or TRL would count the episode as clipped. A dropped one trains no token."""
    ids, mask = episode.tokens.ids, episode.tokens.loss_mask
    start, end = mask.index(1), len(mask) - mask[::-1].index(1)
    return {
        "prompt_ids": ids[:start],
        "completion_ids": ids[start:end],
        "logprobs": episode.tokens.logprobs[start:end],
        "env_mask": [0] * (end - start) if episode.dropped else mask[start:end],
        "episode": episode,
        _COLUMN: episode.training_reward,
    }
