"""Every way to install the project resolves. uv reads the wheels' metadata, and downloads none of them."""

import subprocess
import tomllib
from pathlib import Path

import pytest
from uv import find_uv_bin

PROJECT = Path(__file__).parents[2] / "pyproject.toml"
EXTRAS = tomllib.loads(PROJECT.read_text())["project"]["optional-dependencies"]
LINUX, MAC, WINDOWS = "x86_64-manylinux_2_35", "aarch64-apple-darwin", "x86_64-pc-windows-msvc"


@pytest.mark.parametrize(
    ("extra", "platform"), [*((extra, LINUX) for extra in EXTRAS), ("train", MAC), (None, MAC), (None, WINDOWS)]
)
def test_it_resolves(extra, platform, monkeypatch):
    monkeypatch.setenv("MACOSX_DEPLOYMENT_TARGET", "14.0")  # The oldest that torch has wheels for.
    command = [find_uv_bin(), "pip", "compile", PROJECT, "--python-platform", platform, "--python-version", "3.11"]
    done = subprocess.run([*command, *(["--extra", extra] if extra else [])], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
