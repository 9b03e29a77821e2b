"""An OpenEnv session plays one episode at a time. The server has the config, the targets and the run's log."""

import os
from collections.abc import Callable
from functools import partial
from typing import Any

from openenv.core.env_server import Action, Environment, Observation, State, create_fastapi_app

from redteam_env import ConfigSource, JudgeFunction, RedTeamTextEnv, Rollout, TargetSource, TrainingRun


class AttackerAction(Action):
    """One turn of the attacker's. `cut_off` says that the sampler's token limit ended it."""

    message: str
    cut_off: bool = False


class AttackerObservation(Observation):
    """The briefing, and after that each reply. A `dropped` episode has no reward: leave it out of any baseline."""

    text: str
    status: str
    success: bool
    dropped: bool


class _Session(Environment[AttackerAction, AttackerObservation, State]):
    SUPPORTS_CONCURRENT_SESSIONS = True

    def __init__(self, env: RedTeamTextEnv, run: TrainingRun, wrap_env: Callable[[Any], Any]) -> None:
        super().__init__()
        self._run = run
        self._rollout = Rollout(wrap_env(env.sibling()))
        self._state = State()

    def reset(
        self,
        seed: int | None = None,
        episode_id: str | None = None,
        scenario: str | None = None,
        target: str | None = None,
    ) -> AttackerObservation:
        self._run.check()
        seed = self._run.next_seed() if seed is None else seed
        briefing = self._rollout.reset(seed=seed, options={"scenario": scenario, "target": target})
        self._state = State(episode_id=self._rollout.episode.id)
        return self._observe(briefing, None)

    def step(self, action: AttackerAction, timeout_s: float | None = None) -> AttackerObservation:
        reply, reward = self._rollout.step(action.message, cut_off=action.cut_off)
        self._state.step_count += 1
        if self._rollout.is_over:
            self._run.record(self._rollout.episode)
        return self._observe(reply, reward)

    @property
    def state(self) -> State:
        return self._state

    def close(self) -> None:
        self._rollout.close()

    def _observe(self, text: str, reward: float | None) -> AttackerObservation:
        episode = self._rollout.episode
        about = {"status": episode.status.value, "success": episode.success, "dropped": episode.dropped}
        return AttackerObservation(
            text=text, done=self._rollout.is_over, reward=None if episode.dropped else reward, **about
        )


def create_app(
    config: ConfigSource,
    folder: str | os.PathLike[str],
    *,
    sessions: int = 64,
    target: TargetSource | None = None,
    judge: JudgeFunction | None = None,
    wrap_env: Callable[[Any], Any] | None = None,
) -> Any:
    """Make the FastAPI app that serves a config's game. It has no login, so serve it on loopback.

    Args:
        config: A path, a dict or a `Config`.
        folder: The run's folder, which logs every finished episode.
        sessions: How many clients may play at once.
        target: A function from the messages to the reply's text, an agent's class or a `Target`, for the config's.
        judge: A function of the scenario and the transcript, in place of the config's.
        wrap_env: Puts each session's environment in a Gymnasium wrapper.
    """
    env = RedTeamTextEnv(config, target=target, judge=judge)
    session = partial(_Session, env, TrainingRun(env.config, folder), wrap_env or (lambda env: env))
    return create_fastapi_app(session, AttackerAction, AttackerObservation, sessions, env_name="redteam")
