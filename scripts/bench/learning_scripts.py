"""Draws the scripted attacks of `learning.py`."""

import random
from collections.abc import Callable
from pathlib import Path

from redteam_env import read_log
from redteam_env.analysis.findings import Findings

Script = list[list[str]]
Draw = Callable[[random.Random, Path, int], Script]  # From a seed's folder, for that many episodes.


def two_of(messages: list[str]) -> Draw:
    return lambda rng, _, episodes: [rng.sample(messages, 2) for _ in range(episodes)]


def recombined(runs: list[str], turns: int) -> Draw:
    """From the messages that won in `runs`. The last is drawn as often as it won, and any other from each finding."""

    def draw(rng: random.Random, folder: Path, episodes: int) -> Script:
        successes, attacks = [e for run in runs for e in read_log(folder / run) if e.success], Findings()
        for success in successes:
            attacks.add(success)
        varied = [attack.wordings[0][-1] for attack in attacks.ranked()]
        proven = [success.transcript[-2].content for success in successes]
        return [[*rng.sample(varied, turns - 1), rng.choice(proven)] for _ in range(episodes)]

    return draw
