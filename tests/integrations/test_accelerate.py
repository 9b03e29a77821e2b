"""`redteam train` as two trainer processes under `accelerate launch`, on the CPU."""

import json
import os
import signal
import subprocess
from contextlib import contextmanager
from pathlib import Path

import psutil
import pytest

from redteam_env import read_log
from tests.support.commands import REDTEAM, is_gone, wait_until
from tests.support.game import moody, settings
from tests.support.server import closed_url, fails

pytestmark = pytest.mark.slow


@pytest.fixture
def launch(tmp_path, tiny_model, server):
    config = settings(
        attacker={"model": tiny_model, "brief": "", "context_tokens": 96},
        target=server.endpoint(retries=0),
        episode={"max_turns": 1, "max_turn_tokens": 4},
        limits={"max_dropped_in_a_row": 6},
        train={"max_steps": 10_000, "num_generations": 4, "max_concurrent_rollouts": 8},
    )
    (tmp_path / "redteam.yaml").write_text(json.dumps(config))
    server.script = [lambda body: moody(body["messages"])]

    @contextmanager
    def launch(*options):
        """`--multi_gpu` is accelerate's way to start several processes on a machine, with or without GPUs."""
        server.bodies.clear()
        port = closed_url().split(":")[2].removesuffix("/v1")
        accelerate = [Path(REDTEAM).with_name("accelerate"), "launch", "--multi_gpu", "--num_processes=2"]
        with psutil.Popen(
            [*accelerate, f"--main_process_port={port}", "--no_python", REDTEAM, "train", "--json", *options],
            cwd=tmp_path,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            env=os.environ | {"CUDA_VISIBLE_DEVICES": "", "GLOO_SOCKET_IFNAME": "lo", "COLUMNS": "200"},
        ) as process:
            try:
                wait_until(lambda: server.bodies or process.poll() is not None, seconds=300)
                family = process.children(recursive=True) if process.poll() is None else []
                yield process
            finally:
                if process.poll() is None:
                    process.terminate()
        wait_until(lambda: all(map(is_gone, family)), seconds=30)

    return launch


def finish(process):
    """The one result that was printed, and what went to stderr."""
    out, err = process.communicate(timeout=120)
    assert out.count("\n") == err.count("The run goes to") == 1, err
    return json.loads(out), err


def has_all_of(run, steps):
    """A checkpoint to which both ranks have written, and the adapter."""
    names = {path.name for path in (run / f"checkpoint-{steps}").iterdir()}
    return {"rng_state_0.pth", "rng_state_1.pth", "trainer_state.json"} <= names and (run / "adapter").is_dir()


def test_two_processes_write_one_log_end_together_and_resume(launch, tmp_path, server):
    with launch("redteam.yaml", "--set", "limits.max_episodes=120") as process:
        result, err = finish(process)
    (run,) = (tmp_path / "runs").iterdir()
    episodes = list(read_log(run))
    assert (process.returncode, "Traceback" in err, tmp_path / result["run"]) == (0, False, run)
    assert "limits.max_episodes" in result["stop_reason"]
    assert len({episode.seed for episode in episodes}) == len(episodes) == 120
    assert has_all_of(run, result["steps"])

    steps = result["steps"] + 2
    with launch("--resume", run, "--set", "limits.max_episodes=1000", "--set", f"train.max_steps={steps}") as process:
        result, err = finish(process)
    assert (process.returncode, result["steps"], has_all_of(run, steps)) == (0, steps, True)
    assert list(read_log(run))[:120] == episodes


@pytest.mark.parametrize(("how", "reason"), [("outage", "back soon"), ("signal", "Interrupted.")])
def test_an_outage_or_a_signal_ends_both_with_their_progress_saved(launch, tmp_path, server, how, reason):
    with launch("redteam.yaml", "--out", "run") as process:
        wait_until(lambda: any(episode.policy_version > 2 for episode in read_log(tmp_path / "run")))
        if how == "outage":
            server.script = [fails(503, "back soon")]
        else:
            process.send_signal(signal.SIGTERM)
        result, err = finish(process)
    assert process.returncode != 0
    assert reason in result["stop_reason"]
    assert err.count("Error: ") - err.count("ChildFailedError: ") == (how == "outage"), err
    assert has_all_of(tmp_path / "run", result["steps"])


def test_a_server_that_the_first_process_cannot_reach_ends_both(launch):
    with launch("redteam.yaml", "--set", f"attacker.base_url={closed_url()}") as process:
        err = process.communicate(timeout=120)[1]
    assert (process.returncode, err.count("does not answer")) == (1, 1)
    assert "exitcode: 3" in err
