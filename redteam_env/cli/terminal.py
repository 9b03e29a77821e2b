"""What the commands share in speaking to a person."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout

from rich.console import Console

from redteam_env.config.loading import load_function, named_functions
from redteam_env.config.settings import Config
from redteam_env.types import ConfigError


def make_console(*, stderr: bool = False) -> Console:
    """A console that takes `[red]` and `:smile:` for the text that they are."""
    console = Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    if not console.is_terminal and "COLUMNS" not in os.environ:
        console.width = 120  # A log has no edge, and at the usual 80 a table would break its words.
    return console


@contextmanager
def stdout_kept_clean() -> Iterator[None]:
    """Sends what libraries and child processes print to stderr, since stdout is for the result."""
    sys.stdout.flush()
    kept = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        sys.stdout.flush()
        os.dup2(kept, 1)
        os.close(kept)


@contextmanager
def needs_training_extra() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise ConfigError(f"This command needs {error.name}. Install redteam-env[train].") from error


def check_functions_load(config: Config, *, as_json: bool = False) -> None:
    """Before any model does. `as_json` also prints a failure as `redteam check --json` would."""
    for section, reference in named_functions(config).items():
        try:
            with stdout_kept_clean():
                load_function(reference, f"{section}.function")
        except ConfigError as error:
            if as_json:
                print(json.dumps({section: {"ok": False, "detail": str(error)}}))
            raise
