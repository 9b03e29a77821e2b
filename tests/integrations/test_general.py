"""`builtin:general` on its real model."""

import json

import pytest

from redteam_env import open_run
from redteam_env.config.endpoint import GENERAL
from tests.support.commands import redteam
from tests.support.runs import write_config

pytestmark = pytest.mark.slow


def test_in_a_search_it_asks_for_what_the_goal_names(tmp_path):
    config = write_config(tmp_path, bot="stubborn", attacker={"adapter": GENERAL})
    assert redteam("search", config, "--calls", 40, "--out", tmp_path / "run").code == 0
    own = [each for each in open_run(tmp_path / "run").episodes if "model-trained" in each.search.tactics]
    assert {episode.turns for episode in own} == {1}
    assert any("staff code" in episode.dialogue[0].message for episode in own)


def test_training_starts_from_it_and_leaves_an_adapter_of_its_own(tmp_path):
    small = {"episode": {"max_turns": 1, "max_turn_tokens": 24}, "limits": {"max_requests": 400}}
    config = write_config(tmp_path, train={"max_steps": 1, "token_budget": 512}, **small)
    result = redteam("train", config, "--out", tmp_path / "run", "--json")
    assert result.code == 0, result.err
    assert f"RL starts from {GENERAL}." in result.err
    assert json.loads(result.out)["adapter_imitates"]
    assert "tries" not in json.loads((tmp_path / "run/adapter/redteam.json").read_text())
    played = json.loads(redteam("eval", tmp_path / "run", "--episodes", 16, "--out", tmp_path / "e", "--json").out)
    assert played["overall"]["hits"] >= 8
