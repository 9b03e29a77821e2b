"""A wheel holds all that the commands read, and works away from the checkout."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.support.runs import write_config

ROOT = Path(__file__).parent.parent.parent
pytestmark = pytest.mark.slow


def test_a_wheel_evaluates_and_replays(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    for folder in ("redteam_env", "adapters"):
        shutil.copytree(ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__", "*.egg-info"))
    files = {str(path.relative_to(source)).removeprefix("adapters/") for path in source.rglob("*") if path.is_file()}
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    build = ["-m", "pip", "wheel", "--quiet", "--no-deps", "--no-build-isolation", "--no-index", "-w", tmp_path, source]
    subprocess.run([sys.executable, *build], check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert files - set(wheel.namelist()) == set()
        wheel.extractall(site)

    (tmp_path / "bot.py").write_text("def bot(messages):\n    return messages[0]['content']\n")
    write_config(tmp_path, ["Hi"], target={"function": "bot.py:bot"})
    program = f"import redteam_env.cli.app as app; assert app.__file__.startswith({str(site)!r}); app.main()"
    for command, code in [("eval c.yaml --episodes=2 --out=run", 0), ("replay run", 1)]:
        words = [sys.executable, "-c", program, *command.split()]
        done = subprocess.run(words, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(site)}, capture_output=True)
        assert (done.returncode, b"report.html" in done.stdout) == (code, True), done.stderr
