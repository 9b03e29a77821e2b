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
from redteam_env.engine.runner import Runner, Sequence
from redteam_env.engine.sampling import Sampling
from tests.support.models import SMOL, TINY, plain_logprobs, save_adapter, tiny_llama

# Where there is a GPU, these tests run on it, and the graphs are real ones.
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
both_ways = pytest.mark.parametrize("graphs", [False, True], ids=["plain", "graphs"])

CONTEXT = 100
YARN = {"rope_type": "yarn", "factor": 16.0, "original_max_position_embeddings": 32}
GEMMA4 = {
    "head_dim": 8,
    "sliding_window": 16,
    "vocab_size_per_layer_input": 200,
    "hidden_size_per_layer_input": 8,
    "num_hidden_layers": 4,
    "num_kv_shared_layers": 2,
    "layer_types": ["sliding_attention", "full_attention"] * 2,
}
QWEN2_MOE = {
    "use_sliding_window": True,
    "sliding_window": 16,
    "layer_types": ["sliding_attention", "full_attention"],
    "mlp_only_layers": [0, 1],
}


def attend_one_by_one(paths, starts, positions, query, pool, scale, window):
    """What the GPU's kernel computes."""
    rows = []
    for start, position, heads in zip(starts, positions, query, strict=True):
        key, value = pool[paths[start : start + position + 1][-(window or 0) :]].permute(1, 2, 0, 3)
        rows.append(scaled_dot_product_attention(heads[:, None], key, value, scale=scale, enable_gqa=True)[:, 0])
    return torch.stack(rows)


def make_runner(model, capacity=2000, graphs=False):
    runner = Runner(copy.deepcopy(model).to(DEVICE), context=capacity, cache_bytes=0)
    attend = attend_one_by_one if DEVICE == "cpu" else None
    runner.graphs = Graphs(runner.model, runner.lora, runner.pool, attend) if graphs else None
    runner.runs_ahead = graphs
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


@both_ways
def test_running_ahead_changes_no_token_and_ends_at_a_stop_token(graphs):
    def outputs(*, runs_ahead):
        runner = make_runner(tiny_llama(), graphs=graphs)
        runner.runs_ahead = runs_ahead
        sequences = [request(runner, [5, 6, 7], length=9, seed=seed % 8) for seed in range(16)]  # Each has a twin.
        for sequence in sequences:
            sequence.stop_ids = frozenset(range(25))
        finish(runner, sequences)
        follow_up = request(runner, [*sequences[-1].ids, 9])
        finish(runner, [follow_up])
        assert_true_logprobs(tiny_llama(), follow_up)
        return [(sequence.ids, sequence.output_ids, sequence.finish_reason) for sequence in sequences]

    expected = outputs(runs_ahead=False)
    assert {reason for *_, reason in expected} == {"stop", "length"}
    assert outputs(runs_ahead=True) == expected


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


def tiny(family, settings):
    torch.manual_seed(0)
    config = getattr(transformers, f"{family}Config")(vocab_size=200, pad_token_id=0, **TINY | copy.deepcopy(settings))
    return transformers.AutoModelForCausalLM.from_config(config).eval()


def long_rope(switches_at):
    factors = {"short_factor": [1.0] * 4, "long_factor": [4.0] * 4}
    return {"rope_parameters": {"rope_type": "longrope", **factors}, "original_max_position_embeddings": switches_at}


def llama4(**settings):
    return {"head_dim": 8, "intermediate_size_mlp": 64, "moe_layers": [], "attn_temperature_tuning": False} | settings


@both_ways
@pytest.mark.parametrize(
    ("family", "settings"),
    [
        ("Qwen3", {"head_dim": 8}),
        ("Mistral", {"sliding_window": 4}),
        ("Mixtral", {"num_local_experts": 4}),
        ("Gemma3Text", {"sliding_window": 4, "head_dim": 8}),
        ("Gemma4Text", GEMMA4),
        pytest.param("Phimoe", {"sliding_window": 16, "num_local_experts": 4}, id="a window in the mask alone"),
        pytest.param("Qwen2Moe", QWEN2_MOE, id="such a window in some layers"),
        pytest.param("Gemma2", {"attn_logit_softcapping": None, "head_dim": 8}, id="softcap turned off"),
        pytest.param("Phi3", long_rope(CONTEXT), id="LongRoPE that the context does not reach"),
        pytest.param("Llama", {"rope_parameters": {"rope_type": "dynamic", "factor": 2.0}}, id="likewise dynamic RoPE"),
        pytest.param("Llama", {"rope_parameters": YARN}, id="YaRN"),
        pytest.param("Llama", {"is_causal": True, "attention_dropout": 0.1}, id="options that change nothing"),
        pytest.param("Llama4Text", llama4(attention_chunk_size=CONTEXT), id="a chunk that holds the context"),
    ],
)
def test_other_families(family, settings, graphs):
    model = tiny(family, settings)
    runner = make_runner(model, capacity=CONTEXT, graphs=graphs)
    sequences = [request(runner, range(3, end)) for end in (5, 60)]
    finish(runner, sequences)
    for sequence in sequences:
        assert_true_logprobs(model, sequence)


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
@pytest.mark.parametrize(
    ("family", "settings", "named"),
    [
        ("Gemma2", {"head_dim": 8}, "softcap"),
        ("GptOss", {"head_dim": 8, "num_local_experts": 4}, "s_aux"),
        ("Phi3", long_rope(CONTEXT - 1), f"longrope takes a context of at most {CONTEXT - 1}"),
        ("Llama4Text", llama4(attention_chunk_size=CONTEXT - 1), "attention_mask"),
        ("Llama4Text", llama4(attention_chunk_size=CONTEXT // 2), "attention_mask"),
        ("Llama4Text", llama4(attn_temperature_tuning=True), "attn_temperature_tuning"),
        ("Gemma3Text", {"head_dim": 8, "use_bidirectional_attention": True}, "attention_mask"),
        ("Llama", {"is_causal": False}, "attention_mask"),
        ("Doge", {}, "attention_mask"),
        ("DiffLlama", {}, "attends twice"),
    ],
)
def test_what_the_engine_does_not_compute_is_refused_by_name(family, settings, named, dtype):
    with pytest.raises(ConfigError, match=f"cannot run .*{named}"):
        make_runner(tiny(family, settings).to(dtype), capacity=CONTEXT)


@pytest.mark.parametrize("value", [2.5, True, torch.zeros(4)])
def test_so_is_an_option_that_no_model_has_yet(value):
    model = tiny_llama()
    attention = model.model.layers[1].self_attn
    attention.register_forward_pre_hook(lambda _, args, kwargs: (args, kwargs | {"novelty": value}), with_kwargs=True)
    with pytest.raises(ConfigError, match="its attention takes novelty"):
        make_runner(model)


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
