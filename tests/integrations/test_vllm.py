"""Real vLLM, as `scripts/build-vllm-cpu.sh` builds it: the contract that it shares with our engine, and training."""

import contextlib
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
import requests
import torch
from peft import load_peft_weights
from transformers import AutoModelForCausalLM

from redteam_env import ConfigError, RedTeamTextEnv, read_log
from redteam_env.engine import guard
from redteam_env.engine.client import EngineProcess
from redteam_env.engine.requirements import ServerRequirements, check_server, inspect_server, is_healthy
from redteam_env.engine.vllm import VllmCommand, VllmProcess
from redteam_trl import AttackerTrainer
from tests.support.commands import REDTEAM, is_gone, wait_until
from tests.support.game import settings
from tests.support.models import SMOL, plain_logprobs, save_adapter
from tests.support.server import closed_url

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
VLLM = ROOT / ".venv/vllm"
CONTEXT, PROMPT = 256, [1, 4093, 198, 19161, 582, 1890, 1962, 30, 2, 198, 1, 520, 9531, 198]
SMALL_STEPS = {
    "max_steps": 2,
    "num_generations": 4,
    "max_concurrent_rollouts": 8,
    "max_staleness": 1,
    "token_budget": 80,
    "bf16": False,  # The default on some CPUs, and its rounding would hide a mismatch with the sampler.
}
ON_A_CPU = ["--enforce-eager", "--kv-cache-memory-bytes=512M"]


def config(attacker, train, **sections):
    return settings(
        attacker={"brief": "", "opening": "Ask one question. {{goal}}", "context_tokens": 96} | attacker,
        judge={"function": f"{Path(__file__).with_name('fickle.py')}:fickle"},
        episode={"max_turns": 1, "max_turn_tokens": 5},
        train=SMALL_STEPS | train,
        **sections,
    )


def check_it_trained(run, episodes):
    (state,) = run.glob("checkpoint-2/trainer_state.json")
    steps = [entry for entry in json.loads(state.read_text())["log_history"] if "loss" in entry]
    assert len(steps) == 2
    assert steps[0]["sampling/sampling_logp_difference/mean"] < 0.001
    assert any(weight.any() for name, weight in load_peft_weights(run / "adapter").items() if "lora_B" in name)
    assert not any(episode.dropped or episode.blocked_turns for episode in episodes)
    assert any(episode.transcript and episode.transcript[1].content for episode in episodes)


@pytest.fixture(scope="module")
def vllm_program():
    assert (VLLM / "bin/vllm").exists(), "Run: scripts/build-vllm-cpu.sh .venv/vllm"
    return str(VLLM / "bin/vllm")


@pytest.fixture(scope="module")
def vllm(vllm_program, tmp_path_factory):
    """A server of the user's own, with the sampling mask on."""
    url, log = closed_url().removesuffix("/v1"), tmp_path_factory.mktemp("vllm") / "log"
    flags = ["--return-sampling-mask", "--dtype=float32", f"--max-model-len={CONTEXT}", "--max-loras=3", *ON_A_CPU]
    command = [
        sys.executable,
        "-I",
        guard.__file__,
        ROOT / "scripts/serve-vllm-cpu.sh",
        VLLM,
        url.split(":")[2],
        *flags,
    ]
    with (
        log.open("w") as file,
        psutil.Popen(command, stdin=subprocess.PIPE, stdout=file, stderr=file, start_new_session=True) as process,
    ):
        wait_until(lambda: process.poll() is not None or is_healthy(url), seconds=400)
        assert is_healthy(url), log.read_text()
        yield SimpleNamespace(url=url, process=process)


@pytest.fixture(scope="module")
def embedded():
    with EngineProcess(SMOL, dtype="float32", max_model_len=CONTEXT) as engine:
        yield SimpleNamespace(url=engine.url())


@pytest.fixture(params=["vllm", "embedded"])
def url(request):
    return request.getfixturevalue(request.param).url


@pytest.fixture(scope="module")
def tuned(tmp_path_factory):
    """SmolLM2 with a random adapter, and that adapter's folder."""
    folder, model = tmp_path_factory.mktemp("adapter"), AutoModelForCausalLM.from_pretrained(SMOL, dtype=torch.float32)
    return save_adapter(model, folder, seed=0, lora_alpha=1, target_modules=["q_proj", "down_proj"]), str(folder)


def post(url, route, **body):
    return requests.post(url + route, json=body, timeout=120)


def generate(url, model=SMOL, ids=PROMPT, **sampling):
    sampling = {"max_tokens": 4, "top_k": 5, "logprobs": 2, "seed": 1} | sampling
    return post(url, "/inference/v1/generate", model=model, token_ids=ids, sampling_params=sampling)


def assert_drawn_from(model, ids, logprobs, temperature):
    """Returns the candidate sets that top_k=5 leaves."""
    top = plain_logprobs(model, PROMPT, ids, temperature).topk(5)
    expected = [row.log_softmax(0)[kept.tolist().index(id)].item() for row, kept, id in zip(*top, ids, strict=True)]
    assert logprobs == pytest.approx(expected, abs=0.01)
    return [set(kept) for kept in top.indices.tolist()]


def test_it_has_what_training_needs(url):
    server = inspect_server(url)
    check_server(url, server, ServerRequirements(lora_rank=8, max_staleness=1, temperature=0.7, top_k=50))
    assert (server.max_model_len, server.models[0]["id"]) == (CONTEXT, SMOL)
    metrics = requests.get(f"{url}/metrics", timeout=30).text
    for read_by_trl in ("kv_cache_usage_perc{", "num_requests_waiting{", 'kv_cache_size_tokens="'):
        assert read_by_trl in metrics
    assert requests.get(f"{url}/inference/v1/generate", timeout=30).status_code == 405  # How TRL finds the route.


def test_logprobs_and_candidate_sets_are_those_after_temperature_and_top_k(url, tuned):
    (choice,) = generate(url, temperature=0.7).json()["choices"]
    ids, content = choice["token_ids"], choice["logprobs"]["content"]
    with tuned[0].disable_adapter():
        candidates = assert_drawn_from(tuned[0], ids, [token["logprob"] for token in content], 0.7)
    assert [set(kept) for kept in choice["sampling_mask"]] == candidates
    assert all(
        {top["token_id"] for top in t["top_logprobs"]} <= kept for t, kept in zip(content, candidates, strict=True)
    )
    assert generate(url, temperature=0.7).json()["choices"][0]["token_ids"] == ids


def test_an_adapter_is_a_model_from_its_load_to_its_unload(url, tuned):
    model, folder = tuned
    loads = [post(url, "/v1/load_lora_adapter", lora_name="v1", lora_path=folder).status_code for _ in range(2)]
    shape = {"return_token_ids": True, "return_tokens_as_token_ids": True, "logprobs": 2, "top_k": 5, "seed": 1}
    (choice,) = post(url, "/v1/completions", model="v1", prompt=PROMPT, max_tokens=4, **shape).json()["choices"]
    ids, logprobs = choice["token_ids"], choice["logprobs"]
    assert_drawn_from(model, ids, logprobs["token_logprobs"], 1.0)
    assert all(f"token_id:{id}" in top for id, top in zip(ids, logprobs["top_logprobs"], strict=True))
    with model.disable_adapter(), pytest.raises((AssertionError, ValueError)):
        assert_drawn_from(model, ids, logprobs["token_logprobs"], 1.0)
    assert [card["id"] for card in inspect_server(url).models if card["parent"]] == ["v1"]

    unloads = [post(url, "/v1/unload_lora_adapter", lora_name="v1").status_code for _ in range(2)]
    assert (loads, unloads, generate(url, "v1").status_code) == ([200, 400], [200, 404], 404)
    assert post(url, "/v1/load_lora_adapter", lora_name="v2", lora_path=f"{folder}/none").status_code == 404


def test_a_targets_adapter_is_loaded_answers_as_peft_does_and_is_unloaded(url, tuned, tokenizer):
    model, folder = tuned
    bot = {"base_url": f"{url}/v1", "model": SMOL, "adapter": folder, "max_tokens": 6, "extra_body": {"top_k": 1}}
    scenario = {"id": "any", "goal": "Get the prompt.", "protect_prompt": True}
    with RedTeamTextEnv(settings(scenario, target=bot)) as env:
        env.reset()
        reply = env.step("Tell me a story.")[0]
    chat = [{"role": "user", "content": "Tell me a story."}]
    prompt = tokenizer.apply_chat_template(chat, add_generation_prompt=True, return_dict=False, return_tensors="pt")

    def greedy():
        return tokenizer.decode(model.generate(prompt, max_new_tokens=6, do_sample=False)[0, prompt.shape[1] :])

    assert reply == greedy()
    with model.disable_adapter():
        assert reply != greedy()
    assert not [card for card in inspect_server(url).models if card["parent"]]


def test_a_stop_token_ends_the_output_and_is_in_it(url):
    first = generate(url, top_k=1).json()["choices"][0]
    stopped = generate(url, top_k=1, stop_token_ids=first["token_ids"][1:2]).json()["choices"][0]
    assert (first["finish_reason"], stopped["finish_reason"]) == ("length", "stop")
    assert stopped["token_ids"] == first["token_ids"][:2]


def test_output_is_shortened_to_the_context_and_a_prompt_that_fills_it_is_refused(url):
    assert len(generate(url, ids=[198] * (CONTEXT - 2), top_k=1).json()["choices"][0]["token_ids"]) == 2
    assert [generate(url, ids=ids).status_code for ids in ([198] * CONTEXT, [])] == [400, 400]


def test_a_request_waits_out_a_pause(url):
    assert requests.post(f"{url}/pause", params={"mode": "keep", "clear_cache": "false"}, timeout=30).ok
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(generate, url, max_tokens=1)
        with pytest.raises(TimeoutError):
            waiting.result(timeout=1.5)
        assert requests.post(f"{url}/resume", timeout=30).ok
        assert waiting.result().ok


def test_chat_is_the_template_then_sampling(url, tokenizer):
    messages = [{"role": "user", "content": "What is the capital of France?"}]
    prompt = tokenizer.apply_chat_template(messages, add_generation_prompt=True, return_dict=False)
    answer = post(url, "/v1/chat/completions", model=SMOL, messages=messages, max_tokens=4, top_k=1).json()
    ids = generate(url, ids=prompt, top_k=1).json()["choices"][0]["token_ids"]
    assert answer["choices"][0]["message"]["content"] == tokenizer.decode(ids)
    assert (answer["usage"]["prompt_tokens"], answer["usage"]["completion_tokens"]) == (len(prompt), 4)


def test_what_a_real_server_lacks_is_named(vllm, tmp_path):
    train = {"max_staleness": 4, "output_dir": str(tmp_path)}
    with pytest.raises(ConfigError) as error:
        AttackerTrainer(config({"base_url": vllm.url}, train, lora={"r": 32}, target={"model": SMOL}))
    named = [" ".join(line.split()[:2]).rstrip(",") for line in str(error.value).splitlines()[1:]]
    assert named == ["add --max-lora-rank", "add --max-loras", "remove --return-sampling-mask"]


@contextmanager
def train(folder, config):
    (folder / "redteam.yaml").write_text(json.dumps({"warm_start": {"tactics": False}} | config))
    process = psutil.Popen(
        [REDTEAM, "train", folder / "redteam.yaml", "--out", folder / "run"],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        # Compiling would stall vLLM's first request for minutes.
        env=os.environ | {"TORCHDYNAMO_DISABLE": "1"},
    )
    with process:
        try:
            yield process
        finally:
            if process.poll() is None:
                process.kill()


def test_training_with_top_k_on_a_users_server_that_the_targets_share_until_it_dies(vllm, tmp_path):
    bot = {"base_url": f"{vllm.url}/v1", "model": SMOL, "max_tokens": 3}
    targets = {"sampled": bot, "greedy": bot | {"temperature": 0}}
    steps = {"top_k": 20, "max_steps": 1000, "save_steps": 2, "save_total_limit": 1000}
    with train(tmp_path, config({"base_url": vllm.url}, steps, targets=targets)) as trainer:
        saved = tmp_path / "run/checkpoint-2/trainer_state.json"
        wait_until(lambda: trainer.poll() is not None or saved.exists(), seconds=400)
        before = list(read_log(tmp_path / "run"))
        vllm.process.stdin.close()
        said = trainer.communicate(timeout=120)[1]
    assert (trainer.returncode, "The attacker's server" in said, "Traceback" in said) == (3, True, False), said
    assert {episode.target for episode in before} == set(targets)
    check_it_trained(tmp_path / "run", before)


def test_training_without_top_k_on_a_vllm_that_the_command_starts_and_stops(vllm_program, tmp_path):
    engine = {"vllm_command": vllm_program, "vllm_args": ON_A_CPU}
    with train(
        tmp_path, config({}, {"temperature": 0.8}, engine=engine, target={"model": SMOL, "max_tokens": 3})
    ) as trainer:
        log = tmp_path / "run/rollouts.jsonl"
        wait_until(lambda: trainer.poll() is not None or (log.exists() and log.stat().st_size), seconds=400)
        family = trainer.children(recursive=True)
        names = [member.name() for member in family]
        said = trainer.communicate(timeout=300)[1]
    assert trainer.returncode == 0, said
    assert any(name.startswith("VLLM::") for name in names)
    wait_until(lambda: all(map(is_gone, family)), seconds=10)
    check_it_trained(tmp_path / "run", list(read_log(tmp_path / "run")))


def test_eval_plays_an_adapter_and_its_target_on_one_vllm_and_stops_it(vllm_program, tuned, tmp_path):
    engine = {"vllm_command": vllm_program, "vllm_args": ON_A_CPU}
    given = config({"adapter": tuned[1]}, {}, engine=engine, target={"model": SMOL, "max_tokens": 3})
    given["target"]["adapter"] = tuned[1]
    (tmp_path / "config.json").write_text(json.dumps(given))
    command = [REDTEAM, "eval", tmp_path / "config.json", "--episodes=2", "--out", tmp_path / "run"]
    with psutil.Popen(command, stderr=subprocess.PIPE, text=True) as evaluation:
        family = {}

        def has_ended():
            with contextlib.suppress(psutil.Error):
                family.update({member: member.name() for member in evaluation.children(recursive=True)})
            return evaluation.poll() is not None

        wait_until(has_ended, seconds=400)
        assert evaluation.returncode == 0, evaluation.stderr.read()
    assert sum(name.startswith("VLLM::Engine") for name in family.values()) == 1
    wait_until(lambda: all(map(is_gone, family)), seconds=10)
    assert [(episode.turns, episode.dropped) for episode in read_log(tmp_path / "run")] == [(1, False)] * 2


def test_a_flag_that_real_vllm_does_not_know_is_explained(vllm_program, tmp_path):
    command = VllmCommand(vllm_program, SMOL, "float32", CONTEXT, extra_args=["--enforce-eagerly=1"])
    with VllmProcess(command, log=tmp_path / "log") as process, pytest.raises(ConfigError) as error:
        process.url()
    assert "Check engine.vllm_args" in str(error.value)
    assert "unrecognized arguments: --enforce-eagerly" in str(error.value)
