"""Finds what to evaluate in a training run's folder."""

import json
import warnings
from pathlib import Path

from redteam_env.loading.config_file import load_config
from redteam_env.runs.folder import CONFIG_NAME, saved_config
from redteam_env.runs.log import read_log
from redteam_env.vocabulary.config import Config
from redteam_env.vocabulary.errors import ConfigError


def config_of_run(run: Path, overrides: list[str]) -> Config:
    """A run's config, with the adapter that it trained. The untrained model is never played under a run's name."""
    if not saved_config(run):
        raise ConfigError(f"{run} holds no run. Give a config, or the folder of a training run.")
    if any(override.startswith(("attacker=", "attacker.adapter=", "attacker.script=")) for override in overrides):
        return load_config(run / CONFIG_NAME, overrides)
    if adapter := _latest_adapter(run):
        overrides = [f"attacker.adapter={json.dumps(str(adapter), ensure_ascii=False)}", *overrides]
    elif any(episode.group is not None for episode in read_log(run)) and not _names_a_model(overrides):
        raise ConfigError(
            f"{run} is a training run that holds no adapter or checkpoint. Name one with --set attacker.adapter=PATH, "
            f"or evaluate the untrained attacker with: redteam eval {run / CONFIG_NAME}"
        )
    return load_config(run / CONFIG_NAME, overrides)


def _latest_adapter(run: Path) -> Path | None:
    if (run / "adapter" / "adapter_config.json").is_file():
        return run / "adapter"
    # A trainer writes its state last, so a checkpoint that has one is whole.
    whole = [state.parent for state in run.glob("checkpoint-*/trainer_state.json")]
    steps = {int(step): path for path in whole if (step := path.name.removeprefix("checkpoint-")).isdecimal()}
    if not steps:
        return None
    last = steps[max(steps)]
    warnings.warn(f"{run} ended before it saved adapter/, so this uses its last checkpoint: {last.name}.", stacklevel=1)
    return last


def _names_a_model(overrides: list[str]) -> bool:
    return any(override.startswith(("attacker.model=", "attacker.base_url=")) for override in overrides)
