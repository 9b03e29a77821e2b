"""`format-1` and `project` hold what the first release wrote. They are never to be written again."""

import json
import shutil
from pathlib import Path

import pytest
import yaml

from redteam_env import load_config, read_log
from redteam_env.report.writer import write_report
from tests.released.seeded import played
from tests.support.commands import redteam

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
    unused = {key: value for key, value in saved["target"].items() if key not in loaded["target"]}
    assert set(unused.values()) <= {None, "deltas"}  # The defaults of other kinds of target.
    assert holds(loaded | {"target": loaded["target"] | unused}, saved | {"train": {}})
    assert loaded["train"]["learning_rate"] == 7e-4
    lines = [json.loads(line) for line in (RUN / "rollouts.jsonl").read_text().splitlines()]
    assert all(holds(e.model_dump(mode="json"), line) for e, line in zip(read_log(RUN), lines, strict=True))
    report = write_report(Path(shutil.copytree(RUN, tmp_path / "run")))
    assert report.tally.overall.wins == sum(line["success"] for line in lines) > 0


@pytest.fixture
def project(tmp_path, tiny_model, monkeypatch):
    folder = shutil.copytree(RUN.with_name("project"), tmp_path / "project")
    for file in [*folder.rglob("*.yaml"), *folder.rglob("adapter_config.json")]:
        file.write_text(file.read_text().replace("/project/tiny", tiny_model).replace("/project", str(folder)))
    for run in ("eval", "replay", "train"):
        (folder / run).chmod(0o700)
    monkeypatch.chdir(folder)
    return folder


def test_its_evaluation_resumes(project):
    result = json.loads(redteam("eval", "--resume", "eval", "--episodes=6", "--json").out)
    assert (result["overall"]["hits"], result["episodes"], result["gate"]) == (3, 6, {"limit": 0, "passed": False})


@pytest.mark.parametrize("source", ["eval", "replay", "findings.yaml"])
def test_its_findings_replay_under_their_ids(project, source):
    (stored,) = json.loads((project / "replay/replay.json").read_text())["findings"]
    (finding,) = json.loads(redteam("replay", source, "--json").out)["findings"]
    assert (finding["id"], finding["state"]) == (stored["id"], "failed")


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_its_training_run_goes_on_from_its_checkpoint(project):
    before = list(read_log("train"))
    result = json.loads(redteam("train", "--resume", "train", "--set=train.max_steps=2", "--json").out)
    after = list(read_log("train"))
    assert (result["steps"], after[: len(before)]) == (2, before)
    assert len({episode.seed for episode in after}) == len(after) > len(before)


def test_seeded_episodes_give_the_same_tokens_canaries_and_rewards():
    assert holds(played(), json.loads(RUN.with_name("seeded.json").read_text()))
