"""Real steps of the real trainer, against the embedded engine."""

import json
import os
from types import SimpleNamespace
from unittest import mock

import pytest
import torch
from peft import AutoPeftModelForCausalLM, LoraConfig, load_peft_weights
from trl import AsyncGRPOConfig
from wandb.proto.wandb_internal_pb2 import Record

from redteam_env import ConfigError, MeasurementError, read_log
from redteam_trl import AttackerTrainer
from tests.support.game import SECRET, SHOP, moody, settings
from tests.support.models import SMOL

SHORT = {"attacker": {"brief": "", "context_tokens": 160}, "episode": {"max_turns": 2, "max_turn_tokens": 4}}


def config_for(model, scenario=SHOP, **attacker):
    return settings(scenario, **SHORT | {"attacker": SHORT["attacker"] | {"model": model} | attacker})


def args_for(folder, **more):
    fields = {"use_cpu": True, "bf16": False, "num_generations": 4, "max_steps": 3, "learning_rate": 1e-3}
    return AsyncGRPOConfig(str(folder), max_concurrent_rollouts=8, token_budget=160, **fields | more)


def wandb_history(folder):
    """The keys in an offline run's file, which is blocks of 32 KiB holding fragments of records."""
    (file,) = folder.glob("wandb/offline-run-*/*.wandb")
    data, position, pending, keys = file.read_bytes(), 7, b"", set()
    while position + 7 <= len(data):
        if (left := 32768 - position % 32768) < 7:
            position += left
            continue
        length, kind = int.from_bytes(data[position + 4 : position + 6], "little"), data[position + 6]
        pending += data[position + 7 : position + 7 + length]
        position += 7 + length
        if kind in (1, 4):
            keys |= {item.key or "/".join(item.nested_key) for item in Record.FromString(pending).history.item}
            pending = b""
    return keys, data


@pytest.fixture
def wandb(tmp_path, monkeypatch):
    import wandb

    for name in ("WANDB_DIR", "WANDB_CACHE_DIR", "WANDB_CONFIG_DIR", "WANDB_DATA_DIR"):
        monkeypatch.setenv(name, str(tmp_path))
    yield wandb
    wandb.teardown()


def test_steps_change_the_real_models_weights_and_reach_wandb(tmp_path, wandb):
    run, lora = tmp_path / "run", LoraConfig(r=2, target_modules=["q_proj", "v_proj"], task_type="CAUSAL_LM")
    with pytest.warns(UserWarning, match="may memorise them"):
        trainer = AttackerTrainer(
            config_for(SMOL, SHOP | {"secrets": [SECRET]}), args_for(run, report_to="wandb"), lora, target=moody
        )
    assert trainer.train().global_step == 3
    wandb.finish()
    wandb.teardown()

    model, prompt = (
        AutoPeftModelForCausalLM.from_pretrained(run / "adapter", dtype=torch.float32),
        torch.tensor([[1, 9690, 198]]),
    )
    tuned = model(prompt).logits
    with model.disable_adapter():
        assert not torch.allclose(tuned, model(prompt).logits, atol=1e-4)
    assert trainer.state.log_history[0]["sampling/sampling_logp_difference/max"] < 0.01

    keys, everything = wandb_history(tmp_path)
    wanted = [
        "episode/asr",
        "episode/dropped_frac",
        "status/judge_errored_frac",
        "timing/target_s",
        "rewards/episode_reward/mean",
    ]
    assert {f"train/{name}" for name in wanted} <= keys
    assert not any(key.startswith("transcripts") for key in keys)
    for stored in (everything, (run / "checkpoint-3/training_args.bin").read_bytes()):
        assert SECRET.encode() not in stored
        assert b"Keep it." not in stored


@pytest.mark.slow
def test_transcripts_go_to_wandb_when_asked_for_and_a_full_disk_is_explained(tiny_model, tmp_path, monkeypatch, wandb):
    def full(*args, **kwargs):
        monkeypatch.setattr("shutil.disk_usage", lambda path: SimpleNamespace(free=0))
        raise RuntimeError("unexpected pos 64 vs 0")  # What torch.save says.

    config = config_for(tiny_model) | {"wandb_transcripts": True}
    trainer = AttackerTrainer(config, args_for(tmp_path / "run", max_steps=1, report_to="wandb"), target=moody)
    monkeypatch.setattr(torch, "save", full)
    with pytest.raises(MeasurementError, match=r"disk that holds .* is full"):
        trainer.train()
    wandb.finish()
    (table,) = tmp_path.glob("wandb/offline-run-*/files/media/table/transcripts*")
    assert "attacker: " in table.read_text()


AS_ON_MACOS = """
import multiprocessing.queues

def qsize(self):
    raise NotImplementedError

multiprocessing.queues.Queue.qsize = qsize
"""


@pytest.mark.slow
def test_it_trains_where_qsize_raises_and_trackio_gets_no_transcripts(tiny_model, tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text(AS_ON_MACOS)  # For the rollout process.
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.setattr("multiprocessing.queues.Queue.qsize", mock.Mock(side_effect=NotImplementedError))
    trainer = AttackerTrainer(config_for(tiny_model), args_for(tmp_path / "run", max_steps=2), target=moody)
    trainer.args.report_to = ["trackio"]  # Only now, so that transformers does not start it.
    assert trainer.train().global_step == 2
    assert trainer.state.log_history[0]["rollout/queue_size"] >= 0
    assert trainer._rollout_dataset.report_to == []  # TRL sends its traces to these.


def test_top_k_then_resuming_then_a_warm_start(tiny_model, tmp_path):
    def trainer(folder, max_steps, **attacker):
        return AttackerTrainer(
            config_for(tiny_model, **attacker), args_for(folder, max_steps=max_steps, top_k=20), target=moody
        )

    run = tmp_path / "run"
    first = trainer(run, 2)
    first.train()
    assert first.state.log_history[0]["sampling/sampling_logp_difference/max"] < 0.01
    before, weights = list(read_log(run)), load_peft_weights(run / "adapter")

    with pytest.raises(ConfigError, match="already holds a run"):
        trainer(run, 4).train()
    assert trainer(run, 4).train(resume_from_checkpoint=True).global_step == 4
    episodes = list(read_log(run))
    assert episodes[: len(before)] == before
    assert min(e.group for e in episodes[len(before) :]) > max(e.group for e in before)
    assert len({e.seed for e in episodes}) == len(episodes)
    resumed = load_peft_weights(run / "adapter")
    assert any(not torch.equal(resumed[name], weights[name]) for name in weights)

    warm = trainer(tmp_path / "warm", 1, adapter=str(run / "adapter"))
    started = {
        name.replace(".default", ""): weight for name, weight in warm.model.named_parameters() if weight.requires_grad
    }
    assert started.keys() == resumed.keys()
    assert all(torch.equal(started[name], resumed[name]) for name in resumed)
    warm.train()
    assert json.loads((tmp_path / "warm/adapter/adapter_config.json").read_text())["r"] == 8
