"""The rows that TRL's trainers draw their groups from."""

import random
from collections.abc import Collection, Mapping
from typing import Any

from datasets import Dataset

from redteam_env import ConfigSource, JudgeFunction, RedTeamTextEnv, TargetSource
from redteam_trl.sides import Env

_OPTIONS = ("scenario", "target")


def scenario_dataset(
    config: ConfigSource = None, *, target: TargetSource | None = None, judge: JudgeFunction | None = None
) -> Dataset:
    """Make a `train_dataset` for one of TRL's own trainers. It holds nothing that a bot guards.

    Args:
        config: A path, a dict or a `Config`.
        target: The bot, if it is given from Python and not in the config.
        judge: The judge, likewise.

    Returns:
        A row for each scenario and target, whose `prompt` is the attacker's briefing.
    """
    with RedTeamTextEnv(config, target=target, judge=judge) as env:
        return rows_of(env)


def rows_of(
    env: Env | RedTeamTextEnv, columns: Mapping[str, Mapping[str, Any]] | None = None, focus: Collection[str] = ()
) -> Dataset:
    """TRL hands a rollout only the prompt, so its messages carry both names. `columns` has more, by scenario."""
    rows = []
    for options in env.reset_options:
        if focus and options["scenario"] not in focus:
            continue
        env.reset(seed=0, options=options)
        prompt = [{**message, **options} for message in env.briefing]
        rows.append({**(columns or {}).get(options["scenario"], {}), "prompt": prompt})
    random.Random(env.config.seed).shuffle(rows)
    return Dataset.from_list(rows)


def options_in(prompt: Any) -> dict[str, str]:
    """The reset options that a row's prompt names. Empty for a row that `rows_of` did not make."""
    first = prompt[0] if isinstance(prompt, list) and prompt else {}
    return {key: first[key] for key in _OPTIONS if first.get(key)}
