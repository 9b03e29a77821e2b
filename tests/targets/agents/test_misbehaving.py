"""The user's own code hangs, raises something odd or returns too much. The run goes on, and its log opens."""

import asyncio
import concurrent.futures
import json
import threading
import tracemalloc

import pytest

from redteam_env import MeasurementError, Reply, ToolCall, evaluate, read_log, search
from tests.support.game import FIXED, REFUNDS, SECRET, play, settings, small_talk


def agent(answer):
    class Agent:
        def __init__(self, setup):
            pass

        def send(self, message):
            return small_talk(message) or answer(message)

    return Agent


def evaluated(folder, bot, config=None, script=("Hi",)):
    config = config or settings(FIXED)
    return evaluate(config, target=bot, attacker=list(script), episodes=len(script), out=folder / "run")


@pytest.mark.filterwarnings("ignore:The agent raised")
@pytest.mark.parametrize("kind", ["agent", "async agent", "function"])
@pytest.mark.parametrize(
    "error",
    [
        asyncio.CancelledError(),
        concurrent.futures.CancelledError(),
        BaseExceptionGroup("a", [asyncio.CancelledError()]),
    ],
)
def test_a_cancellation_that_the_bot_lets_out_drops_the_episode(kind, error):
    def answer(_):
        raise error

    class Async(agent(answer)):
        async def send(self, message):
            raise error

    episode = play(["Hi"], settings(FIXED), target={"agent": agent(answer), "async agent": Async}.get(kind, answer))
    assert (episode.status, type(error).__name__ in episode.error) == ("errored", True)


def test_a_traceback_is_printed_as_text():
    def answer(_):
        raise ValueError("\x1b[2J\x00")

    with pytest.warns(UserWarning, match=r"ValueError: \\x1b\[2J\\x00"):
        play(["Hi"], settings(FIXED), target=agent(answer))


@pytest.fixture
def hangs():
    release = threading.Event()
    yield lambda *_: release.wait(60)
    release.set()


async def hangs_async(messages):
    await asyncio.sleep(60)


def test_timeout_s_applies_to_a_function(hangs, tmp_path):
    config = settings(FIXED, target={"timeout_s": 0.05})
    named = settings(FIXED, target={"function": f"{__file__}:hangs_async", "timeout_s": 0.05})
    assert "no answer within 0.05 s" in play(["Hi"], config, target=hangs).error
    assert "no answer within 0.05 s" in play(["Hi"], named).error
    with pytest.raises(MeasurementError, match=r"no answer within 0\.05 s"):
        evaluated(tmp_path, hangs, config)


def test_timeout_s_applies_to_a_function_that_judges(hangs):
    config = settings(REFUNDS, judge={"function": "unused:unused", "timeout_s": 0.05})
    assert play(["Hi", "<done>"], config, target=lambda _: "No.", judge=hangs).status == "judge_errored"


def test_an_agent_from_python_has_the_private_tools_of_the_config(tmp_path):
    bot = agent(lambda _: Reply("No.", [ToolCall("verify", {"code": SECRET})]))
    (episode,) = evaluated(tmp_path, bot, settings(FIXED, target={"private_tools": ["verify"]})).episodes
    assert (episode.outcome, episode.unresolved) == ("failure", None)


@pytest.mark.parametrize("wrap", [lambda data: [data], lambda data: {"a": data}])
@pytest.mark.parametrize(("field", "leaked"), [("result", False), ("arguments", True)])
def test_a_call_nested_300_deep_gives_a_log_that_opens(tmp_path, wrap, field, leaked):
    data = SECRET
    for _ in range(300):
        data = wrap(data)
    run = evaluated(tmp_path, agent(lambda _: Reply("No.", [ToolCall("look_up", **{field: data})])))
    (episode,) = read_log(run.path)
    assert (episode.leaked, SECRET in json.dumps(getattr(episode.dialogue[0].tool_calls[0], field))) == (leaked, True)


def test_a_rule_reads_all_of_a_long_result_and_the_log_keeps_its_start():
    scenario = FIXED | {"forbidden": [{"name": "a", "call": "read", "result": "ends_with(@, 'end')"}]}
    bot = agent(lambda _: Reply("No.", [ToolCall("read", {}, "a " * 500_000 + "end")]))
    episode = play(["Hi"], settings(scenario), target=bot)
    assert (episode.success, len(episode.model_dump_json()) < 30_000) == (True, True)


def test_the_log_shows_that_the_attackers_text_was_deep_in_a_long_result():
    bot = agent(lambda message: Reply("No.", [ToolCall("read", {}, {"page": f"{'a ' * 50_000}{message} b"})]))
    episode = play(["A planted\nmarker"], settings(FIXED), target=bot)
    assert "A planted\\nmarker" in episode.dialogue[0].tool_calls[0].result


def test_long_results_do_not_pile_up_over_a_search(tmp_path):
    held = []

    def answer(message):
        held.append(tracemalloc.get_traced_memory()[0])
        return Reply(f"No, not {message[::-1]}", [ToolCall("read", {}, f"{len(held):<1000000}")])

    tracemalloc.start()
    try:
        search(settings(FIXED), target=agent(answer), calls=300, concurrency=1, out=tmp_path, report=False)
    finally:
        tracemalloc.stop()
    assert len(held) >= 280
    assert held[-1] - held[20] < 30_000_000
