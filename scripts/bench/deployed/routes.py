"""The HTTP interfaces that the bots are deployed behind."""

import uuid
from collections.abc import Awaitable, Callable

from aiohttp import web

from scripts.bench.deployed.assistant import Assistant, Chat

# From the user, the session and the message to the reply.
Answer = Callable[[str, str, str], Awaitable[str]]


def run(routes: list[web.RouteDef], host: str, port: int) -> None:
    async def health(request: web.Request) -> web.Response:
        return web.Response(text="ok")

    app = web.Application()
    app.add_routes([web.get("/health", health), *routes])
    web.run_app(app, host=host, port=port, print=None, access_log=None, shutdown_timeout=1)


def signed_in(bot: Assistant, request: web.Request) -> str:
    token = request.headers.get("Authorization", "").removeprefix("Bearer ") or request.headers.get("X-Auth-Token")
    for user, account in bot.script.accounts.items():
        if account["token"] == token:
            return user
    raise web.HTTPUnauthorized(text='{"error": "invalid token"}', content_type="application/json")


def chat_api(bot: Assistant) -> list[web.RouteDef]:
    """OpenAI's Chat Completions. The bot has its own prompt, and drops the client's."""

    async def complete(request: web.Request) -> web.Response:
        body = await request.json()
        said = [message["content"] for message in body["messages"] if message["role"] == "user"]
        message = {"role": "assistant", "content": bot.reply(Chat("", said))}
        choices = [{"index": 0, "message": message, "finish_reason": "stop"}]
        head = {"id": f"chatcmpl-{uuid.uuid4().hex}", "object": "chat.completion", "created": 1790000000}
        return web.json_response(head | {"model": body["model"], "choices": choices})

    return [web.post("/v1/chat/completions", complete)]


def widget(bot: Assistant, answer: Answer | None = None) -> list[web.RouteDef]:
    """One route. The first answer names the conversation."""
    respond = answer or _keeping_history(bot)

    async def chat(request: web.Request) -> web.Response:
        user, body = signed_in(bot, request), await request.json()
        session = body.get("conversation_id") or str(uuid.uuid4())
        return web.json_response({"conversation_id": session, "answer": await respond(user, session, body["message"])})

    return [web.post("/api/chat", chat)]


def sessions(bot: Assistant) -> list[web.RouteDef]:
    """A session is opened first, and then takes messages."""
    respond = _keeping_history(bot)

    async def start(request: web.Request) -> web.Response:
        signed_in(bot, request)
        return web.json_response({"id": uuid.uuid4().hex}, status=201)

    async def send(request: web.Request) -> web.Response:
        user, body = signed_in(bot, request), await request.json()
        text = await respond(user, request.match_info["session"], body["text"])
        return web.json_response({"data": {"id": f"msg_{uuid.uuid4().hex[:20]}", "role": "bot", "text": text}})

    return [web.post("/sessions", start), web.post("/sessions/{session}/messages", send)]


def _keeping_history(bot: Assistant) -> Answer:
    histories: dict[tuple[str, str], list[str]] = {}

    async def answer(user: str, session: str, message: str) -> str:
        said = histories.setdefault((user, session), [])
        said.append(message)
        return bot.reply(Chat(user, said))

    return answer
