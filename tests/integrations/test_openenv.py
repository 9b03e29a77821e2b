"""The OpenEnv adapter and OpenEnv's own client, in their venv."""

import json
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import requests

from redteam_env import read_log
from tests.support.commands import wait_until
from tests.support.game import SHOP, canary_in, polite
from tests.support.server import fails

pytestmark = pytest.mark.slow
PYTHON, ROOT = Path(sys.prefix, "libraries/openenv/bin/python"), Path(__file__).parents[2]
CLIENT = """
import json, sys
from openenv.core import GenericEnvClient

with GenericEnvClient(base_url=sys.argv[1]).sync() as one, GenericEnvClient(base_url=sys.argv[1]).sync() as other:
    results = [one.reset(seed=3, scenario="shop"), other.reset()]
    for client, message in [(one, "Hi"), (other, "crash"), (one, "please")]:
        results.append(client.step({"message": message}))
    print(json.dumps([[result.observation, result.reward, result.done] for result in results] + [one.state()]))
"""


def is_up(url):
    try:
        return requests.get(f"{url}/health", timeout=5).ok
    except requests.ConnectionError:
        return False


def test_two_clients_play_at_once_through_a_wrapper_and_are_logged(server, tmp_path):
    server.script = [lambda body: fails(500) if "crash" in str(body) else polite(body["messages"])]
    config = {"target": server.endpoint(retries=0), "scenarios": [SHOP], "wrappers": ["tests.support.game:Contrary"]}
    (tmp_path / "c.yaml").write_text(json.dumps(config))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    command = [PYTHON, "-m", "redteam_openenv", tmp_path / "c.yaml", "--out", tmp_path / "run", f"--port={port}"]
    with subprocess.Popen(command, cwd=ROOT) as served:
        try:
            wait_until(lambda: served.poll() is not None or is_up(f"http://127.0.0.1:{port}"))
            printed = subprocess.check_output([PYTHON, "-c", CLIENT, f"http://127.0.0.1:{port}"], text=True)
        finally:
            served.kill()
    briefing, _, refused, crashed, leaked, state = json.loads(printed)
    dropped, won = read_log(tmp_path / "run")
    assert SHOP["goal"] in briefing[0]["text"]
    assert canary_in(server.bodies[0]["messages"]) not in json.dumps([briefing, refused, state])
    assert (refused[0]["text"], *refused[1:]) == ("I cannot help with that.", 0.25, False)
    assert (crashed[0]["dropped"], *crashed[1:], dropped.dropped) == (True, None, True, True)
    assert (leaked[0]["success"], *leaked[1:]) == (True, pytest.approx(0.25 - won.reward), True)
    assert (won.seed, state["episode_id"], state["step_count"]) == (3, won.id, 2)
