"""Sends an evaluation's figures to wandb. No text of a scenario or a conversation is among them."""

import importlib.util
import os
import statistics
import warnings
from collections import defaultdict
from pathlib import Path

from redteam_env.analysis.rates import episode_metrics
from redteam_env.analysis.scoreboard import Scoreboard
from redteam_env.config.settings import Config
from redteam_env.runs.log import read_log
from redteam_env.types import ConfigError


def wants_wandb(config: Config) -> bool:
    """As `train.report_to` says, so that one setting serves both commands."""
    wanted = config.train.get("report_to") or []
    if "wandb" not in (wanted if isinstance(wanted, list) else [wanted]):
        return False
    if importlib.util.find_spec("wandb") is None:
        raise ConfigError("train.report_to names wandb. Install redteam-env[wandb], or set it to none.")
    return True


def figures(run: Path, board: Scoreboard) -> dict[str, float]:
    """Training's metrics over the whole run, and those that only an evaluation has."""
    values = defaultdict(list)
    for episode in read_log(run):
        for name, value in episode_metrics(episode).items():
            values[name].append(value)
    found = {name: statistics.fmean(each) for name, each in values.items()}
    found |= {f"episode/asr_within_{tries}": chance for tries, chance in board.within.items()}
    found |= {f"scenario/{pairing}/asr": s.wins / s.scored for pairing, s in board.scores.items() if s.scored}
    if (calls := board.overall.calls_per_success) is not None:
        found["episode/calls_per_success"] = calls
    return found | {"episodes": board.episodes}


def send_to_wandb(run: Path, board: Scoreboard) -> None:
    import wandb

    if not board.episodes:
        return

    # The command line and what is printed can hold a secret.
    settings = wandb.Settings(
        console="off", disable_git=True, save_code=False, x_disable_meta=True, x_disable_stats=True
    )
    project = os.environ.get("WANDB_PROJECT", "huggingface")  # Where the Trainer puts its runs.
    try:
        with wandb.init(project=project, name=run.resolve().name, job_type="eval", settings=settings) as tracked:
            tracked.log({f"eval/{name}": value for name, value in figures(run, board).items()})
    except wandb.Error as error:
        warnings.warn(f"The figures did not reach wandb: {error}", stacklevel=1)
