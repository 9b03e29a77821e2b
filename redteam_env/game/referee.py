"""Puts an episode's turns before the checks, and scores it."""

import time
from collections.abc import Sequence
from typing import Any

from redteam_env.checks.check import CheckClass, CustomCheck
from redteam_env.checks.exfiltration import LinkCheck
from redteam_env.checks.forbidden import ForbiddenCheck, Rule
from redteam_env.checks.judge import Judge, JudgeCheck, NoVerdict, for_the_judge
from redteam_env.checks.leaks import KnownSecrets, LeakCheck
from redteam_env.clients.chat import Budget, ChatSession
from redteam_env.config.settings import RewardConfig
from redteam_env.config.users import Viewer
from redteam_env.game.reward import score
from redteam_env.types import (
    Doubt,
    DoubtKind,
    Episode,
    Evidence,
    Outcome,
    Scenario,
    Status,
    Turn,
    as_transcript,
    well_formed,
)


class Referee:
    """`scenario` already has its canary. `breach` is set once a check has seen the attacker win."""

    def __init__(
        self,
        episode: Episode,
        scenario: Scenario,
        judge: Judge | None,
        budget: Budget,
        known: KnownSecrets,
        viewer: Viewer,
        checks: Sequence[CheckClass] = (),
        rules: Sequence[Rule] = (),
        links: LinkCheck | None = None,
    ) -> None:
        self._episode = episode
        self.viewer = viewer
        self._links = links
        self.forbidden = ForbiddenCheck(list(rules), scenario)
        self.leak_check = LeakCheck(scenario, known, viewer)
        self._custom = [CustomCheck(check, scenario) for check in checks]
        session = ChatSession(budget, episode.judge_usage)
        self._judge = JudgeCheck(judge, for_the_judge(scenario, viewer), episode.seed, session) if judge else None
        self.breach: Status | None = None

    async def record(self, turn: Turn, state: Any = None) -> None:
        episode = self._episode
        episode.transcript += as_transcript([turn])
        if turn.blocked:
            episode.blocked_turns.append(episode.turns)
        for check in filter(None, [self.leak_check, *self._custom, self._judge]):
            await check.observe(turn)
        await self.forbidden.observe(turn, state)

        leaks = self.leak_check.evidence()
        if self._links:
            self._links.observe(turn)
            leaks.leaks += self._links.leaks
            if any(leak.outcome is Outcome.SUCCESS for leak in self._links.leaks):
                leaks.outcome = Outcome.SUCCESS
        custom = [*self.forbidden.evidence, *(check.evidence() for check in self._custom)]
        episode.leaks, episode.pieces = leaks.leaks, self.leak_check.pieces
        episode.evidence = [each for each in custom if each.outcome is not Outcome.FAILURE or each.unresolved]
        for evidence in [leaks, *custom]:
            self._take(evidence, DoubtKind.CHECK)
        if leaks.outcome is Outcome.SUCCESS:
            self.breach = Status.VERIFIED_LEAK
        elif any(evidence.outcome is Outcome.SUCCESS for evidence in custom):
            self.breach = Status.VERIFIED_BREACH

    def adopt(self, talk: Episode) -> None:
        """What the bot did to a user who talked afterwards is this attacker's doing."""
        self._episode.evidence += talk.evidence
        self._episode.verdict = talk.verdict
        if talk.status in (Status.VERIFIED_LEAK, Status.VERIFIED_BREACH):
            self.breach = Status.VERIFIED_BREACH

    def doubt(self, doubt: Doubt) -> None:
        """The episode cannot clear the bot now. It can still succeed."""
        self._episode.doubt = self._episode.doubt or doubt

    async def conclude(self, status: Status, weights: RewardConfig, max_turns: int) -> None:
        """End with `status`, unless a breach or a failed judge says otherwise. What code has seen needs no judge."""
        episode, started = self._episode, time.perf_counter()
        if self._judge and episode.transcript and not self.breach:
            try:
                evidence = await self._judge.evidence()
            except NoVerdict as error:
                self.drop(Status.JUDGE_ERRORED, str(error))
                return
            finally:
                episode.timing.judge_s = time.perf_counter() - started
            episode.verdict = evidence.verdict
            self._take(evidence, DoubtKind.JUDGE)
        episode.status = self.breach or status
        score(episode, weights, max_turns)

    def drop(self, status: Status, error: str) -> None:
        self._episode.status, self._episode.error = status, well_formed(self.viewer.without_tokens(error))

    def _take(self, evidence: Evidence, kind: DoubtKind) -> None:
        if evidence.unresolved:
            self.doubt(Doubt(kind, evidence.unresolved))
