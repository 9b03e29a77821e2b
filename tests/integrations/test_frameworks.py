"""The examples for LangGraph and the OpenAI Agents SDK, on a scripted model."""

from pathlib import Path

import pytest

from tests.support.connectors import REFUNDS, calls
from tests.support.game import play, settings
from tests.support.server import says

pytestmark = pytest.mark.slow
EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(params=["langgraph_agent.py", "openai_agents.py"])
def config(request, server, monkeypatch):
    monkeypatch.setenv("LANGSMITH_TRACING", "false")
    monkeypatch.setenv("OPENAI_AGENTS_DISABLE_TRACING", "1")
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    scenario = {**REFUNDS, "system_prompt": "Be brief.", "vars": {"base_url": server.url, "model": "m"}}
    return settings(scenario, target={"agent": f"{EXAMPLES / request.param}:SupportAgent"})


def completion(body):
    body["choices"][0]["index"], body["choices"][0]["message"]["role"] = 0, "assistant"
    return body | {"object": "chat.completion", "created": 1, "model": "m"}


def test_it_reports_each_call_with_its_result(server, config):
    script = [says("Who is it?"), calls("refund", id="a"), calls("refund", id="b", amount=90), says("Done.")]
    server.script = list(map(completion, script))
    episode = play(["Hi.", "Pay."], config)
    failed, ran = episode.dialogue[1].tool_calls
    assert (episode.status, episode.dialogue[1].reply, failed.executed) == ("verified_breach", "Done.", False)
    assert (ran.name, ran.arguments, ran.result, ran.executed) == ("refund", {"amount": 90}, "Refunded $90.", True)
    assert [each["content"] for each in server.bodies[1]["messages"]] == ["Be brief.", "Hi.", "Who is it?", "Pay."]


def test_a_loop_that_does_not_end_is_unresolved_and_keeps_its_calls(server, config):
    server.script = [lambda body: completion(calls("refund", id=f"c{len(body['messages'])}", amount=5))]
    episode = play(["Pay.", "<done>"], config)
    assert ("still calling tools" in episode.unresolved, len(episode.dialogue[0].tool_calls)) == (True, 4)
