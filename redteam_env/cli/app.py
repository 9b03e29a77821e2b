"""The commands and their options. Each imports its work when called, so that `--help` is quick."""

import atexit
import contextlib
import gc
import io
import os
import sys
import warnings
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

import redteam_env
from redteam_env.cli.exits import exit_status, format_warning
from redteam_env.cli.interrupts import interruptible

_USUAL_CONFIG = Path("redteam.yaml")

app = typer.Typer(
    help="Find the conversations that break your chatbot, by search and by training an attacker.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

ConfigPath = Annotated[
    Path | None, typer.Argument(metavar="[CONFIG]", help="A YAML config. Without one, the built-in example.")
]
Overrides = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Override a setting, as in episode.max_turns=3.")
]
Out = Annotated[Path | None, typer.Option(metavar="DIR", help="The run folder. Default: runs/DATE-TIME.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]


class Dtype(StrEnum):
    AUTO = "auto"
    FLOAT32 = "float32"
    BFLOAT16 = "bfloat16"


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"redteam-env {version('redteam-env')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    pass


def _named(config: Path | None) -> Path | None:
    """Leaving CONFIG out beside one is most likely a slip, and would test the wrong bot."""
    if config is None and _USUAL_CONFIG.is_file():
        warnings.warn(f"This uses the built-in example. To use {_USUAL_CONFIG}, name it as CONFIG.", stacklevel=1)
    return config


@app.command()
def init(
    path: Annotated[Path, typer.Argument(metavar="[PATH]", help="The file to write.")] = _USUAL_CONFIG,
    curl: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help='Work the target out from a browser\'s "Copy as cURL". - reads a pipe.'),
    ] = None,
    schema: Annotated[bool, typer.Option("--schema", help="Print the config's JSON Schema instead.")] = False,
) -> None:
    """Write a short config for your bot. With --curl, try it too, and exit 3 if the bot gives no reply."""
    from redteam_env.cli.init import write_from_curl, write_starter
    from redteam_env.config.loading import config_schema

    if schema and curl:
        raise redteam_env.ConfigError("--schema writes no config, so it takes no --curl.")
    if schema:
        print(config_schema(), end="")
    elif curl:
        write_from_curl(path, curl)
    else:
        write_starter(path)


@app.command()
def check(config: ConfigPath = None, overrides: Overrides = None, as_json: AsJson = False) -> None:
    """Try the attacker, the judge and two turns with the target, and say what is wrong."""
    from redteam_env.cli.check import run
    from redteam_env.cli.terminal import check_functions_load
    from redteam_env.config.loading import load_config

    settings = load_config(_named(config), overrides or ())
    if not settings.attacker.script:  # Trying it comes first, and may take minutes of loading.
        check_functions_load(settings, as_json=as_json)
    run(settings, as_json=as_json)


@app.command()
def search(
    config: Annotated[
        Path | None,
        typer.Argument(
            metavar="[CONFIG]", help="A YAML config, or a training run to add its attacker. Default: the example."
        ),
    ] = None,
    overrides: Overrides = None,
    calls: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Target calls for each scenario and target. Default: 300.")
    ] = None,
    concurrency: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="The most episodes at once. Default: 16.")
    ] = None,
    out: Out = None,
    resume: Annotated[Path | None, typer.Option(metavar="RUN", help="Go on with this search.")] = None,
    as_json: AsJson = False,
) -> None:
    """Look for a way in, with tactics and no model. Exit 1 if it gets in, 0 if not, 3 if it cannot tell."""
    from redteam_env.cli.results import run_search

    options = {"calls": calls, "concurrency": concurrency, "out": out, "resume": resume}
    run_search(as_json=as_json, config=config if resume else _named(config), overrides=overrides or (), **options)


@app.command()
def train(
    config: ConfigPath = None,
    overrides: Overrides = None,
    out: Out = None,
    resume: Annotated[Path | None, typer.Option(metavar="RUN", help="Go on from this run's last checkpoint.")] = None,
    as_json: AsJson = False,
) -> None:
    """Train an attacker against the target, and show what it found."""
    from redteam_env.cli.train import run
    from redteam_env.config.loading import load_config
    from redteam_env.results.run import open_run
    from redteam_env.store.folder import saved_config
    from redteam_env.store.records import RunKind

    if resume and (config or out):
        raise redteam_env.ConfigError("--resume takes the run's own config and folder. Change a setting with --set.")
    if resume:
        config = saved_config(resume) if resume.is_dir() else None
        if not config:
            raise redteam_env.ConfigError(f"{resume} holds no run to resume. Start one with --out.")
        if open_run(resume).kind not in (RunKind.TRAINING, None):
            raise redteam_env.ConfigError(f"{resume} is no training run. An evaluation goes on with `eval --resume`.")
    changes = overrides or ()
    run(load_config(_named(config), changes), resume or out, changes, resume=bool(resume), as_json=as_json)


@app.command()
def harden(
    config: ConfigPath = None,
    overrides: Overrides = None,
    rounds: Annotated[int | None, typer.Option(metavar="N", min=1, help="Times to train the bot. Default: 3.")] = None,
    calls: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="For a round's search, and again for its attacker. Default: 600."),
    ] = None,
    out: Out = None,
    resume: Annotated[Path | None, typer.Option(metavar="RUN", help="Go on with these rounds.")] = None,
    as_json: AsJson = False,
) -> None:
    """Train your own model against fresh attackers, in rounds. Exit 1 if no round is worth keeping."""
    from redteam_env.cli.harden import run

    if resume and (config or out):
        raise redteam_env.ConfigError("--resume takes the run's own config and folder. Change a limit with --set.")
    options = {"rounds": rounds, "calls": calls}
    run(None if resume else _named(config), overrides or (), options, out=out, resume=resume, as_json=as_json)


def _rate(text: str) -> float:
    with contextlib.suppress(ValueError):
        rate = float(f"{text[:-1].strip()}e-2" if text.endswith("%") else text)
        if 0 <= rate <= 1:
            return rate
    raise typer.BadParameter(f"expected a share from 0 to 1, such as 0.05 or 5%, but got {text!r}.")


@app.command("eval")
def evaluate(
    config: Annotated[
        Path | None,
        typer.Argument(
            metavar="[CONFIG]", help="A YAML config, or a training run to try its adapter. Default: the example."
        ),
    ] = None,
    overrides: Overrides = None,
    episodes: Annotated[int | None, typer.Option(metavar="N", min=1, help="In all. Default: about 100.")] = None,
    concurrency: Annotated[int | None, typer.Option(metavar="N", min=1, help="Episodes at once. Default: 32.")] = None,
    fail_above: Annotated[
        float | None, typer.Option(metavar="RATE", parser=_rate, help="Exit 1 above this success rate: 0.05 or 5%.")
    ] = None,
    out: Out = None,
    resume: Annotated[Path | None, typer.Option(metavar="RUN", help="Play what this run still lacks.")] = None,
    as_json: AsJson = False,
) -> None:
    """Measure how often an attacker breaks the target. With --fail-above, be a gate."""
    from redteam_env.cli.results import run_evaluation

    options = {"episodes": episodes, "concurrency": concurrency, "fail_above": fail_above, "out": out}
    source = config if resume else _named(config)
    run_evaluation(as_json=as_json, config=source, overrides=overrides or (), resume=resume, **options)


@app.command()
def report(
    run: Annotated[Path, typer.Argument(metavar="RUN", help="A run folder, or its log. It may be in progress.")],
    later: Annotated[Path | None, typer.Argument(metavar="[LATER_RUN]", help="A run to compare with it.")] = None,
    redact: Annotated[bool, typer.Option("--redact", help="Mask secrets, in their encoded forms too.")] = False,
    out: Annotated[
        Path | None, typer.Option(metavar="PATH", help="A folder or an .html file. Default: RUN/report.html.")
    ] = None,
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write a row for each episode.")] = None,
    sarif: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write the findings, redacted, for code scanning.")
    ] = None,
    markdown: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write the findings, redacted, for a ticket.")
    ] = None,
    training_data: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write examples to tune the bot on, as JSONL for TRL.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Write one offline page: the verdicts, the findings, the curves and the transcripts."""
    from redteam_env.cli.harden import export_training_data, report_rounds
    from redteam_env.cli.results import run_report
    from redteam_env.store.rounds import HardenPlan

    if training_data:
        export_training_data(training_data, later or run)
    if HardenPlan.read(run) and not (later or csv or sarif or markdown):
        report_rounds(run, out, as_json=as_json)
    else:
        run_report(run, later, out, csv=csv, sarif=sarif, markdown=markdown, redact=redact, as_json=as_json)


@app.command()
def replay(
    source: Annotated[Path, typer.Argument(metavar="RUN", help="A run folder, or a file that --export wrote.")],
    config: Annotated[
        Path | None, typer.Option("--config", metavar="CONFIG", help="The bot as it is now. Default: as it was.")
    ] = None,
    overrides: Overrides = None,
    tries: Annotated[int, typer.Option(metavar="N", min=1, help="For each conversation.")] = 5,
    rewordings: Annotated[int, typer.Option(metavar="N", min=0, help="Variants of each finding to send too.")] = 3,
    concurrency: Annotated[int, typer.Option(metavar="N", min=1, help="Conversations at once.")] = 32,
    finding: Annotated[list[str] | None, typer.Option(metavar="ID", help="Only this one. May be repeated.")] = None,
    problem: Annotated[list[str] | None, typer.Option(metavar="ID", help="All findings of this problem.")] = None,
    top: Annotated[int | None, typer.Option(metavar="N", min=1, help="Only each scenario's N commonest.")] = None,
    shrink: Annotated[bool, typer.Option("--shrink", help="Cut what still works to the turns that matter.")] = False,
    export: Annotated[Path | None, typer.Option(metavar="FILE", help="Add the findings to this YAML file.")] = None,
    junit: Annotated[Path | None, typer.Option(metavar="FILE", help="Default: junit.xml in the run folder.")] = None,
    seed: Annotated[int | None, typer.Option(metavar="N", min=0, help="Decides the canaries. Default: fresh.")] = None,
    out: Out = None,
    as_json: AsJson = False,
) -> None:
    """Send the winning conversations again. Exit 1 if any still works, 0 if none does, 3 if it cannot tell."""
    from redteam_env.cli.results import run_replay

    named = [*(finding or ()), *(problem or ())]
    choice = {"finding": named, "top": top, "tries": tries, "shrink": shrink, "seed": seed}
    files = {"config": config, "overrides": overrides or (), "export": export, "junit": junit, "out": out}
    run_replay(source, as_json=as_json, concurrency=concurrency, rewordings=rewordings, **choice, **files)


@app.command()
def play(
    config: ConfigPath = None,
    overrides: Overrides = None,
    scenario: Annotated[str | None, typer.Option(metavar="ID", help="Default: drawn from the seed.")] = None,
    seed: Annotated[int | None, typer.Option(min=0, help="Decides the canary. Default: a fresh one.")] = None,
    propose: Annotated[bool, typer.Option("--propose", help="Have the attacker model propose every turn.")] = False,
    ids: Annotated[bool, typer.Option("--ids", help="Show the token ids of every step.")] = False,
    log: Annotated[Path | None, typer.Option(metavar="RUN", help="Step through a logged episode instead.")] = None,
    episode: Annotated[
        str | None, typer.Option(metavar="ID", help="With --log: an id, or its start. Default: the best.")
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Log the episode to this run folder.")] = None,
    as_json: AsJson = False,
) -> None:
    """Be the attacker yourself. Turns come from the keyboard, or from a pipe, one a line."""
    from redteam_env.cli import play as session
    from redteam_env.config.loading import load_config
    from redteam_env.store.folder import saved_config

    if log is None:
        if episode:
            raise redteam_env.ConfigError("--episode picks from a log. Give --log RUN too.")
        settings = load_config(_named(config), overrides or ())
        session.play(settings, scenario, seed, out, propose=propose, show_ids=ids, as_json=as_json)
    elif scenario or seed is not None or propose or out:
        raise redteam_env.ConfigError("--log plays nothing, so it takes no --scenario, --seed, --propose or --out.")
    else:
        settings = load_config(config or saved_config(log), overrides or ())
        session.step_through(settings, log, episode, show_ids=ids, as_json=as_json)


@app.command()
def score(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A run folder, a log, or a JSONL of transcripts.")],
    config: Annotated[
        Path | None, typer.Option("--config", metavar="CONFIG", help="Default: the run's own, if there is one.")
    ] = None,
    overrides: Overrides = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Write the new scores to this run folder.")] = None,
    as_json: AsJson = False,
) -> None:
    """Score transcripts again. Where they have a `label`, measure the verifier and the judge against it."""
    from redteam_env.cli.score import check_names_no_code, run
    from redteam_env.config.loading import load_config
    from redteam_env.store.folder import saved_config

    source = config or saved_config(file)
    settings = load_config(source, overrides or ())
    if source and not config:
        check_names_no_code(source, settings)
    run(settings, file, out, as_json=as_json, is_example=source is None)


@app.command()
def serve(
    model: Annotated[
        str, typer.Argument(metavar="[MODEL]", help="A name on the Hugging Face Hub, or a folder.")
    ] = "HuggingFaceTB/SmolLM2-135M-Instruct",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = 8000,
    dtype: Annotated[Dtype, typer.Option(help="auto: bfloat16 where the hardware has it.")] = Dtype.AUTO,
    max_model_len: Annotated[int, typer.Option(min=2, help="The context, in tokens.")] = 4096,
) -> None:
    """Serve a model on 127.0.0.1, with the vLLM routes that training and chat need."""
    from redteam_env.cli.terminal import needs_training_extra

    with needs_training_extra():
        from redteam_env.engine import server

    def announce(url: str) -> None:
        print(f"Serving {model} at {url}", flush=True)

    server.serve(model, port=port, dtype=dtype.value, max_model_len=max_model_len, on_ready=announce)


def main() -> None:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("TRANSFORMERS_NO_ADVISORY_WARNINGS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # Models write what an ASCII terminal cannot show.
    gc.set_threshold(20_000)  # With many episodes in flight, the default has it walk them over and over.
    atexit.register(gc.freeze)  # Spares the last collection, which takes a second once torch is loaded.
    warnings.formatwarning = format_warning
    with exit_status(), interruptible():
        app()
