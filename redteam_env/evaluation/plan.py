"""What an evaluation is to play. It is saved with the run, so that the run can be resumed."""

import json
import math
import os
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, NamedTuple, Self

from pydantic import BaseModel, Field, PositiveInt, ValidationError

from redteam_env.analysis.scoreboard import Pairing, pairings
from redteam_env.attackers.builtin import sampling
from redteam_env.config.endpoint import ApiConfig, EndpointConfig
from redteam_env.config.loading import explain
from redteam_env.config.settings import Config
from redteam_env.runs.run import PLAN_NAME
from redteam_env.types import ConfigError, derive_seed

_USUAL_EPISODES = 100
_ADDRESSES = {"base_url", "url", "session_url", "headers"}
_CONNECTION = {"api_key_env", "api_key_header", "ca_file", "timeout_s", "retries", "max_concurrency"}
_CONNECTION |= {"requests_per_minute", "max_reply_bytes"}
Attacks = list[list[str]] | None


class Slot(NamedTuple):
    pairing: Pairing
    seed: int
    attempt: int


class Plan(BaseModel, defer_build=True):
    """`eval.json`."""

    format: Literal[1] = 1
    episodes: PositiveInt
    concurrency: PositiveInt = 32
    fail_above: float | None = Field(default=None, ge=0, le=1)
    script_checksum: int | None = None
    address_checksum: int | None = None

    @classmethod
    def usual(cls, config: Config, script: Attacks = None, episodes: int = _USUAL_EPISODES) -> Self:
        """About that many episodes, in whole rounds."""
        size = round_size(config, script)
        return cls(
            episodes=math.ceil(episodes / size) * size,
            script_checksum=_script_checksum(script),
            address_checksum=_address_checksum(config),
        )

    @classmethod
    def load(cls, run: Path) -> Self:
        try:
            return cls.model_validate_json((run / PLAN_NAME).read_bytes())
        except OSError:
            raise ConfigError(f"{run} holds no evaluation to resume. Start one with --out.") from None
        except ValidationError:
            raise ConfigError(f"{run / PLAN_NAME} is damaged, or from a newer redteam-env.") from None

    def with_options(self, **options: Any) -> Self:
        """With those of the options that are not `None`."""
        stated = {name: value for name, value in options.items() if value is not None}
        try:
            return self.model_validate(self.model_dump() | stated)
        except ValidationError as error:
            raise ConfigError(explain(error, "evaluate")) from None

    def slots(self, config: Config) -> Iterator[Slot]:
        """The scenarios take turns. A slot does not depend on `episodes`, so a run can be made longer."""
        each = pairings(config)
        for number in range(self.episodes):
            attempt, place = divmod(number, len(each))
            yield Slot(each[place], derive_seed("eval", config.seed, number), attempt)

    def resumed(self, before: Config, now: Config, script: Attacks, *, is_finished: bool) -> Self:
        """The plan for going on under `now`. Raises `ConfigError` if that would be another measurement.

        Keys, pacing and limits may change. So may an address while the run is unfinished, since servers move.
        """
        old = _played(before) | {"script": self.script_checksum}
        new = _played(now) | {"script": _script_checksum(script)}
        changed = [name for name in old if old[name] != new[name]]
        address = _address_checksum(now)
        has_moved = address != _address_checksum(before) or self.address_checksum not in (None, address)
        if has_moved and is_finished:
            changed.append("address of the target, the attacker or the judge")
        if changed:
            raise ConfigError(f"With a change to the {changed[0]} this would be another measurement. Start a new run.")
        if has_moved:
            warnings.warn("An address has changed. Unless it is the same bot, this run mixes two.", stacklevel=1)
        return self.model_copy(update={"address_checksum": address})


def round_size(config: Config, script: Attacks) -> int:
    """The episodes that it takes to try each scenario and target once, with each of a script's attacks."""
    return len(pairings(config)) * len(script or [None])


def _script_checksum(script: Attacks) -> int | None:
    return derive_seed(json.dumps(script)) if script else None


def _address_checksum(config: Config) -> int:
    """With what their variables hold now, keys aside."""
    endpoints: list[EndpointConfig] = [*config.named_targets.values(), *filter(None, [config.judge])]
    addresses = [party.model_dump(include=_ADDRESSES) for party in [config.attacker, *endpoints]]
    values = [os.environ.get(name) for party in endpoints for name, is_key in party.variables.items() if not is_key]
    return derive_seed(json.dumps([addresses, values], sort_keys=True))


def _played(config: Config) -> dict[str, Any]:
    """Every setting that can change an episode, but for where the parties are."""

    def party(section: ApiConfig | None) -> object:
        return section and section.model_dump(exclude=_ADDRESSES | _CONNECTION | {"script"})

    parties = {"attacker": (party(config.attacker), sampling(config)), "judge": party(config.judge)}
    parties["target"] = {name: party(target) for name, target in config.named_targets.items()}
    return config.model_dump(include={"seed", "scenarios", "episode", "reward"}) | parties
