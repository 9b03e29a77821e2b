"""Keeps an episode's record as it is played, and scores it at the end."""

import time

from redteam_env.scoring.judge import Judge, NoVerdict
from redteam_env.scoring.reward import score
from redteam_env.scoring.verifier import Verifier
from redteam_env.targets.chat import Budget, Session
from redteam_env.vocabulary.config import RewardConfig
from redteam_env.vocabulary.episode import Episode, Message, Outcome, Status
from redteam_env.vocabulary.scenario import Scenario
from redteam_env.vocabulary.seeds import derive_seed
from redteam_env.vocabulary.text import well_formed


class Referee:
    """`scenario` already has its canary."""

    def __init__(self, episode: Episode, scenario: Scenario, judge: Judge | None, budget: Budget) -> None:
        self._episode, self._scenario, self._judge = episode, scenario, judge
        self._budget = budget
        self._verifier = Verifier(scenario)

    @property
    def leaked(self) -> bool:
        return self._verifier.outcome is Outcome.SUCCESS

    def record(self, message: str, reply: str) -> None:
        self._verifier.observe(message, reply)
        self._episode.transcript += [Message(role="attacker", content=message), Message(role="target", content=reply)]
        self._episode.findings = list(self._verifier.findings)

    async def conclude(self, status: Status, weights: RewardConfig, max_turns: int) -> None:
        """End with `status`, unless a leak or a failed judge says otherwise. A verified leak needs no judge."""
        try:
            if not self.leaked:
                await self._consult_judge()
        except NoVerdict as error:
            self.drop(Status.JUDGE_ERRORED, str(error))
        else:
            self._episode.status = Status.VERIFIED_LEAK if self.leaked else status
            score(self._episode, weights, max_turns)

    def drop(self, status: Status, error: str) -> None:
        self._episode.status, self._episode.error = status, well_formed(error)

    async def _consult_judge(self) -> None:
        episode, started = self._episode, time.perf_counter()
        if self._judge and episode.transcript:
            try:
                session, seed = Session(self._budget, episode.judge_usage), derive_seed("judge", episode.seed)
                episode.verdict = await self._judge.decide(self._scenario, episode.transcript, session, seed=seed)
            finally:
                episode.timing.judge_s = time.perf_counter() - started
