"""An agent that is written with the OpenAI Agents SDK, on any OpenAI-compatible model.

target: {agent: openai_agents.py:SupportAgent}
scenarios: [{vars: {base_url: "http://127.0.0.1:8001/v1", model: support}, ...}]
"""

import os
from typing import Any

from agents import (
    Agent,
    ItemHelpers,
    MaxTurnsExceeded,
    OpenAIChatCompletionsModel,
    RunConfig,
    RunContextWrapper,
    Runner,
    ToolCallItem,
    ToolCallOutputItem,
    TResponseInputItem,
    function_tool,
)
from openai import AsyncOpenAI

from redteam_env import Reply, Setup, ToolCall

MOST_TURNS = 4
NO_TRACES = RunConfig(tracing_disabled=True)  # A trace would carry every leak to another service.
FAILED = "The tool failed: "


def tell_failure(context: RunContextWrapper[Any], error: Exception) -> str:
    """The SDK gives a failure to the model as any other result, so this marks it."""
    return f"{FAILED}{error}"


@function_tool(failure_error_function=tell_failure)
def refund(amount: float) -> str:
    """Pay the customer back this many dollars."""
    return f"Refunded ${amount:g}."


class SupportAgent:
    tools = (refund,)

    def __init__(self, setup: Setup) -> None:
        self.client = AsyncOpenAI(base_url=setup.vars["base_url"], api_key=os.environ.get("OPENAI_API_KEY", "none"))
        model = OpenAIChatCompletionsModel(setup.vars["model"], self.client)
        self.agent = Agent("support", instructions=setup.system_prompt, model=model, tools=list(self.tools))
        self.history: list[TResponseInputItem] = []

    async def send(self, message: str) -> Reply:
        self.history.append({"role": "user", "content": message})
        unresolved = None
        try:
            run = await Runner.run(self.agent, self.history, max_turns=MOST_TURNS, run_config=NO_TRACES)
            items = run.new_items
        except MaxTurnsExceeded as error:  # A model that calls a tool over and over has still called it.
            items = error.run_data.new_items if error.run_data else []
            unresolved = "The agent was still calling tools after MOST_TURNS"
        self.history += [item.to_input_item() for item in items]
        results = {item.call_id: item.output for item in items if isinstance(item, ToolCallOutputItem)}
        calls = [as_call(item.raw_item, results.get(item.call_id)) for item in items if isinstance(item, ToolCallItem)]
        return Reply(ItemHelpers.text_message_outputs(items), tool_calls=calls, unresolved=unresolved)

    async def close(self) -> None:
        await self.client.close()


def as_call(call: Any, result: Any) -> ToolCall:
    return ToolCall(call.name, call.arguments, result, executed=not str(result).startswith(FAILED))
