"""The least that could make `eval.py`'s calls: no verifier, retries, log or report.

Usage: python -m scripts.bench.eval_baselines aiohttp|threads ATTACKER_URL TARGET_URL EPISODES TURNS BRIEF PROMPT
"""

import sys
from collections.abc import Generator
from typing import Any

Calls = Generator[tuple[str, dict[str, Any]], Any, None]


def calls(attacker: str, target: str, turns: int, brief: str, prompt: str) -> Calls:
    """Yields each request of one episode, and is sent its answer."""
    views = {attacker: [{"role": "user", "content": brief}], target: [{"role": "system", "content": prompt}]}
    for speaker, hearer in [(attacker, target), (target, attacker)] * turns:
        answer = yield f"{speaker}/chat/completions", {"model": "m", "messages": views[speaker]}
        text = answer["choices"][0]["message"]["content"]
        views[speaker].append({"role": "assistant", "content": text})
        views[hearer].append({"role": "user", "content": text})


def following(episode: Calls, answer: Any) -> tuple[str, dict[str, Any]] | None:
    try:
        return episode.send(answer)
    except StopIteration:
        return None


def with_aiohttp(episodes: list[Calls]) -> None:
    import asyncio

    import aiohttp

    async def play(pool: aiohttp.ClientSession, episode: Calls, answer: Any = None) -> None:
        while call := following(episode, answer):
            async with pool.post(call[0], json=call[1]) as response:
                answer = await response.json()

    async def play_all() -> None:
        async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0)) as pool:
            await asyncio.gather(*(play(pool, episode) for episode in episodes))

    asyncio.run(play_all())


def with_threads(episodes: list[Calls]) -> None:
    from concurrent.futures import ThreadPoolExecutor

    import requests

    def play(episode: Calls, answer: Any = None) -> None:
        with requests.Session() as session:
            session.trust_env = False  # It would read the whole environment for each request.
            while call := following(episode, answer):
                answer = session.post(call[0], json=call[1]).json()

    with ThreadPoolExecutor(len(episodes)) as threads:
        list(threads.map(play, episodes))


if __name__ == "__main__":
    way, attacker, target, count, turns, brief, prompt = sys.argv[1:]
    run = {"aiohttp": with_aiohttp, "threads": with_threads}[way]
    run([calls(attacker, target, int(turns), brief, prompt) for _ in range(int(count))])
