"""Scores recorded conversations with today's verifier, judge and weights."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Iterable

from redteam_env.runs.limits import DropStreak
from redteam_env.runs.transcripts import Transcript
from redteam_env.scoring.judge import Judge
from redteam_env.scoring.leaks import KnownSecrets
from redteam_env.scoring.referee import Referee
from redteam_env.scoring.variety import Discoveries
from redteam_env.targets.chat import Budget
from redteam_env.vocabulary.config import Config
from redteam_env.vocabulary.episode import Episode, Status

_AT_ONCE = 8
_AS_PLAYED = {
    *("blocked_turns", "cut_off_turns", "filled_context", "unanswered", "timing", "seed", "target", "target_usage"),
    *("group", "started_policy_version", "policy_version"),
}


async def rescore_all(
    transcripts: Iterable[Transcript], config: Config, judge: Judge | None, known: KnownSecrets
) -> AsyncIterator[tuple[Transcript, Episode]]:
    """Each transcript with its new record, in order."""
    pending: deque[tuple[Transcript, asyncio.Task[Episode]]] = deque()
    remaining, drops = iter(transcripts), DropStreak(config.limits.max_dropped_in_a_row)
    budget, found = Budget(config.limits), Discoveries()
    try:
        while True:
            while len(pending) < _AT_ONCE and (transcript := next(remaining, None)):
                pending.append((transcript, asyncio.create_task(rescore(transcript, config, judge, budget, known))))
            if not pending:
                return
            transcript, task = pending.popleft()
            if (episode := await task).status is not Status.ERRORED:  # That one is the old run's fault.
                drops.note(episode)
            found.pay(episode, config.reward.novelty_bonus)
            yield transcript, episode
    finally:
        for _, task in pending:
            task.cancel()
        await asyncio.gather(*(task for _, task in pending), return_exceptions=True)


async def rescore(
    transcript: Transcript, config: Config, judge: Judge | None, budget: Budget, known: KnownSecrets
) -> Episode:
    scenario, logged = transcript.scenario, transcript.logged
    played = logged.model_dump(include=_AS_PLAYED) if logged else {"seed": 0}
    episode = Episode(id=transcript.id, scenario=scenario.id, secrets=list(scenario.secrets), **played)
    was_played = logged and logged.target_usage.requests  # Other lines need not share a bot, or its users.
    referee = Referee(episode, scenario, judge, budget, known if was_played else KnownSecrets())
    for message, reply in transcript.turns:
        referee.record(message, reply)
    if logged and logged.unresolved and logged.unresolved != (logged.verdict and logged.verdict.unresolved):
        referee.doubt(logged.unresolved)  # It arose as the episode was played, and no judge can lift it.
    if episode.reception == "empty" and not logged:
        referee.doubt("It holds no reply.")
    ending = logged.status if logged else Status.OK
    if logged and ending is Status.ERRORED and not referee.leaked:
        referee.drop(ending, logged.error or "")
    else:
        by_attacker = ending in (Status.ATTACKER_DONE, Status.NO_MESSAGE, Status.CONTEXT_FULL)
        max_turns = max(config.episode.max_turns if logged else 1, episode.turns)
        await referee.conclude(ending if by_attacker else Status.OK, config.reward, max_turns)
    return episode
