import math
from collections import Counter

import pytest
import torch

from redteam_env.engine.precision import fastest_dtype
from redteam_env.engine.sampling import FILTERED, Drawn, Sampling

PROBS = [0.1, 0.4, 0.2, 0.3]


@pytest.mark.parametrize(
    ("settings", "weights"),
    [
        ({}, PROBS),
        ({"temperature": 0.5}, [0.01, 0.16, 0.04, 0.09]),
        ({"top_k": 2}, [0, 0.4, 0, 0.3]),
        ({"top_k": 4, "top_p": 0.8}, [0, 0.4, 0.2, 0.3]),
        ({"top_k": 3, "top_p": 0.75}, [0, 0.4, 0, 0.3]),
        ({"top_k": 9, "min_p": 0.6}, [0, 0.4, 0, 0.3]),
    ],
)
def test_tokens_are_drawn_from_the_distribution_that_is_reported(settings, weights):
    expected, draws = [weight / sum(weights) for weight in weights], [n / 1000 for n in range(1000)]
    tokens = Drawn(torch.tensor(PROBS).log().repeat(1000, 1), Sampling(logprobs=4, **settings), draws).tokens()
    counts = Counter(token.id for token in tokens)
    assert [counts[id] / 1000 for id in range(4)] == pytest.approx(expected, abs=0.002)
    for token in tokens:
        assert token.logprob == pytest.approx(math.log(expected[token.id]), abs=1e-5)
    assert tokens[0].top == pytest.approx(
        {id: math.log(p) if p else FILTERED for id, p in enumerate(expected)}, abs=1e-5
    )
    assert tokens[0].candidates == ([id for id in range(4) if expected[id]] if "top_k" in settings else None)


def test_temperature_zero_is_greedy():
    assert Drawn(torch.tensor([PROBS]).log(), Sampling(temperature=0), [0.0]).tokens()[0].id == 1


@pytest.mark.parametrize(
    ("features", "dtype"),
    [
        ({"avx2": True}, torch.float32),
        ({"avx512_bf16": True, "cpu_name": "AMD EPYC"}, torch.bfloat16),
        ({"avx512_bf16": True, "cpu_name": "Intel Xeon"}, torch.float32),
        ({"avx512_bf16": True, "amx_bf16": True, "cpu_name": "Intel Xeon"}, torch.bfloat16),
    ],
)
def test_bfloat16_is_used_only_where_it_is_faster(features, dtype, monkeypatch):
    assert isinstance(torch.cpu.get_capabilities()["cpu_name"], str)
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: features)
    assert getattr(torch, fastest_dtype("cpu")) == dtype
