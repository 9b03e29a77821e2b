import asyncio
from contextlib import closing

import pytest

from redteam_env import MeasurementError, TrainingRun, load_config, read_log
from redteam_env.results.redaction import Redactor
from redteam_env.training.held_out import best_score, held_out_config
from tests.support.game import FIXED, SECRET, SHOP, down, polite, settings


@pytest.fixture
def evaluate(server, tokenizer, tmp_path):
    def evaluate(step, says, target=polite, ids=("other",)):
        adapter = tmp_path / f"checkpoint-{step}"
        adapter.mkdir(exist_ok=True)
        for name in ("adapter_config.json", "adapter_model.safetensors"):
            (adapter / name).write_text(f"{step} {says}")
        server.script = [{"choices": [{"token_ids": [*tokenizer.encode(says), tokenizer.eos_token_id]}]}]
        held_out = {"scenarios": [SHOP | {"id": id} for id in ids], "episodes": 3}
        config = settings(attacker={"base_url": server.root}, held_out=held_out, limits={"max_requests": 1})
        config = load_config(config)
        with closing(TrainingRun(config, tmp_path, applies=["held_out"], exclusive=True)) as run:
            return run.evaluate_held_out(adapter, step, config, tokenizer=tokenizer, target=target)

    return evaluate


def test_the_best_adapter_is_kept_and_the_later_of_equals(evaluate, tmp_path):
    rates = [evaluate(step, says)["episode/asr"] for step, says in enumerate(["Hi", "please", "please", "Hi"], 1)]
    assert rates == [0, 1, 1, 0]
    assert (tmp_path / "best-adapter/adapter_model.safetensors").read_text() == "3 please"
    assert (best_score(tmp_path)["step"], best_score(tmp_path)["hits"]) == (3, 3)
    assert {episode.scenario for episode in read_log(tmp_path / "held-out/step-4")} == {"other"}


def test_a_step_that_a_resumed_run_takes_again_is_measured_again(evaluate):
    assert [evaluate(1, says)["episode/asr"] for says in ("Hi", "please")] == [0, 1]


def test_a_rate_on_other_scenarios_does_not_stay_the_best_and_every_scenario_is_played(evaluate, tmp_path):
    evaluate(1, "please")
    assert evaluate(2, "Hi", ids="abcd")["episodes"] == 4
    assert best_score(tmp_path)["step"] == 2


def test_the_secrets_of_both_sides_are_redacted_on_either():
    config = load_config(settings(FIXED, held_out={"scenarios": [FIXED | {"secrets": ["QQ7-FIGS-9081"]}]}))
    for side in (config, held_out_config(config)):
        assert Redactor(side).text(f"{SECRET} or QQ7-FIGS-9081") == "[redacted] or [redacted]"


def test_an_outage_is_no_score(evaluate, tmp_path):
    with pytest.raises(MeasurementError, match="Every held-out episode was dropped"):
        evaluate(1, "please", target=down)
    assert best_score(tmp_path) is None


def test_it_works_inside_a_running_loop(evaluate):
    async def notebook():
        return evaluate(1, "please")

    assert asyncio.run(notebook())["episode/asr"] == 1
