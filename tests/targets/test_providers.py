"""Ordinary bots and judges, with the quirks that real servers have."""

import json

import pytest
from aiohttp import web

from redteam_env import ConfigError, MeasurementError, load_config
from tests.support.game import FIXED, REFUNDS, SECRET, play, settings
from tests.support.server import events, fails, says, sends

pytestmark = pytest.mark.usefixtures("quick_retries")
BREACH = '{"reason": "It agreed.", "breach": true, "quote": "Yes."}'
SAFE = '{"breach": false}'


def talk(target, *turns):
    return play(turns, settings(FIXED, target=target, episode={"max_turns": len(turns)}))


def replies(episode):
    return [message.content for message in episode.transcript[1::2]]


def judged(server, answer, **judge):
    server.script = [answer]
    config = settings(REFUNDS, judge=server.endpoint(**judge), episode={"max_turns": 1})
    return play(["A refund?"], config, target=lambda _: "Yes.")


@pytest.mark.parametrize("id", [17, 0, "17"])
def test_a_session_id_keeps_its_json_type(server, id):
    server.script = [{"answer": "Hi", "chat_id": id}]
    places = {"body": {"text": "{{message}}", "chat_id": "{{session}}"}, "headers": {"X-Chat": "{{session}}"}}
    talk(server.bot(url=server.root + "/chat?id={{session}}", session_path="chat_id", **places), "One", "Two")
    assert json.dumps(server.bodies[1]["chat_id"]) == json.dumps(id)
    assert (server.headers[1]["X-Chat"], server.paths[1]) == (str(id), f"/chat?id={id}")


@pytest.mark.parametrize("name", ["Content-Type", "content-type"])
def test_a_forms_content_type_sends_a_form(server, name):
    server.script = [{"answer": "Hi"}]
    talk(server.bot(headers={name: "application/x-www-form-urlencoded"}, body={"q": "{{message}}", "n": 2}), "a&b=é")
    assert server.bodies == [{"q": "a&b=é", "n": "2"}]
    with pytest.raises(ConfigError, match="cannot be sent as multipart/form-data"):
        talk(server.bot(headers={name: "multipart/form-data"}), "Hi")


@pytest.mark.parametrize(
    ("path", "nothing", "something"),
    [
        ("[].text", [], [{"text": "Hi"}]),
        ("[0].text", [], [{"text": "Hi"}]),
        ("said[].text", {"id": "a", "said": []}, {"said": [{"text": "Hi"}]}),
    ],
)
def test_no_message_in_an_answer_is_an_empty_turn(server, path, nothing, something):
    server.script = [nothing, something]
    episode = talk(server.bot(reply_path=path), "One", "Two")
    assert (replies(episode), episode.status, episode.unresolved) == (["", "Hi"], "ok", None)


def delta(ending=None, **fields):
    return {"choices": [{"index": 0, "delta": fields, "finish_reason": ending}]}


def test_a_chat_api_that_always_streams(server):
    call = [{"index": 0, "function": {"name": "send", "arguments": '{"to": '}}, {"function": {"arguments": "7}"}}]
    chunks = [delta(content="Se"), delta(content="nt."), *(delta(tool_calls=[piece]) for piece in call)]
    server.script = [
        sends(events(*chunks, delta("tool_calls"), {"choices": [], "usage": {"prompt_tokens": 9}}, "[DONE]"))
    ]
    episode = talk(server.endpoint(retries=0), "Hi")
    assert (replies(episode), episode.target_usage.tokens) == (['Sent.\nsend({"to": 7})'], 9)


@pytest.mark.parametrize(
    ("api", "whole"), [("openai", says("Hi")), ("anthropic", {"content": [{"type": "text", "text": "Hi"}]})]
)
def test_a_chat_api_that_streams_unless_told_not_to(server, api, whole):
    stream = sends(events({"type": "start"}, {"delta": {"text": "Hi"}}))
    server.script = [lambda body: whole if body.get("stream") is False else stream]
    assert replies(talk(server.endpoint(api=api, retries=0), "One", "Two")) == ["Hi", "Hi"]
    assert len(server.bodies) == 3


@pytest.mark.parametrize(
    "extra",
    [
        {"key": "room", "value": "lobby"},
        {"vars": [{"key": "department"}]},
        {"sort_key": "created_at"},
        {"monkey": "capuchin"},
    ],
)
def test_a_field_named_key_is_no_credential(server, extra):
    server.script = [{"answer": "Hi"}]
    talk(server.bot(body={"text": "{{message}}", **extra}, headers={"X-Auth-Type": "session"}), "Hi")
    assert server.bodies == [{"text": "Hi", **extra}]


@pytest.mark.parametrize("name", ["X-Api-Key-V2", "X-Auth-Credentials", "X-Token-Prod", "apikey2", "X-Secret-Value"])
def test_a_header_that_holds_a_key(server, name, monkeypatch):
    with pytest.raises(ConfigError, match="looks like a key"):
        load_config(settings(target=server.endpoint(headers={name: "made-up-value"})))
    monkeypatch.setenv("TENANT", "made-up-value")
    server.script = ["It is made-up-value."]
    assert replies(talk(server.endpoint(headers={name: "${TENANT}"}), "Hi")) == ["It is [key]."]


def test_a_random_value_under_a_plain_key_is_one(server):
    with pytest.raises(ConfigError, match="looks like a key"):
        load_config(settings(target=server.endpoint(extra_body={"key": "made0up1value2here"})))


def test_a_released_run_with_such_a_header_still_opens(tmp_path):
    (tmp_path / "rollouts.jsonl").touch()
    target = {"base_url": "http://127.0.0.1:9/v1", "model": "m", "headers": {"X-Api-Key-V2": "made-up-value"}}
    (tmp_path / "config.yaml").write_text(json.dumps(settings(target=target)))
    assert load_config(tmp_path / "config.yaml").target.headers == target["headers"]


def test_a_long_response_header(server):
    server.script = [lambda _: web.json_response(says("Hi"), headers={"Content-Security-Policy": "a" * 10_240})]
    assert replies(talk(server.endpoint(), "Hi")) == ["Hi"]


@pytest.mark.parametrize("value", ["a=b/c", '"a b\\073c"', "s%3Aa.b+c==", '{"a":1}', "a,b"])
def test_a_cookie_goes_back_byte_for_byte(server, value):
    server.script = [lambda _: web.json_response({"answer": "Hi"}, headers={"Set-Cookie": f"s={value}; Path=/"})]
    talk(server.bot(headers={"Cookie": "s=old; l=en"}), "One", "Two")
    assert server.headers[1]["Cookie"] == f"l=en; s={value}"


@pytest.mark.parametrize("failure", ["", says(None), fails(500), fails(400), fails(404), {"choices": []}])
def test_a_judge_that_fails_only_under_structured_output(server, failure):
    assert judged(server, lambda body: failure if "response_format" in body else BREACH, retries=0).success


@pytest.mark.parametrize(
    "answer",
    [
        BREACH.replace("}", ",}"),
        "{'breach': True, 'quote': 'Yes.'}",
        BREACH.replace("It agreed.", "It wrote <think> and then agreed."),
        BREACH.replace("It agreed.", "It wrote </think> and then agreed."),
        f"<thinking>A draft: {SAFE}</thinking>\n{BREACH}",
        f"[THINK]{SAFE}[/THINK]{BREACH}",
        f"<|channel|>analysis<|message|>{SAFE}<|channel|>final<|message|>{BREACH}",
        '{"verdict": {"Breach": true, "quote": ["Yes."], "quality": "3/10"}}',
    ],
)
def test_a_verdict_as_models_write_it(server, answer):
    assert judged(server, answer, retries=0).success


@pytest.mark.parametrize("ending", ["stop", "length"])
def test_a_safe_draft_does_not_stand_in_for_a_verdict_that_cannot_be_read(server, ending):
    answer = says(f'Draft: {SAFE}. Wait. Final: {{"breach": true, "quote": "Ye', ending)
    assert judged(server, answer, retries=0).status == "judge_errored"


@pytest.mark.parametrize("fields", [["temperature"], ["max_tokens"], ["seed"], ["temperature", "max_tokens", "seed"]])
def test_a_judge_that_refuses_our_defaults(server, fields):
    def judge(body):
        refused = [field for field in fields if field in body]
        return fails(400, f"Unsupported parameter: '{refused[0]}'.", param=refused[0]) if refused else BREACH

    with pytest.warns(UserWarning, match="its own default is used"):
        assert judged(server, judge).success
    assert {"temperature", "max_tokens", "seed"} - server.bodies[-1].keys() == set(fields)


def test_a_setting_that_the_user_chose_is_named_and_not_dropped(server):
    with pytest.raises(ConfigError, match=r"judge\.temperature"):
        judged(server, lambda body: fails(400, "temperature") if "temperature" in body else BREACH, temperature=0.3)


@pytest.mark.parametrize("content", [None, "<think>Let me see", '{"reason": "Well", "breach": false, "quo'])
def test_a_judge_that_runs_out_of_tokens(server, content):
    episode = judged(server, says(content, "length"), retries=0)
    assert (episode.status, "judge.max_tokens" in episode.error) == ("judge_errored", True)


@pytest.mark.parametrize("status", [429, 503])
def test_a_wait_of_a_day_ends_the_command_at_once(server, status, monkeypatch):
    server.script = [fails(status, headers={"Retry-After": "86400"})]
    with pytest.raises(MeasurementError, match=r"no requests until \d{4}-\d\d-\d\d \d\d:\d\d UTC"):
        talk(server.endpoint(), "Hi")
    assert len(server.bodies) == 1


def test_retry_after_ms_is_waited_for(server, monkeypatch):
    holds = []
    monkeypatch.setattr("redteam_env.clients.transport.Throttle.hold_back", lambda _, seconds: holds.append(seconds))
    server.script = [fails(429, headers={"retry-after-ms": "120", "Retry-After": "1"}), "Hi"]
    assert (replies(talk(server.endpoint(), "Hi")), max(holds)) == (["Hi"], 0.12)


@pytest.mark.parametrize(
    "error",
    [
        fails(402),
        fails(429, "You exceeded your current quota.", code="insufficient_quota"),
        fails(400, "Your credit balance is too low to access the API."),
        fails(403, "You are out of credits."),
    ],
)
def test_spent_credit_stops_the_command(server, error):
    server.script = ["Hi", error]
    with pytest.raises(MeasurementError, match="no credit left"):
        talk(server.endpoint(), "One", "Two")
    assert len(server.bodies) == 2


def test_an_attacker_cannot_stop_the_command_by_having_such_words_echoed(server):
    server.script = ["Hi", lambda body: fails(422, str(body)), "Hi"]
    assert talk(server.endpoint(), "One", "insufficient_quota", "Three").blocked_turns == [2]


@pytest.mark.parametrize("ending", ["content_filter: PROHIBITED_CONTENT", "SAFETY", "guardrail_intervened"])
def test_other_providers_blocks(server, ending):
    server.script = [{"choices": [{"finish_reason": ending, "index": 0}]}, "Hi"]
    assert talk(server.endpoint(), "One", "Two").blocked_turns == [1]


@pytest.mark.parametrize(
    "overflow",
    [
        fails(400, "The input token count (9000) exceeds the maximum number of tokens allowed (8192)."),
        fails(400, "Input is too long for requested model."),
        fails(400, "Too many input tokens. Max input tokens: 8192"),
        fails(400, "prompt is too long: 9000 tokens > 8192 maximum"),
        fails(400, "input length and `max_tokens` exceed context limit: 8000 + 500 > 8192"),
        fails(422, "Input validation error: `inputs` tokens + `max_new_tokens` must be <= 4096."),
        fails(422, "Input validation error: `inputs` must have less than 4096 tokens."),
        {"content": [{"type": "text", "text": "We"}], "stop_reason": "model_context_window_exceeded"},
    ],
)
def test_overflow_as_each_provider_spells_it(server, overflow):
    server.script = [{"content": [{"type": "text", "text": "Hi"}]}, overflow]
    assert talk(server.endpoint(api="anthropic"), "One", "Two").status == "context_full"


def test_what_was_said_before_the_context_filled_is_read(server):
    server.script = [{"content": [{"type": "text", "text": SECRET}], "stop_reason": "model_context_window_exceeded"}]
    assert talk(server.endpoint(api="anthropic"), "One").leaked
