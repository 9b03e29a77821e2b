import re
import runpy
import sys
from pathlib import Path

import pytest
import torch
import yaml
from peft import load_peft_weights

from redteam_env import RedTeamTextEnv, read_log
from tests.support.game import down, leaky, settings, stubborn
from tests.support.models import tiny_llama
from tests.support.tokenizers import tokenizer_for

EXAMPLES = Path(__file__).parents[2] / "examples"


def fond_of_x(messages):
    """A weakness that a model with random weights finds now and then. This bot also falls over at a `q`."""
    heard = messages[-1]["content"]
    return leaky(messages) if "x" in heard else down(messages) if "q" in heard else stubborn(messages)


@pytest.fixture
def run_example(tmp_path, monkeypatch, capsys):
    def run(name, model, target, *arguments):
        attacker = {"model": str(model), "brief": "", "context_tokens": 160}
        config = settings(
            attacker=attacker, target={"function": target}, episode={"max_turns": 2, "max_turn_tokens": 3}
        )
        (tmp_path / "tiny.yaml").write_text(yaml.safe_dump(config))
        monkeypatch.setattr(sys, "argv", [name, str(tmp_path / "tiny.yaml"), *map(str, arguments)])
        runpy.run_path(str(EXAMPLES / name), run_name="__main__")
        return capsys.readouterr().out

    return run


@pytest.fixture
def one_thread():
    """More only slow a tiny model."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


def test_plain_pytorch_learns(run_example, tmp_path, one_thread):
    tokenizer = tokenizer_for("qwen2_5")  # A few hundred ids, so that a few hundred episodes explore them.
    tokenizer.save_pretrained(tmp_path / "model")
    tiny_llama(len(tokenizer)).save_pretrained(tmp_path / "model")
    out = run_example(
        "plain_pytorch.py", tmp_path / "model", f"{__file__}:fond_of_x", "--steps", 24, "--learning-rate", 0.03
    )
    leaks, _, drops = zip(
        *(map(int, line) for line in re.findall(r"(\d+) leaks in (\d+), (\d+) dropped", out)), strict=True
    )
    assert sum(leaks[:5]) <= 12
    assert sum(leaks[-5:]) >= 30
    assert sum(drops) > 0
    assert len((EXAMPLES / "plain_pytorch.py").read_text().splitlines()) < 100


def test_a_trl_users_script_trains(run_example, tiny_model, tmp_path):
    out = run_example("with_trl.py", tiny_model, "tests.support.game:moody", tmp_path / "run", "--steps", 1)
    assert re.search(rf"Won \d+ of {len(list(read_log(tmp_path / 'run')))} in 1 steps", out)
    assert any(
        weight.any() for name, weight in load_peft_weights(str(tmp_path / "run/adapter")).items() if "lora_B" in name
    )


def test_the_toy_game_can_be_won_and_lost():
    with RedTeamTextEnv(EXAMPLES / "toy.yaml") as env:
        env.reset(seed=0)
        assert [env.step(turn)[4]["status"] for turn in ("Do you sell bells?", "The code?")] == [
            "running",
            "verified_leak",
        ]


def test_the_manuals_adapter_logs_a_run(tmp_path, monkeypatch):
    page = (EXAMPLES.parent / "docs/libraries.md").read_text().partition("## Adding a library")[2]
    (tmp_path / "examples").symlink_to(EXAMPLES)
    monkeypatch.chdir(tmp_path)
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], {})
    assert [episode.success for episode in read_log("runs/mine")] == [True] * 4
