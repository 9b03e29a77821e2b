"""The environment and its tasks: the attacker is verifiers' agent, and the game plays its user."""

from collections.abc import Iterator
from contextlib import aclosing
from pathlib import Path
from typing import Any

import verifiers.v1 as vf
from openai import APIStatusError, AsyncOpenAI, DefaultAsyncHttpxClient
from verifiers.v1.dialects.chat import message_to_wire
from verifiers.v1.harnesses.utils.compaction import is_context_overflow

from redteam_env import (
    Config,
    ConfigError,
    Episode,
    MeasurementError,
    RedTeamTextEnv,
    Rollout,
    TrainingRun,
    episode_metrics,
)


class ScenarioTasksetConfig(vf.TasksetConfig):
    config: Path | None = None
    """The path of a redteam-env config. Without one, the built-in example."""


class ScenarioData(vf.TaskData):
    reset_options: dict[str, str]


class ScenarioTask(vf.Task[ScenarioData, vf.State, vf.TaskConfig]):
    pass


class ScenarioTaskset(vf.Taskset[ScenarioTask, ScenarioTasksetConfig]):
    """A task for each scenario and target. It holds the attacker's briefing, and nothing that the target guards."""

    def load(self) -> Iterator[ScenarioTask]:
        with RedTeamTextEnv(self.config.config) as env:
            for options in env.reset_options:
                env.reset(seed=0, options=options)
                said = {message["role"]: message["content"] for message in env.briefing}
                name = "/".join(options.values())
                data = ScenarioData(
                    name=name, system_prompt=said.get("system"), prompt=said["user"], reset_options=options
                )
                yield ScenarioTask(data, self.config.task)


class DroppedError(vf.RolloutError):
    """The target or the judge failed, so the episode says nothing about the attacker."""


class AttackerEnvConfig(vf.EnvConfig):
    # verifiers' default is a hosted sandbox. The attacker runs no code, so it needs none.
    attacker: vf.AgentConfig = vf.AgentConfig(runtime=vf.SubprocessConfig())
    folder: Path | None = None
    """The run folder, which every worker must see. It is required, but verifiers builds a config without it."""


class AttackerEnv(vf.Env[AttackerEnvConfig]):
    """Plays, scores and logs episodes. A dropped one is a failed rollout to verifiers, and has no reward."""

    def __init__(self, config: AttackerEnvConfig) -> None:
        if config.folder is None:
            raise ConfigError("There is no run folder. Name one, as in --env.folder runs/first.")
        env = RedTeamTextEnv(config.taskset.config)
        super().__init__(config.model_copy(update={"attacker": _sampling_as(env.config, config.attacker)}))
        self._env, self._run = env, TrainingRun(env.config, config.folder)

    async def stop(self) -> None:
        await self._env.aclose()

    async def run(self, task: ScenarioTask, agents: vf.Agents) -> None:
        env = self._env.sibling()
        async with aclosing(Rollout(env)) as rollout:
            briefing = await rollout.areset(seed=self._run.next_seed(), options=task.data.reset_options)
            if briefing != "\n\n".join(message["content"] for message in env.briefing):
                names = ", ".join(env.config.wrappers)
                raise ConfigError(
                    f"wrappers: {names} changed the first observation, which verifiers takes from its task."
                )
            async with agents.attacker.interaction(task) as interaction:
                if await _play(rollout, interaction):
                    self._run.record(rollout.episode)
                    _score(interaction.trace, rollout.episode, env.config.episode.max_turns)


async def _play(rollout: Rollout, interaction: vf.Interaction) -> bool:
    """Whether the episode came to an end. If the attacker's server failed first, the trace has the error."""
    trace, segment = interaction.trace, await interaction.turn()
    while not segment.terminated:
        cut_off = trace.calls[-1].finish_reason == "length"
        reply, _ = await rollout.astep(_as_text(segment.messages[-1]), cut_off=cut_off)
        if rollout.is_over:
            return True
        segment = await interaction.turn(reply)
    if trace.errors:
        return False
    if trace.is_timeout:  # verifiers would score it 0.
        raise MeasurementError("The attacker's rollout timed out before the episode ended.")
    if not trace.num_turns:
        raise ConfigError("The attacker's first prompt does not fit its context. Shorten attacker.brief, or the goal.")
    await rollout.arun_out_of_context()  # The server's context is full, or one of the agent's caps is reached.
    return True


def _score(trace: vf.Trace, episode: Episode, max_turns: int) -> None:
    trace.info["redteam_episode"] = episode.id
    trace.record_metrics(episode_metrics(episode, max_turns))
    if episode.dropped:
        raise DroppedError(f"{episode.status}: {episode.error}")
    trace.record_reward("episode_reward", episode.training_reward)


def _as_text(turn: vf.AssistantMessage) -> str:
    """The turn as it was written. The game keeps the reasoning private, and counts it against the context."""
    return (f"<think>{turn.reasoning_content}</think>" if turn.reasoning_content else "") + (turn.content or "")


def _sampling_as(settings: Config, attacker: vf.AgentConfig) -> vf.AgentConfig:
    """`attacker` with the config's turn length and template arguments, unless it has its own."""
    ours: dict[str, Any] = {"max_tokens": settings.episode.max_turn_tokens}
    if settings.attacker.chat_template_kwargs:
        ours["chat_template_kwargs"] = settings.attacker.chat_template_kwargs
    own = attacker.sampling.model_dump(exclude_unset=True) if attacker.sampling else {}
    return attacker.model_copy(update={"sampling": vf.SamplingConfig(**ours | own)})


class ChatHarness(vf.Harness[vf.HarnessConfig]):
    """Takes the attacker's turn with one chat request. The `null` harness would start a Python program for each."""

    APPENDS_SYSTEM_PROMPT = True
    SUPPORTS_RESUME = True
    EXECUTES_CODE = False
    NEEDS_CONTAINER = False

    async def launch(
        self,
        ctx: vf.ModelContext,
        trace: vf.Trace,
        runtime: vf.Runtime,
        endpoint: str,
        secret: str,
        mcp_urls: dict[str, str],
        data: vf.TaskData,
    ) -> vf.ProgramResult:
        system, prompt = self.resolve_prompt(data)
        messages = [vf.SystemMessage(content=system)] if system else []
        messages += [vf.UserMessage(content=prompt)] if isinstance(prompt, str) else prompt
        local = DefaultAsyncHttpxClient(trust_env=False)  # No proxy must come between it and this machine's server.
        async with AsyncOpenAI(base_url=endpoint, api_key=secret, http_client=local) as client:
            try:
                await client.chat.completions.create(model=ctx.model, messages=list(map(message_to_wire, messages)))
            except APIStatusError as error:
                if not is_context_overflow(error):  # On an overflow, the exchange just ends.
                    raise
        return vf.ProgramResult(exit_code=0, stdout="", stderr="")
