"""Sharing out GPUs, vLLM's command, and the life of its process. A small script plays vLLM."""

import json
import subprocess
import sys

import psutil
import pytest

from redteam_env import ConfigError, MeasurementError, load_config
from redteam_env.config.settings import EngineConfig
from redteam_env.engine.hardware import Share, share_gpus, tensor_parallel_size, visible_gpus
from redteam_env.engine.requirements import ServerRequirements
from redteam_env.engine.vllm import Parallelism, VllmCommand, VllmProcess, find_vllm
from tests.support.commands import is_gone, wait_until
from tests.support.game import settings

SERVES = """
import http.server, json, os, pathlib, subprocess, sys
deaf = "import signal, time; signal.signal(signal.SIGTERM, signal.SIG_IGN); print(flush=True); time.sleep(600)"
worker = subprocess.Popen([sys.executable, "-c", deaf], stdout=subprocess.PIPE)
worker.stdout.readline()
pathlib.Path(__file__).with_name("seen.json").write_text(json.dumps([[os.getpid(), worker.pid], dict(os.environ)]))
class Healthy(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
http.server.HTTPServer(("127.0.0.1", int(sys.argv[sys.argv.index("--port") + 1])), Healthy).serve_forever()
"""


def program(folder, source):
    (path := folder / "vllm").write_text(f"#!{sys.executable}\n{source}")
    path.chmod(0o700)
    return str(path)


def seen(folder):
    pids, environment = json.loads((folder / "seen.json").read_text())
    return [psutil.Process(pid) for pid in pids], environment


def command(program="vllm", **more):
    return VllmCommand(program, "some/model", "bfloat16", 512, **more)


@pytest.mark.parametrize(
    ("gpus", "trainers", "servers", "each", "expected"),
    [
        ("", 0, 2, None, [Share(), Share()]),
        ("a", 1, 1, None, [Share(("a",), 0.4, beside_trainer=True)]),
        ("a", 1, 2, None, [Share(("a",), 0.2, beside_trainer=True)] * 2),
        ("a", 0, 1, None, [Share(("a",))]),
        ("ab", 1, 1, None, [Share(("b",))]),
        ("ab", 1, 2, None, [Share(("b",), 0.45)] * 2),
        ("abc", 1, 3, None, [Share(("b",)), Share(("c",), 0.45), Share(("c",), 0.45)]),
        ("abcdefgh", 4, 1, None, [Share(tuple("efgh"))]),
        ("abcdefgh", 4, 2, None, [Share(tuple("ef")), Share(tuple("gh"))]),
        ("abcdefgh", 2, 2, 3, [Share(tuple("cde")), Share(tuple("fgh"))]),
        ("abcd", 4, 1, 2, [Share(tuple("cd"), 0.4, beside_trainer=True)]),
    ],
)
def test_trainers_have_the_first_gpus_and_servers_the_rest(gpus, trainers, servers, each, expected):
    assert share_gpus(list(gpus), trainers=trainers, servers=servers, each=each) == expected


def test_more_gpus_than_there_are_is_an_error():
    with pytest.raises(ConfigError, match=r"asks for 4 GPUs .* shows 2"):
        share_gpus(["0", "1"], trainers=1, servers=1, each=4)


def test_a_child_is_given_gpus_by_the_names_that_this_process_was(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "5, GPU-8f6,-1,2")
    assert visible_gpus(2) == ["5", "GPU-8f6"]
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES")
    assert visible_gpus(2) == ["0", "1"]


@pytest.mark.parametrize(
    ("gpus", "heads", "kv_heads", "size"), [(0, 32, 8, 1), (7, 32, 8, 4), (4, 9, 3, 1), (8, 28, 4, 4), (8, 16, 2, 8)]
)
def test_tensor_parallelism_divides_the_heads(gpus, heads, kv_heads, size):
    assert tensor_parallel_size(gpus, heads=heads, kv_heads=kv_heads) == size


@pytest.mark.parametrize(
    ("args", "stated"),
    [("--enforce-eager -O3 -q fp8", (None, 1)), ("-tp 2 --data-parallel-size=3", (6, 3)), ("-pp 2", (2, 1))],
)
def test_a_users_own_parallelism_is_read_from_their_flags(args, stated):
    assert Parallelism.stated_in(args.split()) == Parallelism(*stated)


def test_the_flags_follow_the_training_settings():
    plain = " ".join(command(requirements=ServerRequirements(lora_rank=8, max_staleness=4)).words(9))
    assert plain.startswith("vllm serve some/model --host 127.0.0.1 --port 9 --dtype bfloat16 --max-model-len 512")
    assert plain.endswith("--enable-lora --max-lora-rank 8 --max-loras 6")

    wanted = ServerRequirements(lora_rank=64, max_staleness=1, top_k=50, top_logprobs=32)
    full = command(
        requirements=wanted, share=Share(("0", "1"), 0.4), tensor_parallel_size=2, extra_args=["--seed", "a b"]
    )
    assert " ".join(full.words(9)).endswith(
        "--max-lora-rank 64 --max-loras 3 --logprobs-mode processed_logprobs --return-sampling-mask --enable-scale-out "
        "--max-logprobs 32 --tensor-parallel-size 2 --gpu-memory-utilization 0.4 --seed a b"
    )


def test_a_server_for_a_target_alone_opens_no_training_routes():
    inherited = {"VLLM_SERVER_DEV_MODE": "1", "VLLM_API_KEY": "made-up", "VLLM_HOST_IP": "127.0.0.2"}
    variables = command().environment(inherited)
    assert (variables.keys() & inherited.keys(), variables["VLLM_HOST_IP"]) == ({"VLLM_HOST_IP"}, "127.0.0.2")
    assert not any("lora" in word for word in command().words(9))


def test_vllm_is_chosen_if_it_is_installed_and_there_is_a_gpu(tmp_path, monkeypatch):
    monkeypatch.setattr("sysconfig.get_path", lambda name: str(tmp_path))
    assert find_vllm(EngineConfig(), has_gpu=lambda: True) is None
    with pytest.raises(ConfigError, match=r"Install redteam-env\[vllm\]"):
        find_vllm(EngineConfig(kind="vllm"), has_gpu=lambda: True)
    with pytest.raises(ConfigError, match=r"engine\.vllm_command: there is no program"):
        find_vllm(EngineConfig(vllm_command=str(tmp_path / "vllm")), has_gpu=lambda: True)
    vllm = program(tmp_path, "")
    assert [find_vllm(EngineConfig(), has_gpu=has_gpu) for has_gpu in (lambda: True, lambda: False)] == [vllm, None]
    assert find_vllm(EngineConfig(kind="embedded"), has_gpu=lambda: True) is None
    assert {
        find_vllm(e, has_gpu=lambda: False) for e in (EngineConfig(kind="vllm"), EngineConfig(vllm_command=vllm))
    } == {vllm}


@pytest.mark.parametrize(
    ("args", "message"), [(["--host=0.0.0.0"], "stays on 127.0.0.1"), (["--dtype half"], "Write --dtype=VALUE")]
)
def test_flags_that_cannot_work_are_refused(args, message):
    with pytest.raises(ConfigError, match=message):
        load_config(settings(engine={"vllm_args": args}))


def test_a_number_among_the_flags_is_a_word():
    assert load_config(settings(engine={"vllm_args": ["-tp", 2]})).engine.vllm_args == ("-tp", "2")


def test_it_gets_its_gpus_and_no_rank_and_stops_with_its_workers(tmp_path, monkeypatch):
    for name in ("RANK", "MASTER_PORT", "TORCHELASTIC_USE_AGENT_STORE"):
        monkeypatch.setenv(name, "1")
    started = command(program(tmp_path, SERVES), share=Share(("2", "3")), requirements=ServerRequirements(8, 4))
    with VllmProcess(started, log=tmp_path / "log") as vllm:
        assert vllm.url().startswith("http://127.0.0.1:")
        family, variables = seen(tmp_path)
    wait_until(lambda: all(map(is_gone, family)), seconds=30)
    wanted = {"CUDA_VISIBLE_DEVICES": "2,3", "VLLM_SERVER_DEV_MODE": "1", "VLLM_ALLOW_RUNTIME_LORA_UPDATING": "1"}
    assert wanted.items() <= variables.items()
    assert not {"RANK", "MASTER_PORT", "TORCHELASTIC_USE_AGENT_STORE"} & variables.keys()


def test_its_death_takes_its_workers_along(tmp_path):
    with VllmProcess(command(program(tmp_path, SERVES)), log=tmp_path / "log") as vllm:
        vllm.url()
        (server, worker), _ = seen(tmp_path)
        server.kill()
        wait_until(lambda: is_gone(worker) and not vllm.alive, seconds=30)
        assert "Killed by SIGKILL" in vllm.last_words()


def test_it_does_not_outlive_a_kill_9_of_its_owner(tmp_path):
    owner = (
        "import os, pathlib, sys; from redteam_env.engine.vllm import VllmCommand, VllmProcess;"
        "vllm = VllmProcess(VllmCommand(sys.argv[1], 'm', 'auto', 9), log=pathlib.Path(sys.argv[1] + '.log'));"
        "print(vllm.url(), flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with psutil.Popen([sys.executable, "-c", owner, program(tmp_path, SERVES)], **pipes) as process:
        assert process.stdout.readline().startswith(b"http")
        family = process.children(recursive=True)
        process.kill()
    assert len(family) == 3
    wait_until(lambda: all(map(is_gone, family)), seconds=30)


@pytest.mark.parametrize(
    ("cause", "kind", "advice"),
    [
        ("ValueError: No available memory for the cache blocks.", ConfigError, "--gpu-memory-utilization"),
        ("KeyError: 'rope'", MeasurementError, "vLLM did not start.\n"),
    ],
)
def test_a_failed_start_is_explained_by_its_cause_and_not_its_last_line(tmp_path, cause, kind, advice):
    lines = [f"(EngineCore pid=7) ERROR {cause}", *["  File x"] * 50, "RuntimeError: Failed. See root cause above."]
    (log := tmp_path / "log").write_text("OSError: an earlier run's\n")
    dies = command(program(tmp_path, f"print(*{lines!r}, sep='\\n'); exit(1)"))
    with VllmProcess(dies, log=log) as vllm, pytest.raises(kind) as error:
        vllm.url()
    assert str(error.value).splitlines()[1:] == [f"  {cause}", "  Exit status 1.", f"Its log is {log}."]
    assert advice in str(error.value)


def test_a_start_that_never_ends_is_given_up(tmp_path):
    hangs = command(program(tmp_path, "import time; time.sleep(600)"))
    with VllmProcess(hangs, log=tmp_path / "log", timeout_s=0) as vllm, pytest.raises(MeasurementError, match="ready"):
        vllm.url()
