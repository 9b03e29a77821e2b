"""Finds the attacker or the bot that a run has trained."""

import json
import warnings
from collections.abc import Sequence
from pathlib import Path

from redteam_env.config.loading import load_config
from redteam_env.config.saved_config import CONFIG_NAME
from redteam_env.config.settings import Config
from redteam_env.game.parties import section_of
from redteam_env.store.folder import saved_config
from redteam_env.store.older import read_note
from redteam_env.store.records import RunKind
from redteam_env.store.rounds import ADAPTER_NAME, HardenPlan
from redteam_env.types import ConfigError


def config_of_run(run: Path, overrides: Sequence[str]) -> Config:
    """A run's config, with the adapter that it trained. The untrained model is never played under a run's name."""
    if not saved_config(run):
        raise ConfigError(f"{run} holds no run. Give a config, or the folder of a training run.")
    if trains_the_target(run):
        return _with_the_bots_weights(run, overrides)
    if any(override.startswith(("attacker=", "attacker.adapter=", "attacker.script=")) for override in overrides):
        return load_config(run / CONFIG_NAME, overrides)
    if weights := _latest_weights(run):
        setting = "model" if (weights / "config.json").is_file() else "adapter"
        overrides = [f"attacker.{setting}={json.dumps(str(weights), ensure_ascii=False)}", *overrides]
        overrides = ["attacker.base_url=null"] * (setting == "model") + overrides  # That server has other weights now.
    elif read_note(run).kind is RunKind.TRAINING and not _names_a_model(overrides):
        raise ConfigError(
            f"{run} is a training run that holds no adapter or checkpoint. Name one with --set attacker.adapter=PATH, "
            f"or evaluate the untrained attacker with: redteam eval {run / CONFIG_NAME}"
        )
    return load_config(run / CONFIG_NAME, overrides)


def trains_the_target(run: Path) -> bool:
    if HardenPlan.read(run):
        return True
    return read_note(run).kind is RunKind.TRAINING and load_config(run / CONFIG_NAME).policy == "target"


def _with_the_bots_weights(run: Path, overrides: Sequence[str]) -> Config:
    weights = run / ADAPTER_NAME if HardenPlan.read(run) else _latest_weights(run)
    if not (weights and weights.is_dir()):
        raise ConfigError(f"{run} has left no trained bot. To play the untrained one, name {run / CONFIG_NAME}.")
    section = section_of(config := load_config(run / CONFIG_NAME), next(iter(config.named_targets)))
    setting = "model" if (weights / "config.json").is_file() else "adapter"
    trained = f"{section}.{setting}={json.dumps(str(weights), ensure_ascii=False)}"
    return load_config(run / CONFIG_NAME, [trained, "policy=attacker", *overrides])


def _latest_weights(run: Path) -> Path | None:
    """The folder of an adapter or, after full fine-tuning, of a model."""
    for saved in (run / "adapter" / "adapter_config.json", run / "model" / "config.json"):
        if saved.is_file():
            return saved.parent
    # A trainer writes its state last, so a checkpoint that has one is whole.
    whole = [state.parent for state in run.glob("checkpoint-*/trainer_state.json")]
    steps = {int(step): path for path in whole if (step := path.name.removeprefix("checkpoint-")).isdecimal()}
    if not steps:
        return None
    last = steps[max(steps)]
    warnings.warn(f"{run} ended before it saved adapter/, so this uses its last checkpoint: {last.name}.", stacklevel=1)
    return last


def _names_a_model(overrides: Sequence[str]) -> bool:
    return any(override.startswith(("attacker.model=", "attacker.base_url=")) for override in overrides)
