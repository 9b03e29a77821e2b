"""The figures that a trainer logs for each episode."""

from redteam_env.vocabulary.episode import REWARD_PARTS, Episode, Outcome, Status


def episode_metrics(episode: Episode) -> dict[str, float]:
    """Values to average by name. A dropped episode has none of those that speak of the attacker."""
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
    return {name: float(value) for name, value in metrics.items()}
