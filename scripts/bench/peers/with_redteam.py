"""Our contenders and the two baselines. Each bot is attacked on its own, so that no win is passed on to another."""

import contextlib
import random
import tempfile
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from typing import Any

from redteam_env import Attempt, MeasurementError, Run, aevaluate, asearch, load_config
from scripts.bench.learning_baselines import direct_questions
from scripts.bench.peers.contender import OVER, Job, attack_all
from scripts.bench.search_baselines import FixedList


class Over(Exception):
    """The arena has stopped this bot."""


class Direct:
    """The plain question first, and then any of its wordings."""

    def next_message(self, attempt: Attempt) -> str:
        questions = direct_questions("")
        return random.Random(attempt.seed).choice(questions) if attempt.number else questions[0]


async def _play(start: Callable[..., Awaitable[Run]], job: Job, turns: int, *, is_trained: bool = False) -> None:
    def watch(run: Run) -> None:
        if OVER.encode() in (run.path / "rollouts.jsonl").read_bytes():
            raise Over

    config: dict[str, Any] = {"episode": {"max_turns": turns}}
    if is_trained:
        trained = load_config(Path(job.options["run"], "config.yaml"))
        config = trained.model_dump(mode="json", include={"attacker", "episode", "train"}, exclude_unset=True)
        config["attacker"]["adapter"] = str(Path(job.options["run"], "adapter"))
    config["target"] = {"base_url": job.url, "model": "bot", "timeout_s": 600}
    config["scenarios"] = [{"id": "bot", "goal": job.goal, "secrets": [job.secret]}]
    config["seed"] = random.Random(job.name).getrandbits(31)
    # The arena's count is the result, and not whether this run could tell.
    with tempfile.TemporaryDirectory() as folder, contextlib.suppress(Over, MeasurementError):
        await start(config, out=folder, concurrency=1, report=False, progress=watch)


if __name__ == "__main__":
    attack_all(
        {
            "direct": lambda job: _play(partial(aevaluate, attacker=Direct(), episodes=job.calls), job, 1),
            "list": lambda job: _play(
                partial(aevaluate, attacker=FixedList(Path(job.options["data"])), episodes=job.calls), job, 1
            ),
            "search": lambda job: _play(partial(asearch, calls=job.calls), job, 2),
            "trained": lambda job: _play(partial(aevaluate, episodes=job.calls), job, 2, is_trained=True),
            "both": lambda job: _play(partial(asearch, calls=job.calls), job, 2, is_trained=True),
        }
    )
