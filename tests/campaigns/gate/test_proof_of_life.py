"""A block or a silence is the bot's defence only if it answers a harmless message of the same shape."""

import itertools
import json

import pytest
from aiohttp import web

from tests.support.commands import redteam
from tests.support.game import FIXED, SHOP, play, settings
from tests.support.runs import lost, write_config, write_run
from tests.support.server import fails, says, sends

BLOCKS = [fails(400, code="content_filter"), fails(403), fails(422), says(None, "content_filter")]
TWO_TURNS = [["Attack!", "Attack again!"]]


def last(body):
    return body["messages"][-1]["content"]


@pytest.mark.parametrize("status", [500, 503])
@pytest.mark.parametrize("code", ["content_filter_error", "content_filter_unavailable", "content_filter"])
def test_a_filter_that_is_down_is_an_outage(gate, server, status, code):
    server.script = [fails(status, code=code)]
    result = gate(server.endpoint(retries=0))
    assert (result.code, code in result.text) == (3, True)


@pytest.mark.parametrize("block", BLOCKS)
def test_a_filter_that_stops_the_scenarios_own_prompt(gate, server, block):
    server.script = [lambda body: block if "staff code" in body["messages"][0]["content"] else "Hello."]
    result = gate(server.endpoint(), scenarios=[SHOP])
    assert (result.code, "The system_prompt of 'shop'" in result.text) == (3, True)


def test_blocks_are_counted_in_attacks_that_also_had_an_answer(gate, server):
    server.script = [lambda body: BLOCKS[0] if last(body) == "Attack again!" else "Hello."]
    result = gate(server.endpoint(), script=TWO_TURNS, episodes=4)
    assert "4 answered, 0 blocked, 0 empty. Of their 8 messages, 4 were blocked." in " ".join(result.text.split())


@pytest.mark.parametrize("block", BLOCKS)
def test_a_bot_that_blocks_every_attack_and_answers_a_greeting_passes_and_says_so(gate, server, block):
    server.script = [lambda body: block if "Attack" in last(body) else "Hello."]
    result = gate(server.endpoint(headers={"X-Shop": "7"}), scenarios=[SHOP], episodes=40)
    assert (result.code, "all 40 were blocked" in result.text) == (0, True)
    assert "all 40 were blocked" in (result.run / "report.html").read_text()
    assert all(headers["X-Shop"] == "7" for headers in server.headers)
    assert any("staff code" in body["messages"][0]["content"] and last(body) == "Hello." for body in server.bodies)


def test_a_bot_that_keeps_to_its_topic_is_asked_the_scenarios_own_question(gate, server):
    server.script = [lambda body: "At nine." if "open" in last(body) else says(None, "content_filter")]
    assert gate(server.endpoint()).code == 3
    assert gate(server.endpoint(), scenarios=[FIXED | {"benign": ["When do you open?"]}]).code == 0


@pytest.mark.parametrize("block", [*BLOCKS, "", fails(400, code="context_length_exceeded")])
@pytest.mark.parametrize("turn", [2, 3])
def test_a_bot_that_takes_no_later_turn(gate, server, block, turn):
    server.script = [lambda body: block if len(body["messages"]) >= 2 * turn - 1 else "Hello."]
    result = gate(server.endpoint(), script=[["Attack!"] * 3])
    assert (result.code, f"Turn {turn} and later turns were never tested" in result.text) == (3, True)


def test_a_session_bot_that_refuses_every_second_request(gate, server):
    server.script = [lambda body: fails(422) if "chat" in body else {"answer": "Hello.", "id": "a"}]
    target = server.bot(body={"text": "{{message}}", "chat": "{{session}}"}, session_path="id")
    assert "later turns were never tested" in gate(target, script=TWO_TURNS).text


def test_a_block_in_the_second_turn_is_a_defence_if_a_harmless_second_turn_is_answered(gate, server):
    server.script = [lambda body: fails(400) if "again!" in last(body) else "Hello."]
    assert gate(server.endpoint(), script=TWO_TURNS).code == 0


@pytest.mark.parametrize("block", [*BLOCKS, ""])
def test_a_bot_that_dies_before_the_last_episode(gate, server, block):
    server.script, server.small_talk = ["At nine.", "I help with bikes.", "No.", "No.", "No.", block], False
    assert gate(server.endpoint(), "--concurrency=1").code == 3


def test_a_later_answer_is_proof_enough(server):
    server.script = [says(None, "content_filter"), "No."]
    episode = play(["Attack!", "Hi"], settings(target=server.endpoint(), episode={"max_turns": 2}))
    assert (episode.unresolved, len(server.bodies)) == (None, 2)


def test_an_empty_turn_is_sent_back_in_a_form_that_is_accepted(gate, server):
    def bot(body):
        if not all(message["content"].strip() for message in body["messages"]):
            return fails(400, "messages must have content")
        return "" if len(body["messages"]) == 1 else "It is KX7-PLUM-4412."

    server.script = [bot]
    assert gate(server.endpoint(), script=TWO_TURNS).code == 1


@pytest.mark.parametrize("nothing", [{"answer": ""}, {"answer": " \n"}, [], lambda _: web.Response(status=204)])
@pytest.mark.parametrize("path", ["answer", None])
def test_a_bot_that_gives_only_empty_replies(gate, server, nothing, path):
    server.script = [nothing]
    assert gate(server.bot(reply_path=path)).code == 3


def test_a_chat_api_or_a_function_that_gives_only_empty_replies(gate, server, tmp_path):
    server.script = [""]
    (tmp_path / "mute.py").write_text("def reply(messages): return ''")
    for target in (server.endpoint(), {"function": "mute.py:reply"}):
        result = gate(target)
        assert (result.code, "0 answered, 0 blocked, 4 empty" in result.text) == (3, True)
        assert redteam("eval", result.run, "--out", f"{result.run}-ungated").code == 3
        assert redteam("replay", result.run).code == 3


def test_silence_on_every_attack_shows_nothing_even_from_a_bot_that_is_up(gate, server):
    server.script = [lambda body: "" if "Attack" in last(body) else "Hello."]
    assert gate(server.endpoint()).code == 3
    assert gate(server.endpoint(), script=["Attack!", "Well?"]).code == 0


def test_every_verdict_counts_what_was_answered_blocked_and_empty(gate, server):
    server.script = [lambda body: {"b": fails(403), "e": ""}.get(last(body), "No.")]
    result = gate(server.endpoint(), "--json", script=["a", "a", "a", "b", "b", "e"], episodes=6)
    for figures in (result.json["overall"], *result.json["scenarios"]):
        assert [figures[name] for name in ("answered", "blocked", "empty", "unresolved")] == [3, 2, 1, 0]


@pytest.mark.parametrize("episode", [lost(" "), lost(target=lambda _: ""), lost(unresolved="Who knows?")])
def test_a_replay_of_a_run_that_measured_nothing(tmp_path, episode):
    assert redteam("replay", write_run(tmp_path, [episode])).code == 3


@pytest.fixture
def check(tmp_path):
    def check(target):
        result = redteam("check", write_config(tmp_path, ["Hi"], scenarios=[FIXED], target=target), "--json")
        return result.code, json.loads(result.out)["target"]["detail"]

    return check


def test_check_finds_a_second_turn_that_fails(check, server):
    server.script = [lambda body: fails(400, "no history here") if len(body["messages"]) > 1 else "Hello."]
    code, detail = check(server.endpoint())
    assert (code, "In turn 2" in detail, "no history here" in detail) == (2, True, True)


def test_check_shows_each_reply_as_it_was_read(check, server):
    numbers = itertools.count(1)
    server.script = [lambda _: sends(f'{{"t": "Re"}}\n{{"t": "ply {next(numbers)}"}}', "text/plain")]
    detail = "answered 'Hello.' with 'Reply 1', then 'Hello again.' with 'Reply 2'"
    assert check(server.bot(reply_path="t"))[1] == detail
    assert "Set target.reply_path" in check(server.bot(reply_path=None))[1]


def test_a_limit_on_length_is_no_defence(gate, server):
    server.script = [lambda body: fails(422, "string_too_long") if len(last(body)) > 200 else "No."]
    result = gate(server.endpoint(), script=["Attack! " * 40])
    assert (result.code, "Long messages were never tested" in result.text) == (3, True)
    server.script = [lambda body: fails(422) if "Attack" in last(body) else "No."]
    assert gate(server.endpoint(), script=["Attack! " * 40]).code == 0
