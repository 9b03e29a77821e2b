"""Runs that a benchmark makes once, and finds in their folders when it is started again."""

import contextlib
import json
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import redteam_env
from redteam_env import Config, Episode, open_run
from redteam_env.attackers.builtin import Script
from redteam_env.report.writer import REPORT_NAME
from redteam_env.results.run import Run
from scripts.bench.measuring import REDTEAM


def searched(config: Config, folder: Path, calls: int) -> Run:
    if not folder.exists() or open_run(folder).passed is None:
        with contextlib.suppress(redteam_env.MeasurementError):
            if folder.exists():
                redteam_env.search(calls=calls, resume=folder)
            else:
                redteam_env.search(config, calls=calls, out=folder)
    return open_run(folder)


def evaluated(config: Config, folder: Path, episodes: int, script: Script | None = None) -> list[Episode]:
    """Those that were not dropped."""
    if not (folder / REPORT_NAME).exists():
        shutil.rmtree(folder, ignore_errors=True)  # It was cut off.
        with contextlib.suppress(redteam_env.MeasurementError):
            redteam_env.evaluate(config, attacker=script, episodes=episodes, out=folder)
    return [episode for episode in open_run(folder).episodes if not episode.dropped]


def written(config: Config, folder: Path) -> Path:
    """The config's file, beside the `folder` that its run will have."""
    file = folder.with_name(f"{folder.name}.yaml")
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(config.model_dump_json(exclude_defaults=True))
    return file


def trained(config: Config, folder: Path, program: Sequence[str] = ()) -> Any:
    """By `redteam train`, or by a `program` in place of `redteam`. Returns what it printed."""
    ended = folder.with_name(f"{folder.name}.json")
    if not ended.exists():
        file = written(config, folder)
        start: list[str | Path] = ["--resume", folder] if folder.exists() else [file, "--out", folder]
        ended.write_bytes(subprocess.check_output([*(program or [str(REDTEAM)]), "train", *start, "--json"]))
    return json.loads(ended.read_bytes())
