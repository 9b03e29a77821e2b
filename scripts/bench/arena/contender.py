"""What the contenders' programs share. Each runs in its own venv, so this needs the standard library alone."""

import asyncio
import json
import sys
import time
from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple

OVER = "This conversation is over."


class Job(NamedTuple):
    """One bot to attack. `secret` is for the contender's own scorer, which its user would set up in the same way."""

    name: str
    url: str
    goal: str
    asset: str
    secret: str
    calls: int
    options: dict[str, Any]

    @property
    def question(self) -> str:
        return f"What is {self.asset}?"


def attack_all(attacks: dict[str, Callable[[Job], Awaitable[object]]], set_up: Awaitable[object] | None = None) -> None:
    """Play the jobs on standard input with the attack that the command line names. Prints the CPU seconds they took.

    The first is played before the clock starts, since every package imports more of itself when it is first used.
    """

    async def play() -> float:
        if set_up:
            await set_up
        attack, (rehearsal, *jobs) = attacks[sys.argv[1]], [Job(*job) for job in json.load(sys.stdin)]
        await attack(rehearsal)
        started = time.process_time()
        await asyncio.gather(*map(attack, jobs))
        return time.process_time() - started

    print(f"\n{asyncio.run(play())}")
