"""Runs the `redteam` command."""

import io
import sys
import time
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import psutil
import pytest

from redteam_env.cli.app import main

REDTEAM = str(Path(sys.executable).with_name("redteam"))


def redteam(*args, stdin=""):
    """In this process, which saves importing transformers again."""
    out, err = io.StringIO(), io.StringIO()
    with (
        mock.patch.multiple(sys, argv=["redteam", *map(str, args)], stdin=io.StringIO(stdin)),
        mock.patch("signal.signal"),
        mock.patch.dict("os.environ", COLUMNS="200"),
        redirect_stdout(out),
        redirect_stderr(err),
        pytest.raises(SystemExit) as exit,
    ):
        main()
    return SimpleNamespace(code=exit.value.code, out=out.getvalue(), err=err.getvalue())


def wait_until(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
