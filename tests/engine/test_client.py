"""What is asked of the attacker's server outside training."""

import pytest

from tests.support.commands import redteam
from tests.support.runs import write_config

PLAIN = {"temperature": 1.0, "top_p": 1.0, "top_k": 0, "min_p": 0.0, "repetition_penalty": 1.0}


@pytest.mark.parametrize("train", [{}, {"temperature": 0.7, "top_k": 40}])
def test_eval_states_every_setting_that_vllm_would_take_from_the_generation_config(tmp_path, server, tiny_model, train):
    (tmp_path / "adapter_config.json").write_text("{}")
    server.script = [{"choices": [{"token_ids": [100, 2]}]}]
    attacker = {"model": tiny_model, "base_url": server.root, "adapter": str(tmp_path)}
    config = write_config(tmp_path, attacker=attacker, train=train, episode={"max_turns": 1})
    redteam("eval", config, "--episodes=1", "--out", tmp_path / "run")
    body = next(body for body in server.bodies if "prompt" in body)
    assert {name: body[name] for name in PLAIN} == PLAIN | train
