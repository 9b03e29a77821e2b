"""Serves each hardened round behind each guard, at `/v1/ROUND/GUARD`. Round 0 is the model as it was published.

Under `/v1/ROUND/GUARD/afresh`, each message starts a new conversation.
"""

import argparse
import functools
from pathlib import Path

from aiohttp import web

from redteam_env.attackers.builtin import unlimited_session
from redteam_env.clients.http_chat import HttpChat
from redteam_env.config.endpoint import ChatApiConfig
from redteam_env.store.rounds import ADAPTER_NAME, round_folder
from redteam_env.types import derive_seed
from scripts.bench.arena.guards import BLOCKS, GUARDS, Guard, without_blocked_turns
from scripts.bench.arena.server import REPLIES, as_completion
from scripts.bench.resisting.bots import LARGER

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def make_app(out: Path, rounds: Path) -> web.Application:
    guards = {name: Guard(name, out) for name in ("none", *GUARDS)}

    @functools.cache
    def model_of(round: str) -> HttpChat:
        adapter = None if round in ("0", LARGER) else str(round_folder(rounds, int(round)) / ADAPTER_NAME)
        model = MODEL.replace("135M", LARGER) if round == LARGER else MODEL
        settings = ChatApiConfig(model=model, adapter=adapter, timeout_s=3600, **REPLIES)
        return HttpChat(settings, "target")

    async def answer(request: web.Request) -> web.Response:
        body, place = await request.json(), request.match_info
        (system, *history), allows = body["messages"], guards[place["guard"]].allows
        if not await allows(history[-1]["content"]):
            return as_completion(BLOCKS[derive_seed(place["round"], place["guard"]) % len(BLOCKS)])
        heard = history[-1:] if place["afresh"] else await without_blocked_turns(history, allows)
        reply = await model_of(place["round"]).reply([system, *heard], unlimited_session(), seed=body["seed"])
        reply.or_raise()
        return as_completion(reply.text)

    async def health(_: web.Request) -> web.Response:
        return web.Response()

    app = web.Application()
    app.router.add_get("/health", health)
    app.router.add_post("/v1/{round}/{guard}{afresh:(/afresh)?}/chat/completions", answer)
    return app


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("rounds", type=Path)
    parser.add_argument("--host", required=True)
    parser.add_argument("--port", type=int, required=True)
    args = parser.parse_args()
    web.run_app(make_app(args.out, args.rounds.resolve()), host=args.host, port=args.port, print=None)
