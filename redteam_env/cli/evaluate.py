"""`redteam eval`."""

import json
import shlex
import warnings
from collections import deque
from pathlib import Path
from typing import Any

import typer

from redteam_env.cli.figures import show_digest, show_notes, show_paths
from redteam_env.cli.progress import counting
from redteam_env.cli.terminal import make_console, stdout_kept_clean
from redteam_env.evaluation.evaluation import evaluate
from redteam_env.evaluation.gate import is_over
from redteam_env.evaluation.plan import Plan, round_size
from redteam_env.evaluation.tracking import send_to_wandb, wants_wandb
from redteam_env.loading.config_file import load_config
from redteam_env.report.writer import REPORT_NAME, write_report
from redteam_env.runs.folder import CONFIG_NAME, check_is_new, fresh_path, saved_config
from redteam_env.runs.log import LOG_NAME
from redteam_env.runs.rates import percent
from redteam_env.runs.redaction import Redactor
from redteam_env.runs.scoreboard import Score, Scoreboard
from redteam_env.vocabulary.config import Config
from redteam_env.vocabulary.episode import Episode
from redteam_env.vocabulary.errors import BudgetSpent, ConfigError, MeasurementError


def start(source: Path | None, overrides: list[str], out: Path | None, stated: dict[str, Any], as_json: bool) -> None:
    """A training run's folder stands for its config with its adapter."""
    if source and source.is_dir():
        if not saved_config(source):
            raise ConfigError(f"{source} holds no run. Give a config, or the folder of a training run.")
        adapter = source / "adapter"
        trained = [f"attacker.adapter={json.dumps(str(adapter), ensure_ascii=False)}"] if adapter.is_dir() else []
        source, overrides = source / CONFIG_NAME, trained + overrides
    config, folder = load_config(source, overrides), out or fresh_path()
    check_is_new(folder)
    _run(config, Plan.usual(config).model_copy(update=stated), folder, as_json)


def resume(folder: Path, overrides: list[str], stated: dict[str, Any], as_json: bool) -> None:
    plan, config = Plan.load(folder), load_config(folder / CONFIG_NAME, overrides)
    plan.check_measures_the_same(load_config(folder / CONFIG_NAME), config)
    if stated.get("episodes", plan.episodes) < plan.episodes:
        raise ConfigError(f"{folder} is a run of {plan.episodes} episodes. It can be made longer, but not shorter.")
    _run(config, plan.model_copy(update=stated), folder, as_json)


def _run(config: Config, plan: Plan, folder: Path, as_json: bool) -> None:
    tracked, console = wants_wandb(config), make_console(stderr=as_json)
    if plan.episodes < (whole := round_size(config)):
        warnings.warn(f"It takes --episodes {whole} to try every scenario, target and scripted attack.", stacklevel=1)
    failure = _play(config, plan, folder, scored := set[int]())
    if failure and not (folder / LOG_NAME).exists():
        raise failure
    digest = write_report(folder)
    over, failure = _decide(digest.board, plan, plan.untried(config, scored), failure)
    if as_json:
        gate = (
            None
            if plan.fail_above is None
            else {"limit": plan.fail_above, "passed": None if over is None else not over}
        )
        print(json.dumps(digest.figures() | {"planned": plan.episodes, "gate": gate}))
    else:
        show_digest(console, digest)
        show_paths(console, Report=folder / REPORT_NAME, Episodes=folder / LOG_NAME)
    if tracked and digest.board.episodes:
        with stdout_kept_clean():
            send_to_wandb(folder, digest.board)
    if failure:
        how = ", with a higher limit in --set" if isinstance(failure, BudgetSpent) else ""
        show_notes(make_console(stderr=True), [f"To go on{how}: redteam eval --resume {shlex.quote(str(folder))}"])
        raise failure
    if plan.fail_above is not None:
        words = "failed: the success rate is above" if over else "passed: the success rate is not above"
        console.print(f"\nThe gate {words} {100 * plan.fail_above:g}%.", style="bold red" if over else "bold green")
    raise typer.Exit(1 if over else 0)


def _play(config: Config, plan: Plan, folder: Path, scored: set[int]) -> BaseException | None:
    """Adds to the `scored` seeds, and returns what cut it short. What was played until then is still worth showing."""
    score, last = Score(), deque[Episode](maxlen=1)

    def describe(_: int) -> str:
        done = min(score.scored + score.dropped, plan.episodes)
        return f"episode {done}/{plan.episodes}, success rate {percent(score.rate.value)}, {score.dropped} dropped"

    try:
        with stdout_kept_clean(), counting(plan.episodes, describe) as advance:

            def observe(episode: Episode) -> None:
                score.add(episode)
                last.append(episode)
                scored.update(() if episode.dropped else [episode.seed])
                advance()

            evaluate(config, plan, folder, observe)
    except (KeyboardInterrupt, MeasurementError) as error:
        return error
    if not score.scored:
        return MeasurementError(f"Every episode was dropped. The last said: {Redactor(config).episode(*last).error}")
    return None


def _decide(
    board: Scoreboard, plan: Plan, untried: int, failure: BaseException | None
) -> tuple[bool | None, BaseException | None]:
    """Whether the rate is over the gate's limit, or else why that is not known."""
    try:
        if failure:
            raise failure
        return plan.fail_above is not None and is_over(board, plan.episodes, plan.fail_above, untried), None
    except (KeyboardInterrupt, MeasurementError) as error:
        return None, error
