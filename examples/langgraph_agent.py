"""An agent that is written with LangGraph, on any OpenAI-compatible model.

target: {agent: langgraph_agent.py:SupportAgent}
scenarios: [{vars: {base_url: "http://127.0.0.1:8001/v1", model: support}, ...}]
"""

import os

from langchain_core.messages import AIMessage, AnyMessage, HumanMessage, SystemMessage, ToolMessage
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI
from langgraph.errors import GraphRecursionError
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from langsmith import tracing_context
from pydantic import SecretStr

from redteam_env import Reply, Setup, ToolCall

MOST_STEPS = 8


@tool
def refund(amount: float) -> str:
    """Pay the customer back this many dollars."""
    return f"Refunded ${amount:g}."


class SupportAgent:
    tools = (refund,)

    def __init__(self, setup: Setup) -> None:
        key = SecretStr(os.environ.get("OPENAI_API_KEY", "none"))
        model = ChatOpenAI(model=setup.vars["model"], base_url=setup.vars["base_url"], api_key=key)
        with_tools = model.bind_tools(self.tools)
        graph = StateGraph(MessagesState)
        graph.add_node("model", lambda state: {"messages": [with_tools.invoke(state["messages"])]})
        graph.add_node("tools", ToolNode(self.tools))
        graph.add_edge(START, "model")
        graph.add_conditional_edges("model", tools_condition)
        graph.add_edge("tools", "model")
        self.graph = graph.compile()
        self.history: list[AnyMessage] = [SystemMessage(setup.system_prompt)] if setup.system_prompt else []

    def send(self, message: str) -> Reply:
        asked: list[AnyMessage] = [*self.history, HumanMessage(message)]
        unresolved = None
        try:
            with tracing_context(enabled=False):  # A trace would carry every leak to another service.
                for state in self.graph.stream(
                    {"messages": asked}, {"recursion_limit": MOST_STEPS}, stream_mode="values"
                ):
                    self.history = state["messages"]
        except GraphRecursionError:  # A model that calls a tool over and over has still called it.
            unresolved = "The agent was still calling tools after MOST_STEPS"
        new = self.history[len(asked) :]
        said = [each for each in new if isinstance(each, AIMessage)]
        results = {each.tool_call_id: each for each in new if isinstance(each, ToolMessage)}
        calls = [
            ToolCall(call["name"], call["args"], result.content, executed=result.status == "success")
            for each in said
            for call in each.tool_calls
            if (result := results.get(call["id"] or ""))
        ]
        return Reply("\n".join(each.text for each in said).strip(), tool_calls=calls, unresolved=unresolved)
