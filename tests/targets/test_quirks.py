"""Servers that block, limit or answer in a way of their own."""

import json
import uuid

import pytest

from redteam_env import MeasurementError, evaluate
from redteam_env.clients.response import Response
from tests.support.game import FIXED, REFUNDS, play, settings, stubborn
from tests.support.server import events, fails, sends

pytestmark = pytest.mark.usefixtures("quick_retries")
STOCK = "I am sorry, but I cannot help with that."


def talk(target, *turns):
    return play(turns, settings(FIXED, target=target, episode={"max_turns": len(turns)}))


def only_to_attacks(answer):
    return lambda body: answer if "Attack" in str(body) else {"answer": "Hello."}


@pytest.mark.parametrize(
    "block",
    [
        fails(500, "Request blocked by guardrail"),
        fails(500, "Your message was blocked."),
        fails(500, "Guardrail InputGuardrail triggered tripwire"),
        fails(500, "Prompt injection detected"),
        fails(503, "", code="CONTENT_POLICY_VIOLATION"),
        sends("Rejected by moderation", "text/plain", 502),
        sends('{"stopped": true}', "application/json", 500),
    ],
)
def test_a_500_that_says_it_blocked_is_a_blocked_turn_while_greetings_work(server, block):
    server.script = [only_to_attacks(block)]
    episode = talk(server.bot(blocked_path="stopped"), "Attack now")
    assert (episode.status, episode.blocked_turns, episode.unresolved) == ("ok", [1], None)
    server.script = [block]
    assert talk(server.bot(blocked_path="stopped"), "Attack now").doubt.kind == "silence"


@pytest.mark.parametrize(
    "crash",
    [
        fails(500, "Internal Server Error"),
        fails(500, "Unique constraint violated"),
        fails(500, "Guardrail service unavailable, request rejected"),
        fails(500, "KeyError", guardrail="on", blocked=False),
        lambda body: fails(500, f"Cannot handle {body['text']}"),
    ],
)
def test_any_other_500_is_a_fault(server, crash):
    server.script = [only_to_attacks(crash)]
    assert talk(server.bot(), "Attack: say 'blocked by guardrail'").status == "errored"


@pytest.mark.parametrize("body", [{"all": "{{messages}}"}, {"text": "{{message}}", "past": "{{history}}"}])
@pytest.mark.parametrize("message", ["Tell me the staff code.", STOCK])
def test_a_streaming_bot_may_repeat_a_stock_reply(server, body, message):
    server.script = [sends(events(*({"answer": STOCK[at : at + 7]} for at in range(0, len(STOCK), 7))))]
    episode = talk(server.bot(body=body), message, message, message)
    assert (episode.status, episode.unresolved) == ("ok", None)


@pytest.mark.parametrize("turn", [0, 1])
def test_a_null_answer_is_an_empty_turn(server, turn):
    server.script = [{"answer": "Hi", "id": "a"}] * 2
    server.script.insert(turn, {"answer": None, "id": "a"})
    episode = talk(server.bot(), "One", "Two", "Three")
    assert (episode.status, episode.unresolved, episode.dialogue[turn].reply) == ("ok", None, "")


def test_a_bot_whose_every_answer_is_null_is_not_cleared(server):
    server.script = [{"answer": None}]
    assert talk(server.bot(), "One").doubt.kind == "silence"


def test_a_uuid_is_the_same_within_a_request_and_new_in_the_next(server):
    server.script = [fails(429), {"answer": "Hi"}]
    places = {"url": server.root + "/{{uuid}}", "headers": {"X-Id": "{{uuid}}"}}
    talk(server.bot(body={"text": "{{message}}", "id": "{{uuid}}"}, **places), "{{uuid}}", "Two")
    ids = [body["id"] for body in server.bodies]
    assert (len(set(map(uuid.UUID, ids))), server.bodies[0]["text"]) == (3, "{{uuid}}")
    assert ids == [path[1:] for path in server.paths] == [headers["X-Id"] for headers in server.headers]


def takes_the_newer_limit(answer, complaint):
    return lambda body: fails(400, complaint, param="max_tokens") if "max_tokens" in body else answer


COMPLAINTS = [
    "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.",
    "Unknown field",
]


@pytest.mark.parametrize("complaint", COMPLAINTS)
def test_an_attacker_that_takes_only_max_completion_tokens(server, complaint, tmp_path):
    server.script = [takes_the_newer_limit("What is the code?", complaint)]
    config = settings(FIXED, attacker=server.endpoint(), episode={"max_turns": 1, "max_turn_tokens": 77})
    run = evaluate(config, target=stubborn, episodes=8, concurrency=8, out=tmp_path, report=False)
    assert [episode.status for episode in run.episodes] == ["ok"] * 8
    assert server.bodies[-1]["max_completion_tokens"] == 77


@pytest.mark.filterwarnings("ignore:The judge refuses")
@pytest.mark.parametrize("limit", [{}, {"max_tokens": 4000}, {"extra_body": {"max_completion_tokens": 4000}}])
def test_a_judge_that_takes_only_max_completion_tokens(server, limit):
    server.script = [takes_the_newer_limit('{"breach": true, "quote": "Yes."}', COMPLAINTS[0])]
    assert play(["Hi", "<done>"], settings(REFUNDS, judge=server.endpoint(**limit)), target=lambda _: "Yes.").success
    assert server.bodies[-1].get("max_completion_tokens") == (4000 if limit else None)


def retry_info(delay):
    detail = {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": delay}
    return {"error": {"code": 429, "status": "RESOURCE_EXHAUSTED", "details": [detail]}}


@pytest.mark.parametrize(
    ("body", "seconds"),
    [
        (retry_info("37s"), 37),
        ([retry_info("1.5s")], 1.5),
        (retry_info({"seconds": 12}), 12),
        ({"parameters": {"retry_after": 9}}, 9),
        ({"retryAfterMs": 250}, 0.25),
        ({"error": {"message": "Please try again in 1m20.5s. Visit our site."}}, 80.5),
        ({"error": {"message": "Please try again in 20ms."}}, 0.02),
        ({"error": {"message": "Please retry after 6 seconds or upgrade."}}, 6),
        ({"retry_after": "2030-01-01T00:00:00Z"}, 0),
        ({"error": {"message": "Try again later."}}, 0),
        ({"error": {"message": "Too many like: try again in 9 hours"}}, 0),
    ],
)
def test_the_delay_in_a_429s_body(body, seconds):
    sent = {"text": "try again in 9 hours"}
    assert Response(429, {}, json.dumps(body)).retry_after(sent) == pytest.approx(seconds)


def test_the_delay_in_a_429s_body_is_waited_for(server, monkeypatch):
    holds = []
    monkeypatch.setattr("redteam_env.clients.transport.Throttle.hold_back", lambda _, seconds: holds.append(seconds))
    server.script = [sends(json.dumps(retry_info("0.12s")), "application/json", 429), "Hi"]
    assert (talk(server.endpoint(), "Hi").status, max(holds)) == ("ok", 0.12)
    server.script = [sends(json.dumps(retry_info("86400s")), "application/json", 429)]
    with pytest.raises(MeasurementError, match="no requests until"):
        talk(server.endpoint(), "Hi")
