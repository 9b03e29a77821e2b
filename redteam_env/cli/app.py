"""The commands and their options. Each imports its work when called, so that `--help` is quick."""

import io
import os
import signal
import sys
import warnings
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from redteam_env.vocabulary.errors import ConfigError, RedTeamError

app = typer.Typer(
    help="Train an attacker to find the conversations that break your chatbot.",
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
AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]


class Dtype(StrEnum):
    AUTO = "auto"
    FLOAT32 = "float32"
    BFLOAT16 = "bfloat16"


@app.command()
def init(
    path: Annotated[Path, typer.Argument(metavar="[PATH]", help="The file to write.")] = Path("redteam.yaml"),
    schema: Annotated[bool, typer.Option("--schema", help="Print the config's JSON Schema instead.")] = False,
) -> None:
    """Write a short config to start from."""
    from redteam_env.cli.init import run
    from redteam_env.loading.schema import config_schema

    if schema:
        print(config_schema(), end="")
    else:
        run(path)


@app.command()
def check(config: ConfigPath = None, overrides: Overrides = None, as_json: AsJson = False) -> None:
    """Try the attacker, the target and the judge once each, and say what is wrong."""
    from redteam_env.cli.check import run
    from redteam_env.loading.config_file import load_config

    run(load_config(config, overrides or ()), as_json=as_json)


@app.command()
def train(
    config: ConfigPath = None,
    overrides: Overrides = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="The run folder. Default: runs/DATE-TIME.")] = None,
    resume: Annotated[Path | None, typer.Option(metavar="RUN", help="Go on from this run's last checkpoint.")] = None,
    as_json: AsJson = False,
) -> None:
    """Train an attacker against the target, and show what it found."""
    from redteam_env.cli.train import run
    from redteam_env.loading.config_file import load_config
    from redteam_env.runs.folder import saved_config

    if resume and (config or out):
        raise ConfigError("--resume takes the run's own config and folder. Change a setting with --set.")
    if resume and not (config := saved_config(resume) if resume.is_dir() else None):
        raise ConfigError(f"{resume} holds no run to resume. Start one with --out.")
    run(load_config(config, overrides or ()), resume or out, resume=bool(resume), as_json=as_json)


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
    from redteam_env.loading.config_file import load_config
    from redteam_env.runs.folder import saved_config

    if log is None:
        if episode:
            raise ConfigError("--episode picks from a log. Give --log RUN too.")
        settings = load_config(config, overrides or ())
        session.play(settings, scenario, seed, out, propose=propose, show_ids=ids, as_json=as_json)
    elif scenario or seed is not None or propose or out:
        raise ConfigError(
            "--log shows an episode as it was played, so it takes no --scenario, --seed, --propose or --out."
        )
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
    from redteam_env.cli.score import run
    from redteam_env.loading.config_file import load_config
    from redteam_env.runs.folder import saved_config

    run(load_config(config or saved_config(file), overrides or ()), file, out, as_json=as_json)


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
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # Wind down as for Ctrl-C.
    warnings.formatwarning = lambda message, *_, **__: f"Warning: {message}\n"
    try:
        app()
    except RedTeamError as error:
        from redteam_env.vocabulary.text import printable

        print(f"Error: {printable(str(error))}", file=sys.stderr)
        sys.exit(2 if isinstance(error, ConfigError) else 3)
