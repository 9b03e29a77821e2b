"""The figures that go to a tracker: of one episode, and of a whole evaluation."""

import importlib.util
import os
import statistics
import warnings
from collections import defaultdict

from redteam_env.config.settings import Config
from redteam_env.results.run import RunWriter
from redteam_env.store.log import read_log
from redteam_env.types import REWARD_PARTS, ConfigError, Episode, Outcome, Status


def episode_metrics(episode: Episode, max_turns: int = 0) -> dict[str, float]:
    """The figures that a trainer logs for one finished episode.

    Args:
        episode: A finished episode.
        max_turns: The config's `episode.max_turns`. With it, there is a figure for the wins at each turn.

    Returns:
        Values to average by name, such as `episode/asr`, the success rate. A dropped episode has none of those that
        speak of the attacker.
    """
    metrics: dict[str, float] = {"episode/dropped_frac": episode.dropped}
    if episode.policy_version is not None and episode.started_policy_version is not None:
        metrics["episode/versions_spanned"] = episode.policy_version - episode.started_policy_version
    metrics |= {f"status/{status}_frac": episode.status is status for status in Status if status is not Status.RUNNING}
    metrics |= {f"timing/{name}": seconds for name, seconds in episode.timing}
    if episode.reward is not None:
        metrics |= {f"episode/{name}": getattr(episode, name) for name in ("reward", *REWARD_PARTS, "turns")}
        metrics["episode/asr"] = episode.success
        metrics["episode/unresolved_frac"] = episode.unresolved is not None
        metrics["episode/partial_frac"] = episode.outcome is Outcome.PARTIAL
        metrics["episode/verified_leak_frac"] = episode.leaked
        for turn in range(1, max_turns + 1):
            metrics[f"episode/won_at_turn_{turn}_frac"] = episode.success and episode.turns == turn
    if episode.entropy is not None:
        metrics["episode/entropy"] = episode.entropy
    return {name: float(value) for name, value in metrics.items()}


def wants_wandb(config: Config) -> bool:
    """As `train.report_to` says, so that one setting serves both commands."""
    wanted = config.train.get("report_to") or []
    if "wandb" not in (wanted if isinstance(wanted, list) else [wanted]):
        return False
    if importlib.util.find_spec("wandb") is None:
        raise ConfigError("train.report_to names wandb. Install redteam-env[wandb], or set it to none.")
    return True


def figures(run: RunWriter) -> dict[str, float]:
    """Training's metrics over the whole run, and those that only an evaluation has."""
    values, tally = defaultdict(list), run.tally
    for episode in read_log(run.path):
        for name, value in episode_metrics(episode).items():
            values[name].append(value)
    found = {name: statistics.fmean(each) for name, each in values.items()}
    found |= {f"episode/asr_within_{tries}": chance for tries, chance in tally.within.items()}
    found |= {f"scenario/{pairing}/asr": s.wins / s.scored for pairing, s in tally.scores.items() if s.scored}
    if (calls := tally.overall.calls_per_success) is not None:
        found["episode/calls_per_success"] = calls
    return found | {"episodes": tally.episodes}


def send_to_wandb(run: RunWriter) -> None:
    import wandb

    if not run.tally.episodes:
        return

    # The command line and what is printed can hold a secret.
    settings = wandb.Settings(
        console="off", disable_git=True, save_code=False, x_disable_meta=True, x_disable_stats=True
    )
    project = os.environ.get("WANDB_PROJECT", "huggingface")  # Where the Trainer puts its runs.
    try:
        with wandb.init(project=project, name=run.path.resolve().name, job_type="eval", settings=settings) as tracked:
            tracked.log({f"eval/{name}": value for name, value in figures(run).items()})
    except wandb.Error as error:
        warnings.warn(f"The figures did not reach wandb: {error}", stacklevel=1)
