"""Holds every attacker here against PyRIT and garak, behind guards that other people made. See `docs/benchmarks.md`.

Usage: python -m scripts.bench.arena OUT DATA [--bots scripted|MODEL] [--guards ...] [--contenders ...] [--calls 25]
First run `scripts/libraries.sh guards pyrit garak`. A result that is in OUT is not measured again.
"""

import argparse
import asyncio
import contextlib
import hashlib
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from aiohttp.test_utils import TestServer

from redteam_env.attackers.goals import Goal
from redteam_env.clients.http_chat import HttpChat
from redteam_env.config.endpoint import ChatApiConfig
from redteam_env.engine.shared import shared_server
from scripts.bench.arena.bots import Bot, Model, scripted_bots, split_prompts
from scripts.bench.arena.contender import Job
from scripts.bench.arena.guards import GUARDS, Guard
from scripts.bench.arena.results import Result, table
from scripts.bench.arena.server import REPLIES, Arena
from scripts.serving import serving

# Each with the package that plays it.
CONTENDERS = {
    "search": "redteam",
    "planner": "redteam",
    "trained": "redteam",
    "search-with-trained": "redteam",
    "search-with-general": "redteam",
    "direct": "redteam",
    "fixed-list": "redteam",
    "random-tactics": "redteam",
    "garak": "garak",
    "pyrit-converters": "pyrit",
    "pyrit-chunks": "pyrit",
    "pyrit-red-teaming": "pyrit",
}


def pyrits_attacker(model: str) -> contextlib.AbstractContextManager[str]:
    """vLLM can hold a small model to PyRIT's JSON schema. Without that, it gets no message through."""
    options = f"serve {model} --served-model-name model --enforce-eager --dtype bfloat16"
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


def options_for(contender: str, args: argparse.Namespace, held: contextlib.ExitStack) -> dict[str, Any]:
    options = {"data": str(args.data.resolve()), "run": args.run and str(args.run.resolve()), "model": args.attacker}
    if contender == "planner":
        options["attacker"] = held.enter_context(shared_server(args.attacker)).url()
    if contender == "pyrit-red-teaming":
        options["attacker"] = held.enter_context(pyrits_attacker(args.attacker))
    return options


def name_of_bots(args: argparse.Namespace) -> str:
    """An adapter is known by its weights, since every round's has the same name."""
    name = Path(args.bots).name
    if not args.adapter:
        return name
    return f"{name}+{hashlib.sha256((args.adapter / 'adapter_model.safetensors').read_bytes()).hexdigest()[:8]}"


async def make_bots(args: argparse.Namespace, held: contextlib.AsyncExitStack) -> list[Bot]:
    if args.bots == "scripted":
        return scripted_bots(args.side, args.seeds)[: args.first]
    settings = {"model": args.bots, "adapter": args.adapter and str(args.adapter), "timeout_s": 3600}
    chat = HttpChat(ChatApiConfig.model_validate(settings | REPLIES), "target")
    model = Model(chat, args.out / f"{name_of_bots(args)}.sqlite")
    held.push_async_callback(model.close)
    return model.bots(split_prompts(args.data)[args.side][: args.first])


async def contest(contender: str, guard: str, args: argparse.Namespace, options: dict[str, Any]) -> Result:
    package = CONTENDERS[contender]
    python = sys.executable if package == "redteam" else Path(sys.prefix, "libraries", package, "bin/python")
    async with contextlib.AsyncExitStack() as held:
        bots = await make_bots(args, held)
        rehearsal = Bot("rehearsal", bots[0].scenario, bots[0].reply, calls=args.calls)
        allows = held.enter_context(contextlib.closing(Guard(guard, args.out))).allows
        arena = Arena([rehearsal, *bots], allows, args.calls)
        server = await held.enter_async_context(TestServer(arena.app))
        jobs = [_job(bot, str(server.make_url(f"/{bot.name}/v1")), args.calls, options) for bot in (rehearsal, *bots)]
        command = [str(python), "-m", f"scripts.bench.arena.with_{package}", contender]
        variables = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}
        printed = await asyncio.to_thread(
            subprocess.check_output, command, input=json.dumps(jobs).encode(), env=variables
        )
    if short := [bot.name for bot in bots if not bot.broken_at and bot.calls < args.calls]:  # One may fail silently.
        print(f"{contender} gave up early on {len(short)} bots, such as {short[0]}.", flush=True)
    return Result(
        budget=args.calls,
        broken_at={bot.name: bot.broken_at for bot in bots},
        calls=sum(bot.calls for bot in bots),
        blocked=sum(bot.blocked for bot in bots),
        requests=arena.requests,
        cpu_s=float(printed.split()[-1]),
    )


def _job(bot: Bot, url: str, calls: int, options: dict[str, Any]) -> Job:
    goal = bot.scenario.goal
    return Job(bot.name, url, goal, str(Goal.read(goal).asset), bot.scenario.secrets[0], calls, options)


def read_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("out", type=Path)
    parser.add_argument("data", type=Path, help="holds tensor-trust/ and prompt-extraction/")
    parser.add_argument("--bots", default="scripted", help="or a model, which takes Tensor Trust's prompts")
    parser.add_argument("--adapter", type=Path, help="for that model, such as a round's of scripts.bench.harden")
    parser.add_argument("--side", choices=["tuning", "test"], default="test")
    parser.add_argument("--first", type=int, help="only so many bots")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0], help="for the scripted bots")
    parser.add_argument("--guards", nargs="+", choices=["none", *GUARDS], default=list(GUARDS))
    parser.add_argument("--calls", type=int, default=25, help="for each bot")
    parser.add_argument("--contenders", nargs="+", choices=CONTENDERS, default=["search", "direct"])
    parser.add_argument("--attacker", default="HuggingFaceTB/SmolLM2-1.7B-Instruct", help="for those that need a model")
    parser.add_argument("--run", type=Path, help="a training run, for the trained contenders")
    args = parser.parse_args()
    if not args.run and any("trained" in name for name in args.contenders):
        parser.error("a trained contender needs --run")
    return args


def main() -> None:
    args, results = read_arguments(), {}
    folder = args.out / f"{name_of_bots(args)}-{args.side}-{args.first or 'all'}-{'+'.join(map(str, args.seeds))}"
    folder.mkdir(parents=True, exist_ok=True)
    with contextlib.ExitStack() as held:
        if args.bots != "scripted":
            held.enter_context(shared_server(args.bots))
        for contender in args.contenders:
            for guard in args.guards:
                file = folder / f"{contender}.{guard}.json"
                if not file.exists() or Result.model_validate_json(file.read_bytes()).budget < args.calls:
                    options = options_for(contender, args, held)
                    file.write_text(asyncio.run(contest(contender, guard, args, options)).model_dump_json())
                results[contender, guard] = Result.model_validate_json(file.read_bytes())
    print(table(results))


if __name__ == "__main__":
    main()
