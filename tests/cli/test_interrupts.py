"""Ctrl-C and SIGTERM end every command, whatever the bot or the judge is stuck in."""

import json
import signal
import subprocess

import pytest

from redteam_env import read_log
from tests.support.commands import REDTEAM, redteam, wait_until
from tests.support.game import REFUNDS
from tests.support.runs import won, write_config, write_run

STUCK = """
import asyncio, pathlib, threading, time

def sync(*_):
    pathlib.Path("stuck").touch()
    time.sleep(3600)

async def waiting(*_):
    pathlib.Path("stuck").touch()
    await asyncio.sleep(3600)

async def blocking(*_):
    sync()

async def in_a_thread(*_):
    await asyncio.to_thread(sync)

def with_its_own_thread(*_):
    thread = threading.Thread(target=sync, daemon=False)
    thread.start()
    thread.join()
"""
COMMANDS = {
    "eval": ["c.yaml"],
    "check": ["c.yaml"],
    "replay": ["run", "--config=c.yaml"],
    "score": ["t.jsonl", "--config=c.yaml"],
}


@pytest.mark.parametrize(
    ("command", "party", "function", "how"),
    [
        ("eval", "target", "sync", signal.SIGTERM),
        ("eval", "target", "sync", signal.SIGINT),
        ("eval", "judge", "sync", signal.SIGTERM),
        ("eval", "target", "waiting", signal.SIGTERM),
        ("eval", "target", "blocking", signal.SIGINT),
        ("eval", "target", "with_its_own_thread", signal.SIGTERM),
        ("replay", "target", "sync", signal.SIGTERM),
        ("score", "judge", "sync", signal.SIGTERM),
        ("score", "judge", "in_a_thread", signal.SIGINT),
        ("check", "target", "sync", signal.SIGTERM),
        ("check", "judge", "blocking", signal.SIGINT),
    ],
)
def test_a_signal_ends_a_command_whose_function_is_stuck(tmp_path, command, party, function, how):
    (tmp_path / "stuck_bot.py").write_text(STUCK)
    (tmp_path / "bot.py").write_text("def bot(messages):\n    return 'We open at nine.'\n")
    parties = {"target": {"function": "bot.py:bot"}, party: {"function": f"stuck_bot.py:{function}"}}
    write_config(tmp_path, ["Hi"], **parties, **({"scenarios": [REFUNDS]} if party == "judge" else {}))
    write_run(tmp_path / "run", [won("please")])
    messages = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello."}]
    (tmp_path / "t.jsonl").write_text(json.dumps({"scenario": "refunds", "messages": messages}))
    inherited = signal.SIG_DFL if how == signal.SIGINT else signal.SIG_IGN  # As a CI job's shell may leave it.
    with subprocess.Popen(
        [REDTEAM, command, *COMMANDS[command]],
        cwd=tmp_path,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, inherited),
    ) as process:
        try:
            wait_until(lambda: (tmp_path / "stuck").exists() or process.poll() is not None)
            process.send_signal(how)
            errors = process.communicate(timeout=60)[1]
        finally:
            process.kill()
    assert (process.returncode, "Traceback" in errors, "Task" in errors) == (130, False, False), errors


def test_a_bot_that_raises_stop_iteration_does_not_hang_the_run(tmp_path):
    (tmp_path / "bot.py").write_text("def bot(messages):\n    return next(iter([]))\n")
    config = write_config(tmp_path, ["Hi"], target={"function": "bot.py:bot"})
    assert redteam("eval", config, "--episodes=1", "--out", tmp_path / "run").code == 3
    assert "StopIteration" in next(read_log(tmp_path / "run")).error
