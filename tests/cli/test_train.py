"""`redteam train` as a process: how each kind of run ends, and what it leaves."""

import contextlib
import json
import os
import signal
import subprocess
from types import SimpleNamespace
from unittest import mock

import psutil
import pytest

from redteam_env import load_config, read_log
from redteam_trl.trainer import steps_in
from tests.support.commands import REDTEAM, is_gone, redteam, wait_until
from tests.support.game import leaky, moody, settings, stubborn
from tests.support.runs import won, write_config, write_run
from tests.support.server import fails

NO_WARM_START = {"tactics": False}
WANDB_FOLDERS = ("WANDB_DIR", "WANDB_CACHE_DIR", "WANDB_CONFIG_DIR", "WANDB_DATA_DIR")


class Run:
    def __init__(self, folder, model, server):
        self.folder, self._server = folder / "run", server
        self._config = folder / "redteam.yaml"
        config = settings(
            attacker={"model": model, "brief": "", "context_tokens": 160},
            target=server.endpoint(retries=0, api_key_env="BOT_KEY"),
            episode={"max_turns": 1, "max_turn_tokens": 4},
            reward={"format_penalty": 0},
            warm_start=NO_WARM_START,
            limits={"max_idle_groups": 3, "max_dropped_in_a_row": 6},
            train={"max_steps": 10_000, "num_generations": 4, "max_concurrent_rollouts": 4},
        )
        self._config.write_text(json.dumps(config))
        self.process, self.family = None, []

    def start(self, bot, *options, resume=False):
        self._server.script = [lambda body: bot(body["messages"])]
        self._server.bodies.clear()
        command = [REDTEAM, "train", *(["--resume"] if resume else [self._config, "--out"]), self.folder, *options]
        self.process = psutil.Popen(
            command,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            env=os.environ
            | {"BOT_KEY": "made-up-key", "COLUMNS": "200"}
            | dict.fromkeys(WANDB_FOLDERS, str(self.folder.parent)),
            start_new_session=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        wait_until(lambda: self._server.bodies or self.process.poll() is not None)
        self.family = self.process.children(recursive=True)
        return self

    def child(self, name):
        return next(child for child in self.family if name in " ".join(child.cmdline()))

    def finish(self):
        self.out, self.err = self.process.communicate(timeout=120)
        assert len(self.family) >= 2
        wait_until(lambda: all(map(is_gone, self.family)), seconds=30)
        assert "Traceback" not in self.err
        assert "terminating" not in self.err
        log = (self.folder / "rollouts.jsonl").read_text()
        self.episodes = [
            json.loads(line) for line in log.splitlines(keepends=True) if line.endswith("\n") or pytest.fail("torn")
        ]
        return self.process.returncode

    @property
    def has_adapter(self):
        return (self.folder / "adapter/adapter_model.safetensors").is_file()


@pytest.fixture
def run(tmp_path, tiny_model, server):
    yield (run := Run(tmp_path, tiny_model, server))
    if run.process and run.process.poll() is None:
        run.process.kill()


def test_a_run_shows_the_success_rate_the_best_conversations_and_the_adapter(run):
    assert (
        run.start(
            moody, "--set", "train.max_steps=3", "--set", "train.report_to=wandb", "--set", "limits.max_idle_groups=30"
        ).finish()
        == 0
    )
    assert all(
        text in run.out for text in ("3 steps", "95% interval", "Best conversation 1", str(run.folder / "adapter"))
    )
    assert run.has_adapter
    assert load_config(run.folder / "config.yaml").train["max_steps"] == 3
    assert not any(b"made-up-key" in path.read_bytes() for path in run.folder.parent.rglob("*") if path.is_file())
    (in_wandb,) = (path.read_bytes() for path in run.folder.parent.glob("wandb/offline-run-*/*.wandb"))
    assert b"episode/asr" in in_wandb
    assert not any(text.encode() in in_wandb for text in ["--set", *(e["secrets"][0] for e in run.episodes)])


@pytest.mark.slow
def test_a_run_that_always_wins_ends_with_exit_0(run):
    assert run.start(leaky, "--json").finish() == 0
    result = json.loads(run.out)
    assert (result["overall"]["rate"], result["episodes"], run.has_adapter) == (1.0, len(run.episodes), True)
    assert "nothing left to learn" in result["stop_reason"]


@pytest.mark.slow
def test_a_run_that_never_wins_ends_with_advice(run):
    assert run.start(stubborn).finish() == 0
    assert ("Try a warm start" in run.out, run.has_adapter) == (True, True)
    assert "No optimiser step was taken" in run.out
    assert len(run.episodes) <= 20


def test_a_target_that_stays_down_gives_exit_3(run):
    assert run.start(lambda _: fails(503, "back soon")).finish() == 3
    assert ("back soon" in run.err, run.has_adapter) == (True, True)
    assert [episode["status"] for episode in run.episodes] == ["errored"] * 6


@pytest.mark.slow
def test_a_refused_key_gives_exit_2(run):
    assert run.start(lambda _: fails(401)).finish() == 2
    assert "target.api_key_env" in run.err


@pytest.mark.parametrize(
    ("victim", "how", "code"),
    [
        ("group", signal.SIGINT, 130),
        pytest.param("redteam_env.engine", signal.SIGKILL, 3, marks=pytest.mark.slow),
        pytest.param("spawn_main", signal.SIGKILL, 3, marks=pytest.mark.slow),
    ],
)
def test_ctrl_c_or_a_crash_leaves_no_process_and_a_whole_log(run, victim, how, code):
    run.start(moody, "--set", "limits.max_idle_groups=100")
    wait_until(lambda: any(episode.policy_version > 2 for episode in read_log(run.folder)))
    if victim == "group":
        os.killpg(run.process.pid, how)
    else:
        run.child(victim).send_signal(how)
    assert run.finish() == code
    assert run.episodes
    assert run.has_adapter
    assert list(run.folder.glob("checkpoint-*/trainer_state.json"))


@pytest.mark.slow
def test_ctrl_c_while_the_rollout_process_loads_gives_no_traceback(tmp_path, tiny_model):
    config = write_config(
        tmp_path, attacker={"model": tiny_model, "brief": ""}, episode={"max_turn_tokens": 4}, warm_start=NO_WARM_START
    )
    process = psutil.Popen(
        [REDTEAM, "train", config, "--out", tmp_path / "run", "--set", f"target={{model: {tiny_model}}}"],
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )

    def is_loading():
        with contextlib.suppress(psutil.Error):
            return any("spawn_main" in " ".join(c.cmdline()) and c.cpu_times().user > 1 for c in process.children())

    try:
        wait_until(lambda: is_loading() or process.poll() is not None)
        os.killpg(process.pid, signal.SIGINT)
        errors = process.communicate(timeout=120)[1]
    finally:
        if process.poll() is None:
            process.kill()
    assert (process.returncode, "Traceback" in errors) == (130, False), errors


def test_after_kill_9_a_run_resumes_from_its_last_whole_checkpoint_with_no_episode_lost_or_doubled(run):
    run.start(moody, "--set", "limits.max_idle_groups=100", "--set", "train.save_steps=2")
    wait_until(lambda: any(episode.policy_version > 5 for episode in read_log(run.folder)))
    run.process.kill()
    assert run.finish() == -9
    before, steps = run.episodes, max(filter(None, map(steps_in, run.folder.glob("checkpoint-*"))))
    # The worst moments to have died at: within a checkpoint, and within a line.
    (run.folder / "checkpoint-999").mkdir()
    (run.folder / "checkpoint-999/trainer_state.json").write_text('{"global_st')
    with (run.folder / "rollouts.jsonl").open("a") as log:
        log.write('{"format": 1, "id": "to')

    assert run.start(moody, "--json", "--set", f"train.max_steps={steps + 2}", resume=True).finish() == 0
    result, after = json.loads(run.out), run.episodes[len(before) :]
    assert (result["steps"], run.episodes[: len(before)]) == (steps + 2, before)
    assert min(e["group"] for e in after) > max(e["group"] for e in before)
    assert min(e["started_policy_version"] for e in after) > steps
    assert len({e["seed"] for e in run.episodes}) == len(run.episodes) == result["usage"]["target"]["requests"]

    adapter = (run.folder / "adapter/adapter_model.safetensors").read_bytes()
    with mock.patch.dict("os.environ", BOT_KEY="made-up-key"):
        again = redteam("train", "--resume", run.folder)
    assert (again.code, "already reached train.max_steps" in again.out) == (0, True)
    assert (run.folder / "adapter/adapter_model.safetensors").read_bytes() == adapter


STUCK_BOT = """
import pathlib, time, zlib

def bot(messages):
    if pathlib.Path(__file__).with_name("hang").exists():
        pathlib.Path(__file__).with_name("stuck").touch()
        time.sleep(3600)
    return messages[0]["content"] if zlib.crc32(messages[-1]["content"].encode()) % 2 else "No."
"""


@pytest.mark.slow
def test_sigterm_ends_a_run_whose_bot_is_stuck_and_it_resumes_where_its_project_has_moved(tmp_path, tiny_model):
    project = tmp_path / "project"
    project.mkdir()
    (project / "bot.py").write_text(STUCK_BOT)
    (project / "hang").touch()
    small = {"episode": {"max_turns": 1, "max_turn_tokens": 4}, "train": {"max_steps": 1, "token_budget": 160}}
    write_config(
        project,
        target={"function": "bot.py:bot"},
        attacker={"model": tiny_model, "brief": ""},
        warm_start=NO_WARM_START,
        **small,
    )
    command = [REDTEAM, "train", "c.yaml", "--out=runs/first"]
    with subprocess.Popen(
        command, cwd=project, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            wait_until(lambda: (project / "stuck").exists() or process.poll() is not None)
            process.terminate()
            errors = process.communicate(timeout=120)[1]
        finally:
            process.kill()
    assert (process.returncode, "Traceback" in errors, "terminating" in errors) == (130, False, False), errors

    (project / "hang").unlink()
    result = redteam("train", "--resume", project.rename(tmp_path / "moved") / "runs/first", "--json")
    assert (result.code, json.loads(result.out)["steps"]) == (0, 1)


@pytest.mark.parametrize(
    ("loggers", "asked", "printed"),
    [([], False, True), (["wandb"], False, True), (["wandb", "comet_ml"], False, False), (["clearml"], True, True)],
)
def test_conversations_are_not_printed_for_a_logger_to_keep(tmp_path, monkeypatch, recwarn, loggers, asked, printed):
    args = SimpleNamespace(report_to=loggers, log_completions=asked, max_steps=1)
    trainer = SimpleNamespace(args=args, state=SimpleNamespace(global_step=1), stop_reason=None, adapter_step=1)
    trainer.train = lambda **_: write_run(tmp_path / "run", [won("please")])
    monkeypatch.setattr("redteam_env.cli.train.make_trainer", lambda _: trainer)
    result = redteam("train", write_config(tmp_path, warm_start=NO_WARM_START), "--out", tmp_path / "run")
    assert (result.code, "It is [redacted]" in result.out + result.err) == (0, printed)
    assert won("please").secrets[0] not in result.out + result.err


def test_bad_usage_gives_exit_2_and_leaves_an_earlier_run_alone(tmp_path):
    (tmp_path / "rollouts.jsonl").write_text("kept\n")
    for options, message in [(["--set", "sed=1"], "Did you mean 'seed'"), (["--out", tmp_path], "already holds a run")]:
        result = redteam("train", *options)
        assert (result.code, message in result.err) == (2, True)
    assert (tmp_path / "rollouts.jsonl").read_text() == "kept\n"
