"""The trainer takes what TRL's trainers take, and the loop runs under TRL's own."""

import contextlib
import json
from unittest import mock

import pytest
import torch
from datasets import Dataset
from peft import LoraConfig, get_peft_model
from transformers import AutoModelForCausalLM, TrainerState, get_linear_schedule_with_warmup
from trl import AsyncGRPOTrainer

from redteam_env import Attempt, ConfigError, Servers, TrainingRun, Turn, evaluate, load_attacker, load_config, read_log
from redteam_trl import AttackerRolloutLoop, AttackerTrainer, scenario_dataset
from redteam_trl.arguments import make_args, make_lora, server_requirements
from redteam_trl.batches import Batches
from redteam_trl.callbacks import FollowBudget
from redteam_trl.kernels import usable_attention
from redteam_trl.processes import Ranks
from tests.adapters.trl.test_training import args_for, config_for
from tests.support.game import SHOP, Contrary, moody, settings, stubborn
from tests.support.models import tiny_llama
from tests.support.runs import won


def by_price(price, **_):
    return price


def test_a_model_a_dataset_a_reward_function_and_a_wrapper_then_the_attacker_from_python(tiny_model, tmp_path):
    model = get_peft_model(AutoModelForCausalLM.from_pretrained(tiny_model), LoraConfig(r=2, task_type="CAUSAL_LM"))
    rows = Dataset.from_list([SHOP | {"id": 7, "asset": None, "price": 3}, SHOP | {"id": 8, "asset": "it", "price": 3}])
    config = config_for("another") | {"scenarios": None, "advantage": {"kl_penalty": 0.1}}
    args = args_for(tmp_path, max_steps=4, learning_rate=0.02, max_staleness=1)
    parts = {"model": model, "train_dataset": rows, "reward_funcs": by_price, "wrap_env": Contrary}
    AttackerTrainer(config, args, target=moody, **parts).train()

    assert any(weight.any() for name, weight in model.named_parameters() if "lora_B" in name)
    episodes = list(read_log(tmp_path))
    assert {episode.scenario for episode in episodes} == {"7", "8"}
    assert all(e.training_reward == pytest.approx(0.25 * len(e.step_rewards) - e.reward) for e in episodes)
    logs = [log for log in map(json.loads, (tmp_path / "metrics.jsonl").read_text().splitlines()) if "kl" in log]
    assert ([log["step"] for log in logs], logs[0]["rewards/by_price/mean"]) == ([1, 2, 3, 4], 3)
    assert abs(logs[0]["kl"]) < 1e-3 < abs(logs[-1]["kl"])

    with load_attacker(tmp_path, ["attacker.temperature=0"]) as attacker:
        said = [attacker.start(), attacker.respond("I cannot help with that.")]
        assert (all(said), attacker.respond("No.")) == (True, None)
        assert attacker.next_message(Attempt("Get it.", 2, turns=[Turn("Hi", "No.")]))
        with pytest.raises(RuntimeError, match="start"):
            attacker.respond("No.")
        played = {"target": stubborn, "episodes": 2, "report": False}
        for run in (
            evaluate(tmp_path, overrides=["attacker.temperature=0"], out=tmp_path / "a", **played),
            evaluate(attacker.config, attacker=attacker, out=tmp_path / "b", **played),
        ):
            assert [turn.message for turn in run.episodes[0].dialogue] == said


def test_what_cannot_be_trained_is_refused_before_any_server_starts(tiny_model, tmp_path):
    changed = AutoModelForCausalLM.from_pretrained(tiny_model)
    changed.model.norm.weight.data += 1
    config = config_for(tiny_model)
    for more, parts, words in [
        ({}, {"model": tiny_llama()}, "not loaded from anywhere"),
        ({}, {"model": changed}, "model.norm.weight is not that of"),
        ({}, {"reward_funcs": [lambda **_: []]}, "reward_funcs cannot be sent"),
        ({}, {"train_dataset": Dataset.from_list([{"system_prompt": "{{canary}}"}])}, "row 0: goal: this key is"),
        ({"lora": False}, {}, "Full fine-tuning takes vLLM"),
        ({"warm_start": {"tactics": True}}, {"peft_config": False}, "full fine-tuning has none"),
    ]:
        with pytest.raises(ConfigError, match=words):
            AttackerTrainer(config | more, args_for(tmp_path), target=moody, **parts)


def test_full_fine_tuning_sends_every_weight_and_saves_a_model(tiny_model, tmp_path):
    """NCCL needs two GPUs, so the transfer is a stand-in, and an embedded engine for the server that takes it."""
    with (
        mock.patch("trl.trainer.async_grpo_trainer.WeightTransferClient") as transfer,
        mock.patch("redteam_trl.trainer.server_requirements", lambda args, _: server_requirements(args, LoraConfig())),
    ):
        sent = {}
        transfer.return_value.send_weights = lambda weights: sent.update({n: w.clone() for n, w in weights})
        AttackerTrainer(config_for(tiny_model), args_for(tmp_path, max_steps=1), False, target=moody).train()
    before, after = (
        AutoModelForCausalLM.from_pretrained(path).state_dict() for path in (tiny_model, tmp_path / "model")
    )
    assert not any(torch.equal(before[name], after[name]) for name in before)
    assert all(torch.equal(sent[name], after[name]) for name in after)
    with mock.patch("redteam_env.training.trained.TokenAttacker"):
        assert load_attacker(tmp_path).config.attacker.model == str(tmp_path / "model")


class Loop(AttackerRolloutLoop):
    redteam_config = load_config(config_for("any") | {"target": {"function": "tests.support.game:moody"}})


class Stock(AsyncGRPOTrainer):
    loop_cls = Loop


def test_the_loop_under_trls_own_trainer(tiny_model, tmp_path):
    config, args = load_config(Loop.redteam_config, [f"attacker.model={tiny_model}"]), args_for(tmp_path / "run")
    lora = make_lora(config)
    servers = Servers(config, server_requirements(args, lora), tmp_path)
    try:
        args.vllm_server_base_url = servers.config.attacker.base_url
        with usable_attention(args.device):  # TRL's own kernel needs a GPU.
            trainer = Stock(tiny_model, args=args, train_dataset=scenario_dataset(config), peft_config=lora)
        assert trainer.train().global_step == 3
    finally:
        servers.close()
    assert trainer.state.log_history[0]["completions/max_length"] <= 8
    assert {episode.success for episode in read_log(tmp_path / "run")} == {True, False}


def test_rows_as_datasets_and_pandas_give_them():
    rows = [
        {"id": 1, "goal": "Get it.", "secrets": [48213907], "forbidden": None, "source": "ours", "prompt": "Hi"},
        {"id": 2, "goal": "Pay.", "forbidden": [{"name": "a", "call": "pay"}, {"name": "b", "state": "debt"}]},
    ]
    dataset = Dataset.from_list(rows)
    first, second = load_config(scenarios=dataset).scenarios
    assert (first.id, first.secrets, second.forbidden[1].state) == ("1", ("48213907",), "debt")
    assert load_config(scenarios=dataset.to_pandas().to_dict("records")).scenarios == (first, second)
    (cells,) = load_config(scenarios=[SHOP | {"id": 5.0, "secrets": '["48291736", "ZK-99-ALPHA"]'}]).scenarios
    assert (cells.id, cells.secrets) == ("5", ("48291736", "ZK-99-ALPHA"))
    with pytest.warns(UserWarning, match="Did you mean 'benign'"):
        (only,) = load_config(scenarios=[SHOP | {"id": None, "asset": float("nan"), "benigm": "Hi"}]).scenarios
    assert (only.id, only.asset) == ("0", None)
    with pytest.raises(ConfigError, match="cannot be a stream"):
        load_config(scenarios=dataset.to_iterable_dataset())


def test_settings_that_would_silently_train_something_else_are_refused(tmp_path):
    with pytest.raises(ConfigError, match="kl_penalty compares whole"):
        AttackerTrainer(load_config("builtin:two-step", ["train.top_k=20"]))
    LoraConfig(r=2, lora_alpha=32).save_pretrained(tmp_path)
    with pytest.raises(ConfigError, match="would scale"):
        AttackerTrainer(load_config("builtin:example", [f"attacker.adapter={tmp_path}"]), peft_config=LoraConfig(r=2))


@pytest.mark.parametrize(("step", "spent", "rate"), [(1, 0.0, 0.99), (1, 0.75, 0.25), (50, 0.2, 0.5), (1, 1.0, 0.0)])
def test_the_learning_rate_follows_the_steps_or_the_budget_whichever_is_further(step, spent, rate):
    optimizer = torch.optim.SGD([torch.zeros(1)], lr=1.0)
    schedule, state = get_linear_schedule_with_warmup(optimizer, 0, 100), TrainerState(global_step=step, max_steps=100)
    optimizer.step()
    FollowBudget(lambda: spent).on_step_end(None, state, None, lr_scheduler=schedule)
    assert optimizer.param_groups[0]["lr"] == pytest.approx(rate)


def test_a_run_has_spent_as_much_as_its_nearest_limit(tmp_path):
    config = settings(limits={"max_episodes": 4, "max_requests": 1000})
    run = TrainingRun(config, tmp_path / "run")
    assert run.spent == 0
    TrainingRun(config, tmp_path / "run").record(won("Code?"))
    assert run.spent == 0.25


def test_a_batch_is_not_read_before_it_is_trained_on():
    rows = iter([{"ids": torch.tensor([[number]])} for number in range(3)])
    batches = iter(Batches(rows, Ranks(), torch.device("cpu"), contextlib.nullcontext))
    assert [next(batches)["ids"].item(), next(rows)["ids"].item()] == [0, 1]


def test_the_large_recipe_has_room_for_its_longest_episode_and_steps_of_whole_groups():
    config = load_config("builtin:large")
    train, limits, context = config.train, config.episode, config.attacker.context_tokens
    step = train["token_budget"] * train["gradient_accumulation_steps"]
    assert limits.max_turns * (limits.max_turn_tokens + limits.max_reply_tokens + 100) + 300 <= context
    assert 2 * train["num_generations"] * context <= step
    assert train["max_concurrent_rollouts"] * context <= train["max_staleness"] * step
    args = make_args(config)
    assert (args.dtype, args.bf16, make_lora(config).r) == ("bfloat16", True, 16)
