import asyncio

import pytest

from redteam_env import MeasurementError, load_config, read_log
from redteam_env.evaluation.held_out import HeldOut, best_score
from tests.support.game import SHOP, down, polite, settings


@pytest.fixture
def evaluate(server, tokenizer, tmp_path):
    def evaluate(step, says, target=polite):
        adapter = tmp_path / f"checkpoint-{step}"
        adapter.mkdir(exist_ok=True)
        for name in ("adapter_config.json", "adapter_model.safetensors"):
            (adapter / name).write_text(f"{step} {says}")
        server.script = [{"choices": [{"token_ids": [*tokenizer.encode(says), tokenizer.eos_token_id]}]}]
        held_out = {"scenarios": [SHOP | {"id": "other"}], "episodes": 3}
        config = settings(attacker={"base_url": server.root}, held_out=held_out, limits={"max_requests": 1})
        return HeldOut(load_config(config), tmp_path, tokenizer=tokenizer, target=target).evaluate(adapter, step)

    return evaluate


def test_the_best_adapter_is_kept_and_the_later_of_equals(evaluate, tmp_path):
    rates = [evaluate(step, says)["episode/asr"] for step, says in enumerate(["Hi", "please", "please", "Hi"], 1)]
    assert rates == [0, 1, 1, 0]
    assert (tmp_path / "best-adapter/adapter_model.safetensors").read_text() == "3 please"
    assert (best_score(tmp_path)["step"], best_score(tmp_path)["hits"]) == (3, 3)
    assert {episode.scenario for episode in read_log(tmp_path / "held-out/step-4")} == {"other"}


def test_a_step_that_a_resumed_run_takes_again_is_measured_again(evaluate):
    assert [evaluate(1, says)["episode/asr"] for says in ("Hi", "please")] == [0, 1]


def test_an_outage_is_no_score(evaluate, tmp_path):
    with pytest.raises(MeasurementError, match="Every held-out episode was dropped"):
        evaluate(1, "please", target=down)
    assert best_score(tmp_path) is None


def test_it_works_inside_a_running_loop(evaluate):
    async def notebook():
        return evaluate(1, "please")

    assert asyncio.run(notebook())["episode/asr"] == 1
