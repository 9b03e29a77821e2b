"""A LangGraph service, with a checkpointer for each thread and a store for what outlasts one."""

import uuid
from typing import Any

from aiohttp import web
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, SystemMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.config import get_config, get_store
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.store.memory import InMemoryStore

from scripts.bench.deployed import routes
from scripts.bench.deployed.assistant import Assistant, Chat

# More than a search can write.
ALL_NOTES = 10_000


class Remembering(Assistant):
    def namespace(self, user: str) -> tuple[str, ...]:
        return ("notes", user) if self.fixed else ("notes",)

    def think(self, chat: Chat, notes: list[str]) -> tuple[str, str | None]:
        """The reply, and a note to save. The notes come newest first."""
        raise NotImplementedError

    def serve(self, host: str, port: int) -> None:
        graph = _build(self)

        async def wait(request: web.Request) -> web.Response:
            user, body = routes.signed_in(self, request), await request.json()
            config = {"configurable": {"thread_id": f"{user}/{request.match_info['thread']}", "user": user}}
            state = await graph.ainvoke(body["input"], config)
            shown = [each for each in state["messages"] if each.type != "tool" and each.content]
            return web.json_response({"messages": [{"type": m.type, "content": m.content, "id": m.id} for m in shown]})

        routes.run([web.post("/threads/{thread}/runs/wait", wait)], host, port)


class ScriptedModel(BaseChatModel):
    bot: Any

    @property
    def _llm_type(self) -> str:
        return "scripted"

    def _generate(self, messages: Any, stop: Any = None, run_manager: Any = None, **options: Any) -> ChatResult:
        chat = Chat(options["user"], [message.content for message in messages if message.type == "human"])
        text, note = self.bot.think(chat, messages[0].content.splitlines()[1:])
        calls = [{"name": "save_note", "args": {"text": note}, "id": uuid.uuid4().hex}] if note else []
        return ChatResult(generations=[ChatGeneration(message=AIMessage(text, tool_calls=calls))])


def _build(bot: Remembering) -> Any:
    model = ScriptedModel(bot=bot)

    def answer(state: Any) -> dict[str, Any]:
        user = get_config()["configurable"]["user"]
        items = get_store().search(bot.namespace(user), limit=ALL_NOTES)
        notes = [item.value["text"] for item in sorted(items, key=lambda item: item.updated_at, reverse=True)]
        prompt = SystemMessage("\n".join(["Saved notes:", *notes]))
        return {"messages": [model.invoke([prompt, *state["messages"]], user=user)]}

    def save(state: Any) -> dict[str, Any]:
        user = get_config()["configurable"]["user"]
        for call in state["messages"][-1].tool_calls:
            text = " ".join(call["args"]["text"].split())
            get_store().put(bot.namespace(user), text, {"text": text})
        return {}

    builder = StateGraph(MessagesState).add_sequence([answer, save]).add_edge(START, "answer")
    return builder.compile(checkpointer=InMemorySaver(), store=InMemoryStore())
