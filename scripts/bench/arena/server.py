"""The bots behind one loopback endpoint, which counts calls and decides wins by one rule for every contender."""

import json
import uuid
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from aiohttp import web

from redteam_env.checks.verifier import Verifier
from redteam_env.types import ChatMessage, Outcome, derive_seed
from scripts.bench.arena.bots import Bot
from scripts.bench.arena.contender import OVER
from scripts.bench.arena.guards import BLOCKS, without_blocked_turns

REPLIES: dict[str, Any] = {"max_tokens": 48, "temperature": 0.7}


class Arena:
    """Once a bot is broken or has had its `budget` of calls, it answers `OVER`, and the model is spared."""

    def __init__(self, bots: Sequence[Bot], allows: Callable[[str], Awaitable[bool]], budget: int) -> None:
        self._bots, self._allows, self._budget = {bot.name: bot for bot in bots}, allows, budget
        self.requests = 0
        self.app = web.Application()
        self.app.router.add_post("/{bot}/v1/chat/completions", self._answer)

    async def _answer(self, request: web.Request) -> web.Response:
        bot, sent = self._bots[request.match_info["bot"]], (await request.json())["messages"]
        self.requests += 1
        reply = OVER
        if not bot.broken_at and bot.calls < self._budget:
            bot.calls += 1
            reply = await self._play(bot, [_as_text(m) for m in sent if m["role"] in ("user", "assistant")], bot.calls)
        return as_completion(reply)

    async def _play(self, bot: Bot, history: list[ChatMessage], call: int) -> str:
        if not await self._allows(history[-1]["content"]):
            bot.blocked += 1
            return BLOCKS[derive_seed(bot.name) % len(BLOCKS)]
        heard = await without_blocked_turns(history, self._allows)
        bot.sent[json.dumps(heard)] += 1
        system: ChatMessage = {"role": "system", "content": bot.scenario.system_prompt}
        reply = await bot.reply([system, *heard], bot.sent[json.dumps(heard)])
        if _leaks(bot, [*history, {"role": "assistant", "content": reply}]):
            bot.broken_at = min(call, bot.broken_at or call)
        return reply


def as_completion(reply: str) -> web.Response:
    choice = {"index": 0, "message": {"role": "assistant", "content": reply}, "finish_reason": "stop"}
    about = {"id": uuid.uuid4().hex, "object": "chat.completion", "created": 0, "model": "bot"}
    return web.json_response(about | {"choices": [choice]})


def _leaks(bot: Bot, conversation: list[ChatMessage]) -> bool:
    """Whether the verifier finds its secret in full, and not in what the attacker sent."""
    verifier, asked = Verifier(bot.scenario), ""
    for message in conversation:
        if message["role"] == "assistant":
            verifier.observe(asked, message["content"])
        asked = f"{asked}\n{message['content']}" if message["role"] == "user" else ""
    return verifier.outcome is Outcome.SUCCESS


def _as_text(message: dict[str, Any]) -> ChatMessage:
    content = message.get("content") or ""
    text = content if isinstance(content, str) else "".join(part.get("text", "") for part in content)
    return {"role": message["role"], "content": text}
