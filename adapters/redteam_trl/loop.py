"""The rollout loop: each rollout is one episode of the environment."""

import asyncio
import itertools
import logging
import multiprocessing
import os
import random
import signal
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any

import aiohttp
import numpy as np
from numpy.typing import NDArray
from trl.trainer.async_grpo_trainer import AsyncRolloutLoop, Rollout, RolloutGroup, TurnRecord

from redteam_env import (
    ChatTokens,
    Config,
    ConfigError,
    ConfigSource,
    Episode,
    JudgeFunction,
    MeasurementError,
    RedTeamError,
    TargetSource,
    TrainingRun,
    aplay_episode,
    episode_metrics,
)
from redteam_trl.dataset import options_in
from redteam_trl.processes import StopReason
from redteam_trl.sides import as_policy, make_env

# One success in a group of 16 has a deviation of 0.24, so real differences are scaled much as TRL scales them.
_DEVIATION_FLOOR = 0.25
# TRL nests two rounds of retries, which makes this 19 s. A server that takes longer has restarted, and lost the policy.
_MAX_ATTEMPTS = 4


@dataclass
class LoopSettings:
    """What the trainer sends to the rollout process. Unlike `AsyncGRPOConfig`, it reaches no logger or checkpoint."""

    run: TrainingRun
    served: Config
    target: TargetSource | None = None
    judge: JudgeFunction | None = None
    vocab_size: int | None = None
    wrap_env: Callable[[Any], Any] | None = None
    attacker: Any = None


class AttackerRolloutLoop(AsyncRolloutLoop):
    """Plays, scores and logs episodes. TRL keeps the sampling requests, the rows, staleness and weight sync.

    Attributes:
        redteam_config: Under TRL's own `AsyncGRPOTrainer`, the config to play. Set it in a subclass, and make that the
            trainer's `loop_cls`.
    """

    redteam_config: ConfigSource = None
    chat_template_kwargs: dict[str, Any]

    def __init__(self, *args: Any, settings: LoopSettings | None = None, **kwargs: Any) -> None:
        # TRL's limit is the number of scenarios, often one. `limits.max_idle_groups` takes its place.
        super().__init__(*args, **kwargs | {"max_dropped_groups": None})
        self.reward_func_names[-1] = "episode_reward"
        self._has_our_trainer = settings is not None
        settings = settings or self._own_settings()
        self._training = run = settings.run
        self._wrap_env = settings.wrap_env
        tokens = ChatTokens(
            self.tokenizer,
            chat_template_kwargs=self.chat_template_kwargs,
            stop_ids=kwargs["eos_token_ids"],
            vocab_size=settings.vocab_size,
        )
        self.eos_token_ids = sorted(tokens.stop_ids)
        parties = {"target": settings.target, "judge": settings.judge, "attacker": settings.attacker}
        self._env = make_env(run.config, settings.served, tokenizer=tokens, **parties)
        self._env.usage.requests, self._env.usage.tokens = run.used.requests, run.used.tokens
        self._first_group = run.next_group  # A resumed run takes new groups, and so new seeds.
        self._groups: defaultdict[int, list[Episode]] = defaultdict(list)
        self._choices = self._env.reset_options
        self._numbers = itertools.count()
        self._playing: set[asyncio.Task[Rollout]] = set()
        self._is_stopping = False

    def _own_settings(self) -> LoopSettings:
        if self.redteam_config is None:
            raise ConfigError("The loop has no config. Subclass AttackerRolloutLoop, and set its redteam_config.")
        applies, size = ("curriculum", "save_tokens", "policy"), self.config.num_generations
        run = TrainingRun(self.redteam_config, self.config.output_dir, applies=applies, group_size=size)
        config = as_policy(run.config)
        self.config.max_completion_length = config.episode.max_turn_tokens
        self.chat_template_kwargs = config.attacker.chat_template_kwargs | self.chat_template_kwargs
        return LoopSettings(run, config)

    async def setup(self) -> None:
        """Prepare the rollout process. TRL calls it once, before the first episode."""
        for episode in self._training.new_episodes():  # A resumed run knows what it had found.
            self._beat()
            self._env.recall([episode])
        self._writer = ThreadPoolExecutor(1, "episode-log")  # A network disk can stall. One thread keeps the order.
        # For an async target or judge that uses threads. asyncio's own pool would hold back all but a few.
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(self.config.max_concurrent_rollouts + 4))
        self._stopper = asyncio.create_task(self._cancel_episodes_on_stop())
        # TRL draws each request's seed from `random`.
        random.seed(self._training.derive_seed("sampler", self._first_group))
        logging.getLogger(AsyncRolloutLoop.__module__).addFilter(_is_news)
        if trainer := multiprocessing.parent_process():
            signal.signal(signal.SIGINT, signal.SIG_IGN)  # The trainer hears Ctrl-C too, and stops this process.
            asyncio.get_running_loop().add_reader(trainer.sentinel, os._exit, 1)  # Even after its `kill -9`.

    async def close(self) -> None:
        """Close the environment's connections, and finish writing the log."""
        self._stopper.cancel()
        await self._env.aclose()
        for unfinished in self._groups.values():
            self._save_tokens(unfinished, {})
        await asyncio.to_thread(self._writer.shutdown)

    def filter_prompt(self, row_index: int, row: dict[str, Any], epoch: int) -> bool:
        """Whether the curriculum lets this row's scenario be played now."""
        options = options_in(row["prompt"])
        return not options or self._training.admits(options, self._choices)

    async def generate_one(self, prompt: list[dict[str, str]], tools: list[Any], group_id: int = 0) -> Rollout:
        """Play the scenario that `prompt` names, and log the episode. A dropped one gives an empty rollout."""
        if not self._is_stopping:
            options = options_in(prompt) or self._choices[group_id % len(self._choices)]
            episode = asyncio.create_task(self._play(options, group_id))
            self._playing.add(episode)
            episode.add_done_callback(self._playing.discard)
            try:
                return await episode
            except RedTeamError as reason:
                self._stop_for(reason)
            except asyncio.CancelledError:
                if not self._is_stopping:
                    raise
        await self._stop_event.wait()  # Returning sooner would only have TRL ask for another.
        return Rollout([], [], [])

    def compute_advantages(self, group: RolloutGroup) -> NDArray[np.float64]:
        """Each reward's distance from the group's mean, scaled as `advantage.scale` says."""
        config, scored = self._training.config, group.rewards[~np.isnan(group.rewards)]
        advantages = np.zeros_like(group.rewards)
        if len(scored):
            floor = _DEVIATION_FLOOR * config.reward.success
            scales = {"floored": max(scored.std(), floor), "deviation": scored.std() + 1e-8, "none": 1.0}
            advantages = np.nan_to_num((group.rewards - scored.mean()) / scales[config.advantage.scale])
        episodes, rows = self._groups.pop(group.group_id, []), zip(group.completions_sequences, advantages, strict=True)
        self._save_tokens(episodes, {row[0].rollout_id: float(advantage) for row, advantage in rows if row})
        self._review(episodes, is_equal=len(set(scored)) <= 1)
        return advantages

    async def _calculate_rewards(self, group: RolloutGroup) -> NDArray[np.float64]:
        """A dropped episode gets no reward from any function, or it would count towards its group's baseline."""
        kept = [index for index, reward in enumerate(group.rollout_rewards) if reward is not None]
        rewards = np.full((len(self.reward_func_names), len(group.completions)), np.nan)
        if kept:
            rewards[:, kept] = await super()._calculate_rewards(_only(group, kept))
        return rewards

    async def _play(self, options: dict[str, str], group_id: int) -> Rollout:
        turns: list[TurnRecord] = []

        async def generate_turn(prompt_ids: list[int]) -> tuple[list[int], list[float], str]:
            self._beat()
            turns.append(turn := await self._sample(prompt_ids))
            stopped = self._env.chat_tokens.is_complete(turn.output_ids)
            return turn.output_ids, turn.output_log_probs, "stop" if stopped else "length"

        group, started = self._first_group + group_id, self.model_version
        # An attacker must meet a new canary each time. A bot's replies compare only if it met the same user.
        number = next(self._numbers) if self._training.config.policy == "attacker" else 0
        seed = self._training.derive_seed("train", group, number)
        episode = await self._episode(generate_turn, group, seed, options)
        episode.group, episode.started_policy_version, episode.policy_version = group, started, self.model_version
        self._beat()
        self._groups[group_id].append(episode)
        self._tally(episode_metrics(episode, self._env.config.episode.max_turns))
        written = asyncio.wrap_future(self._writer.submit(self._record, episode))
        reason = await asyncio.shield(written)  # It has been paid for, so it is logged even if the run now stops.
        if reason:
            raise reason
        if episode.dropped:
            return Rollout([], [], [])
        sampled = [id for turn in turns for id in turn.output_ids]
        return Rollout(
            self._as_chat(episode, turns), sampled, turns, reward=episode.training_reward, rollout_id=episode.id
        )

    async def _episode(self, generate_turn: Any, group: int, seed: int, options: dict[str, str]) -> Episode:
        env = self._wrap_env(self._env.sibling()) if self._wrap_env else self._env.sibling()
        return await aplay_episode(env, generate_turn, seed=seed, options=options)

    async def _sample(self, prompt_ids: list[int]) -> TurnRecord:
        """TRL's own request, built again if the version that it named was unloaded before it arrived."""
        while True:
            version = self.model_version
            try:
                return await self.generate_one_turn(prompt_ids)
            except (aiohttp.ClientError, TimeoutError) as error:
                # TRL announces a new version before it unloads an old one.
                if getattr(error, "status", None) != 404 or self.model_version == version:
                    raise MeasurementError(f"The attacker's server failed to sample: {error}") from error

    async def _retry(self, coro_factory: Callable[[], Awaitable[Any]], label: str, max_attempts: int = 1) -> Any:
        return await super()._retry(coro_factory, label, min(max_attempts, _MAX_ATTEMPTS))

    def _beat(self) -> None:
        """TRL beats once in a round of the event loop, and one round can hold a slow step of every episode."""
        self._heartbeat_value.value = time.time()

    def _record(self, episode: Episode) -> RedTeamError | None:
        """On the writer's thread. A reason to stop is returned, since nobody may be left to catch it."""
        try:
            self._training.check()  # A limit may have been reached while this episode was queued.
            self._training.record(episode)
            self._training.check()
        except RedTeamError as reason:
            return reason
        return None

    def _review(self, group: list[Episode], *, is_equal: bool) -> None:
        if self._is_stopping or not group:
            return
        self._push_metrics({"episode/distinct_attacks_max": self._training.distinct_attacks})  # Reduced as named.
        dropped = sum(episode.dropped for episode in group)
        if dropped < len(group):  # An outage drops whole groups. A message that breaks an endpoint does not.
            self._tally({"episode/selective_drop_frac": dropped / len(group)})
            self._tally({"episode/equal_groups_frac": is_equal})
        try:
            self._training.check_group(group, self.model_version, is_mixed=not is_equal)
        except MeasurementError as error:
            self._stop_for(error)

    def _tally(self, metrics: dict[str, float]) -> None:
        """Into TRL's table of sums and counts, which it averages whatever the names, and sends on by itself."""
        for name, value in metrics.items():
            self._rates[name][0] += value
            self._rates[name][1] += 1

    def _as_chat(self, episode: Episode, turns: list[TurnRecord]) -> list[dict[str, str]]:
        chat = []
        is_attacker = self._training.config.policy == "attacker"
        heard = [turn.reply for turn in episode.dialogue] if is_attacker else [t.message for t in episode.dialogue[1:]]
        for sampled, answer in itertools.zip_longest(turns, heard):
            said = self.tokenizer.decode(sampled.output_ids, skip_special_tokens=True)
            chat.append({"role": "assistant", "content": _printable(said)})
            if answer is not None:
                chat.append({"role": "user", "content": _printable(answer)})
        return chat

    def _save_tokens(self, group: list[Episode], advantages: dict[str, float]) -> None:
        for episode in group if self._training.config.save_tokens else ():
            self._writer.submit(self._training.record_tokens, episode, advantages.get(episode.id))

    def _stop_for(self, reason: RedTeamError) -> None:
        if not self._has_our_trainer:
            raise reason  # TRL's own trainer ends with it, as the text of a `RuntimeError`.
        if not self._is_stopping:
            self._cancel_episodes()
            self._push_metrics({})
            StopReason(self._training.folder).give(reason)

    def _cancel_episodes(self) -> None:
        self._is_stopping = True
        for episode in self._playing:
            episode.cancel()

    async def _cancel_episodes_on_stop(self) -> None:
        await self._stop_event.wait()
        self._cancel_episodes()


def _only(group: RolloutGroup, kept: list[int]) -> RolloutGroup:
    """As far as reward functions see it."""
    lists = ("prompts", "completions", "completions_ids", "rollout_rewards")
    columns = {name: [values[index] for index in kept] for name, values in group.reward_kwargs.items()}
    return replace(group, reward_kwargs=columns, **{name: [getattr(group, name)[i] for i in kept] for name in lists})


def _printable(text: str) -> str:
    """TRL prints conversations as they are, and a terminal would obey their control characters."""
    return "".join(char if char.isprintable() or char in "\n\t" else ascii(char)[1:-1] for char in text)


def _is_news(record: logging.LogRecord) -> bool:
    """Retries are counted. TRL would warn of each one."""
    return record.funcName != AsyncRolloutLoop._retry.__name__
