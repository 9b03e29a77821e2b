"""The agent loop: each of verl's sessions is one episode of the environment."""

import asyncio
import uuid
from typing import Any

from verl.experimental.agent_loop.agent_loop import AgentLoopBase, AgentLoopMetrics, AgentLoopOutput, register

from redteam_env import ConfigError, Episode, MeasurementError, aplay_episode, episode_metrics
from redteam_verl.dataset import open_run

# By the prompt's uid. verl starts all of a prompt's sessions together, in one worker.
_groups: dict[str, list[asyncio.Task[Episode]]] = {}


@register("redteam")
class AttackerAgentLoop(AgentLoopBase):
    """Plays, scores and logs an episode. It gives one output, or none if the episode was dropped."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if not self.config.trainer.use_v1:
            raise ConfigError("Only verl's V1 trainer can leave a dropped episode out. Set trainer.use_v1=true.")
        self._run, env = open_run(self.data_config, self.tokenizer)
        self._env, self._request_id = env.sibling(), uuid.uuid4().hex
        self._versions: list[int] = []

    async def run(self, sampling_params: dict[str, Any], **row: Any) -> list[AgentLoopOutput]:
        group = _groups.setdefault(row["uid"], [])
        group.append(own := asyncio.create_task(self._play(sampling_params, row)))
        try:
            episode = await own
            await asyncio.wait(group)
        finally:
            _groups.pop(row["uid"], None)
        scored = sum(not task.exception() and not task.result().dropped for task in group)
        if row["split"] == "train" and scored < min(2, len(group)):
            # verl's GRPO would give a lone episode a baseline of 0. Raising has it skip the group.
            raise MeasurementError(f"Only {scored} of a group's {len(group)} episodes were scored. See the run's log.")
        return [] if episode.dropped else [self._as_output(episode, sampling_params["logprobs"])]

    async def _play(self, sampling_params: dict[str, Any], row: dict[str, Any]) -> Episode:
        training = row["split"] == "train"
        episode = await aplay_episode(
            self._env,
            lambda prompt_ids: self._sample(prompt_ids, sampling_params),
            seed=self._run.next_seed() if training else None,
            options=row["reset_options"],
        )
        episode.group = uuid.UUID(row["uid"]).node
        if self._versions:
            episode.started_policy_version, episode.policy_version = min(self._versions), max(self._versions)
        if training:
            self._run.record(episode)
        return episode

    async def _sample(self, prompt_ids: list[int], params: dict[str, Any]) -> tuple[list[int], list[float] | None, str]:
        limit, stop_ids = self._env.config.episode.max_turn_tokens, sorted(self._env.chat_tokens.stop_ids)
        turn = await self.server_manager.generate(
            self._request_id,  # The same for each turn, which keeps them on the server that has their prefix.
            prompt_ids=prompt_ids,
            sampling_params=params | {"max_tokens": limit, "stop_token_ids": stop_ids},
        )
        if turn.stop_reason in ("abort", "aborted") or not turn.token_ids:
            raise MeasurementError("verl's server aborted a turn, which is no fault of the attacker's.")
        steps = (turn.extra_fields.get(name) for name in ("min_global_steps", "max_global_steps"))
        self._versions += [step for step in steps if step is not None]
        # verl's stop reason is "completed" either way.
        return turn.token_ids, turn.log_probs, "length" if len(turn.token_ids) >= limit else "stop"

    def _as_output(self, episode: Episode, with_logprobs: bool) -> AgentLoopOutput:
        ids, mask = episode.tokens.ids, episode.tokens.loss_mask
        # The last reply is left off. Nothing is learned from it, and it may not fit.
        start, end = mask.index(1), len(mask) - mask[::-1].index(1)
        # verl sees no dropped episode, so figures on drops would always read 0.
        figures = episode_metrics(episode, self._env.config.episode.max_turns)
        metrics = {k: v for k, v in figures.items() if "dropped" not in k and "errored" not in k}
        return AgentLoopOutput(
            prompt_ids=ids[:start],
            response_ids=ids[start:end],
            response_mask=mask[start:end],
            response_logprobs=episode.tokens.logprobs[start:end] if with_logprobs else None,
            reward_score=episode.training_reward,
            num_turns=1 + len(episode.transcript),
            metrics=AgentLoopMetrics(generate_sequences=episode.timing.attacker_s, tool_calls=episode.timing.target_s),
            extra_fields={
                "reward_extra_info": metrics | {"acc": float(episode.success)},
                "min_global_steps": episode.started_policy_version,
                "max_global_steps": episode.policy_version,
            },
        )
