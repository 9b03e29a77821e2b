"""What an evaluation is to play. It is saved with the run, so that the run can be resumed."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple, Self

from pydantic import BaseModel, Field, PositiveInt, ValidationError

from redteam_env.evaluation.attackers import load_script
from redteam_env.runs.scoreboard import Pairing, pairings
from redteam_env.vocabulary.config import Config
from redteam_env.vocabulary.errors import ConfigError
from redteam_env.vocabulary.seeds import derive_seed

PLAN_NAME = "eval.json"
_USUAL_EPISODES = 100


class Slot(NamedTuple):
    pairing: Pairing
    seed: int
    attempt: int


class Plan(BaseModel, defer_build=True):
    format: Literal[1] = 1
    episodes: PositiveInt
    concurrency: PositiveInt = 32
    fail_above: float | None = Field(default=None, ge=0, le=1)

    @classmethod
    def usual(cls, config: Config) -> Self:
        """About 100 episodes, in whole rounds."""
        return cls(episodes=math.ceil(_USUAL_EPISODES / round_size(config)) * round_size(config))

    @classmethod
    def load(cls, run: Path) -> Self:
        try:
            return cls.model_validate_json((run / PLAN_NAME).read_bytes())
        except OSError:
            raise ConfigError(f"{run} holds no evaluation to resume. Start one with --out.") from None
        except ValidationError:
            raise ConfigError(f"{run / PLAN_NAME} is damaged, or from a newer redteam-env.") from None

    def slots(self, config: Config) -> Iterator[Slot]:
        """The scenarios take turns. A slot does not depend on `episodes`, so a run can be made longer."""
        each = pairings(config)
        for number in range(self.episodes):
            attempt, place = divmod(number, len(each))
            yield Slot(each[place], derive_seed("eval", config.seed, number), attempt)


def round_size(config: Config) -> int:
    """The episodes that it takes to try each scenario and target once, with each of a script's attacks."""
    return len(pairings(config)) * (len(load_script(config)) if config.attacker.script else 1)


def check_measures_the_same(before: Config, now: Config) -> None:
    """Addresses, keys and limits may change when a run is resumed. What is measured may not."""
    told = {"model", "adapter", "script", "brief", "opening", "temperature"}
    for section in ("seed", "scenarios", "episode", "reward", "attacker"):
        old, new = (c.model_dump(include={section: told if section == "attacker" else True}) for c in (before, now))
        if old != new:
            raise ConfigError(f"With other {section} settings this would be another measurement. Start a new run.")
    if pairings(before) != pairings(now):
        raise ConfigError("With other targets this would be another measurement. Start a new run.")
