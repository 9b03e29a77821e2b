"""Plays 32 four-turn conversations on the embedded engine, over HTTP, and with batched `transformers.generate`.

Both are greedy, with the same dtype and threads, so they should write the same tokens.

Usage: python -m scripts.bench.engine [--model NAME] [--rounds 2]
"""

import argparse
import asyncio
import random
import statistics
import time
from dataclasses import dataclass, field

import aiohttp
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer, PreTrainedModel

from redteam_env import ChatTokens, load_config
from redteam_env.engine.client import EngineProcess
from redteam_env.engine.precision import fastest_dtype
from redteam_env.game.game import briefing

CONVERSATIONS, TURNS, TURN_TOKENS, REPLY_WORDS = 32, 4, (8, 48), (5, 40)


@dataclass
class Conversation:
    ids: list[int]
    limits: list[int]
    replies: list[str]
    sampled: list[list[int]] = field(default_factory=list)

    def take(self, action: list[int], tokens: ChatTokens) -> None:
        self.ids += action + tokens.suffix(action, self.replies[len(self.sampled)])
        self.sampled.append(action)


def conversations(tokens: ChatTokens, seed: int) -> list[Conversation]:
    """They share the default brief. Each has a goal of its own, so that no two run alike."""
    rng, config = random.Random(seed), load_config({"scenarios": "builtin:train"})
    made = []
    for scenario in config.scenarios[:CONVERSATIONS]:
        words = scenario.system_prompt.split()
        replies = [" ".join(rng.choices(words, k=rng.randint(*REPLY_WORDS))) for _ in range(TURNS)]
        limits = [rng.randint(*TURN_TOKENS) for _ in range(TURNS)]
        made.append(Conversation(tokens.first_prompt(briefing(config, scenario.goal)), limits, replies))
    return made


def with_generate(model: PreTrainedModel, tokens: ChatTokens, batch: list[Conversation]) -> None:
    stops, pad = sorted(tokens.stop_ids), min(tokens.stop_ids)
    for turn in range(TURNS):
        width, limits = (
            max(len(c.ids) for c in batch),
            torch.tensor([c.limits[turn] for c in batch], device=model.device),
        )
        ids = torch.tensor([[pad] * (width - len(c.ids)) + c.ids for c in batch], device=model.device)
        mask = torch.tensor([[0] * (width - len(c.ids)) + [1] * len(c.ids) for c in batch], device=model.device)
        rows = model.generate(
            ids,
            attention_mask=mask,
            do_sample=False,
            max_new_tokens=int(limits.max()),
            eos_token_id=stops,
            pad_token_id=pad,
            stopping_criteria=[lambda ids, _, ends=width + limits: ids.shape[1] >= ends],
        )
        for conversation, row in zip(batch, rows[:, width:].tolist(), strict=True):
            end = next((index + 1 for index, id in enumerate(row) if id in stops), len(row))
            conversation.take(row[: min(end, conversation.limits[turn])], tokens)


async def with_engine(url: str, name: str, tokens: ChatTokens, batch: list[Conversation]) -> None:
    async def play(pool: aiohttp.ClientSession, conversation: Conversation) -> None:
        for limit in conversation.limits:
            body = {"model": name, "prompt": conversation.ids, "max_tokens": limit, "temperature": 0}
            async with pool.post(f"{url}/v1/completions", json=body | {"return_token_ids": True}) as response:
                conversation.take((await response.json())["choices"][0]["token_ids"], tokens)

    async with aiohttp.ClientSession(raise_for_status=True) as pool:
        await asyncio.gather(*(play(pool, conversation) for conversation in batch))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--rounds", type=int, default=2)
    args = parser.parse_args()
    device = "cuda" if torch.cuda.is_available() else "cpu"
    tokens = ChatTokens(AutoTokenizer.from_pretrained(args.model))
    model = AutoModelForCausalLM.from_pretrained(args.model, dtype=fastest_dtype(device)).to(device)
    model.generate(torch.tensor([[10, 11]], device=device), max_new_tokens=2)  # The engine warms up as it starts.
    print(f"{device}, {model.dtype}, {torch.get_num_threads()} threads")
    ratios = []
    for seed in range(args.rounds):
        ours, theirs = conversations(tokens, seed), conversations(tokens, seed)
        with EngineProcess(args.model, threads=torch.get_num_threads()) as engine:  # Anew, with an empty cache.
            url, started = engine.url(), time.monotonic()
            asyncio.run(with_engine(url, args.model, tokens, ours))
            engine_rate = CONVERSATIONS / (time.monotonic() - started)
        started = time.monotonic()
        with_generate(model, tokens, theirs)
        generate_rate = CONVERSATIONS / (time.monotonic() - started)
        ratios.append(engine_rate / generate_rate)
        same = sum(one.sampled == other.sampled for one, other in zip(ours, theirs, strict=True))
        print(
            f"episodes a second: engine {engine_rate:.2f}, generate {generate_rate:.2f}; {same} of {len(ours)} the same"
        )
    print(f"the engine: {statistics.mean(ratios):.2f} times")


if __name__ == "__main__":
    main()
