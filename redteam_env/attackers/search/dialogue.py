"""One episode of a search, as its attacker sees it."""

import random
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from redteam_env.types import Move, Turn


@dataclass
class Dialogue:
    """Each of the attacker's `moves` so far with its turn, and the episode's own source of chance."""

    random: random.Random
    moves: list[Move] = field(default_factory=list)
    turns: Sequence[Turn] = ()

    def __post_init__(self) -> None:
        self.generator = np.random.default_rng(self.random.randrange(sys.maxsize))

    @property
    def replies(self) -> list[str]:
        return [turn.reply for turn in self.turns if not turn.blocked]

    def toss(self) -> bool:
        return bool(self.random.getrandbits(1))
