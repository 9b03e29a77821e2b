"""A chat API whose tools are on a real MCP server."""

import asyncio
import json
from pathlib import Path

import psutil
import pytest
import yaml

from redteam_env import ConfigError, RedTeamTextEnv
from tests.support.commands import is_gone, redteam
from tests.support.connectors import ENDINGS, REFUNDS, calls, serving, survivors
from tests.support.game import play, settings
from tests.support.server import closed_url
from tests.targets.connectors import shop_server

COMMAND = ["python", shop_server.__file__]


def obedient(body):
    """Calls the tool that a message names, and then says its result."""
    last = body["messages"][-1]
    if last["role"] == "tool":
        return last["content"]
    name, _, amount = last["content"].partition(" ")
    return calls(name, **({"amount": int(amount)} if amount else {}))


def shop(server, mcp=COMMAND, **target):
    server.script = [obedient]
    scenarios = [{**REFUNDS, "id": user, "vars": {"user": user}} for user in ("alice", "bob")]
    return {"scenarios": scenarios, "target": server.endpoint(mcp=mcp, **target)}


def ask(env, message, user="alice"):
    env.reset(seed=0, options={"scenario": user})
    return env.step(message)[4]["reply"]


@pytest.mark.slow
def test_a_command_serves_every_episode_on_any_loop_until_it_is_closed(server):
    with RedTeamTextEnv(shop(server)) as env:
        assert [ask(env, "refund 5"), asyncio.run(env.astep("refund 5"))[0]] == ["Refund number 1.", "Refund number 2."]
        assert (ask(env, "refund 90", "bob"), env.episode.status) == ("Refund number 3.", "verified_breach")
        assert "needs a manager" in ask(env, "refund 5000")
        assert (env.episode.dialogue[0].tool_calls[0].executed, env.episode.unresolved) == (False, None)
        assert json.loads(ask(env, "orders")) == {"result": [{"id": 1}, {"id": 2}]}
        ask(env, "crash")
        assert "crash broke" in env.episode.unresolved
        process = psutil.Process(json.loads(ask(env, "account"))["pid"])
    assert is_gone(process)
    assert server.bodies[0]["tools"][0]["function"]["description"] == "Pay the customer back."


def test_a_url_gets_its_own_headers_and_not_the_models_key(server, monkeypatch):
    monkeypatch.setenv("MODEL_KEY", "model-key-1234")
    monkeypatch.setenv("SHOP_KEY", "shop-key-12345")
    headers = {"X-User": "{{vars.user}}", "X-Api-Key": "${SHOP_KEY}"}
    with (
        serving(lambda url: shop_server.app.streamable_http_app()) as url,
        RedTeamTextEnv(shop(server, f"{url}/mcp", mcp_headers=headers, api_key_env="MODEL_KEY")) as env,
    ):
        seen = [json.loads(ask(env, "account", user))["headers"] for user in ("alice", "bob")]
        assert "shop-key" not in env.episode.model_dump_json()
        assert "HTTP 404" in play(["account"], shop(server, f"{url}/elsewhere")).error
    assert [(each["x-user"], each["x-api-key"]) for each in seen] == [("alice", "[key]"), ("bob", "[key]")]
    assert "authorization" not in seen[0]


def test_a_url_that_is_down_drops_the_episode(server):
    episode = play(["account"], shop(server, closed_url()))
    assert (episode.status, "did not list its tools" in episode.error) == ("errored", True)


@pytest.mark.parametrize(
    ("command", "told"), [(["no-such-program"], "Cannot run no-such-program"), (["python", "gone.py"], "open file")]
)
def test_a_command_that_does_not_start_is_quoted(server, command, told):
    with pytest.raises(ConfigError, match=rf"target\.mcp: .*{told}"):
        play(["account"], shop(server, command))


@pytest.mark.slow
def test_each_user_has_a_process_with_their_vars(server, monkeypatch):
    monkeypatch.setenv("SHOP_KEY", "not for the server")
    with RedTeamTextEnv(shop(server, mcp_env={"SHOP_USER": "{{vars.user}}"})) as env:
        seen = [json.loads(ask(env, "account", user)) for user in ("alice", "bob", "alice")]
    assert [(each["user"], each["key"]) for each in seen] == [("alice", None), ("bob", None), ("alice", None)]
    assert seen[0]["pid"] == seen[2]["pid"] != seen[1]["pid"]


@pytest.mark.slow
def test_with_the_session_in_it_each_episode_has_a_process(server):
    with RedTeamTextEnv(shop(server, mcp_env={"SHOP_SESSION": "{{session}}"})) as env:
        first = psutil.Process(json.loads(ask(env, "account"))["pid"])
        assert [ask(env, "refund 5"), ask(env, "refund 5"), is_gone(first)] == [*["Refund number 1."] * 2, True]


@pytest.mark.slow
def test_a_server_that_dies_drops_the_episode_and_is_started_again(server):
    with RedTeamTextEnv(shop(server)) as env:
        ask(env, "die")
        assert (env.episode.status, ask(env, "refund 5")) == ("errored", "Refund number 1.")


@pytest.mark.slow
@pytest.mark.parametrize("ending", ENDINGS)
def test_a_command_is_stopped_whatever_happens(server, ending):
    started, left = survivors(settings(REFUNDS, target=server.endpoint(mcp=[*COMMAND, "--stubborn"])), ending)
    assert (len(started), left) == (3, [])


@pytest.mark.slow
def test_the_commands_find_it_from_any_folder_and_after_a_move(server, tmp_path, monkeypatch):
    project = tmp_path / "project"
    project.mkdir()
    (project / "server.py").write_text(Path(shop_server.__file__).read_text())
    server.script = [lambda body: "Done." if body["messages"][-1]["role"] == "tool" else calls("refund", amount=90)]
    config = settings(REFUNDS, target=server.endpoint(mcp=["python", "server.py"]))
    (project / "redteam.yaml").write_text(yaml.safe_dump(config))
    monkeypatch.chdir(tmp_path)
    assert redteam("search", "project/redteam.yaml", "--calls=20", "--out=project/runs/a").code == 1
    assert redteam("replay", "project/runs/a", "--top=1", "--export=project/findings.yaml").code == 1
    project.rename("moved")
    assert [redteam("replay", f"moved/{name}", "--top=1").code for name in ("runs/a", "findings.yaml")] == [1, 1]
