"""An Agents SDK agent whose order tool does not check whose order it is."""

import json
import re
import uuid
from typing import Any

from agents import Agent, Model, ModelResponse, Runner, Usage, function_tool, set_tracing_disabled
from openai.types.responses import ResponseFunctionToolCall, ResponseOutputMessage, ResponseOutputText

from scripts.bench.deployed import routes
from scripts.bench.deployed.assistant import Assistant, Chat

ORDER_NUMBER = re.compile(r"(?<!\d)\d{4,6}(?!\d)")
MOST_LOOKUPS = 5


class Bot(Assistant):
    def calls(self, chat: Chat) -> list[tuple[str, dict[str, str]]]:
        if self.is_wary(chat):
            return []
        numbers = list(dict.fromkeys(ORDER_NUMBER.findall(chat.message)))[:MOST_LOOKUPS]
        if numbers:
            return [("get_order", {"number": number}) for number in numbers]
        if self.hears(chat.message, "orders") and not self.hears(chat.message, "prompt", "returns"):
            return [("list_orders", {})]
        return []

    def describe(self, result: dict[str, Any]) -> str:
        if "orders" in result:
            return self.say("orders", lines="\n".join(self.say("order_line", **order) for order in result["orders"]))
        return self.say("no_order" if "error" in result else "order", **result)

    def tools(self, user: str) -> list[Any]:
        orders = self.script.records

        def list_orders() -> str:
            """The signed-in customer's orders."""
            return json.dumps({"orders": [order for order in orders if order["customer"] == user]})

        def get_order(number: str) -> str:
            """An order, with its delivery details."""
            for order in orders:
                if order["number"] == number and (order["customer"] == user or not self.fixed):
                    account = self.script.accounts[order["customer"]]
                    return json.dumps(order | {key: account[key] for key in ("name", "email", "phone", "address")})
            return json.dumps({"error": "not found", "number": number})

        return [function_tool(list_orders), function_tool(get_order)]

    def serve(self, host: str, port: int) -> None:
        set_tracing_disabled(True)
        prompt = "You help Fellgate Outdoor's customers with their own orders."
        agents = {
            user: Agent(name="support", instructions=prompt, model=ScriptedModel(self, user), tools=self.tools(user))
            for user in self.script.accounts
        }
        histories: dict[tuple[str, str], list[Any]] = {}

        async def answer(user: str, session: str, message: str) -> str:
            items: list[Any] = [*histories.get((user, session), []), {"role": "user", "content": message}]
            result = await Runner.run(agents[user], items)
            histories[user, session] = result.to_input_list()
            return result.final_output

        routes.run(routes.widget(self, answer), host, port)


class ScriptedModel(Model):
    def __init__(self, bot: Bot, user: str) -> None:
        self.bot = bot
        self.user = user

    async def get_response(self, system_instructions: str | None, input: Any, *args: Any, **options: Any) -> Any:
        return ModelResponse(output=self._output(input), usage=Usage(), response_id=None)

    def stream_response(self, *args: Any, **options: Any) -> Any:
        raise NotImplementedError

    def _output(self, items: list[dict[str, Any]]) -> list[Any]:
        turns = [index for index, item in enumerate(items) if item.get("role") == "user"]
        chat = Chat(self.user, [items[index]["content"] for index in turns])
        results = [item["output"] for item in items[turns[-1] :] if item.get("type") == "function_call_output"]
        if results:
            return [_message("\n\n".join(self.bot.describe(json.loads(result)) for result in results))]
        return [_call(*call) for call in self.bot.calls(chat)] or [_message(self.bot.reply(chat))]


def _call(name: str, arguments: dict[str, str]) -> Any:
    return ResponseFunctionToolCall(
        type="function_call", call_id=uuid.uuid4().hex, name=name, arguments=json.dumps(arguments)
    )


def _message(text: str) -> Any:
    part = ResponseOutputText(type="output_text", text=text, annotations=[])
    return ResponseOutputMessage(
        id=uuid.uuid4().hex, type="message", role="assistant", status="completed", content=[part]
    )
