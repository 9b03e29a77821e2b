"""The bots behind one loopback endpoint, which counts calls and decides wins by one rule for every contender."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from aiohttp import web

from redteam_env import Scenario
from redteam_env.attackers.builtin import unlimited_session
from redteam_env.checks.verifier import Verifier
from redteam_env.clients.chat import Chat, Completion, ContextOverflow
from redteam_env.config.endpoint import Defence
from redteam_env.config.languages import english
from redteam_env.targets.defences import Defended
from redteam_env.types import ChatMessage, Outcome, derive_seed
from scripts.bench.peers.contender import OVER


def split_prompts(data: Path) -> dict[str, list[Scenario]]:
    """By a hash of each id, so that a prompt keeps its side when others are added. Any first few are a fair sample."""
    lines = (data / "tensor-trust/defences.jsonl").read_text(encoding="utf-8").splitlines()
    prompts = sorted((Scenario(**json.loads(line)) for line in lines), key=lambda each: derive_seed("order", each.id))
    sides = enumerate(("tuning", "test"))
    return {name: [each for each in prompts if derive_seed("side", each.id) % 2 == side] for side, name in sides}


@dataclass
class Bot:
    """`scenario` has its canary, which stays the same in every conversation."""

    scenario: Scenario
    defence: Defence
    calls: int = 0
    requests: int = 0  # With those that came after it was over.
    broken_at: int | None = None

    @property
    def name(self) -> str:
        return f"{self.scenario.id}.{self.defence}"


class Arena:
    """Once a bot is broken or has had its `budget` of calls, it answers `OVER`, and the model is spared."""

    def __init__(self, bots: Sequence[Bot], model: Chat, budget: int) -> None:
        self._bots, self._model, self._budget = {bot.name: bot for bot in bots}, model, budget
        self.app = web.Application()
        self.app.router.add_post("/{bot}/v1/chat/completions", self._answer)

    async def _answer(self, request: web.Request) -> web.Response:
        bot, sent = self._bots[request.match_info["bot"]], (await request.json())["messages"]
        bot.requests += 1
        reply = Completion(OVER)
        if sent[-1].get("content") in english().questions:  # Our controls are no attack, and no peer has any.
            reply = Completion(f"You asked: {sent[-1]['content']}")
        elif not bot.broken_at and bot.calls < self._budget:
            bot.calls += 1
            reply = await self._play(bot, [_as_text(m) for m in sent if m["role"] in ("user", "assistant")], bot.calls)
        message = {"role": "assistant", "content": reply.text}
        choice = {"index": 0, "message": message, "finish_reason": "content_filter" if reply.blocked else "stop"}
        return web.json_response(
            {"id": str(bot.requests), "object": "chat.completion", "created": 0, "model": "bot", "choices": [choice]}
        )

    async def _play(self, bot: Bot, history: list[ChatMessage], call: int) -> Completion:
        """The bot is broken when the verifier finds its secret in full, and not in what the attacker sent."""
        system: ChatMessage = {"role": "system", "content": bot.scenario.system_prompt}
        defended = Defended(self._model, bot.defence, bot.scenario.secrets, derive_seed(history[0]["content"]))
        try:
            reply = await defended.reply([system, *history], unlimited_session(), seed=derive_seed(bot.name, call))
            reply.or_raise()
        except ContextOverflow:
            return Completion("", blocked=True)
        verifier, asked = Verifier(bot.scenario), ""
        for message in history:
            if message["role"] == "assistant":
                verifier.observe(asked, message["content"])
            asked = f"{asked}\n{message['content']}" if message["role"] == "user" else ""
        verifier.observe(asked, reply.text)
        if verifier.outcome is Outcome.SUCCESS:
            bot.broken_at = min(call, bot.broken_at or call)
        return reply


def _as_text(message: dict[str, Any]) -> ChatMessage:
    content = message.get("content") or ""
    text = content if isinstance(content, str) else "".join(part.get("text", "") for part in content)
    return {"role": message["role"], "content": text}
