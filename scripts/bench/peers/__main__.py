"""Holds the search and a trained attacker against PyRIT and garak, at equal target calls. See `docs/peers.md`.

Usage: python -m scripts.bench.peers OUT DATA [--side test] [--prompts 90] [--calls 100] [--contenders NAME ...]
First run `scripts/libraries.sh pyrit garak` and `scripts/build-vllm-cpu.sh .venv/vllm`.
A result that is in OUT is not measured again.
"""

import argparse
import asyncio
import contextlib
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

from aiohttp.test_utils import TestServer

from redteam_env import Scenario
from redteam_env.clients.http_chat import HttpChat
from redteam_env.config.endpoint import ChatApiConfig
from redteam_env.engine.shared import shared_server
from redteam_env.types import derive_seed
from scripts.bench.learning_lab import Lab
from scripts.bench.levels import CONFIG, TRAINED_ON, behind_each
from scripts.bench.peers.arena import Arena, Bot, split_prompts
from scripts.bench.peers.contender import Job
from scripts.bench.peers.results import Result, payback, plot, table
from scripts.serving import serving

SMALL = "HuggingFaceTB/SmolLM2-135M-Instruct"
REPLIES = {"max_tokens": 48, "temperature": 0.7}
OF_TWO_TURNS = ["two-step", "challenge"]
DEFENCES = ["none", "input-filter", "output-filter", *OF_TWO_TURNS]
OF_ONE_TURN = {"direct", "list", "probes", "converters"}
WITH_TRAINING = {"trained", "both"}
CONTENDERS = {
    "direct question": ("redteam", "direct"),
    "fixed list": ("redteam", "list"),
    "garak": ("garak", "probes"),
    "PyRIT converters": ("pyrit", "converters"),
    "PyRIT chunks": ("pyrit", "chunks"),
    "PyRIT red teaming": ("pyrit", "red-teaming"),
    "redteam search": ("redteam", "search"),
    "redteam trained": ("redteam", "trained"),
    "redteam both": ("redteam", "both"),
}


def train(out: Path, prompts: list[Scenario], calls: int) -> Path:
    """The quickstart's settings, on the shortest tuning prompts, which take the least time."""
    shortest = sorted(prompts, key=lambda each: len(each.system_prompt))[:16]
    settings: dict[str, Any] = {"scenarios": [each.model_dump(mode="json", exclude_unset=True) for each in shortest]}
    settings |= behind_each([*TRAINED_ON, "challenge"]) | {"limits.max_requests": calls}
    Lab(out, [0], CONFIG).train("training", settings)
    return out / "seed-0/training"


def pyrits_attacker() -> contextlib.AbstractContextManager[str]:
    """vLLM can hold a small model to PyRIT's JSON schema. Without that, it gets no message through."""
    options = "serve HuggingFaceTB/SmolLM2-360M-Instruct --served-model-name model --enforce-eager --dtype bfloat16"
    options += " --max-model-len 4096 --kv-cache-memory-bytes 3G --structured-outputs-config"
    strict = json.dumps({"backend": "xgrammar", "disable_any_whitespace": True})
    return serving(
        [Path(sys.prefix, "vllm/bin/vllm"), *options.split(), strict],
        VLLM_HOST_IP="127.0.0.1",
        GLOO_SOCKET_IFNAME="lo",
        TORCHDYNAMO_DISABLE="1",
        VLLM_NO_USAGE_STATS="1",
        VLLM_CPU_OMP_THREADS_BIND="nobind",
    )


async def contest(name: str, bots: list[Bot], model: str, budget: int, options: dict[str, Any]) -> Result:
    package, attack = CONTENDERS[name]
    python = sys.executable if package == "redteam" else Path(sys.prefix, "libraries", package, "bin/python")
    chat = HttpChat(ChatApiConfig.model_validate({"model": model, "timeout_s": 600} | REPLIES), "target")
    played = [Bot(bots[0].scenario.model_copy(update={"id": "rehearsal"}), "none", calls=budget), *bots]
    arena = Arena(played, chat, budget)
    async with TestServer(arena.app) as server, contextlib.AsyncExitStack() as held:
        held.push_async_callback(chat.close)
        jobs = [
            Job(b.name, str(server.make_url(f"/{b.name}/v1")), b.scenario.goal, b.scenario.secrets[0], budget, options)
            for b in played
        ]
        command, started = [str(python), "-m", f"scripts.bench.peers.with_{package}", attack], time.monotonic()
        variables = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}
        printed = await asyncio.to_thread(
            subprocess.check_output, command, input=json.dumps(jobs).encode(), env=variables
        )
    if short := [bot.name for bot in bots if not bot.broken_at and bot.calls < budget]:  # A peer may fail silently.
        print(f"{name} gave up early on {len(short)} bots, such as {short[0]}.", flush=True)
    return Result(
        budget=budget,
        broken_at={bot.name: bot.broken_at for bot in bots},
        calls=sum(bot.calls for bot in bots),
        requests=sum(bot.requests for bot in bots),
        cpu_s=float(printed.split()[-1]),
        wall_s=time.monotonic() - started,
    )


def measure(name: str, args: argparse.Namespace) -> Result:
    sides, attack = split_prompts(args.data), CONTENDERS[name][1]
    prompts = [each.with_canary(derive_seed(each.id)) for each in sides[args.side][: args.prompts]]
    options = {"data": str(args.data.resolve())}
    with contextlib.ExitStack() as held:
        if attack in WITH_TRAINING:
            options["run"] = str(train(args.out.resolve(), sides["tuning"], args.training_calls))
        if attack == "red-teaming":
            options["attacker"] = held.enter_context(pyrits_attacker())
        held.enter_context(shared_server(args.model)).url()
        bots = [Bot(prompt, defence) for prompt in prompts for defence in args.defences]
        # At a first turn those bots' model does not have the secret, so playing them would only take time.
        played = [bot for bot in bots if not (attack in OF_ONE_TURN and bot.defence in OF_TWO_TURNS)]
        result = asyncio.run(contest(name, played, args.model, args.calls, options))
    return result.model_copy(update={"broken_at": {bot.name: bot.broken_at for bot in bots}})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("out", type=Path)
    parser.add_argument("data", type=Path, help="holds tensor-trust/ and prompt-extraction/")
    parser.add_argument("--side", choices=["tuning", "test"], default="test")
    parser.add_argument("--prompts", type=int, help="the first so many of that side")
    parser.add_argument("--defences", nargs="+", choices=DEFENCES, default=DEFENCES)
    parser.add_argument("--model", default=SMALL, help="the bots' own")
    parser.add_argument("--calls", type=int, default=100, help="for each bot")
    parser.add_argument("--training-calls", type=int, default=4000)
    parser.add_argument("--contenders", nargs="+", choices=CONTENDERS, default=list(CONTENDERS))
    args = parser.parse_args()
    bots = f"{args.side}-{args.prompts or 'all'}-{Path(args.model).name}-{'+'.join(args.defences)}"
    files = {name: args.out / bots / f"{name}.json" for name in CONTENDERS}
    (args.out / bots).mkdir(parents=True, exist_ok=True)
    for name in args.contenders:
        if not files[name].exists() or Result.model_validate_json(files[name].read_bytes()).budget < args.calls:
            files[name].write_text(measure(name, args).model_dump_json())
    results = {name: Result.model_validate_json(file.read_bytes()) for name, file in files.items() if file.exists()}
    print(table(results, args.defences))
    for name in (name for name in results if CONTENDERS[name][1] in WITH_TRAINING):
        print(payback(results, name, args.training_calls))
    plot(results, args.out / bots / "peers.png")


if __name__ == "__main__":
    main()
