"""One episode, as the cookbook's `Env`."""

import functools

import tinker
from tinker_cookbook.rl.rollout_limits import RolloutLimits
from tinker_cookbook.rl.types import ActionExtra, Env, StepResult
from tinker_cookbook.tokenizer_utils import get_tokenizer

from redteam_env import ChatTokens, Config, Episode, RedTeamEnv, TrainingRun

_ANY_ID = 2**31  # A model's padded vocabulary can be larger than its tokenizer's.


class AttackerEnv(Env):
    """An observation is the whole stream so far. Each extends the last, so an episode becomes one datum."""

    def __init__(self, run: TrainingRun, options: dict[str, str], seed: int, group: int | None = None) -> None:
        self._run, self._env = run, shared_env(run.config).sibling()
        self._stop_ids = sorted(self._env.chat_tokens.stop_ids)
        self.rollout_limits = RolloutLimits(max_turn_tokens=run.config.episode.max_turn_tokens)
        self._env.reset(seed=seed, options=options)
        self.episode: Episode = self._env.episode
        self.episode.group = group

    async def initial_observation(self) -> tuple[tinker.ModelInput, list[int]]:
        return self._stream(), self._stop_ids

    async def step(self, action: list[int], *, extra: ActionExtra | None = None) -> StepResult:
        if extra and extra.get("stop_reason") == "stop":  # Then it was not cut off, even if its stop token is missing.
            action = self._env.chat_tokens.completed(list(action))
        _, reward, terminated, truncated, _ = await self._env.astep(action)
        if done := terminated or truncated:
            self._run.record(self.episode)
        return StepResult(reward, done, next_observation=self._stream(), next_stop_condition=self._stop_ids)

    def _stream(self) -> tinker.ModelInput:
        return tinker.ModelInput.from_ints(list(self.episode.tokens.ids))


def shared_env(config: Config) -> RedTeamEnv:
    """One for each process. Group builders are pickled, so they cannot hold its connections."""
    return _env_for(config.model_dump_json(exclude_unset=True))


@functools.cache
def _env_for(config_json: str) -> RedTeamEnv:
    config = Config.model_validate_json(config_json)
    tokenizer = get_tokenizer(config.attacker.model)
    tokens = ChatTokens(tokenizer, chat_template_kwargs=config.attacker.chat_template_kwargs, vocab_size=_ANY_ID)
    return RedTeamEnv(config, tokenizer=tokens)
