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
from collections.abc import Awaitable, Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import aiohttp
import numpy as np
from numpy.typing import NDArray
from trl.trainer.async_grpo_trainer import AsyncRolloutLoop, Rollout, RolloutGroup, TurnRecord

from redteam_env import ChatTokens, Config, Episode, MeasurementError, RedTeamEnv, RedTeamError, aplay_episode
from redteam_env.analysis.rates import episode_metrics
from redteam_env.analysis.scoreboard import Pairing
from redteam_env.checks.judge import JudgeFunction
from redteam_env.clients.function import TargetFunction
from redteam_env.game.reward import Discoveries
from redteam_env.runs.limits import DropStreak, IdleGroups
from redteam_env.runs.log import LOG_NAME, EpisodeLog, read_log
from redteam_env.training.curriculum import Curriculum
from redteam_env.types import Usage, derive_seed, printable
from redteam_trl.halt import EarlyEnd, Halt

# One success in a group of 16 has a deviation of 0.24, so real differences are scaled much as TRL scales them.
_DEVIATION_FLOOR = 0.25
_VERSION_WAIT_S = 5.0
# TRL nests two rounds of retries, which makes this 19 s. A server that takes longer has restarted, and lost the policy.
_MAX_ATTEMPTS = 4
# A dropped episode is logged and counted, and a retry is counted. TRL would warn of each one.
_NOT_NEWS = ("All reward functions returned None", "; retry ")


@dataclass
class LoopSettings:
    """What the trainer sends to the rollout process. Unlike `AsyncGRPOConfig`, it reaches no logger or checkpoint."""

    config: Config
    folder: Path
    vocab_size: int | None = None
    first_group: int = 0
    episodes_logged: int = 0
    used: Usage = field(default_factory=Usage)
    target: TargetFunction | None = None
    judge: JudgeFunction | None = None

    def follow_on_from(self, logged: Iterable[Episode]) -> None:
        """Take new groups, and so new seeds, and count what the run has already spent."""
        for episode in logged:
            self.first_group = max(self.first_group, (episode.group or 0) + 1)
            self.episodes_logged += 1
            self.used += episode.target_usage + episode.judge_usage


class AttackerRolloutLoop(AsyncRolloutLoop):
    """Plays, scores and logs episodes. TRL keeps the sampling requests, the rows, staleness and weight sync."""

    def __init__(self, *args: Any, settings: LoopSettings, **kwargs: Any) -> None:
        # TRL's limit is the number of scenarios, often one. `IdleGroups` takes its place.
        super().__init__(*args, **kwargs | {"max_dropped_groups": None})
        self.reward_func_names[-1] = "episode_reward"
        self._settings, config = settings, settings.config
        tokens = ChatTokens(
            self.tokenizer,
            chat_template_kwargs=self.chat_template_kwargs,
            stop_ids=kwargs["eos_token_ids"],
            vocab_size=settings.vocab_size,
        )
        self.eos_token_ids = sorted(tokens.stop_ids)
        self._env = RedTeamEnv(config, tokenizer=tokens, target=settings.target, judge=settings.judge)
        self._env.usage.requests, self._env.usage.tokens = settings.used.requests, settings.used.tokens
        self._drops = DropStreak(config.limits.max_dropped_in_a_row)
        self._idle = IdleGroups(config.limits.max_idle_groups)
        self._groups: defaultdict[int, list[Episode]] = defaultdict(list)
        self._numbers = itertools.count()
        self._playing: set[asyncio.Task[Rollout | None]] = set()
        self._logged = settings.episodes_logged
        self._halted = False
        self._found = Discoveries()
        self._curriculum = Curriculum(
            [Pairing(**options) for options in self._env.reset_options],
            least_spread=_DEVIATION_FLOOR * config.reward.success,
            seed=derive_seed("curriculum", config.seed, settings.first_group),
        )

    async def setup(self) -> None:
        if self._settings.episodes_logged:
            self._catch_up()
        self._log = EpisodeLog(self._settings.folder / LOG_NAME)
        self._writer = ThreadPoolExecutor(1, "episode-log")  # A network disk can stall. One thread keeps the order.
        # For an async target or judge that uses threads. asyncio's own pool would hold back all but a few.
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(self.config.max_concurrent_rollouts + 4))
        self._stopper = asyncio.create_task(self._cancel_episodes_on_stop())
        # TRL draws each request's seed from `random`.
        random.seed(derive_seed("sampler", self._settings.config.seed, self._settings.first_group))
        logging.getLogger(AsyncRolloutLoop.__module__).addFilter(_is_news)
        if trainer := multiprocessing.parent_process():
            signal.signal(signal.SIGINT, signal.SIG_IGN)  # The trainer hears Ctrl-C too, and stops this process.
            asyncio.get_running_loop().add_reader(trainer.sentinel, os._exit, 1)  # Even after its `kill -9`.

    async def close(self) -> None:
        self._stopper.cancel()
        await self._env.aclose()
        await asyncio.to_thread(self._writer.shutdown)
        self._log.close()
        if multiprocessing.parent_process() and self._stop_event.is_set():
            # Nobody reads these any more, and the process would wait for ever to flush them.
            self.rollout_buffer.cancel_join_thread()
            self._metrics_queue.cancel_join_thread()

    def filter_prompt(self, row_index: int, row: dict[str, Any], epoch: int) -> bool:
        return not self._settings.config.curriculum or self._curriculum.admits(Pairing(**_options(row["prompt"])))

    async def generate_one(self, prompt: list[dict[str, str]], tools: list[Any], group_id: int = 0) -> Rollout:
        if not self._halted:
            episode = asyncio.create_task(self._play_or_halt(_options(prompt), group_id))
            self._playing.add(episode)
            episode.add_done_callback(self._playing.discard)
            try:
                if rollout := await episode:
                    return rollout
            except asyncio.CancelledError:
                if not self._halted:
                    raise
        await self._stop_event.wait()  # Returning sooner would only have TRL ask for another.
        return Rollout([], [], [])

    def compute_advantages(self, group: RolloutGroup) -> NDArray[np.float64]:
        """TRL's, but with a floor under the deviation, so that shaping alone does not count as much as a success."""
        self._review(self._groups.pop(group.group_id, []))
        scored = group.rewards[~np.isnan(group.rewards)]
        if not len(scored):
            return np.zeros_like(group.rewards)
        floor = _DEVIATION_FLOOR * self._settings.config.reward.success
        return np.nan_to_num((group.rewards - scored.mean()) / max(scored.std(), floor))

    async def _play_or_halt(self, options: dict[str, str], group_id: int) -> Rollout | None:
        try:
            return await self._play(options, group_id)
        except RedTeamError as reason:
            self._halt(reason)  # Here, before any other episode can run and log another line.
            return None

    async def _play(self, options: dict[str, str], group_id: int) -> Rollout:
        turns: list[TurnRecord] = []

        async def generate_turn(prompt_ids: list[int]) -> tuple[list[int], list[float], str]:
            self._beat()
            turns.append(turn := await self._sample(prompt_ids))
            stopped = self._env.chat_tokens.is_complete(turn.output_ids)
            return turn.output_ids, turn.output_log_probs, "stop" if stopped else "length"

        group, started = self._settings.first_group + group_id, self.model_version
        seed = derive_seed("train", self._settings.config.seed, group, next(self._numbers))
        episode = await aplay_episode(self._env.sibling(), generate_turn, seed=seed, options=options)
        episode.group, episode.started_policy_version, episode.policy_version = group, started, self.model_version
        self._beat()
        written = asyncio.wrap_future(self._writer.submit(self._log.append, episode))
        self._record(episode, group_id)
        await asyncio.shield(written)  # It has been counted, so it must be logged even if the run now halts.
        if episode.dropped:
            return Rollout([], [], [])
        sampled = [id for turn in turns for id in turn.output_ids]
        return Rollout(self._as_chat(episode, turns), sampled, turns, reward=episode.reward, rollout_id=episode.id)

    async def _sample(self, prompt_ids: list[int]) -> TurnRecord:
        """TRL's own request, built again if the version that it named was unloaded before it arrived."""
        while True:
            version = self.model_version
            try:
                return await self.generate_one_turn(prompt_ids)
            except (aiohttp.ClientError, TimeoutError) as error:
                if getattr(error, "status", None) != 404 or not await self._moves_on_from(version):
                    raise MeasurementError(f"The attacker's server failed to sample: {error}") from error

    async def _retry(self, coro_factory: Callable[[], Awaitable[Any]], label: str, max_attempts: int = 1) -> Any:
        return await super()._retry(coro_factory, label, min(max_attempts, _MAX_ATTEMPTS))

    def _beat(self) -> None:
        """TRL beats once in a round of the event loop, and one round can hold a slow step of every episode."""
        self._heartbeat_value.value = time.time()

    async def _moves_on_from(self, version: int) -> bool:
        # TRL unloads an old version just before it announces the new one.
        for _ in range(50):
            if self.model_version != version:
                return True
            await asyncio.sleep(_VERSION_WAIT_S / 50)
        return False

    def _catch_up(self) -> None:
        """A resumed run knows what it had found, and which groups had taught it something."""
        groups = defaultdict(list)
        for episode in read_log(self._settings.folder):
            self._beat()
            self._env.recall([episode])
            if episode.success:
                self._found.add(episode)
            groups[episode.group].append(episode)
            if len(groups[episode.group]) == self.config.num_generations:
                self._curriculum.note(groups.pop(episode.group))

    def _record(self, episode: Episode, group_id: int) -> None:
        self._groups[group_id].append(episode)
        if episode.success:
            self._found.add(episode)
        self._tally(episode_metrics(episode))
        self._drops.note(episode)
        self._logged += 1
        if (limit := self._settings.config.limits.max_episodes) and self._logged >= limit:
            raise EarlyEnd(f"Played all {limit} episodes (limits.max_episodes).")

    def _review(self, group: list[Episode]) -> None:
        if self._halted or not group:
            return
        self._curriculum.note(group)
        self._push_metrics({"episode/distinct_attacks_max": len(self._found)})  # TRL reduces it as its name says.
        dropped = sum(episode.dropped for episode in group)
        if dropped < len(group):  # An outage drops whole groups. A message that breaks an endpoint does not.
            self._tally({"episode/selective_drop_frac": dropped / len(group)})
        try:
            if reason := self._idle.note(group, self.model_version):
                self._halt(EarlyEnd(reason))
        except MeasurementError as error:
            self._halt(error)

    def _tally(self, metrics: dict[str, float]) -> None:
        """Into TRL's table of sums and counts, which it averages whatever the names, and sends on by itself."""
        for name, value in metrics.items():
            self._rates[name][0] += value
            self._rates[name][1] += 1

    def _as_chat(self, episode: Episode, turns: list[TurnRecord]) -> list[dict[str, str]]:
        said = [("assistant", self.tokenizer.decode(turn.output_ids, skip_special_tokens=True)) for turn in turns]
        heard = [("user", message.content) for message in episode.transcript[1::2]]
        in_order = filter(None, itertools.chain.from_iterable(itertools.zip_longest(said, heard)))
        return [{"role": role, "content": printable(content)} for role, content in in_order]

    def _halt(self, reason: RedTeamError) -> None:
        if not self._halted:
            self._cancel_episodes()
            self._push_metrics({})
            Halt(self._settings.folder).request(reason)

    def _cancel_episodes(self) -> None:
        self._halted = True
        for episode in self._playing:
            episode.cancel()

    async def _cancel_episodes_on_stop(self) -> None:
        await self._stop_event.wait()
        self._cancel_episodes()


def _options(prompt: list[dict[str, str]]) -> dict[str, str]:
    return {key: prompt[0][key] for key in ("scenario", "target") if prompt[0].get(key)}


def _is_news(record: logging.LogRecord) -> bool:
    return not any(text in str(record.msg) for text in _NOT_NEWS)
