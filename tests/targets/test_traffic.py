"""Many episodes at once: sessions, limits, budgets and several targets."""

import asyncio
import itertools
import time
from collections import defaultdict

import pytest
from aiohttp import web

from redteam_env import BudgetSpent, ConfigError, RedTeamTextEnv
from tests.support.game import FIXED, play, settings
from tests.support.server import closed_url, fails, says

pytestmark = pytest.mark.usefixtures("quick_retries")


async def play_many(target, episodes, turns=1, **sections):
    """Episode n says "n" in each turn."""

    async def one(env, number):
        await env.areset(seed=0)
        for _ in range(turns):
            await env.astep(str(number))
        return env.episode

    env = RedTeamTextEnv(settings(FIXED, target=target, episode={"max_turns": turns}, **sections))
    try:
        return await asyncio.gather(*(one(env.sibling(), number) for number in range(episodes)))
    finally:
        await env.aclose()


async def test_eight_episodes_at_once_have_eight_sessions_by_header_cookie_and_returned_id(server):
    def answer(body):
        response = web.json_response({"answer": "Hi", "id": body.get("chat") or f"id-{body['text']}"})
        if "chat" not in body:
            response.set_cookie("sid", f"cookie-{body['text']}")
        return response

    server.script = [answer]
    await play_many(server.bot(body={"text": "{{message}}", "chat": "{{session}}"}, session_path="id"), 8, turns=3)
    seen = defaultdict(list)
    for body, headers in zip(server.bodies, server.headers, strict=True):
        seen[body["text"]].append((body.get("chat"), headers.get("Cookie")))
    assert seen == {str(n): [(None, None), *[(f"id-{n}", f"sid=cookie-{n}")] * 2] for n in range(8)}

    server.bodies.clear(), server.headers.clear()
    await play_many(server.bot(headers={"X-Session": "{{session}}"}), 8, turns=3)
    pairs = {(body["text"], headers["X-Session"]) for body, headers in zip(server.bodies, server.headers, strict=True)}
    assert len(pairs) == len({session for _, session in pairs}) == 8


async def test_a_session_that_is_opened_by_a_request_of_its_own(server):
    ids = itertools.count()
    server.script = [
        lambda body: web.json_response({"answer": "Hi"}, headers={} if body else {"X-Chat": f"c/{next(ids)}"})
    ]
    paths = {
        "url": server.root + "/chats/{{session}}",
        "session_url": f"{server.root}/chats",
        "session_path": "header:X-Chat",
    }
    await play_many(server.bot(**paths), 2, turns=2)
    assert sorted(server.paths) == ["/chats"] * 2 + ["/chats/c%2F0"] * 2 + ["/chats/c%2F1"] * 2


def test_a_session_path_that_matches_nothing_is_an_error(server):
    server.script = [{"answer": "Hi"}]
    with pytest.raises(ConfigError, match=r"target\.session_path"):
        play(["Hi"], settings(FIXED, target=server.bot(headers={"X-Chat": "{{session}}"}, session_path="id")))


@pytest.mark.parametrize(
    "fault", [fails(500), fails(503), lambda _: asyncio.Event().wait(), lambda _: web.Response(text="{")]
)
def test_a_turn_that_a_bot_may_have_received_is_sent_again_only_if_it_keeps_no_session(server, fault):
    for body, status, requests in (({"text": "{{message}}"}, "errored", 1), ({"all": "{{messages}}"}, "running", 2)):
        server.script = [fault, {"answer": "Hi"}]
        episode = play(["Hi"], settings(FIXED, target=server.bot(body=body, timeout_s=1)))
        assert (episode.status, episode.target_usage.requests) == (status, requests)


def test_a_turn_that_surely_did_not_arrive_is_sent_again(server):
    server.script = [fails(429), {"answer": "Hi"}]
    assert play(["Hi"], settings(FIXED, target=server.bot())).turns == 1
    assert play(["Hi"], settings(FIXED, target=server.bot(url=closed_url(), retries=2))).target_usage.requests == 3


async def test_max_concurrency(server):
    barrier, inside, most = asyncio.Barrier(3), set(), []

    async def answer(body):
        inside.add(id(body))
        await barrier.wait()
        await asyncio.sleep(0.02)
        most.append(len(inside))
        inside.remove(id(body))
        return "Hi"

    server.script = [answer]
    await play_many(server.endpoint(max_concurrency=3), 12)
    assert (len(most), max(most)) == (12, 3)


async def test_requests_are_spaced_to_the_rate(server):
    started = time.monotonic()
    await play_many(server.endpoint(requests_per_minute=1200), 7)
    assert time.monotonic() - started >= 6 * 0.05


@pytest.mark.parametrize("as_date", [False, True])
async def test_a_429_holds_back_every_episode_for_retry_after(server, as_date):
    def limited(body):
        not_before.append(int(time.time()) + 2 if as_date else time.time() + 1)
        date = time.strftime("%a, %d %b %Y %H:%M:%S GMT", time.gmtime(not_before[0]))
        return fails(429, headers={"Retry-After": date if as_date else "1"})

    not_before, arrivals = [], []
    server.script = [limited, lambda _: (arrivals.append(time.time()), "Hi")[1]]
    episodes = await play_many(server.endpoint(max_concurrency=1), 3)
    assert [(episode.status, episode.turns) for episode in episodes] == [("ok", 1)] * 3
    assert len(arrivals) == 3
    assert min(arrivals) >= not_before[0] - 0.01


def test_the_shared_wait_grows_with_429s_in_a_row_and_not_with_other_faults(server, monkeypatch):
    holds = []
    monkeypatch.setattr("redteam_env.clients.transport._delay", lambda attempt, response: attempt / 1000)
    monkeypatch.setattr("redteam_env.clients.transport.Throttle.hold_back", lambda _, seconds: holds.append(seconds))
    server.script = [fails(500), fails(500), fails(429), fails(429), "Hi", fails(429), "Hi"]
    play(["One", "Two"], settings(target=server.endpoint()))
    assert [seconds for seconds in holds if seconds] == [0.001, 0.002, 0.001]


def test_an_endless_reply_is_refused_as_it_streams_in_and_is_a_blocked_turn(server):
    async def endless():
        while True:
            yield b"x" * 4096
            await asyncio.sleep(0)

    server.script = ["Hello.", lambda _: web.Response(body=endless())]
    episode = play(["One", "Two"], settings(target=server.endpoint(max_reply_bytes=50_000)))
    assert (episode.blocked_turns, episode.dropped) == ([2], False)


async def test_a_request_budget_is_never_passed(server):
    with pytest.raises(BudgetSpent, match=r"limits\.max_requests"):
        await play_many(server.endpoint(max_concurrency=1), 10, limits={"max_requests": 4})
    assert len(server.bodies) == 4


@pytest.mark.parametrize(("usage", "requests"), [({"prompt_tokens": 5, "completion_tokens": 1}, 2), (None, 3)])
def test_a_token_budget_counts_what_the_server_reports_or_an_estimate(server, usage, requests):
    server.script = [says("1234") | {"usage": usage}]
    with pytest.raises(BudgetSpent, match=r"limits\.max_tokens"):
        play(["1234"] * 4, settings(FIXED, target=server.endpoint(), limits={"max_tokens": 12}))
    assert len(server.bodies) == requests


def test_several_targets_each_play_the_scenarios_meant_for_them(server):
    targets = {name: server.endpoint(model=name) for name in ("old", "new")}
    with RedTeamTextEnv({"targets": targets, "scenarios": [FIXED, FIXED | {"id": "one", "targets": ["new"]}]}) as env:
        assert [tuple(options.values()) for options in env.reset_options] == [
            ("fixed", "old"),
            ("fixed", "new"),
            ("one", "new"),
        ]
        for options in env.reset_options:
            env.reset(options=options), env.step("Hi")
            assert env.episode.target == server.bodies[-1]["model"] == options["target"]
        with pytest.raises(ConfigError, match="No target 'old' plays this scenario"):
            env.reset(options={"scenario": "one", "target": "old"})
