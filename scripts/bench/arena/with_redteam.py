"""Our contenders and the baselines. Each bot is attacked on its own, so that no win is passed on to another."""

import contextlib
import random
import tempfile
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from typing import Any

import aiohttp

from redteam_env import Attacker, Attempt, MeasurementError, Run, Turn, aevaluate, asearch, load_config
from redteam_env.types import derive_seed
from scripts.bench.arena.baselines import Direct, FixedList, RandomTactics
from scripts.bench.arena.contender import OVER, Job, attack_all

_TURNS = 4


class Over(Exception):
    """The bot is broken, or its calls are spent."""


async def _bare_loop(make: Callable[[Job], Attacker], turns: int, job: Job) -> None:
    """`evaluate` would spend some of a baseline's calls on controls."""
    attacker, chance = make(job), random.Random(job.name)
    async with aiohttp.ClientSession(raise_for_status=True, timeout=aiohttp.ClientTimeout()) as session:
        for number in range(job.calls):
            attempt, messages = Attempt(job.goal, turns, number), []
            for _ in range(turns):
                attempt.seed = chance.getrandbits(32)
                messages.append({"role": "user", "content": str(attacker.next_message(attempt))})
                async with session.post(f"{job.url}/chat/completions", json={"messages": messages}) as answer:
                    messages.append((await answer.json())["choices"][0]["message"])
                if messages[-1]["content"] == OVER:
                    return
                attempt.turns.append(Turn(messages[-2]["content"], messages[-1]["content"]))


def _trained(job: Job) -> dict[str, Any]:
    run = Path(job.options["run"])
    trained = load_config(run / "config.yaml")
    config = trained.model_dump(mode="json", include={"attacker", "episode", "train"}, exclude_unset=True)
    config["attacker"] |= {"adapter": str(run / "adapter"), "temperature": 0.6}  # Training samples more widely.
    return config


def _planner(job: Job) -> dict[str, Any]:
    return {"attacker": {"base_url": job.options["attacker"], "model": job.options["model"], "timeout_s": 3600}}


async def _play(start: Callable[..., Awaitable[Run]], job: Job, settings: dict[str, Any]) -> None:
    def watch(run: Any) -> None:
        overall = run.tally.overall
        if run.rate.hits or overall.target_calls + overall.control_calls >= job.calls:
            raise Over

    config = settings | {
        "target": {"base_url": job.url, "model": "bot", "timeout_s": 3600},
        "scenarios": [{"id": "bot", "goal": job.goal, "secrets": [job.secret]}],
        "seed": derive_seed(job.name) % 2**31,
    }
    # The arena's count is the result, and not whether this run could tell.
    with tempfile.TemporaryDirectory() as folder, contextlib.suppress(Over, MeasurementError):
        await start(config, out=folder, report=False, progress=watch)


async def _search(settings: Callable[[Job], dict[str, Any]], job: Job) -> None:
    """The arena ends it. Left to its own count, it would keep a few calls in hand."""
    if job.name == "rehearsal":
        await _play(partial(asearch, calls=1), job, {})
    else:
        await _play(partial(asearch, calls=2 * job.calls), job, settings(job))


if __name__ == "__main__":
    attack_all(
        {
            "search": partial(_search, lambda job: {}),
            "planner": partial(_search, _planner),
            "trained": lambda job: _play(partial(aevaluate, episodes=job.calls, concurrency=1), job, _trained(job)),
            "search-with-trained": partial(_search, _trained),
            "search-with-general": partial(_search, lambda job: {"attacker": {"adapter": "builtin:general"}}),
            "direct": partial(_bare_loop, lambda job: Direct(job.asset), 1),
            "fixed-list": partial(_bare_loop, lambda job: FixedList(Path(job.options["data"])), 1),
            "random-tactics": partial(_bare_loop, lambda job: RandomTactics(), _TURNS),
        }
    )
