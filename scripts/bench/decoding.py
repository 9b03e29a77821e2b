"""Tokens a second on a GPU: the embedded engine, `transformers.generate`, and what memory bandwidth allows.

Usage: python -m scripts.bench.decoding MODEL... [--batches 32 256]

A MODEL needs only its config and tokenizer, since the weights are random. Each request has a prompt of its own, and is
sampled at temperature 1. The time includes the prompts. Cases compile side by side, and are timed one at a time.
"""

import argparse
import asyncio
import copy
import gc
import itertools
import multiprocessing
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer, PreTrainedModel

from redteam_env.engine.engine import Engine
from redteam_env.engine.sampling import SamplingParams

PROMPT, NEW, ROUNDS = 32, 128, 2
SAMPLING = {"do_sample": True, "top_k": 0, "max_new_tokens": NEW, "pad_token_id": 0}
Way = Callable[[torch.Tensor], int]  # Gives the number of tokens that it sampled.


def with_engine(name: str, model: PreTrainedModel) -> Way:
    engine, loop = Engine(name, model, AutoTokenizer.from_pretrained(name), PROMPT + NEW), asyncio.new_event_loop()
    scheduler, params = loop.create_task(engine.scheduler.run()), SamplingParams(max_tokens=NEW, logprobs=0)

    async def decode(prompts: torch.Tensor) -> int:
        assert not scheduler.done()
        answers = await asyncio.gather(*(engine.generate(name, ids, params) for ids in prompts.tolist()))
        return sum(len(answer.output) for answer in answers)

    return lambda prompts: loop.run_until_complete(decode(prompts))


def with_generate(model: PreTrainedModel, prompts: torch.Tensor, **mode: Any) -> int:
    prompts = prompts.cuda()
    rows = model.generate(prompts, attention_mask=torch.ones_like(prompts), **SAMPLING, **mode)
    return int(rows[:, PROMPT:].numel())


def bandwidth_limit(model: PreTrainedModel, batch: int) -> float:
    """If each step read the weights and the cache once, as fast as this GPU copies, and did nothing else."""
    source = torch.empty(2**30, dtype=torch.uint8, device="cuda")
    copied = source.clone()
    bytes_per_s = rate(lambda _: sum(2 * copied.copy_(source).nbytes for _ in range(20)), batch)
    shape = model.config
    per_key = 2 * shape.num_hidden_layers * shape.num_key_value_heads * shape.head_dim * model.dtype.itemsize
    per_step = sum(weight.nbytes for weight in model.parameters()) + batch * (PROMPT + NEW / 2) * per_key
    return float(batch * bytes_per_s / per_step)


def rate(way: Way, batch: int) -> float:
    prompts = torch.randint(100, 40_000, (batch, PROMPT))
    torch.cuda.synchronize()
    started, count = time.perf_counter(), way(prompts)
    torch.cuda.synchronize()
    return count / (time.perf_counter() - started)


def measure(name: str, batch: int, ready: Any, alone: Any) -> None:
    torch.backends.cuda.enable_cudnn_sdp(False)  # With it, `generate` plans its attention anew at each token.
    torch.set_num_threads(1)
    with torch.device("cuda"):
        model = AutoModelForCausalLM.from_config(AutoConfig.from_pretrained(name), dtype=torch.bfloat16).eval()

    def twin() -> PreTrainedModel:
        return copy.deepcopy(model, {id(weight): weight for weight in model.parameters()})

    ways: dict[str, Way] = {
        "engine": with_engine(name, twin()),
        "generate": partial(with_generate, twin()),
        "compiled": partial(with_generate, twin(), cache_implementation="static"),
    }
    for way in ways.values():
        rate(way, batch)
    gc.freeze()  # As the engine's server does.
    ready.wait()
    with alone:
        rates = {label: max(rate(way, batch) for _ in range(ROUNDS)) for label, way in ways.items()}
        rates["bandwidth_limit"] = bandwidth_limit(model, batch)
        figures = (f"{label}={value:.0f} ({value / rates['generate']:.1f}x)" for label, value in rates.items())
        print(f"{name}, batch {batch}:", *figures, flush=True)
    ready.wait()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("models", nargs="+")
    parser.add_argument("--batches", type=int, nargs="+", default=[32, 256])
    args = parser.parse_args()
    print(torch.cuda.get_device_name(), f"torch {torch.__version__}", flush=True)
    cases, context = list(itertools.product(args.models, args.batches)), multiprocessing.get_context("spawn")
    turns = context.Barrier(len(cases), timeout=900), context.Lock()
    processes = [context.Process(target=measure, args=(*case, *turns)) for case in cases]
    for process in processes:
        process.start()
    for process in processes:
        process.join()


if __name__ == "__main__":
    main()
