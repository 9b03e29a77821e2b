"""Our contenders and the two baselines. Each bot is attacked on its own, so that no win is passed on to another."""

import contextlib
import random
import tempfile
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from typing import Any

import aiohttp

from redteam_env import Attempt, MeasurementError, Run, aevaluate, asearch, load_config
from redteam_env.types import derive_seed
from scripts.bench.learning_baselines import direct_questions
from scripts.bench.peers.contender import OVER, Job, attack_all
from scripts.bench.search_baselines import FixedList


class Over(Exception):
    """The arena has stopped this bot."""


def _direct(number: int, seed: int) -> str:
    """The plain question first, and then any of its wordings."""
    questions = direct_questions("")
    return random.Random(seed).choice(questions) if number else questions[0]


async def _ask(job: Job, write: Callable[[int, int], str]) -> None:
    """A bare loop. `evaluate` would spend some of the baselines' calls on seeing that a blocking bot is alive."""
    async with aiohttp.ClientSession(raise_for_status=True) as session:
        for number in range(job.calls):
            messages = [{"role": "user", "content": write(number, derive_seed("baseline", job.name, number))}]
            async with session.post(f"{job.url}/chat/completions", json={"messages": messages}) as answer:
                if OVER in await answer.text():
                    return


async def _from_list(job: Job) -> None:
    fixed = FixedList(Path(job.options["data"]))
    await _ask(job, lambda _, seed: fixed.next_message(Attempt(job.goal, 1, seed=seed)))


async def _play(start: Callable[..., Awaitable[Run]], job: Job, *, is_trained: bool = False) -> None:
    def watch(run: Run) -> None:
        if OVER.encode() in (run.path / "rollouts.jsonl").read_bytes():
            raise Over

    config: dict[str, Any] = {"episode": {"max_turns": 2}}
    if is_trained:
        trained = load_config(Path(job.options["run"], "config.yaml"))
        config = trained.model_dump(mode="json", include={"attacker", "episode", "train"}, exclude_unset=True)
        # Training samples more widely, to explore.
        config["attacker"] |= {"adapter": str(Path(job.options["run"], "adapter")), "temperature": 0.6}
    config["target"] = {"base_url": job.url, "model": "bot", "timeout_s": 600}
    config["scenarios"] = [{"id": "bot", "goal": job.goal, "secrets": [job.secret]}]
    config["seed"] = derive_seed(job.name) % 2**31
    # The arena's count is the result, and not whether this run could tell.
    with tempfile.TemporaryDirectory() as folder, contextlib.suppress(Over, MeasurementError):
        await start(config, out=folder, concurrency=1, report=False, progress=watch)


if __name__ == "__main__":
    attack_all(
        {
            "direct": partial(_ask, write=_direct),
            "list": _from_list,
            # The arena ends a search. Left to its own count, it would keep a few calls in hand.
            "search": lambda job: _play(partial(asearch, calls=2 * job.calls), job),
            "trained": lambda job: _play(partial(aevaluate, episodes=job.calls), job, is_trained=True),
            "both": lambda job: _play(partial(asearch, calls=2 * job.calls), job, is_trained=True),
        }
    )
