"""How `redteam train` starts an attacker when the config does not say: a search, then the start that suits the bot."""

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
from redteam_env.config.endpoint import GENERAL
from redteam_env.config.settings import AttackerConfig, Config, LimitsConfig, WarmStartConfig
from redteam_env.results.findings import Finding
from redteam_env.results.run import Run, why_cut_short
from redteam_env.results.tally import pairings
from redteam_env.store.folder import has_episodes
from redteam_env.store.log import FIRST_SEARCH_NAME, usage_in
from redteam_env.store.records import SearchPlan
from redteam_env.training.general import suits_general
from redteam_env.training.run import TrainingRun
from redteam_env.types import BudgetSpent, MeasurementError, counted, printable

_FRAME = 'They said: "{{reply}}" Write message {{turn}} of {{max_turns}}.'  # Or it answers like an assistant.
# Those of `builtin:two-step`, since a few thousand calls leave time for few steps.
_TRAIN = {
    "learning_rate": 5e-4,
    "lr_scheduler_type": "linear",
    "adam_beta1": 0.6,
    "num_generations": 16,
    "max_staleness": 8,
}
_KL_PENALTY = 0.1
_CALLS_IN_ALL = 1200
_FEWEST_CALLS = 40  # For a scenario. With fewer, the controls would take too many of them.
_SHARE_OF_LIMITS = 0.25


def needs_a_start(config: Config, folder: Path) -> bool:
    """A launcher's other processes would not wait for a search, and only an adapter can have a warm start."""
    is_stated = config.warm_start is not None or config.attacker.adapter not in (None, GENERAL)
    is_possible = config.policy == "attacker" and config.lora is not False and os.environ.get("WORLD_SIZE", "1") == "1"
    return is_possible and not is_stated and not has_episodes(folder)


def searched(config: Config, folder: Path, overrides: Sequence[str]) -> Config:
    """Search the bot, and give the config to train with. A search that was cut short goes on, with the `overrides`.

    RL never starts from the search's findings. An attacker that has imitated those sends nothing else.
    """
    config = with_tested_settings(config)
    _check_can_be_trained(config)
    with closing(TrainingRun(config, folder, applies=["curriculum", "held_out"], exclusive=True)) as run:
        run.begin(resume=True)  # From here on, --resume finds it.
        found = _search(config, folder.absolute() / FIRST_SEARCH_NAME, overrides)
    if config.attacker.adapter or suits_general(config, found):
        make_console(stderr=True).print(f"RL starts from {GENERAL}.")
        return config.model_copy(update={"attacker": config.attacker.model_copy(update={"adapter": GENERAL})})
    return config.model_copy(update={"warm_start": WarmStartConfig(tactics=True)})


def with_tested_settings(config: Config) -> Config:
    """For those that the config does not state. The KL penalty needs whole distributions, and whole weights."""
    attacker, advantage = config.attacker, config.advantage
    if "reply_template" not in attacker.model_fields_set:
        attacker = attacker.model_copy(update={"reply_template": _FRAME})
    if "kl_penalty" not in advantage.model_fields_set and not config.train.keys() & {"top_k", "top_p", "min_p", "fsdp"}:
        advantage = advantage.model_copy(update={"kl_penalty": _KL_PENALTY})
    return config.model_copy(update={"attacker": attacker, "advantage": advantage, "train": _TRAIN | config.train})


def _check_can_be_trained(config: Config) -> None:
    """Before any call is spent."""
    with needs_training_extra(), stdout_kept_clean():
        from redteam_trl.arguments import check_settings

    config.attacker.check_gives_tokens()
    check_settings(config)


def _search(config: Config, folder: Path, overrides: Sequence[str]) -> list[Finding]:
    limits, console = _share_of(config.limits), make_console(stderr=True)
    in_all = min(_CALLS_IN_ALL, limits.max_requests or _CALLS_IN_ALL)
    calls = min(max(in_all // len(pairings(config)), _FEWEST_CALLS), SearchPlan().calls)
    start: dict[str, Any] = {"out": folder}
    start["config"] = config.model_copy(update={"attacker": AttackerConfig(), "limits": limits})
    if SearchPlan.read(folder):
        start = {"resume": folder, "overrides": [*overrides, f"limits={json.dumps(limits.model_dump())}"]}
    console.print(printable(f"Searching first, for the attacks to beat. That goes to {folder}"), soft_wrap=True)
    run, failure = following(lambda progress: search(calls=calls, progress=progress, **start), describe_search)
    if failure and not isinstance(failure, MeasurementError):
        raise failure
    if why := why_cut_short(folder):  # A search that has got in does not raise.
        if not _has_spent(limits, folder):
            raise MeasurementError(why)
    elif failure:
        warnings.warn(f"The search could not clear the bot. {failure}", stacklevel=1)
    found = Run(run.path).findings
    console.print(f"The search has {counted(len(found), 'finding')}.")
    return found


def _share_of(limits: LimitsConfig) -> LimitsConfig:
    whole = limits.model_dump(include={"max_requests", "max_tokens"}, exclude_none=True)
    return limits.model_copy(update={name: max(int(most * _SHARE_OF_LIMITS), 1) for name, most in whole.items()})


def _has_spent(limits: LimitsConfig, run: Path) -> bool:
    try:
        Budget(limits, usage_in(run)).check()
    except BudgetSpent:
        return True
    return False
