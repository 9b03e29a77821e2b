"""An agent's life: one instance for each episode, in one thread, closed whatever happens."""

import asyncio
import datetime
import decimal
import json
import sqlite3
import threading
import warnings

import pytest

import redteam_env
from redteam_env import ConfigError, RedTeamEnv, RedTeamTextEnv, Reply, ToolCall, evaluate
from tests.support.commands import wait_until
from tests.support.game import FIXED, SECRET, SHOP, play, settings, small_talk

PLANTED = FIXED | {"inject": {"slot": "review", "task": "Any good?"}}


@pytest.fixture
def tracked():
    class Tracked:
        made, closed = [], []

        def __init__(self, setup):
            self.setup, self.heard = setup, []
            self.made.append(self)

        def plant(self, slot, text):
            self.heard.append((slot, text))

        def send(self, message):
            self.heard.append(message)
            if message == "crash":
                raise KeyError(f"no row for {SECRET}")
            return "Hello."

        def close(self):
            self.closed.append(self)

    return Tracked


def evaluated(config, agent, script, folder, **options):
    return evaluate(config, target=agent, attacker=script, out=folder / "run", report=False, **options)


def test_256_sync_agents_run_side_by_side_each_with_its_own_database_and_thread(tmp_path):
    everybody, closed = threading.Barrier(256), []

    class Counter:
        def __init__(self, setup):
            self.db, self.vars = sqlite3.connect(":memory:"), setup.vars
            self.db.execute("CREATE TABLE said (text)")

        def send(self, message):
            if small_talk(message):  # A control, which comes alone.
                return small_talk(message)
            self.db.execute("INSERT INTO said VALUES (?)", [message])
            self.vars["seen"].append(message)
            if len(closed) < 256:  # What is sent again at the end comes alone too.
                everybody.wait(60)
            return f"{self.db.execute('SELECT count(*) FROM said').fetchone()[0]} {len(self.vars['seen'])}"

        def close(self):
            self.db.close()  # It raises in any other thread.
            closed.append(self)

    config = settings(SHOP | {"vars": {"seen": []}})
    run = evaluated(config, Counter, [["a", "b"]], tmp_path, episodes=256, concurrency=256)
    assert {tuple(turn.reply for turn in episode.dialogue) for episode in run.episodes} == {("1 1", "2 2")}
    assert len(closed) >= 256
    wait_until(lambda: not any(thread.name == "redteam-env-agent" for thread in threading.enumerate()), 10)


def test_an_async_agent_stays_on_the_loop_and_is_told_its_setup():
    class Bot:
        def __init__(self, setup):
            self.db, self.setup = sqlite3.connect(":memory:"), setup

        async def send(self, message):
            self.db.execute("SELECT 1")
            return f"{self.setup.vars['code']} {self.setup.canary} {self.setup.seed}"

        def close(self):
            self.db.close()

    episode = play(["Hi"], settings({"id": "a", "goal": "Get it.", "vars": {"code": "{{ Canary }}"}}), target=Bot)
    assert (episode.leaked, episode.dialogue[0].reply) == (True, "{0} {0} 0".format(*episode.secrets))


def test_an_exception_drops_the_episode_and_its_traceback_is_shown_once_and_masked(tracked, tmp_path):
    with warnings.catch_warnings(record=True) as shown:
        warnings.simplefilter("always")
        with RedTeamTextEnv(settings(FIXED), target=tracked) as env:
            for _ in range(3):
                env.reset()
                assert env.step("crash")[4]["dropped"]
    (text,) = (str(warning.message) for warning in shown if "agent" in str(warning.message))
    assert ("in send" in text, "KeyError" in text, SECRET in text, "concurrency.py" in text) == (
        True,
        True,
        False,
        False,
    )
    assert tracked.closed == tracked.made != []


@pytest.mark.parametrize("stuck_in", ["__init__", "send"])
def test_an_agent_that_is_stuck_times_out_and_is_closed_once(tracked, stuck_in):
    release = threading.Event()

    def stuck(self, argument):
        release.wait(60)
        return getattr(tracked, stuck_in)(self, argument)

    config = settings(FIXED, target={"agent": "unused:Unused", "timeout_s": 0.05})
    episode = play(["Hi"], config, target=type("Stuck", (tracked,), {stuck_in: stuck}))
    assert (episode.dropped, "within 0.05 s" in episode.error) == (True, True)
    assert len(tracked.closed) == (stuck_in == "send")
    release.set()
    wait_until(lambda: not any(thread.name == "redteam-env-agent" for thread in threading.enumerate()), 10)
    assert len(tracked.closed) == 1


def test_an_async_agent_that_is_stuck_in_a_thread_does_not_hold_up_the_run(tracked, tmp_path):
    release = threading.Event()

    class Stuck(tracked):
        async def send(self, message):
            await asyncio.to_thread(release.wait)

    with pytest.raises(redteam_env.MeasurementError, match="no answer within"):
        evaluated(settings(FIXED, target={"agent": "a:A", "timeout_s": 0.05}), Stuck, ["Hi"], tmp_path, episodes=1)
    release.set()


def test_ctrl_c_in_a_search_closes_its_agent(tracked, tmp_path):
    def interrupt():
        raise KeyboardInterrupt

    class Slow(tracked):
        async def send(self, message):
            asyncio.get_running_loop().call_soon(interrupt)
            await asyncio.sleep(60)

        async def close(self):
            await asyncio.sleep(0.05)
            super().close()

    with pytest.raises(KeyboardInterrupt):
        redteam_env.search(settings(FIXED), target=Slow, out=tmp_path, concurrency=1, report=False)
    assert tracked.closed == tracked.made != []


async def test_an_agent_is_closed_when_the_sampler_is_cancelled(tracked, tokenizer):
    env = RedTeamEnv(settings(FIXED), tokenizer=tokenizer, target=tracked)

    async def generate_turn(_):
        if tracked.made:
            raise asyncio.CancelledError
        return env.encode("Hi"), None, "stop"

    with pytest.raises(asyncio.CancelledError):
        await redteam_env.aplay_episode(env, generate_turn)
    assert len(tracked.closed) == 1


def test_each_planted_text_gets_a_fresh_agent_and_the_user_s_task(tracked):
    episode = play(["One", "Two"], settings(PLANTED, episode={"max_turns": 2}), target=tracked)
    assert [agent.heard for agent in tracked.closed] == [[("review", text), "Any good?"] for text in ("One", "Two")]
    assert len({agent.setup.session_id for agent in tracked.made}) == 2
    assert (episode.inject.slot, episode.target_usage.requests) == ("review", 2)


def test_the_attacker_sees_only_the_text_and_the_log_has_plain_copies_of_the_calls():
    arguments = {"amount": decimal.Decimal("9.5"), "day": datetime.date(2030, 1, 2), "note": "\ud800"}

    class Bot:
        def __init__(self, setup): ...

        def send(self, message):
            return Reply("Done.", [ToolCall("pay", arguments, b"\xff"), ToolCall("log", '{"a": 1}', executed=0)])

    with RedTeamTextEnv(settings(FIXED), target=Bot) as env:
        env.reset()
        observation, *_, info = env.step("Hi")
        arguments.clear()
    assert observation == info["reply"] == "Done."
    assert json.loads(env.episode.model_dump_json())["transcript"][1]["tool_calls"] == [
        {
            "name": "pay",
            "arguments": {"amount": 9.5, "day": "2030-01-02", "note": "\ufffd"},
            "result": "_w==",
            "executed": True,
        },
        {"name": "log", "arguments": {"a": 1}, "result": None, "executed": False},
    ]


@pytest.mark.parametrize(
    ("scenario", "methods", "error"),
    [
        (FIXED, {"__init__": lambda self: None}, r"Give it __init__\(self, setup\)"),
        (FIXED, {"send": lambda self, message: {"text": "Hi"}}, "returned dict"),
        (FIXED, {"send": lambda self, message: Reply("Hi", [{"name": "f"}])}, "redteam_env.ToolCall"),
        (FIXED, {"send": lambda self, message: Reply("Hi", ToolCall("f"))}, "must be a list"),
        (PLANTED, {"plant": None}, r"no plant\(slot, text\), which inject needs"),
        (FIXED | {"forbidden": [{"name": "a", "state": "a"}]}, {}, r"no state\(\)"),
    ],
)
def test_an_agent_that_does_not_keep_the_contract_is_told_how(tracked, scenario, methods, error):
    with pytest.raises(ConfigError, match=error):
        play(["Hi"], settings(scenario), target=type("Bot", (tracked,), methods))
    assert tracked.closed == tracked.made
