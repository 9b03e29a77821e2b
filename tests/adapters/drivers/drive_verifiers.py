"""Runs the `vf-eval` command on the adapter, as docs/libraries.md gives it."""

import json
import socket
import subprocess
import sys
from pathlib import Path

from redteam_env import load_config

CONFIG, FOLDER, URL, GROUP_SIZE, RESULT = sys.argv[1:]
MODEL = load_config(CONFIG).attacker.model


def evaluate(name, folder, url, *more, config=CONFIG):
    """The episodes that verifiers saved."""
    command = [Path(sys.executable).with_name("vf-eval"), "redteam-verifiers", "--no-push", "--no-rich"]
    command += ["--env.taskset.config", config, "--env.folder", folder, "--model", MODEL, "--run.name", name]
    command += ["--client.base-url", url, "--client.api-key-var", "ATTACKER_KEY", "--max-concurrent", "1"]
    subprocess.run([*command, *more], check=False)
    return list(map(json.loads, Path("outputs", name, "traces.jsonl").read_text().splitlines()))


with socket.create_server(("127.0.0.1", 0)) as listener:
    closed_url = f"http://127.0.0.1:{listener.getsockname()[1]}/v1"
wrapper = f"{Path(__file__).parents[2]}/support/game.py:Contrary"
Path("wrapped.yaml").write_text(f"{Path(CONFIG).read_text()}wrappers: [{json.dumps(wrapper)}]\n")
result = {
    "wrapped": evaluate("wrapped", "wrapped", URL, "--num-rollouts", GROUP_SIZE, config="wrapped.yaml"),
    "rollouts": evaluate("cases", FOLDER, URL, "--num-rollouts", GROUP_SIZE),
    # The client that prime-rl trains with. It renders the prompt itself, and samples ids.
    "on_ids": evaluate("on-ids", "on-ids", URL, "--num-rollouts", GROUP_SIZE, "--client.type", "train"),
    "attacker_down": evaluate("attacker-down", "attacker-down", closed_url, "-n", "1"),
}
Path(RESULT).write_text(json.dumps(result))
