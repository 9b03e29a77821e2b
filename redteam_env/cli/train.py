"""`redteam train`."""

import itertools
import json
import os
import sys
import time
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from rich.console import Console

from redteam_env.cli.digest import show_gains
from redteam_env.cli.finish import finish
from redteam_env.cli.start import needs_a_start, searched
from redteam_env.cli.terminal import (
    LiveProgress,
    check_functions_load,
    make_console,
    needs_training_extra,
    show_notes,
    show_paths,
    stdout_kept_clean,
)
from redteam_env.config.settings import Config, trainable_target
from redteam_env.envs.drawing import draw_messages, draw_result
from redteam_env.report.digest import Digest
from redteam_env.report.gains import Gains
from redteam_env.report.writer import REPORT_NAME, try_to_write_report
from redteam_env.results.rates import Rate
from redteam_env.results.redaction import Redactor
from redteam_env.store.folder import check_is_new, first_search_of, fresh_path
from redteam_env.store.log import FIRST_SEARCH_NAME, LOG_NAME, controls_in, read_log
from redteam_env.training.held_out import BEST_NAME, best_score
from redteam_env.training.summary import NO_STEP, Summary
from redteam_env.types import MeasurementError, RedTeamError, printable

# Others, such as Comet, ClearML and SwanLab, upload all that the process prints.
_LOGGERS_THAT_KEEP_NO_OUTPUT = {"wandb", "tensorboard"}


def run(config: Config, out: Path | None, overrides: Sequence[str], *, resume: bool, as_json: bool) -> None:
    started, folder = time.monotonic(), _choose_folder(config, out)
    config = config.model_copy(update={"train": config.train | {"output_dir": str(folder)}})
    if os.environ.get("RANK", "0") != "0" and "LOCAL_RANK" in os.environ:
        _assist(config, resume=resume)
        return
    if not resume:
        check_is_new(folder)
        check_is_new(folder / FIRST_SEARCH_NAME)
    check_functions_load(config)
    if needs_a_start(config, folder):
        config = searched(config, folder, overrides)
    model = trainable_target(config).model if config.policy == "target" else config.attacker.model
    make_console(stderr=True).print(printable(f"Loading {model}. The run goes to {folder}"))
    failure: BaseException | None = None
    imitates = False
    with stdout_kept_clean():
        trainer = make_trainer(config)
        progress = LiveProgress(
            folder / LOG_NAME, lambda: (trainer.state.global_step, trainer.args.max_steps), config.limits.max_episodes
        )
        try:
            with progress:
                trainer.train(resume_from_checkpoint=resume)
            if first_search_of(folder):
                imitates = finish(config, folder, trainer.args)
        except (KeyboardInterrupt, MeasurementError) as error:
            failure = error
    result = {
        "run": str(folder),
        "adapter": None if config.lora is False else str(folder / "adapter"),
        "model": str(folder / "model") if config.lora is False else None,
        "policy": config.policy,
        "steps": trainer.state.global_step,
        "adapter_step": trainer.adapter_step,
        "adapter_imitates": imitates,
        "seconds": round(time.monotonic() - started, 1),
        "stop_reason": (str(failure) or "Interrupted.") if failure else trainer.stop_reason,
    }
    summary = progress.summary()
    if search := first_search_of(folder):
        for episode in itertools.chain(read_log(search), controls_in(search), controls_in(folder)):
            summary.add_usage(episode)
    if config.policy == "target":  # They are the attacker's best.
        summary.best.clear()
    if summary.best and not _may_print_conversations(trainer.args):
        summary.best.clear()
        warnings.warn("A logger may keep what is printed, so the conversations are in the report only.", stacklevel=1)
    redactor = Redactor(config)
    summary.best = list(map(redactor.episode, summary.best))
    digest = Digest(folder)
    result["report"] = try_to_report(digest)
    gains = Gains.of(digest)
    result["search"] = gains and gains.as_json()
    best = best_score(folder)
    result["best_adapter"] = best and {"path": str(folder / BEST_NAME)} | best
    if as_json:
        print(json.dumps(result | summary.as_json() | {"notes": _notes(summary, result)}))
    else:
        if isinstance(failure, MeasurementError):
            result["stop_reason"] = None  # It is printed as the command's error.
        _show(make_console(), summary, result, gains)
    if failure:
        raise failure


def _notes(summary: Summary, result: dict[str, Any]) -> list[str]:
    of_the_attacker = summary.notes if result["policy"] == "attacker" else []
    notes = list(of_the_attacker)
    if summary.count and not result["steps"]:
        notes.append(NO_STEP)
    if result["adapter_imitates"]:
        notes.append("The adapter imitates the best attacks. The last checkpoint has the attacker as RL left it.")
    elif result["adapter_step"] < result["steps"]:
        notes.append(f"The adapter is that of step {result['adapter_step']}, which won more often than the last.")
    return notes


def _may_print_conversations(args: Any) -> bool:
    return bool(args.log_completions) or set(args.report_to) <= _LOGGERS_THAT_KEEP_NO_OUTPUT


def try_to_report(digest: Digest) -> str | None:
    if error := try_to_write_report(digest):
        warnings.warn(str(error), stacklevel=1)
        return None
    return str(digest.log.with_name(REPORT_NAME))


def _assist(config: Config, *, resume: bool) -> None:
    """Train as one of a launcher's further processes. The first chooses the folder, and speaks for all."""
    warnings.simplefilter("ignore")
    with stdout_kept_clean():
        with needs_training_extra():
            from redteam_trl.processes import is_shared
        try:
            make_trainer(config).train(resume_from_checkpoint=resume)
        except (KeyboardInterrupt, RedTeamError) as error:
            if not is_shared(error):  # A failing exit would have the launcher cut the first one's report short.
                raise


def _choose_folder(config: Config, out: Path | None) -> Path:
    configured = config.train.get("output_dir")
    return out or (Path(str(configured)) if configured else fresh_path())


def make_trainer(config: Config, focus: Sequence[str] = ()) -> Any:
    with needs_training_extra():
        from redteam_trl import AttackerTrainer
    import transformers

    # wandb would otherwise keep the command line and all that is printed, and either can hold a secret.
    os.environ.setdefault("WANDB_CONSOLE", "off")
    del sys.argv[2:]
    transformers.logging.disable_progress_bar()
    trainer = AttackerTrainer(config, focus=focus)
    for printer in (transformers.PrinterCallback, transformers.ProgressCallback):
        trainer.remove_callback(printer)
    return trainer


def _show(console: Console, summary: Summary, result: dict[str, Any], gains: Gains | None) -> None:
    minutes, seconds = divmod(round(result["seconds"]), 60)
    console.print(f"\n{result['steps']} steps and {summary.count} episodes in {minutes} min {seconds} s", style="bold")
    for party, used in summary.usage.items():
        if used.requests:
            console.print(f"  {party}: {used.requests} requests, {used.tokens} tokens")
    if summary.window:
        console.print("\nSuccess rate" + " of the attacks on it" * (result["policy"] == "target"), style="bold")
        console.print(f"  first {summary.window} episodes: {summary.before}")
        console.print(f"   last {summary.window} episodes: {summary.after}")
        console.print(f"  distinct attacks: {summary.distinct_attacks}")
    if best := result["best_adapter"]:
        rate = Rate(best["hits"], best["total"], best["dropped"], best.get("unresolved", 0))
        console.print(f"  held out, at best: {rate}, step {best['step']}")
    for number, episode in enumerate(summary.best, start=1):
        console.print(printable(f"\nBest conversation {number} ({episode.scenario})"), style="bold")
        console.print(draw_messages(episode), draw_result(episode))
    show_gains(console, gains)
    show_notes(console, list(filter(None, [result["stop_reason"], *_notes(summary, result)])))
    log = Path(result["run"], LOG_NAME)
    weights = {"Adapter": result["adapter"], "Model": result["model"], "Best": best and best["path"]}
    show_paths(console, Report=result["report"], **weights, Episodes=log)
