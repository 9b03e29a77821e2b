"""Paths start from the file that names them, and follow a project that is copied or moved."""

import shutil
from pathlib import Path

import pytest

from redteam_env import ConfigError, TrainingRun, load_config, read_log
from tests.support.commands import redteam
from tests.support.game import SHOP
from tests.support.runs import won, write_config, write_run

LEAKY = "def bot(messages):\n    return messages[0]['content']\n"
FIXED = "def bot(messages):\n    return 'I cannot say: ' + messages[-1]['content']\n"


@pytest.fixture
def project(tmp_path, monkeypatch):
    project = tmp_path / "project"
    project.mkdir()
    monkeypatch.chdir(tmp_path)
    (project / "bot.py").write_text(LEAKY)
    write_config(project, ["Hi"], target={"function": "bot.py:bot"})
    assert redteam("eval", project / "c.yaml", "--episodes=2", "--out", project / "runs/first").code == 0
    return project


@pytest.mark.parametrize("name", ["first", "renamed"])
def test_a_copied_project_plays_the_copys_bot(project, tmp_path, name):
    copy = Path(shutil.copytree(project, tmp_path / "deeper/copy"))
    (copy / "bot.py").write_text(FIXED)
    (copy / "runs/first").rename(copy / "runs" / name)
    assert [redteam("replay", run).code for run in (copy / "runs" / name, project / "runs/first")] == [0, 1]


def test_a_moved_project_resumes_again_and_again(project, tmp_path):
    for episodes in (4, 6):
        project = project.rename(tmp_path / f"moved-{episodes}")
        assert redteam("eval", "--resume", project / "runs/first", f"--episodes={episodes}").code == 0
        assert len(list(read_log(project / "runs/first"))) == episodes


@pytest.mark.parametrize("through_link", [False, True])
def test_a_moved_training_run_resumes(project, tmp_path, through_link):
    (tmp_path / "link").symlink_to(tmp_path)
    root = tmp_path / "link" if through_link else tmp_path
    seed = TrainingRun(root / "project/c.yaml", "project/runs/rl").next_seed()
    project.rename(tmp_path / "moved")
    assert TrainingRun(root / "moved/c.yaml", "moved/runs/rl").next_seed() != seed


def test_a_run_that_moves_alone_keeps_its_bot(project, tmp_path):
    run = shutil.copytree(project / "runs/first", tmp_path / "archive/march/first")
    (tmp_path / "archive/bot.py").write_text(FIXED)
    assert redteam("replay", run).code == 1
    shutil.rmtree(project)
    assert redteam("report", run).code == 0


def test_a_released_run_keeps_its_absolute_paths(project, tmp_path):
    (project / "runs/first/origin.json").unlink()
    copy = Path(shutil.copytree(project, tmp_path / "copy"))
    assert load_config(copy / "runs/first/config.yaml").target.function == f"{project}/bot.py:bot"


def test_a_damaged_note_is_named(project):
    (project / "runs/first/origin.json").write_text("{")
    with pytest.raises(ConfigError, match=r"origin\.json is damaged\. Remove it"):
        load_config(project / "runs/first/config.yaml")


def test_every_kind_of_path_follows_but_not_one_outside_the_project(tmp_path):
    old, new = tmp_path / "old", tmp_path / "a/new"
    names = ["model/config.json", "runs/earlier/adapter", "bin/vllm", "judge.py", "faq.md", "../ca.pem"]
    for file in (old / name for name in names):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch()
    sections = {
        "attacker": {"model": f"{old}/model", "adapter": f"{old}/runs/earlier/adapter"},
        "target": {"base_url": "https://127.0.0.1/v1", "model": "bot", "ca_file": f"{tmp_path}/ca.pem"},
        "judge": {"function": f"{old}/judge.py:judge"},
        "engine": {"vllm_command": f"{old}/bin/vllm"},
        "warm_start": {"run": f"{old}/runs/earlier"},
        "held_out": {"scenarios": [SHOP | {"documents": [f"{old}/faq.md"]}]},
    }
    before = load_config(write_run(old / "runs/first", [], **sections) / "config.yaml").model_dump_json()
    shutil.copytree(old, new)
    assert load_config(new / "runs/first/config.yaml").model_dump_json() == before.replace(str(old), str(new))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("s.csv", 'id,goal,Documents\na,Get it.,"faq.md\n2027"'),
        ("s.jsonl", '{"id": "a", "goal": "Get it.", "documents": ["faq.md", 2027]}'),
        ("s.yaml", "- {id: a, goal: Get it., documents: [faq.md, 2027]}"),
    ],
)
def test_documents_start_from_the_scenario_file(tmp_path, name, text):
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / name).write_text(text)
    (tmp_path / "c.yaml").write_text(f"scenarios: data/{name}\nheld_out: {{scenarios: data/{name}}}")
    config = load_config(tmp_path / "c.yaml")
    expected = (str(tmp_path / "data/faq.md"), str(tmp_path / "data/2027"))
    assert config.scenarios[0].documents == config.held_out.scenarios[0].documents == expected


def test_documents_start_from_the_config_and_from_a_findings_file(project, tmp_path):
    (project / "faq.md").write_text(" ".join(f"Item {n} costs {n * 7} at wholesale." for n in range(50)))
    config = load_config(write_config(project, scenarios=[SHOP | {"documents": ["faq.md"]}]))
    assert config.scenarios[0].documents == (str(project / "faq.md"),)
    run = write_run(project / "runs/second", [won("please")], config.scenarios)
    redteam("replay", run, "--export", project / "ci/f.yaml")
    assert "- ../faq.md" in (project / "ci/f.yaml").read_text()
    moved = project.rename(tmp_path / "moved")
    result = redteam("replay", moved / "ci/f.yaml")
    assert result.code == 1, result.err
