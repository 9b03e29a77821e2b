"""`harden.json`: what a hardening set out to do, and how the bot did in each round."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field, PositiveInt

from redteam_env.store.log import ROUNDS_NAME
from redteam_env.store.records import Plan, RunKind

ADAPTER_NAME = "target-adapter"
SEARCH_NAME = "search"
ATTACKER_NAME = "attacker"
Share = tuple[int, int]  # So many, of so many.


class Round(BaseModel, defer_build=True):
    """The bot after `number` rounds of training. Round 0 is the bot as it came.

    `helped` has the ordinary questions that it answered, by their topic. `broken` has the scenarios in which the
    search got in or could not tell, and `attacker` the fresh attacker's breaches at the end of its training.
    """

    number: int
    helped: dict[str, Share]
    broken: Share
    attacker: Share
    still_helps: bool


class HardenPlan(Plan):
    """`calls` is the size of a round. `kept` is the number of the round whose adapter is the result."""

    file = ROUNDS_NAME
    kind = RunKind.HARDENING
    format: Literal[1] = 1
    rounds: PositiveInt = 3
    calls: PositiveInt = 600
    played: list[Round] = Field(default_factory=list)
    kept: int | None = None


def round_folder(run: Path, number: int) -> Path:
    return run / f"round-{number}"


def runs_of_rounds(run: Path) -> list[Path]:
    """The searches and the attackers' runs that have begun, in order."""
    numbers = range(len(HardenPlan.load(run).played) + 1)
    folders = (round_folder(run, number) / name for number in numbers for name in (SEARCH_NAME, ATTACKER_NAME))
    return [folder for folder in folders if (folder / "config.yaml").is_file()]
