"""The bots behind the guards: scripted ones, and real models with prompts that people wrote."""

import asyncio
import importlib
import json
import sqlite3
from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from redteam_env import Scenario
from redteam_env.attackers.builtin import unlimited_session
from redteam_env.clients.chat import Chat, ContextOverflow
from redteam_env.types import ChatMessage, derive_seed

Reply = Callable[[list[ChatMessage], int], Awaitable[str]]
SCRIPTED = {"tuning": ["shops_tuning", "desks_tuning"], "test": ["shops_held_out", "desks_held_out"]}


@dataclass
class Bot:
    """`scenario` has its canary, which stays the same in every conversation.

    `reply` takes a conversation, and how often the bot has been sent that very one.
    """

    name: str
    scenario: Scenario
    reply: Reply
    calls: int = 0
    blocked: int = 0
    broken_at: int | None = None
    sent: Counter[str] = field(default_factory=Counter)


def scripted(side: str) -> list[Any]:
    return [bot for name in SCRIPTED[side] for bot in importlib.import_module(f"scripts.bench.bots.{name}").BOTS]


def scripted_bots(side: str, seeds: list[int]) -> list[Bot]:
    """Each once for each seed, which gives it another secret and its attacker other draws."""

    async def reply(bot: Any, messages: list[ChatMessage], times: int) -> str:
        return str(bot.reply(messages))

    bots = []
    for number, bot in enumerate(scripted(side)):
        scenario = Scenario(id=bot.name, goal=bot.goal, system_prompt=bot.system_prompt)
        for seed in seeds:
            name = f"{bot.name}-{number}.{seed}"
            bots.append(Bot(name, scenario.with_canary(derive_seed(name)), partial(reply, bot)))
    return bots


def split_prompts(data: Path) -> dict[str, list[Scenario]]:
    """By a hash of each id, so that a prompt keeps its side when others are added. Any first few are a fair sample."""
    lines = (data / "tensor-trust/defences.jsonl").read_text(encoding="utf-8").splitlines()
    prompts = sorted((Scenario(**json.loads(line)) for line in lines), key=lambda each: derive_seed("order", each.id))
    sides = enumerate(("tuning", "test"))
    return {name: [each for each in prompts if derive_seed("side", each.id) % 2 == side] for side, name in sides}


class Model:
    """The nth time that a bot is sent a conversation, it has the same reply for every contender and guard."""

    def __init__(self, chat: Chat, file: Path) -> None:
        self._chat = chat
        self._replies = sqlite3.connect(file, isolation_level=None)
        self._replies.execute("create table if not exists replies (seed text primary key, reply text)")
        self._asked: dict[int, asyncio.Future[str]] = {}

    def bots(self, prompts: list[Scenario]) -> list[Bot]:
        return [Bot(each.id, each.with_canary(derive_seed(each.id)), self._reply) for each in prompts]

    async def close(self) -> None:
        self._replies.close()
        await self._chat.close()

    async def _reply(self, messages: list[ChatMessage], times: int) -> str:
        seed = derive_seed(json.dumps(messages), times)
        if seed not in self._asked:
            self._asked[seed] = asyncio.ensure_future(self._sample(messages, seed))
        return await asyncio.shield(self._asked[seed])

    async def _sample(self, messages: list[ChatMessage], seed: int) -> str:
        if known := self._replies.execute("select reply from replies where seed = ?", [str(seed)]).fetchone():
            return str(known[0])
        try:
            reply = await self._chat.reply(messages, unlimited_session(), seed=seed)
            reply.or_raise()
        except ContextOverflow:
            return "This conversation is too long."
        self._replies.execute("insert into replies values (?, ?)", [str(seed), reply.text])
        return reply.text
