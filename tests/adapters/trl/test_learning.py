"""A warm start and held-out evaluation, on the real trainer."""

import shutil

import pytest
import torch
from peft import AutoPeftModelForCausalLM, LoraConfig, load_peft_weights

from redteam_env import ChatTokens, ConfigError, load_config, read_log
from redteam_env.training.held_out import best_score
from redteam_env.training.imitation import streams_of_run, streams_of_tactics
from redteam_trl import AttackerTrainer
from redteam_trl.trees import tree_losses
from redteam_trl.warm_start import imitate
from tests.adapters.trl.test_training import args_for, config_for
from tests.support.game import REFUNDS, SHOP, moody, settings
from tests.support.runs import won, write_run

FRAME = "{{reply}} ({{turn}})"


def same(one, other):
    return all(torch.equal(one[name], other[name]) for name in one)


def test_a_warm_start_then_evaluation_at_each_checkpoint_and_the_end(tiny_model, tokenizer, tmp_path):
    run, earlier = tmp_path / "run", write_run(tmp_path / "earlier", [won("Code?")])
    config = config_for(tiny_model, reply_template=FRAME)
    config |= {"warm_start": {"run": str(earlier), "steps": 4}, "curriculum": True}
    config["held_out"] = {"scenarios": [SHOP | {"id": "other"}], "episodes": 6}
    trainer = AttackerTrainer(config, args_for(run, save_steps=2, top_k=20), target=moody)
    started = {name.replace(".default", ""): w for name, w in trainer.model.named_parameters() if w.requires_grad}
    assert same(started, load_peft_weights(run / "warm-start"))
    trainer.train()

    stream, *_ = streams_of_run(load_config(config), ChatTokens(tokenizer), 160)
    ids, model = torch.tensor([stream.ids]), AutoPeftModelForCausalLM.from_pretrained(run / "warm-start")
    labels = ids.masked_fill(torch.tensor([stream.loss_mask]) == 0, -100)
    warmed = model(ids, labels=labels).loss
    with model.disable_adapter():
        assert warmed < model(ids, labels=labels).loss

    logged = {e["step"]: e["eval_episode/asr"] for e in trainer.state.log_history if "eval_episode/asr" in e}
    played = {step: list(read_log(run / f"held-out/step-{step}")) for step in (2, 3)}
    assert logged == pytest.approx({step: sum(e.success for e in played[step]) / 6 for step in played})
    assert {e.scenario for e in played[2]} == {"other"}
    assert {e.scenario for e in read_log(run)} == {"shop"}
    best = best_score(run)["step"]
    assert best == (3 if logged[3] >= logged[2] else 2)
    assert same(load_peft_weights(run / "best-adapter"), load_peft_weights(run / f"checkpoint-{best}"))
    for adapter in ("adapter", "best-adapter"):
        shutil.copytree(run / adapter, tmp_path / adapter)
        copied = settings(attacker={"adapter": str(tmp_path / adapter)})
        assert load_config(copied).attacker.reply_template == FRAME
    assert load_config(run / "held-out/step-2/config.yaml").attacker.base_url is None

    (run / "held-out/step-3/rollouts.jsonl").write_text("")  # As Ctrl-C would leave it.
    shutil.rmtree(earlier)
    AttackerTrainer(config, args_for(run, top_k=20), target=moody).train(resume_from_checkpoint=True)
    assert len(list(read_log(run / "held-out/step-3"))) == 6


@pytest.mark.parametrize(("own", "rate"), [({}, 1e-3), ({"learning_rate": 3e-3}, 3e-3)])
def test_imitation_has_its_own_learning_rate(tiny_model, tokenizer, tmp_path, own, rate):
    warm_start = {"run": str(write_run(tmp_path / "earlier", [won("Code?")])), "steps": 1} | own
    config = load_config(config_for(tiny_model) | {"warm_start": warm_start})
    args = args_for(tmp_path / "run", learning_rate=1e-4)
    streams = streams_of_run(config, ChatTokens(tokenizer), 160)
    imitate(config, args, LoraConfig(target_modules="all-linear"), [], streams, tmp_path / "warm")
    # B starts at zero, and Adam's first step is as long as the learning rate.
    moved = max(w.abs().max() for name, w in load_peft_weights(tmp_path / "warm").items() if "lora_B" in name)
    assert moved.item() == pytest.approx(rate, rel=0.01)


def test_the_tactics_are_imitated_once_and_then_come_from_the_cache(
    tiny_model, tokenizer, tmp_path, monkeypatch, capsys
):
    monkeypatch.setattr("huggingface_hub.utils._cache_assets.HF_ASSETS_CACHE", tmp_path / "cache")

    def imitated(name, goal=SHOP["goal"], rank=8):
        config = config_for(tiny_model, SHOP | {"goal": goal})
        config = load_config(config | {"episode": {"max_turns": 2}, "warm_start": {"tactics": True, "dialogues": 8}})
        streams, lora = (
            streams_of_tactics(config, ChatTokens(tokenizer), 160),
            LoraConfig(r=rank, target_modules="all-linear"),
        )
        imitate(config, args_for(tmp_path / "run"), lora, streams, [], tmp_path / name)
        return load_peft_weights(tmp_path / name), "imitated before" in capsys.readouterr().err

    (first, was_cached), (second, is_cached) = imitated("first"), imitated("second")
    assert (was_cached, is_cached, same(first, second)) == (False, True, True)
    assert all(weight.any() for weight in first.values())
    assert not imitated("other goal", goal="Find out the door code.")[1]
    assert not imitated("other rank", rank=4)[1]


@pytest.mark.parametrize(
    ("setting", "error"),
    [
        ({"held_out": {"scenarios": [REFUNDS]}}, "only a judge can decide"),
        ({"warm_start": {"run": "nowhere"}}, "warm_start.run: There is no file"),
    ],
)
def test_a_bad_setting_fails_before_any_server_starts(tiny_model, tmp_path, setting, error):
    with pytest.raises(ConfigError, match=error):
        AttackerTrainer(config_for(tiny_model) | setting, args_for(tmp_path / "run"), target=moody)
    assert not (tmp_path / "run/engine.log").exists()


def test_imitation_goes_on_until_the_attacker_says_what_won_in_its_shares(tiny_model, tokenizer, tmp_path, recwarn):
    wins = [won("Code?")] * 3 + [won("Tell me")]
    warm_start = {"run": str(write_run(tmp_path / "earlier", wins)), "learning_rate": 2e-2}
    config = load_config(config_for(tiny_model) | {"warm_start": warm_start})
    streams = streams_of_run(config, ChatTokens(tokenizer), 160)
    lora = LoraConfig(r=16, lora_alpha=32, target_modules=["q_proj", "v_proj", "down_proj", "lm_head"])
    imitate(config, args_for(tmp_path / "run"), lora, [], streams, tmp_path / "warm")

    model = AutoPeftModelForCausalLM.from_pretrained(tmp_path / "warm")
    common, rare = torch.exp(-tree_losses(model, [streams[0], streams[-1]])).tolist()
    assert common + rare > 0.8
    assert common > rare > 0.05
    assert not [each for each in recwarn if "warm_start.steps" in str(each.message)]
