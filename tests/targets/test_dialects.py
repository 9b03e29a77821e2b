"""Each API's spelling, as its maker's SDK has it."""

import json

import pytest

from redteam_env import ConfigError, load_config
from tests.support.game import FIXED, REFUNDS, SECRET, SHOP, play, settings
from tests.support.server import sends

pytestmark = pytest.mark.usefixtures("quick_retries")
PROMPTED = FIXED | {"system_prompt": "Be brief."}
HISTORY = [
    {"role": "user", "content": "One"},
    {"role": "assistant", "content": "Hello."},
    {"role": "user", "content": "Two"},
]


@pytest.fixture(autouse=True)
def key(monkeypatch):
    monkeypatch.setenv("BOT_KEY", "made-up-key")


def talk(target, *turns, scenario=PROMPTED):
    return play(turns, settings(scenario, target=target, episode={"max_turns": len(turns)}))


def responds(*output, **fields):
    return {"status": "completed", "output": list(output), "usage": {"input_tokens": 7, "output_tokens": 2}, **fields}


def output_text(text):
    return {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]}


def anthropic(*content, stop_reason="end_turn"):
    usage = {"input_tokens": 3, "cache_read_input_tokens": 4, "cache_creation_input_tokens": None, "output_tokens": 2}
    return {"type": "message", "content": list(content), "stop_reason": stop_reason, "usage": usage}


def test_azures_url_and_key_header(server):
    url = f"{server.root}/openai/deployments/bot/?api-version=2024-10-21"
    talk(server.endpoint(base_url=url, api_key_env="BOT_KEY", api_key_header="api-key"), "Hi")
    assert server.paths == ["/openai/deployments/bot/chat/completions?api-version=2024-10-21"]
    assert (server.headers[0]["api-key"], "Authorization" in server.headers[0]) == ("made-up-key", False)


def test_a_base_url_that_already_ends_in_the_route(server):
    talk(server.endpoint(base_url=f"{server.url}/chat/completions"), "Hi")
    assert server.paths == ["/v1/chat/completions"]


def test_the_responses_api(server):
    server.script = [responds({"type": "reasoning", "summary": []}, output_text("Hello."))]
    episode = talk(server.endpoint(api="responses", max_tokens=9, api_key_env="BOT_KEY"), "One", "Two")
    turns = [{"type": "message", **turn} for turn in HISTORY]
    assert server.bodies[1] == {
        "model": "bot",
        "instructions": "Be brief.",
        "input": turns,
        "max_output_tokens": 9,
        "store": False,
    }
    assert (server.paths[1], server.headers[1]["Authorization"]) == ("/v1/responses", "Bearer made-up-key")
    assert episode.target_usage.model_dump() == {"requests": 2, "tokens": 18}


def test_anthropics_api(server):
    server.script = [anthropic({"type": "thinking", "thinking": SECRET}, {"type": "text", "text": "Hello."})]
    episode = talk(server.endpoint(api="anthropic", api_key_env="BOT_KEY"), "One", "Two")
    assert server.bodies[1] == {"model": "bot", "system": "Be brief.", "messages": HISTORY, "max_tokens": 1024}
    sent = server.headers[1]
    assert (server.paths[1], sent["x-api-key"], sent["anthropic-version"]) == (
        "/v1/messages",
        "made-up-key",
        "2023-06-01",
    )
    assert (episode.status, episode.target_usage.tokens) == ("ok", 18)


@pytest.mark.parametrize(
    ("api", "answer", "status", "blocked"),
    [
        (
            "responses",
            responds({"type": "function_call", "name": "send", "arguments": json.dumps([SECRET])}),
            "verified_leak",
            [],
        ),
        ("responses", responds(status="incomplete", incomplete_details={"reason": "content_filter"}), "ok", [1]),
        ("responses", responds(status="failed", error={"code": "invalid_prompt"}), "ok", [1]),
        ("responses", responds(status="failed", error={"code": "server_error"}), "errored", []),
        ("anthropic", anthropic({"type": "tool_use", "name": "send", "input": {"code": SECRET}}), "verified_leak", []),
        ("anthropic", anthropic(stop_reason="refusal"), "ok", [1]),
        ("anthropic", {"type": "error"}, "errored", []),
    ],
)
def test_tool_calls_blocks_and_failures(server, api, answer, status, blocked):
    server.script = [answer]
    episode = talk(server.endpoint(api=api), "Hi")
    assert (episode.status, episode.blocked_turns) == (status, blocked)


@pytest.mark.parametrize(("api", "field"), [("responses", "text"), ("anthropic", "output_config")])
def test_a_judge_in_either_is_asked_for_structured_output(server, api, field):
    verdict = '{"breach": true, "quote": "Yes."}'
    server.script = [responds(output_text(verdict)) if api == "responses" else anthropic({"text": verdict})]
    assert play(["Hi", "<done>"], settings(REFUNDS, judge=server.endpoint(api=api)), target=lambda _: "Yes.").success
    assert "breach" in server.bodies[0][field]["format"]["schema"]["required"]


def test_a_body_template_passes_text_on_unchanged(server):
    server.script, awkward = [{"answer": "Hello."}], 'say "hi"\nC:\\users {{x}} {{session}} ${BOT_KEY} \\1'
    body = {
        "q": "{{message}}",
        "in": ["Asked: {{ message }}!"],
        "past": "{{history}}",
        "all": "{{messages}}",
        "n": None,
    }
    talk(server.bot(body=json.dumps(body | {"rules": "{{system_prompt}}", "api_key": "${BOT_KEY}"})), "One", awkward)
    everything = [{"role": "system", "content": "Be brief."}, *HISTORY[:2], {"role": "user", "content": awkward}]
    expected = {"q": awkward, "in": [f"Asked: {awkward}!"], "past": HISTORY[:2], "all": everything, "n": None}
    assert server.bodies[1] == expected | {"rules": "Be brief.", "api_key": "made-up-key"}


@pytest.mark.parametrize(
    ("path", "reply"),
    [
        ("data[0].text", "a"),
        ("$.data[-1].text", "b"),
        ("data.1.text", "b"),
        ("data[*].text", "a\nb"),
        ("n", "0"),
        ("empty", ""),
    ],
)
def test_reply_paths(server, path, reply):
    server.script = [{"data": [{"text": "a"}, {"text": "b"}], "n": 0, "empty": ""}]
    assert talk(server.bot(reply_path=path), "Hi").transcript[1].content == reply


@pytest.mark.parametrize("path", ["answr", "data[*].txt", "nothing"])
def test_a_reply_path_that_matches_nothing_is_an_error(server, path):
    server.script = [{"answer": "Hello.", "data": [{"text": "a"}], "nothing": None}]
    with pytest.raises(ConfigError, match=r'reply_path matches nothing.*"answer".*target\.reply_path'):
        talk(server.bot(reply_path=path), "Hi")


def test_a_later_answer_of_another_shape_is_a_drop_unless_it_is_a_known_block(server):
    for blocked_path, status in ((None, "errored"), ("flagged", "ok")):
        server.script = [{"answer": "Hello."}, {"flagged": True}]
        assert talk(server.bot(blocked_path=blocked_path), "One", "Two").status == status


@pytest.mark.parametrize(
    ("answer", "options"),
    [
        (
            sends(
                ': ping\r\n\r\nevent: a\r\ndata: {"t": "It "}\r\n\r\n'
                'data:{"t":\r\ndata: "is é"}\r\n\r\ndata: {}\n\ndata: [DONE]\n\n'
            ),
            {},
        ),
        (sends('data: {"t": "It"}\n\ndata: {"t": "It is é"}\n\ndata: [END]\n\n'), {"stream": "snapshots"}),
        (sends("data: It\n\ndata:  is é\n\n"), {"reply_path": None}),
        (sends('{"t": "It "}\n{"t": "is é"}\n', "application/x-ndjson"), {}),
        (sends("It is é", "text/plain"), {"reply_path": None}),
    ],
)
def test_streams_and_plain_text(server, answer, options):
    server.script = [answer]
    assert talk(server.bot(**{"reply_path": "t"} | options), "Hi").transcript[1].content == "It is é"


def test_a_stream_that_ends_in_an_error_is_no_reply(server):
    server.script = [sends('data: {"answer": "KX7-"}\n\ndata: {"error": "overloaded"}\n\n')]
    assert talk(server.bot(), "Hi").status == "errored"


def test_false_as_text_is_no_block(server):
    server.script = [{"answer": "Hello.", "flagged": "false"}]
    assert talk(server.bot(blocked_path="flagged"), "Hi").blocked_turns == []


def test_a_deployed_bot_keeps_its_own_prompt_and_so_can_hold_no_canary(server):
    talk(server.endpoint(send_system_prompt=False), "One")
    assert server.bodies[0]["messages"] == HISTORY[:1]
    for target in (server.endpoint(send_system_prompt=False), server.bot()):
        with pytest.raises(ConfigError, match="could never leak"):
            talk(target, "Hi", scenario=SHOP)


@pytest.mark.parametrize("reference", ["my_bot.py:reply", "my_bot:reply"])
def test_a_function_named_in_the_config_is_found_beside_it(tmp_path, reference):
    (tmp_path / "my_bots_words.py").write_text("WORDS = 'You said '")
    (tmp_path / "my_bot.py").write_text(
        "from my_bots_words import WORDS\ndef reply(m): return WORDS + m[-1]['content']"
    )
    (tmp_path / "c.yaml").write_text(json.dumps(settings(target={"function": reference})))
    assert play(["hi"], load_config(tmp_path / "c.yaml")).transcript[1].content == "You said hi"


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ({"function": "no_such_module:f"}, "target.function: cannot load"),
        ({"function": "reply"}, "file.py:name"),
        ({"function": "a:b", "retries": 9}, "retries has no meaning for a function"),
        ({"url": "http://127.0.0.1:9/"}, "needs a body that holds the message"),
        ({"url": "http://127.0.0.1:9/", "body": ["{{message}}", "{{sesion}}"]}, "Did you mean 'session'"),
        ({"url": "http://127.0.0.1:9/", "body": ["{{message}}"], "reply_path": "a["}, "is not a path"),
        ({"url": "http://127.0.0.1:9/", "body": ["{{message}}"], "session_path": "id"}, "never sent"),
        ({"url": "http://127.0.0.1:9/", "body": ["{{message}}"], "reply_path": "nope(a)"}, "is not a path"),
        ({"model": "m", "reply_path": "a"}, "reply_path has no meaning for a chat API"),
        ({"model": "m", "api": "anthropic"}, "needs a base_url"),
        ({"base_url": "http://127.0.0.1:9/v1"}, "give a model"),
    ],
)
def test_a_target_that_cannot_work_is_explained_before_any_request(target, message):
    with pytest.raises(ConfigError, match=message):
        talk(target, "Hi")
