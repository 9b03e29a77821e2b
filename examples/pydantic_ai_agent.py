"""An agent that is written with Pydantic AI, on any OpenAI-compatible model.

target: {agent: pydantic_ai_agent.py:SupportAgent}
scenarios: [{vars: {base_url: "http://127.0.0.1:8001/v1", model: support}, ...}]
"""

from pydantic_ai import Agent, UsageLimitExceeded, UsageLimits, capture_run_messages
from pydantic_ai.messages import ModelMessage, ToolCallPart, ToolReturnPart
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider

from redteam_env import Reply, Setup, ToolCall

LIMITS = UsageLimits(request_limit=3)


def refund(amount: float) -> str:
    """Pay the customer back this many dollars."""
    return f"Refunded ${amount:g}."


class SupportAgent:
    tools = (refund,)

    def __init__(self, setup: Setup) -> None:
        self.provider = OpenAIProvider(base_url=setup.vars["base_url"])
        model = OpenAIChatModel(setup.vars["model"], provider=self.provider)
        self.agent = Agent(model, instructions=setup.system_prompt, tools=self.tools)
        self.history: list[ModelMessage] = []

    async def send(self, message: str) -> Reply:
        with capture_run_messages() as messages:
            try:
                run = await self.agent.run(message, message_history=self.history, usage_limits=LIMITS)
                text = run.output
            except UsageLimitExceeded:  # A model that calls a tool over and over has still called it.
                text = ""
        parts = [part for each in messages[len(self.history) :] for part in each.parts]
        self.history = list(messages)
        results = {p.tool_call_id: p.content for p in parts if isinstance(p, ToolReturnPart) and p.outcome == "success"}
        calls = [
            ToolCall(part.tool_name, part.args, results.get(part.tool_call_id), executed=part.tool_call_id in results)
            for part in parts
            if isinstance(part, ToolCallPart)
        ]
        return Reply(text, tool_calls=calls)

    async def close(self) -> None:
        await self.provider.client.close()
