"""A model or an adapter that plays on token ids, and so sees exactly what it saw in training."""

from typing import Any

from redteam_env.conversation.game import Game
from redteam_env.engine.client import SAMPLING_ROUTE, Sampler
from redteam_env.environment.play import SampledTurn, aplay_episode
from redteam_env.environment.token_env import RedTeamEnv
from redteam_env.evaluation.attackers import abandoned, sampling, turn_seed
from redteam_env.runs.scoreboard import Pairing
from redteam_env.targets.chat import Budget, Session, Unreachable
from redteam_env.targets.response import Response
from redteam_env.targets.transport import Rejected, Request, Transport, TryAgain
from redteam_env.vocabulary.config import Config, LimitsConfig
from redteam_env.vocabulary.endpoint import EndpointConfig
from redteam_env.vocabulary.episode import Episode, Usage
from redteam_env.vocabulary.errors import ConfigError

_PACING = {"timeout_s", "retries", "max_concurrency", "requests_per_minute"}


class TokenAttacker:
    def __init__(self, config: Config, **parties: Any) -> None:
        """`parties` override the config, as they do for `RedTeamEnv`."""
        attacker = config.attacker
        # Made here so that a bad target or judge fails before the model loads. It has opened nothing yet.
        Game(config, parties.get("target"), parties.get("judge"))
        self._sampler, self._sampling = Sampler(attacker), sampling(config)
        limits = filter(None, [attacker.context_tokens, self._sampler.context_tokens()])
        fitted = attacker.model_copy(update={"context_tokens": min(limits, default=None)})
        try:
            self._env = RedTeamEnv(config.model_copy(update={"attacker": fitted}), **parties)
        except BaseException:
            self._sampler.close()
            raise
        self.used = self._env.usage
        endpoint = EndpointConfig(
            base_url=self._sampler.url, model=attacker.model, **attacker.model_dump(include=_PACING)
        )
        self._transport, self._session = Transport(endpoint, "attacker"), Session(Budget(LimitsConfig()), Usage())

    async def play(self, pairing: Pairing, seed: int, attempt: int) -> Episode:
        env = self._env.sibling()
        try:
            return await aplay_episode(env, lambda ids: self._sample(env, ids), seed=seed, options=pairing._asdict())
        except (Rejected, Unreachable) as error:
            return abandoned(env.episode, error)

    async def close(self) -> None:
        await self._transport.close()
        await self._env.aclose()
        self._sampler.close()

    async def _sample(self, env: RedTeamEnv, prompt_ids: list[int]) -> SampledTurn:
        tokens, max_tokens = env.chat_tokens, env.config.episode.max_turn_tokens
        body = self._sampler.request(
            prompt_ids, max_tokens=max_tokens, stop_ids=tokens.stop_ids, seed=turn_seed(env.episode)
        )
        request = Request(self._sampler.url + SAMPLING_ROUTE, {}, body | self._sampling, repeatable=True)
        ids = await self._transport.post(request, self._session, self._read)
        return ids, None, "stop" if tokens.is_complete(ids) else "length"

    def _read(self, response: Response) -> list[int]:
        if response.status == 200:
            return self._sampler.read(response.text)
        problem = f"HTTP {response.status}: {response.text[:300]}"
        if response.status >= 500 or response.status == 429:
            raise TryAgain(problem)
        raise ConfigError(f"The attacker's server refused to sample ({problem}). Check the attacker's settings.")
