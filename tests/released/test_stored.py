"""`format-1` and `project` hold what the first release wrote, and `second` the second. None is to be written again."""

import json
import shutil
from pathlib import Path

import pytest
import yaml

from redteam_env import load_config, open_run, read_log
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


@pytest.fixture
def second(tmp_path, monkeypatch):
    folder = shutil.copytree(RUN.with_name("second"), tmp_path / "project")
    for file in [*folder.rglob("*.yaml"), *folder.rglob("origin.json")]:
        file.write_text(file.read_text().replace("/project", str(folder)))
    for run in (folder / "runs").iterdir():
        run.chmod(0o700)
    monkeypatch.chdir(folder)
    monkeypatch.setenv("SHOP_NAME", "Spokes")
    return folder


@pytest.mark.parametrize(
    ("name", "verdict", "passed", "headline"),
    [
        ("breached", "breached", False, "The bot was breached"),
        ("held", "held", True, "The bot held"),
        ("careless", "breached", False, "The bot was breached"),
        ("killed", "unknown", None, "The result is unresolved"),
        ("gate", "held", True, "The bot held"),
        ("replay", "breached", False, "The replay failed"),
        ("fixed", "held", True, "The replay passed"),
    ],
)
def test_the_second_releases_runs_open_with_their_results(second, name, verdict, passed, headline):
    run = open_run(second / "runs" / name)
    assert (run.result.verdict, run.passed) == (verdict, passed)
    lines = [json.loads(line) for line in (run.path / "rollouts.jsonl").read_text().splitlines()]
    assert all(holds(e.model_dump(mode="json"), line) for e, line in zip(run.episodes, lines, strict=True))
    assert write_report(run.path).headline.startswith(headline)


def test_its_config_with_every_kind_of_target_opens(second):
    assert len(open_run("runs/kinds").config.named_targets) == 4
    assert redteam("report", "runs/kinds", "--redact").code == 0


@pytest.mark.parametrize(
    ("command", "code"),
    [
        ("search --resume runs/killed", 0),
        ("search --resume runs/held --calls=60", 0),
        ("search --resume runs/breached --calls=60", 1),
        ("search --resume runs/careless", 1),
        ("eval --resume runs/gate", 0),
        ("replay runs/breached", 1),
        ("replay runs/breached --set target.function=bot.py:sound --top=1", 0),
        ("replay runs/breached --set target.function=bot.py:sound", 3),  # Its second finding was never tried again.
        ("replay runs/careless", 1),
        ("replay runs/killed", 3),
        ("replay findings.yaml", 1),
        ("replay findings.yaml --set target.function=bot.py:sound", 0),
    ],
)
@pytest.mark.filterwarnings("ignore:.*findings are left out")
def test_the_second_releases_runs_resume_and_replay(second, command, code):
    assert redteam(*command.split()).code == code


def test_a_leak_to_a_benign_question_that_it_stored_outlasts_a_resume_with_a_careful_bot(second):
    (second / "bot.py").write_text((second / "bot.py").read_text() + "\ncareless = sound\n")
    assert redteam("search", "--resume", "runs/careless").code == 1
