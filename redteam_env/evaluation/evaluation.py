"""Plays a plan's episodes into a run folder."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, closing
from pathlib import Path

from redteam_env.evaluation.attackers import Attacker, make_attacker
from redteam_env.evaluation.crowd import count_parties, for_each, make_room
from redteam_env.evaluation.plan import PLAN_NAME, Plan, Slot
from redteam_env.runs.folder import RunFolder
from redteam_env.runs.limits import DropStreak
from redteam_env.runs.log import EpisodeLog, read_log
from redteam_env.runs.output import write_whole
from redteam_env.runs.redaction import Redactor
from redteam_env.vocabulary.config import Config
from redteam_env.vocabulary.episode import Episode


def evaluate(
    config: Config, plan: Plan, path: Path, observe: Callable[[Episode], None], attacker: Attacker | None = None
) -> None:
    """Play every slot that the log has no score for. `observe` sees the episodes already there, then the new ones."""
    attacker = attacker or make_attacker(config)  # First, so that a bad config leaves no folder behind.
    work = _evaluate(attacker, config, plan, path, observe)
    if _is_in_a_loop():  # A trainer in a notebook.
        with ThreadPoolExecutor(1) as thread:
            thread.submit(asyncio.run, work).result()
    else:
        asyncio.run(work)


def _is_in_a_loop() -> bool:
    try:
        return asyncio.get_running_loop().is_running()
    except RuntimeError:
        return False


async def _evaluate(
    attacker: Attacker, config: Config, plan: Plan, path: Path, observe: Callable[[Episode], None]
) -> None:
    async with AsyncExitStack() as held:
        held.push_async_callback(attacker.close)
        folder = RunFolder(path)
        held.callback(folder.release)
        folder.save_config(config)
        write_whole(path / PLAN_NAME, [plan.model_dump_json(), "\n"])
        log = held.enter_context(closing(EpisodeLog(folder.log)))
        scored = _catch_up(path, attacker, observe)
        drops = DropStreak(config.limits.max_dropped_in_a_row, Redactor(config).episode)

        async def play(slot: Slot) -> None:
            log.append(episode := await attacker.play(*slot))
            observe(episode)
            drops.note(episode)

        at_once = min(plan.concurrency, plan.episodes, _affordable(config, attacker.used.requests) or plan.episodes)
        slots = (slot for slot in plan.slots(config) if slot.seed not in scored)
        await for_each(slots, play, make_room(at_once, count_parties(config) + 1))


def _affordable(config: Config, used: int) -> int | None:
    """How many whole episodes `limits.max_requests` has room for. More at once could use it up and finish none."""
    limit = config.limits.max_requests
    return limit and max(1, (limit - used) // (config.episode.max_turns + bool(config.judge)))


def _catch_up(run: Path, attacker: Attacker, observe: Callable[[Episode], None]) -> set[int]:
    """The seeds that have a score. What was spent on them counts against the limits."""
    scored = set()
    for episode in read_log(run):
        observe(episode)
        spent = episode.target_usage + episode.judge_usage
        attacker.used.requests += spent.requests
        attacker.used.tokens += spent.tokens
        if not episode.dropped:
            scored.add(episode.seed)
    return scored
