"""Which server the commands other than training start."""

import os
import sys
from unittest import mock

import pytest
from peft import LoraConfig

from redteam_env import ConfigError, load_config
from redteam_env.engine import shared
from tests.support.game import settings
from tests.support.models import SMOL

VLLM = {"vllm_command": sys.executable}


@pytest.fixture
def started(monkeypatch, tmp_path):
    """The commands given to vLLM on a machine with one GPU."""
    commands = []

    class Recorded:
        alive, url = True, mock.Mock()

        def __init__(self, command, log):
            commands.append(" ".join(command.words(0)))
            log.unlink()

    monkeypatch.setattr(shared, "VllmProcess", Recorded)
    monkeypatch.setattr(shared, "EngineProcess", lambda model: mock.Mock(embedded=model))
    (tmp_path / "nvidia-smi").write_text("#!/bin/sh\necho 'GPU 0: A card (UUID: GPU-1)'\n")
    (tmp_path / "nvidia-smi").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    return commands


def test_an_adapter_and_a_target_share_one_vllm_that_has_room_for_its_rank(started, tmp_path):
    LoraConfig(r=4, rank_pattern={"q_proj": 20}).save_pretrained(tmp_path)
    config = load_config(settings(engine=VLLM, attacker={"adapter": str(tmp_path)}, target={"model": SMOL}))
    first = shared.shared_server(SMOL, config)
    assert shared.shared_server(SMOL, config) is first
    (command,) = started
    assert "--enable-lora --max-lora-rank 32" in command


def test_vllm_has_room_for_a_targets_adapter(started, tmp_path):
    LoraConfig(r=12).save_pretrained(tmp_path)
    shared.shared_server(SMOL, load_config(settings(engine=VLLM, target={"model": SMOL, "adapter": str(tmp_path)})))
    assert "--enable-lora --max-lora-rank 16" in started[0]


def test_two_models_share_the_gpu_and_load_one_after_the_other(started, tiny_model):
    config = load_config(settings(engine=VLLM, target={"model": tiny_model}))
    first = shared.shared_server(SMOL, config)
    first.url.assert_not_called()
    shared.shared_server(tiny_model, config)
    first.url.assert_called_once()
    assert [("--gpu-memory-utilization 0.45" in c, "lora" in c) for c in started] == [(True, False)] * 2


def test_the_embedded_engine_can_be_asked_for(started):
    assert shared.shared_server("any", load_config(settings(engine={"kind": "embedded"}))).embedded == "any"
    assert not started


def test_an_adapter_without_a_rank_is_refused(started, tmp_path):
    (tmp_path / "adapter_config.json").write_text("{}")
    with pytest.raises(ConfigError, match="not that of a LoRA adapter"):
        shared.shared_server(SMOL, load_config(settings(engine=VLLM, attacker={"adapter": str(tmp_path)})))
