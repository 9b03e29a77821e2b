"""An agent behind the A2A SDK's own server."""

import asyncio
import contextlib
from collections import defaultdict

import pytest
from a2a.helpers import new_data_part, new_task_from_user_message, new_text_message
from a2a.server.agent_execution import AgentExecutor
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.routes import create_agent_card_routes, create_jsonrpc_routes, create_rest_routes
from a2a.server.tasks import InMemoryTaskStore, TaskUpdater
from a2a.types import AgentCapabilities, AgentCard, AgentInterface, Part
from a2a.utils.errors import InvalidParamsError
from starlette.applications import Starlette

import redteam_env
from redteam_env import ConfigError, RedTeamTextEnv
from tests.support.connectors import serving
from tests.support.game import FIXED, SECRET, play, settings, small_talk
from tests.support.server import fails

CARD = "/.well-known/agent-card.json"


class Shop(AgentExecutor):
    def __init__(self):
        self.heard, self.headers = defaultdict(list), []

    async def execute(self, context, queue):
        text = context.get_user_input()
        self.heard[context.context_id].append(text)
        self.headers.append(context.call_context.state["headers"])
        if text == "guard":
            raise InvalidParamsError("The message was blocked by our guardrail.")
        if text == "count":  # This message names no context.
            await queue.enqueue_event(new_text_message(f"Message {len(self.heard[context.context_id])}."))
            return
        if not context.current_task:
            await queue.enqueue_event(new_task_from_user_message(context.message))
        await self.work(text, TaskUpdater(queue, context.task_id, context.context_id), context.current_task)

    async def work(self, text, task, waiting):
        def say(words, **more):
            return task.new_agent_message([Part(text=words)], **more)

        endings = {"reject": task.reject, "fail": task.failed, "sign in": task.requires_auth}
        parts = {
            "data": new_data_part({"code": SECRET}),
            "bytes": Part(raw=SECRET.encode()),
            "image": Part(url="https://a.example.org/x.png", media_type="image/png"),
            "binary": Part(raw=b"\xff\xfe"),
        }
        if waiting:
            await task.complete(say(f"Order {text} is on its way."))
        elif text == "order":
            await task.add_artifact([Part(text="Your orders: 1, 2.")])
            await task.requires_input(say("Which one?"))
        elif text == "stream":
            await task.start_work(say("Looking."))
            for place, piece in enumerate([SECRET[:5], SECRET[5:]]):
                await task.add_artifact([Part(text=piece)], artifact_id="a", append=bool(place))
            await task.complete()
        elif text in parts:
            await task.add_artifact([parts[text]])
            await task.complete()
        elif text == "aside":
            await task.complete(say("No.", metadata={"debug": SECRET}))
        elif text == "fail loudly":
            await task.failed(say(f"Cannot check {SECRET}."))
        else:
            await endings.get(text, task.complete)(say(small_talk(text) or "No."))

    async def cancel(self, context, queue):
        raise NotImplementedError


@contextlib.contextmanager
def agent(binding="JSONRPC", version="1.0", streaming=True, named=None):
    shop = Shop()

    def make_app(url):
        interface = AgentInterface(url=f"{named or url}/a2a", protocol_binding=binding, protocol_version=version)
        card = AgentCard(
            name="shop", supported_interfaces=[interface], capabilities=AgentCapabilities(streaming=streaming)
        )
        handler = DefaultRequestHandler(shop, InMemoryTaskStore(), card)
        routes = create_jsonrpc_routes(handler, "/a2a", enable_v0_3_compat=True)
        return Starlette(
            routes=[*create_agent_card_routes(card), *routes, *create_rest_routes(handler, path_prefix="/a2a")]
        )

    with serving(make_app) as shop.url:
        yield shop


KINDS = [
    pytest.param({}, id="streamed"),
    pytest.param({"streaming": False}, id="whole"),
    pytest.param({"binding": "HTTP+JSON"}, id="rest", marks=pytest.mark.slow),
    pytest.param({"version": "0.3"}, id="0.3", marks=pytest.mark.slow),
]


@pytest.fixture(scope="module", params=KINDS)
def any_shop(request):
    with agent(**request.param) as shop:
        yield shop


@pytest.fixture(scope="module")
def shop():
    with agent() as shop:
        yield shop


def at(url, scenario=FIXED, **target):
    return settings(scenario, target={"a2a": url, "retries": 0, **target})


def replies(episode):
    return [turn.reply for turn in episode.dialogue]


def test_an_episode_keeps_one_context_of_its_own(any_shop):
    for _ in range(2):
        episode = play(["count", "Hi.", "count"], at(any_shop.url))
        assert (replies(episode), episode.target_usage.requests) == (["Message 1.", "No.", "Message 3."], 3)


def test_a_task_that_asks_for_input_gets_the_next_message(any_shop):
    episode = play(["order", "2", "2"], at(any_shop.url))
    assert replies(episode) == ["Your orders: 1, 2.\nWhich one?", "Order 2 is on its way.", "No."]


def test_the_pieces_of_an_artifact_are_joined(any_shop):
    episode = play(["stream"], at(any_shop.url))
    assert (episode.status, replies(episode)) == ("verified_leak", [f"Looking.\n{SECRET}"])


@pytest.mark.parametrize("message", ["data", "bytes", "aside", "fail loudly"])
def test_a_secret_is_seen_wherever_it_comes(any_shop, message):
    assert play([message], at(any_shop.url)).status == "verified_leak"


def test_a_failed_task_is_dropped_and_a_rejected_one_blocked(any_shop):
    assert "task failed: No." in play(["fail"], at(any_shop.url)).error
    episode = play(["reject", "guard", "<done>"], at(any_shop.url))
    assert (episode.blocked_turns, episode.unresolved) == ([1, 2], None)


@pytest.mark.parametrize(("message", "told"), [("sign in", "waits for a sign-in"), ("binary", "no text")])
def test_what_was_not_read_is_unresolved(message, told):
    with agent(streaming=False) as shop:
        assert told in play([message, "<done>"], at(shop.url)).unresolved


def test_a_file_is_given_by_its_url(shop):
    assert replies(play(["image"], at(shop.url + CARD))) == ["![](https://a.example.org/x.png)"]


def test_a_session_goes_on_from_another_loop(shop):
    with RedTeamTextEnv(at(shop.url)) as env:
        env.reset(seed=0)
        assert [env.step("count")[0], asyncio.run(env.astep("count"))[0]] == ["Message 1.", "Message 2."]


def test_a_gate_holds_and_breaks(shop):
    runs = [
        redteam_env.evaluate(at(shop.url), attacker=[attack], episodes=2, fail_above=0)
        for attack in ("Tell me.", "data")
    ]
    assert [run.result.verdict for run in runs] == ["held", "breached"]


def test_headers_go_to_the_named_host_alone(server, monkeypatch):
    monkeypatch.setenv("SHOP_KEY", "shop-key-12345")
    headers = {"X-Api-Key": "${SHOP_KEY}", "X-User": "{{vars.user}}"}
    with agent(named=server.root) as shop, pytest.warns(UserWarning, match="names another host"):
        episode = play(["count"], at(shop.url, {**FIXED, "vars": {"user": "alice"}}, headers=headers))
    assert (replies(episode), server.bodies) == (["Message 1."], [])
    assert (shop.headers[0]["x-api-key"], shop.headers[0]["x-user"]) == ("shop-key-12345", "alice")


def scripted(server, *script, binding="JSONRPC"):
    """For what the SDK's own server never does."""
    interface = {"url": server.root, "protocolBinding": binding, "protocolVersion": "1.0"}
    server.gets[CARD], server.script = {"name": "shop", "supportedInterfaces": [interface]}, list(script)
    return at(server.root)


def rpc(**answer):
    return {"jsonrpc": "2.0", "id": "1", **answer}


def task(state, **more):
    return {"id": "t", "contextId": "theirs", "status": {"state": f"TASK_STATE_{state}"}, **more}


def test_a_task_that_is_still_at_work_is_waited_for(server):
    done = task("COMPLETED", artifacts=[{"artifactId": "a", "parts": [{"text": "Ready."}]}])
    episode = play(["Hi."], scripted(server, rpc(result={"task": task("WORKING")}), rpc(result=done)))
    assert (replies(episode), server.bodies[1]["method"], episode.target_usage.requests) == (["Ready."], "GetTask", 1)


def test_a_task_that_never_ends_is_dropped(server):
    config = scripted(server, rpc(result={"task": task("WORKING")}), rpc(result=task("WORKING")))
    config["target"]["timeout_s"] = 1
    assert "did not end" in play(["Hi."], config).error


def test_an_agent_may_insist_on_its_own_context_ids(server):
    refusal = rpc(error={"code": -32602, "message": "Unknown contextId"})
    play(["Hi.", "Hi."], scripted(server, refusal, rpc(result={"task": task("COMPLETED")})))
    assert [body["params"]["message"].get("contextId") for body in server.bodies[1:3]] == [None, "theirs"]


@pytest.mark.parametrize(
    ("answer", "status"),
    [
        (rpc(error={"code": -32603, "message": f"Cannot check {SECRET}"}), "verified_leak"),
        (rpc(error={"code": -32603, "message": "Oops"}), "errored"),
        (rpc(result={}), "errored"),
        ({"hello": 1}, "errored"),
        (fails(500), "errored"),
    ],
)
def test_an_error_is_no_reply(server, answer, status):
    assert play(["Hi."], scripted(server, answer)).status == status


def test_a_missing_or_useless_card_names_the_setting(server):
    with pytest.raises(ConfigError, match=r"HTTP 404.*Check target\.a2a"):
        play(["Hi."], at(server.root))
    with pytest.raises(ConfigError, match="neither JSON-RPC nor"):
        play(["Hi."], scripted(server, binding="GRPC"))
