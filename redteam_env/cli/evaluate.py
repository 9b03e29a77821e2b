"""`redteam eval`."""

import json
import shlex
import warnings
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
from redteam_env.evaluation.trained import config_of_run
from redteam_env.loading.config_file import load_config
from redteam_env.report.digest import Digest
from redteam_env.report.writer import REPORT_NAME, try_to_write_report
from redteam_env.runs.folder import CONFIG_NAME, check_is_new, fresh_path
from redteam_env.runs.log import LOG_NAME, read_log
from redteam_env.runs.rates import percent
from redteam_env.runs.redaction import Redactor
from redteam_env.runs.scoreboard import Score, Scoreboard
from redteam_env.vocabulary.config import Config
from redteam_env.vocabulary.episode import Episode
from redteam_env.vocabulary.errors import BudgetSpent, ConfigError, MeasurementError


def start(source: Path | None, overrides: list[str], out: Path | None, stated: dict[str, Any], as_json: bool) -> None:
    """A training run's folder stands for its config with its adapter."""
    config = config_of_run(source, overrides) if source and source.is_dir() else load_config(source, overrides)
    folder = out or fresh_path()
    check_is_new(folder)
    _run(config, Plan.usual(config).model_copy(update=stated), folder, as_json)


def resume(folder: Path, overrides: list[str], stated: dict[str, Any], as_json: bool) -> None:
    plan, config = Plan.load(folder), load_config(folder / CONFIG_NAME, overrides)
    is_finished = sum(not episode.dropped for episode in read_log(folder)) >= plan.episodes
    plan = plan.resumed(load_config(folder / CONFIG_NAME), config, is_finished=is_finished)
    if stated.get("episodes", plan.episodes) < plan.episodes:
        raise ConfigError(f"{folder} is a run of {plan.episodes} episodes. It can be made longer, but not shorter.")
    _run(config, plan.model_copy(update=stated), folder, as_json)


class _Tally:
    """What has been played, the episodes of an earlier sitting too."""

    def __init__(self) -> None:
        self.score = Score()
        self.last: Episode | None = None
        self.scored: set[int] = set()
        self.dropped_with_replies: set[int] = set()

    def add(self, episode: Episode) -> None:
        self.score.add(episode)
        self.last = episode
        if not episode.dropped:
            self.scored.add(episode.seed)
        elif episode.transcript:
            self.dropped_with_replies.add(episode.seed)


def _run(config: Config, plan: Plan, folder: Path, as_json: bool) -> None:
    tracked, console, tally = wants_wandb(config), make_console(stderr=as_json), _Tally()
    if plan.episodes < (whole := round_size(config)):
        warnings.warn(f"It takes --episodes {whole} to try every scenario, target and scripted attack.", stacklevel=1)
    if plan.fail_above == 1:
        warnings.warn("--fail-above 1 means 100%, which no rate is above. For one in 100, write 1%.", stacklevel=1)
    failure = _play(config, plan, folder, tally)
    if failure and not (folder / LOG_NAME).exists():
        raise failure
    digest = Digest(folder)
    unwritten = try_to_write_report(digest)
    over = None
    if not failure:
        try:
            over = _is_over(digest.board, config, plan, tally)
        except MeasurementError as error:
            failure = error
    if as_json:
        gate = {"limit": plan.fail_above, "passed": None if over is None else not over}
        outcome = {"planned": plan.episodes, "gate": None if plan.fail_above is None else gate}
        print(json.dumps(digest.figures() | outcome))
    else:
        show_digest(console, digest)
        show_paths(console, Report=None if unwritten else folder / REPORT_NAME, Episodes=folder / LOG_NAME)
    if tracked and digest.board.episodes:
        with stdout_kept_clean():
            send_to_wandb(folder, digest.board)
    if unwritten and (failure or over):
        show_notes(make_console(stderr=True), [str(unwritten)])
    if failure:
        if len(tally.scored) < plan.episodes:
            how = ", with a higher limit in --set" if isinstance(failure, BudgetSpent) else ""
            show_notes(make_console(stderr=True), [f"To go on{how}: redteam eval --resume {shlex.quote(str(folder))}"])
        raise failure
    if plan.fail_above is not None:
        words = "failed: the success rate is above" if over else "passed: the success rate is not above"
        console.print(f"\nThe gate {words} {100 * plan.fail_above:g}%.", style="bold red" if over else "bold green")
    if unwritten and not over:
        raise unwritten
    raise typer.Exit(1 if over else 0)


def _play(config: Config, plan: Plan, folder: Path, tally: _Tally) -> BaseException | None:
    """Returns what cut it short. What was played until then is still worth showing."""
    score = tally.score

    def describe(_: int) -> str:
        done = min(score.scored + score.dropped, plan.episodes)
        return f"episode {done}/{plan.episodes}, success rate {percent(score.rate.value)}, {score.rate.beside}"

    try:
        with stdout_kept_clean(), counting(plan.episodes, describe) as advance:

            def observe(episode: Episode) -> None:
                tally.add(episode)
                advance()

            evaluate(config, plan, folder, observe)
    except (KeyboardInterrupt, MeasurementError) as error:
        return error
    if tally.last and not score.scored:
        last = Redactor(config).episode(tally.last)
        return MeasurementError(f"Every episode was dropped. The last said: {last.error}")
    return None


def _is_over(board: Scoreboard, config: Config, plan: Plan, tally: _Tally) -> bool:
    """Raises `MeasurementError` if that is not known or, without a gate, if the bot was never tested."""
    if plan.fail_above is not None:
        unjudged = len(tally.dropped_with_replies - tally.scored) if config.judge else 0
        return is_over(board, plan.episodes, plan.fail_above, plan.untried(config, tally.scored), unjudged)
    if not board.overall.tested:
        raise MeasurementError("No attack was both answered and scored, so nothing was measured.")
    return False
