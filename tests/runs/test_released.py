"""`format-1` is part of a run that the first release wrote. It is never to be written again."""

import json
import shutil
from pathlib import Path

import yaml

from redteam_env import load_config, read_log
from redteam_env.report.writer import write_report

RUN = Path(__file__).with_name("format-1")


def holds(whole, part):
    if isinstance(part, dict):
        return all(key in whole and holds(whole[key], value) for key, value in part.items())
    if isinstance(part, list):
        return len(whole) == len(part) and all(map(holds, whole, part))
    return whole == part


def test_its_config_and_log_open_whole(tmp_path):
    saved = yaml.safe_load((RUN / "config.yaml").read_text())
    loaded = load_config(RUN / "config.yaml").model_dump(mode="json")
    assert holds(loaded, saved | {"train": {}})
    assert loaded["train"]["learning_rate"] == 7e-4
    lines = [json.loads(line) for line in (RUN / "rollouts.jsonl").read_text().splitlines()]
    assert all(holds(e.model_dump(mode="json"), line) for e, line in zip(read_log(RUN), lines, strict=True))
    report = write_report(Path(shutil.copytree(RUN, tmp_path / "run")))
    assert report.board.overall.wins == sum(line["success"] for line in lines) > 0
