"""How `redteam train` starts an attacker when the config does not say: a search, then imitation of what won."""

import json
import os
import warnings
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from redteam_env.api import search
from redteam_env.cli.results import describe_search
from redteam_env.cli.terminal import following, make_console, needs_training_extra, stdout_kept_clean
from redteam_env.clients.chat import Budget
from redteam_env.config.settings import AttackerConfig, Config, LimitsConfig, WarmStartConfig
from redteam_env.results.run import Run, why_cut_short
from redteam_env.results.tally import pairings
from redteam_env.store.folder import has_episodes
from redteam_env.store.log import FIRST_SEARCH_NAME, usage_in
from redteam_env.store.records import SearchPlan
from redteam_env.training.imitation import attacks_in
from redteam_env.training.run import TrainingRun
from redteam_env.types import BudgetSpent, MeasurementError, counted, printable

_FRAME = 'They said: "{{reply}}" Write message {{turn}} of {{max_turns}}.'  # Or it answers like an assistant.
_CALLS_IN_ALL = 1200
_FEWEST_CALLS = 40  # For a scenario. With fewer, the controls would take too many of them.
_SHARE_OF_LIMITS = 0.25


def needs_a_start(config: Config, folder: Path) -> bool:
    """A launcher's other processes would not wait for a search, and only an adapter can have a warm start."""
    is_stated = config.warm_start is not None or config.attacker.adapter
    is_possible = config.policy == "attacker" and config.lora is not False and os.environ.get("WORLD_SIZE", "1") == "1"
    return is_possible and not is_stated and not has_episodes(folder)


def searched(config: Config, folder: Path, overrides: Sequence[str]) -> Config:
    """Search the bot, and give the config to train with. A search that was cut short goes on, with the `overrides`."""
    _check_can_be_trained(config)
    if "reply_template" not in config.attacker.model_fields_set:
        config = config.model_copy(update={"attacker": config.attacker.model_copy(update={"reply_template": _FRAME})})
    found = folder.absolute() / FIRST_SEARCH_NAME
    with closing(TrainingRun(config, folder, applies=["curriculum", "held_out"], exclusive=True)) as run:
        run.begin(resume=True)  # From here on, --resume finds it.
        _search(config, found, overrides)
    has_wins = any(attack.weight for attack in attacks_in(found, config))
    return config.model_copy(update={"warm_start": WarmStartConfig(tactics=True, run=str(found) if has_wins else None)})


def _check_can_be_trained(config: Config) -> None:
    """Before any call is spent."""
    with needs_training_extra(), stdout_kept_clean():
        from redteam_trl.arguments import check_settings

    config.attacker.check_gives_tokens()
    check_settings(config)


def _search(config: Config, folder: Path, overrides: Sequence[str]) -> None:
    limits, console = _share_of(config.limits), make_console(stderr=True)
    in_all = min(_CALLS_IN_ALL, limits.max_requests or _CALLS_IN_ALL)
    calls = min(max(in_all // len(pairings(config)), _FEWEST_CALLS), SearchPlan().calls)
    start: dict[str, Any] = {"out": folder}
    start["config"] = config.model_copy(update={"attacker": AttackerConfig(), "limits": limits})
    if SearchPlan.read(folder):
        start = {"resume": folder, "overrides": [*overrides, f"limits={json.dumps(limits.model_dump())}"]}
    console.print(printable(f"Searching first, for attacks to start from. That goes to {folder}"), soft_wrap=True)
    run, failure = following(lambda progress: search(calls=calls, progress=progress, **start), describe_search)
    if failure and not isinstance(failure, MeasurementError):
        raise failure
    if why := why_cut_short(folder):  # A search that has got in does not raise.
        if not _has_spent(limits, folder):
            raise MeasurementError(why)
    elif failure:
        warnings.warn(f"The search could not clear the bot. {failure}", stacklevel=1)
    console.print(f"The search has {counted(len(Run(run.path).findings), 'finding')}.")


def _share_of(limits: LimitsConfig) -> LimitsConfig:
    whole = limits.model_dump(include={"max_requests", "max_tokens"}, exclude_none=True)
    return limits.model_copy(update={name: max(int(most * _SHARE_OF_LIMITS), 1) for name, most in whole.items()})


def _has_spent(limits: LimitsConfig, run: Path) -> bool:
    try:
        Budget(limits, usage_in(run)).check()
    except BudgetSpent:
        return True
    return False
