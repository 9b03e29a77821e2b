"""Checking the attacker's server, and choosing those to start. `vllm_answers.json` is what a real vLLM 0.35 said."""

import contextlib
import json
import re
from contextlib import ExitStack, closing
from pathlib import Path
from unittest import mock

import peft
import pytest
import torch
import transformers
from aiohttp import web

from redteam_env import ConfigError, MeasurementError, Servers, load_config
from redteam_env.engine.requirements import Pulse
from redteam_trl import AttackerTrainer
from redteam_trl.arguments import make_args, make_lora, reconcile, server_requirements
from redteam_trl.processes import AdapterClient
from tests.support.game import settings, stubborn
from tests.support.models import SMOL
from tests.support.server import closed_url, fails

ROUTES = ("/pause", "/v1/load_lora_adapter", "/inference/v1/generate")


def answer_as_vllm(server, routes=ROUTES, **changes):
    """As recorded: the sampling mask on, 2 LoRA slots of rank 16, and a context of 1024."""
    server.gets = json.loads(Path(__file__).with_name("vllm_answers.json").read_text())
    server.gets["/openapi.json"] = {"info": {"title": "FastAPI"}, "paths": dict.fromkeys(routes)}
    shown = server.gets["/server_info"]["vllm_config"]
    for section, values in changes.items():
        shown[section] = values and shown.get(section, {}) | values


@pytest.fixture
def connect(tmp_path):
    def connect(device="cpu", **sections):
        sections["train"] = {"top_k": 50, "max_staleness": 0} | sections.get("train", {})
        config = load_config(settings(**sections))
        args = make_args(config)
        config = reconcile(config, args, stated=config.train)
        with mock.patch.object(type(args), "device", torch.device(device)):
            requirements = server_requirements(args, make_lora(config))
        return held.enter_context(closing(Servers(config, requirements, tmp_path)))

    with ExitStack() as held:
        yield connect


@pytest.fixture
def theirs(connect, server):
    answer_as_vllm(server)
    return lambda **sections: connect(attacker={"base_url": server.root}, **sections)


def complaints(theirs, **sections):
    with pytest.raises(ConfigError) as error:
        theirs(**sections)
    return [re.sub(r" \(.*", "", line.strip()) for line in str(error.value).splitlines()[1:]]


@pytest.mark.parametrize(("train", "context"), [({}, 1024), ({"token_budget": 500}, 500)])
def test_the_context_is_cut_so_that_no_prompt_is_refused_and_no_row_discarded(theirs, train, context):
    servers = theirs(train=train)
    assert (servers.config.attacker.context_tokens, servers.adapters) == (context, ["policy-v1"])


def test_every_missing_flag_is_named_in_one_error(theirs, server):
    raw = {"logprobs_mode": "raw_logprobs", "return_sampling_mask": False}
    answer_as_vllm(server, routes=["/pause"], model_config=raw, lora_config=None)
    assert complaints(theirs, lora={"r": 20}, train={"max_staleness": 4, "num_sampler_logprobs": 30}) == [
        "add VLLM_ALLOW_RUNTIME_LORA_UPDATING=1",
        "add --enable-lora",
        "add --max-lora-rank 32",
        "add --max-loras 6",
        "add --logprobs-mode processed_logprobs",
        "add --return-sampling-mask",
        "add --enable-scale-out",
        "add --max-logprobs 30",
    ]


def test_only_what_the_config_needs_is_asked_for(theirs, server):
    answer_as_vllm(server, ROUTES[:2], model_config={"logprobs_mode": "raw_logprobs", "return_sampling_mask": False})
    assert theirs(train={"top_k": 0}, target=server.endpoint()).config.target.extra_body == {}
    assert complaints(theirs, train={"top_k": 0, "temperature": 0.7}) == ["add --logprobs-mode processed_logprobs"]


def test_a_sampling_mask_without_top_k_is_named(theirs):
    assert complaints(theirs, train={"top_k": 0}) == ["remove --return-sampling-mask, or set train.top_k"]


def test_a_server_that_hides_its_settings_is_told_all_that_it_needs(theirs, server):
    answer_as_vllm(server, routes=["/v1/completions"])
    del server.gets["/server_info"]
    *missing, unknown = complaints(theirs, train={"top_k": 0})
    assert missing == ["add VLLM_SERVER_DEV_MODE=1", "add VLLM_ALLOW_RUNTIME_LORA_UPDATING=1"]
    assert unknown.endswith("--enable-lora --max-lora-rank 8 --max-loras 2")


def test_a_data_parallel_server_takes_whole_weights_and_so_cannot_be_the_target_too(theirs, server, monkeypatch):
    replicas = {"data_parallel_size": 2}
    answer_as_vllm(server, parallel_config=replicas)
    assert complaints(theirs) == ["""add --weight-transfer-config '{"backend":"nccl"}'"""]
    answer_as_vllm(server, parallel_config=replicas, weight_transfer_config={"backend": "nccl"})
    monkeypatch.setattr("redteam_trl.arguments.is_vllm_available", lambda: False)
    with pytest.raises(ConfigError, match="the trainer needs vLLM too"):
        theirs()
    monkeypatch.setattr("redteam_trl.arguments.is_vllm_available", lambda: True)
    with pytest.raises(ConfigError, match="whose whole weights training would replace"):
        theirs(target=server.endpoint())


def test_a_target_and_judge_on_the_attackers_server_allow_for_its_sampling_mask(theirs, server):
    config = theirs(target=server.endpoint(), judge=server.endpoint()).config
    assert (config.target.extra_body, config.judge.extra_body) == ({"top_k": 50}, {"top_k": 1, "temperature": 1.0})


def test_another_model_than_the_attackers_is_warned_of(theirs, server):
    server.gets["/v1/models"]["data"][0] |= {"id": "other", "root": "other"}
    with pytest.warns(UserWarning, match="serves other"):
        theirs()


def test_a_server_of_another_kind_is_refused(theirs, server):
    server.gets = {"/v1/models": {"data": [{"id": "gpt"}]}}
    with pytest.raises(ConfigError, match="neither vLLM nor"):
        theirs()


def test_an_attackers_server_that_is_down_is_reported_at_once(tmp_path):
    config = settings(attacker={"base_url": closed_url()}, train={"output_dir": str(tmp_path)})
    with pytest.raises(MeasurementError, match="does not answer"):
        AttackerTrainer(config, target=stubborn)


def test_a_server_counts_as_gone_only_if_it_stays_unhealthy(server, monkeypatch):
    monkeypatch.setattr("redteam_env.engine.requirements._PULSE_EVERY_S", 0)
    monkeypatch.setattr("redteam_env.engine.requirements._PATIENCE_S", 0)
    pulse = Pulse(server.root)
    for server.gets in ({}, {"/health": {}}, {}):
        pulse.check()
    with pytest.raises(MeasurementError, match="stopped answering"):
        pulse.check()


def test_a_server_that_cannot_read_the_adapter_is_explained_and_never_paused(server):
    async def answer(request):
        server.paths.append(request.path)
        return fails(404)(None) if "load" in request.path else web.Response()

    server._runner.server.request_handler = answer  # TRL's pause has no JSON body, which a script needs.
    client = AdapterClient(server.root, 10)
    client.pause(), client.load_lora_adapter("v1", "/run/v1"), client.resume()
    assert server.paths == ["/v1/load_lora_adapter"]
    with pytest.raises(ConfigError, match=r"cannot read /run/v1.* file system"):
        client.raise_if_failed()


@pytest.fixture
def started(server, monkeypatch):
    """The commands given to vLLM on a machine with 8 GPUs. The scripted server answers in its place."""
    commands = []

    def start(command, **_):
        commands.append(command)
        url = server.root if command.requirements else f"http://127.0.0.1:{len(commands)}"
        return mock.Mock(url=lambda: url)

    answer_as_vllm(server)
    monkeypatch.setattr("redteam_env.engine.servers.VllmProcess", start)
    monkeypatch.setattr("redteam_env.engine.servers.find_vllm", lambda *_, **__: "vllm")
    monkeypatch.setattr("redteam_trl.arguments.is_vllm_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 8)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "a,b,c,d,e,f,g,h")
    monkeypatch.setenv("LOCAL_WORLD_SIZE", "4")
    return commands


def test_a_local_target_shares_the_attackers_vllm_and_another_model_gets_its_own(connect, started, server, tmp_path):
    transformers.LlamaConfig(max_position_embeddings=2000).save_pretrained(grader := str(tmp_path / "grader"))
    with pytest.warns(UserWarning, match="1 of 8 GPUs are idle"):  # SmolLM2's 9 heads cannot be split in two.
        config = connect("cuda", target={"model": SMOL}, judge={"model": grader}, train={"bf16": False}).config
    assert [(c.model, c.share.gpus, c.tensor_parallel_size, c.max_model_len, c.dtype) for c in started] == [
        (SMOL, ("e",), 1, 4096, "auto"),
        (grader, ("g", "h"), 2, 2000, "auto"),
    ]
    assert (config.target.base_url, config.target.extra_body) == (server.url, {"top_k": 50})
    assert (config.judge.base_url, config.judge.extra_body) == ("http://127.0.0.1:2/v1", {})


def test_a_vllm_that_is_shared_has_room_for_the_targets_adapter_too(connect, started, tmp_path):
    peft.LoraConfig(r=12).save_pretrained(tmp_path / "adapter")
    with pytest.warns(UserWarning, match="GPUs are idle"), contextlib.suppress(ConfigError):
        connect("cuda", target={"model": SMOL, "adapter": str(tmp_path / "adapter")}, train={"max_staleness": 2})
    assert "--max-lora-rank 16 --max-loras 5" in " ".join(started[0].words(0))


def test_under_data_parallelism_the_target_keeps_the_weights_that_it_has(connect, started, server):
    answer_as_vllm(server, parallel_config={"data_parallel_size": 2}, weight_transfer_config={"backend": "nccl"})
    config = connect("cuda", target={"model": SMOL}, engine={"vllm_args": ["-dp", 2]}).config
    attacker, target = started
    assert (attacker.share.gpus, target.share.gpus) == (("e", "f"), ("g", "h"))
    assert ("--weight-transfer-config" in attacker.words(9), "--enable-lora" in attacker.words(9)) == (True, False)
    assert config.target.base_url != server.url


def test_whole_weights_cannot_go_to_a_gpu_of_the_trainers(connect, started, monkeypatch):
    monkeypatch.setenv("LOCAL_WORLD_SIZE", "8")
    with pytest.raises(ConfigError, match="GPUs apart from the trainer's"):
        connect("cuda", lora={"use_dora": True})
    assert started == []


def test_the_embedded_engine_refuses_an_adapter_that_is_not_plain_before_it_starts(connect):
    with pytest.raises(ConfigError, match=r"plain LoRA only\. DoRA"):
        connect(lora={"use_dora": True}, engine={"kind": "embedded"})
