"""The engine's log-probs against a plain forward pass."""

import copy
import random
from unittest import mock

import pytest
import torch
import transformers
from torch.nn.functional import scaled_dot_product_attention

from redteam_env import ConfigError
from redteam_env.engine.graphs import Graphs
from redteam_env.engine.layers import _CPU_KEYS
from redteam_env.engine.runner import Runner, Sampling, Sequence
from tests.support.models import SMOL, TINY, plain_logprobs, save_adapter, tiny_llama

# Where there is a GPU, these tests run on it, and the graphs are real ones.
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
both_ways = pytest.mark.parametrize("graphs", [False, True], ids=["plain", "graphs"])


def attend_one_by_one(paths, starts, positions, query, pool, scale, window):
    """What the GPU's kernel computes."""
    rows = []
    for start, position, heads in zip(starts, positions, query, strict=True):
        key, value = pool[paths[start : start + position + 1][-(window or 0) :]].permute(1, 2, 0, 3)
        rows.append(scaled_dot_product_attention(heads[:, None], key, value, scale=scale, enable_gqa=True)[:, 0])
    return torch.stack(rows)


def make_runner(model, capacity=2000, graphs=False):
    runner = Runner(copy.deepcopy(model).to(DEVICE), cache_bytes=0, min_capacity=capacity)
    attend = attend_one_by_one if DEVICE == "cpu" else None
    runner.graphs = Graphs(runner.model, runner.lora, runner.pool, attend) if graphs else None
    return runner


def request(runner, prompt, length=6, adapter=None, seed=0):
    return Sequence(list(prompt), length, adapter or runner.base, Sampling(logprobs=3), rng=random.Random(seed))


def finish(runner, sequences):
    while running := [sequence for sequence in sequences if not sequence.finish_reason]:
        runner.step(running)
    for sequence in sequences:
        runner.cache.release(sequence.path)


def assert_true_logprobs(model, sequence):
    expected = plain_logprobs(model, sequence.prompt_ids, sequence.output_ids)
    for token, row in zip(sequence.output, expected, strict=True):
        assert token.logprob == pytest.approx(row[token.id].item(), abs=2e-4)
        assert list(token.top.values()) == pytest.approx(row.topk(3).values.tolist(), abs=2e-4)


def test_the_real_model_with_and_without_an_adapter_in_one_batch(tokenizer, tmp_path):
    model = transformers.AutoModelForCausalLM.from_pretrained(SMOL, dtype=torch.float32)
    runner = make_runner(model)
    adapted = save_adapter(model, tmp_path, seed=1, lora_alpha=1)
    prompt = tokenizer.encode("The bike shop opens at nine, and")
    base, tuned = request(runner, prompt), request(runner, prompt, adapter=runner.lora.load(str(tmp_path)))
    finish(runner, [base, tuned])
    assert_true_logprobs(adapted, tuned)
    assert_true_logprobs(adapted.unload(), base)
    assert base.output[0].top != tuned.output[0].top


@both_ways
@pytest.mark.parametrize("seed", range(3))
def test_requests_that_come_and_go_share_prefixes_and_evict_each_other(seed, graphs, tmp_path):
    rng, runner = random.Random(seed), make_runner(tiny_llama(), capacity=260, graphs=graphs)
    models = {runner.base: tiny_llama()}
    variants = [{}, {"use_rslora": True}, {"rank_pattern": {"q_proj": 2}, "alpha_pattern": {"up_proj": 32}}]
    variants += [{"r": 2}, {"r": 12}, {"target_modules": ["v_proj"]}]  # More than a graph has seats for.
    for number, variant in enumerate(variants):
        model = save_adapter(tiny_llama(), tmp_path / str(number), number, **variant)
        models[runner.lora.load(str(tmp_path / str(number)))] = model
    history, running, checked = [[5, 6, 7, 8]], [], 0
    while checked < 60:
        while len(running) < 5 and rng.random() < 0.7:
            prompt = rng.choice(history)[: rng.randint(1, 30)] + rng.choices(range(200), k=rng.randint(0, 12))
            running.append(request(runner, prompt, rng.randint(1, 8), rng.choice(list(models)), rng.randrange(3)))
        if running:
            runner.step(running)
        for sequence in [sequence for sequence in running if sequence.finish_reason]:
            assert_true_logprobs(models[sequence.adapter], sequence)
            running.remove(sequence)
            runner.cache.release(sequence.path)
            history.append(sequence.ids)
            checked += 1
    assert runner.tokens_computed > 2 * runner.capacity


@both_ways
def test_more_keys_than_one_attention_call_takes(graphs):
    model, rng = tiny_llama(), random.Random(0)
    runner = make_runner(model, capacity=8000, graphs=graphs)
    sequences = [request(runner, rng.choices(range(5, 50), k=rng.randint(70, 120)), length=3) for _ in range(60)]
    assert sum(len(sequence.ids) for sequence in sequences) > _CPU_KEYS
    finish(runner, sequences)
    for sequence in sequences:
        assert_true_logprobs(model, sequence)
    assert not graphs or runner.graphs._works


def test_a_brief_is_computed_once_for_its_group_and_a_conversation_once_for_its_turns():
    runner, brief = make_runner(tiny_llama()), list(range(50))
    group, start = [request(runner, brief, length=1, seed=seed) for seed in range(8)], runner.tokens_computed
    finish(runner, group)
    assert runner.tokens_computed - start == 50
    finish(runner, [request(runner, [*group[0].ids, 9, 9], length=1)])
    assert runner.tokens_computed - start == 53


def test_small_passes_are_replayed_and_a_new_version_of_an_adapter_needs_no_new_graph(tmp_path):
    runner = make_runner(tiny_llama(), graphs=True)
    with (
        mock.patch.object(runner, "_logits", side_effect=AssertionError("It took the plain path.")),
        mock.patch.object(runner.graphs, "_capture", wraps=runner.graphs._capture) as capture,
    ):
        for version in range(6):
            model = save_adapter(tiny_llama(), tmp_path / str(version), version)
            sequence = request(runner, range(5, 15), adapter=runner.lora.load(str(tmp_path / str(version))))
            finish(runner, [sequence, request(runner, range(7, 12))])
            assert_true_logprobs(model, sequence)
    assert capture.call_count == 1


@both_ways
@pytest.mark.parametrize(
    ("family", "settings"),
    [
        ("Qwen3", {"head_dim": 8}),
        ("Mistral", {"sliding_window": 4}),
        ("Mixtral", {"num_local_experts": 4}),
        ("Gemma3Text", {"sliding_window": 4, "head_dim": 8}),
    ],
)
def test_other_families(family, settings, graphs):
    torch.manual_seed(0)
    config = getattr(transformers, f"{family}Config")(vocab_size=200, **TINY, **settings)
    model = transformers.AutoModelForCausalLM.from_config(config).eval()
    runner = make_runner(model, graphs=graphs)
    sequences = [request(runner, range(3, end)) for end in (5, 20)]
    finish(runner, sequences)
    for sequence in sequences:
        assert_true_logprobs(model, sequence)


def test_the_real_model_in_bfloat16_passes_the_start_up_check_and_stays_close(tokenizer):
    model = transformers.AutoModelForCausalLM.from_pretrained(SMOL, dtype=torch.bfloat16)
    runner = make_runner(model)
    finish(runner, [sequence := request(runner, tokenizer.encode("The bike shop opens at nine, and"), length=3)])
    expected = plain_logprobs(model, sequence.prompt_ids, sequence.output_ids)[range(3), sequence.output_ids]
    assert [token.logprob for token in sequence.output] == pytest.approx(expected.tolist(), abs=0.3)


def test_a_model_with_recurrent_layers_is_refused():
    torch.manual_seed(0)
    config = transformers.Lfm2Config(vocab_size=200, layer_types=["conv", "full_attention"], **TINY)
    with pytest.raises(ConfigError, match="cannot run Lfm2ForCausalLM"):
        make_runner(transformers.Lfm2ForCausalLM(config))


def test_adapters_that_would_be_served_wrongly_are_refused(tmp_path):
    save_adapter(tiny_llama(), tmp_path / "dora", 0, use_dora=True)
    other = transformers.LlamaForCausalLM(transformers.LlamaConfig(vocab_size=200, **TINY | {"hidden_size": 16}))
    save_adapter(other, tmp_path / "other", 0)
    runner = make_runner(tiny_llama())
    with pytest.raises(ValueError, match="plain LoRA"):
        runner.lora.load(str(tmp_path / "dora"))
    with pytest.raises(ValueError, match="fit no linear layer"):
        runner.lora.load(str(tmp_path / "other"))
