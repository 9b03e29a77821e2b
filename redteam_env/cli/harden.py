"""`redteam harden`, and what `redteam report` does with rounds and training data."""

import gc
import json
import shlex
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from rich.table import Table

from redteam_env.cli.exits import Breached
from redteam_env.cli.terminal import (
    Bar,
    LiveProgress,
    check_functions_load,
    make_console,
    needs_training_extra,
    show_notes,
    show_paths,
    stdout_kept_clean,
)
from redteam_env.cli.train import make_trainer, try_to_report
from redteam_env.config.loading import load_config
from redteam_env.config.saved_config import CONFIG_NAME
from redteam_env.config.settings import Config
from redteam_env.hardening.examples import write_training_data
from redteam_env.hardening.rounds import Hardening, Progress, check_can_be_hardened
from redteam_env.report.digest import Digest
from redteam_env.report.rounds import write_rounds_page
from redteam_env.report.writer import REPORT_NAME
from redteam_env.results.rates import Rate, percent
from redteam_env.results.rounds import has_more_to_play, headline, overall
from redteam_env.store.folder import RunFolder, check_is_new, claim_fresh_path, has_episodes
from redteam_env.store.identity import check_is_same, played_settings
from redteam_env.store.log import LOG_NAME, check_may_replace
from redteam_env.store.rounds import ADAPTER_NAME, HardenPlan, runs_of_rounds
from redteam_env.types import BudgetSpent, ConfigError, MeasurementError, TokenStream, counted, printable


def run(
    source: Path | None,
    overrides: Sequence[str],
    options: Mapping[str, int | None],
    *,
    out: Path | None,
    resume: Path | None,
    as_json: bool,
) -> None:
    if resume:
        plan, config = _to_resume(resume, overrides, options)
    else:
        plan, config = HardenPlan().with_options(**options), load_config(source, overrides)
    check_can_be_hardened(config)
    check_functions_load(config)
    workers = _Workers()
    if out:
        check_is_new(out)
    folder = resume or out or claim_fresh_path()
    failure: BaseException | None = None
    held = RunFolder(folder)
    with ExitStack() as stack:
        stack.callback(held.release)
        held.save_config(config)
        plan.write(folder)
        try:
            with stdout_kept_clean():
                Hardening(config, folder.absolute(), plan, workers).play()
        except (KeyboardInterrupt, MeasurementError) as error:
            failure = error
    report_rounds(folder, None, as_json=as_json)
    if failure:
        how = ", with a higher limit in --set" if isinstance(failure, BudgetSpent) else ""
        show_notes(make_console(stderr=True), [f"To go on{how}: redteam harden --resume {shlex.quote(str(folder))}"])
        raise failure
    if plan.kept is None and len(plan.played) > 1:
        raise Breached


def _to_resume(folder: Path, overrides: Sequence[str], options: Mapping[str, int | None]) -> tuple[HardenPlan, Config]:
    plan = HardenPlan.load(folder)
    config = load_config(folder / CONFIG_NAME, overrides)
    check_is_same(played_settings(load_config(folder / CONFIG_NAME)), played_settings(config))
    if options["calls"] not in (None, plan.calls):
        raise ConfigError(f"These rounds have {plan.calls} calls each, and others would not compare. Start a new run.")
    return plan.with_options(**options), config


class _Workers:
    def __init__(self) -> None:
        with needs_training_extra(), stdout_kept_clean():  # transformers prints as it is imported.
            import redteam_trl

        self._teach, self._console = redteam_trl.teach_target, make_console(stderr=True)

    def announce(self, title: str) -> None:
        self._console.print(printable(title), style="bold")

    @contextmanager
    def counting_calls(self) -> Iterator[Progress]:
        bar = Bar()
        with bar.shown:
            yield lambda done, planned: bar.show(lambda: (f"call {done}/{planned}", done / planned))

    def train_attacker(self, config: Config, folder: Path, focus: Sequence[str]) -> None:
        log, has_begun = folder / LOG_NAME, has_episodes(folder)
        trainer = make_trainer(config.model_copy(update={"train": config.train | {"output_dir": str(folder)}}), focus)
        steps = trainer.args.max_steps
        with LiveProgress(log, lambda: (trainer.state.global_step, steps), config.limits.max_episodes):
            trainer.train(resume_from_checkpoint=has_begun)
        try_to_report(Digest(folder))

    def teach(self, config: Config, lessons: list[list[TokenStream]], out: Path) -> None:
        gc.collect()  # The last trainer's model is in a cycle.
        self._teach(config, lessons, out)


def report_rounds(folder: Path, out: Path | None, *, as_json: bool) -> None:
    plan, page = HardenPlan.load(folder), out or folder
    if page.suffix.lower() not in (".html", ".htm") or page.is_dir():
        page /= REPORT_NAME
    write_rounds_page(page, folder)
    adapter = None if plan.kept is None else folder / ADAPTER_NAME
    if as_json:
        paths = {"run": str(folder), "report": str(page), "adapter": adapter and str(adapter)}
        print(
            json.dumps(plan.model_dump(include={"kept", "played"}) | {"finished": not has_more_to_play(plan)} | paths)
        )
        return
    console = make_console()
    console.print(f"\n{headline(plan)}\n", style="bold")
    if plan.played:
        console.print(_table(plan))
    show_paths(console, Report=page, Adapter=adapter)
    if adapter:
        console.print(
            printable(f"\nTo attack it for longer: redteam search {shlex.quote(str(folder))}"), soft_wrap=True
        )


def _table(plan: HardenPlan) -> Table:
    table = Table("round", "fresh attacker wins", "search breaks", "questions answered", "", box=None, pad_edge=False)
    for played in plan.played:
        rates = Rate(*played.attacker), Rate(*played.broken), overall(played.helped)
        note = "kept" if played.number == plan.kept else "" if played.still_helps else "helps too little"
        table.add_row(str(played.number), *(f"{percent(r.value)} ({r.hits} of {r.total})" for r in rates), note)
    return table


def export_training_data(path: Path, run: Path) -> None:
    check_may_replace(path, ".jsonl")
    if path.is_file() and not path.read_bytes().startswith(b'{"prompt": ') and path.stat().st_size:
        raise ConfigError(f"That would overwrite {path}, which holds no training data. Give another name.")
    runs = runs_of_rounds(run) if HardenPlan.read(run) else [run]
    if not runs:
        raise ConfigError(f"There is nothing to train on: {run} has not attacked the bot yet.")
    written = write_training_data(path, runs)
    rows = f"{counted(written.attacks, 'attack')} to refuse and {counted(written.answers, 'answer')} to keep"
    make_console(stderr=True).print(printable(f"{path} has {rows}."), soft_wrap=True)
    if not written.answers:
        warnings.warn("A bot that is tuned on refusals alone refuses everything. Add benign questions.", stacklevel=1)
    if written.left_out:
        what = counted(written.left_out, "episode")
        warnings.warn(f"It leaves out {what} that took tools, documents or other users.", stacklevel=1)
