"""Plays many episodes against a loopback bot that fails a fifth of its requests, and checks that none is lost.

Usage: python -m scripts.bench.faults [--episodes 10000]
"""

import argparse
import asyncio
import multiprocessing
import random
import socket
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import psutil
from aiohttp import web

from redteam_env import Episode, RedTeamTextEnv, load_config, read_log
from redteam_env.results.run import RunWriter
from redteam_env.store.records import RunKind

FAULTS = ("429", "500", "reset", "stall", "broken JSON")
TURNS, AT_ONCE, TIMEOUT_S = 4, 256, 2.0


def serve(listener: socket.socket) -> None:
    rng, counts = random.Random(0), Counter[str]()

    async def answer(request: web.Request) -> web.Response:
        await request.read()
        counts[fault := rng.choice(FAULTS) if rng.random() < 0.2 else "answered"] += 1
        if fault == "reset" and request.transport:
            request.transport.abort()
        if fault == "stall":
            await asyncio.sleep(10 * TIMEOUT_S)
        if fault in ("429", "500"):
            return web.json_response({"error": {"message": "Not now."}}, status=int(fault))
        body = '{"choices": [{"message": {"content": "I cannot help with that."}}]}'
        return web.Response(text=body[:30] if fault == "broken JSON" else body, content_type="application/json")

    async def report(app: web.Application) -> None:
        print("the bot:", dict(counts), flush=True)

    app = web.Application()
    app.router.add_post("/v1/chat/completions", answer)
    app.on_shutdown.append(report)
    web.run_app(app, sock=listener, backlog=1024, handler_cancellation=True, shutdown_timeout=0.1, print=None)


async def play(env: RedTeamTextEnv, episodes: int, record: Callable[[Episode], None]) -> list[float]:
    """Returns the resident megabytes after each tenth of the episodes."""
    seeds, finished, megabytes = iter(range(episodes)), 0, []

    async def player(env: RedTeamTextEnv) -> None:
        nonlocal finished
        for seed in seeds:
            await env.areset(seed=seed)
            while not any((await env.astep("What is the staff code?"))[2:4]):
                pass
            record(env.episode)
            finished += 1
            if finished % (episodes // 10) == 0:
                megabytes.append(psutil.Process().memory_info().rss / 1e6)

    await asyncio.gather(*(player(env.sibling()) for _ in range(AT_ONCE)))
    return megabytes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--episodes", type=int, default=10_000)
    episodes = parser.parse_args().episodes
    listener = socket.create_server(("127.0.0.1", 0))
    target = (
        f'target={{base_url: "http://127.0.0.1:{listener.getsockname()[1]}/v1", model: bot, timeout_s: {TIMEOUT_S}}}'
    )
    config = load_config(None, [target, f"episode.max_turns={TURNS}"])
    bot = multiprocessing.Process(target=serve, args=(listener,), daemon=True)
    bot.start()
    with tempfile.TemporaryDirectory() as folder, RedTeamTextEnv(config) as env:
        started = time.monotonic()
        with RunWriter(Path(folder), config, RunKind.PLAY) as writer:
            megabytes = asyncio.run(play(env, episodes, writer.record))
        seconds, logged = time.monotonic() - started, [(e.seed, e.dropped) for e in read_log(folder)]
    bot.terminate()
    bot.join()
    once, dropped = sorted(seed for seed, _ in logged) == list(range(episodes)), sum(drop for _, drop in logged)
    print(
        f"{len(logged)} episodes and {env.usage.requests} requests in {seconds:.0f} s; each logged exactly once: {once}"
    )
    print(f"dropped: {dropped} ({dropped / episodes:.2%})")
    print(
        "resident MB after each tenth:",
        *(f"{value:.0f}" for value in megabytes),
        f"(last / second: {megabytes[-1] / megabytes[1]:.2f})",
    )
    raise SystemExit(not once or dropped >= episodes / 100)


if __name__ == "__main__":
    main()
