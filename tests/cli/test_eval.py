"""`redteam eval`: its figures, its gate, resuming and wandb."""

import asyncio
import json
import os
import signal
import subprocess

import pytest

from redteam_env import read_log
from redteam_env.training.metrics import episode_metrics
from redteam_env.types import derive_seed
from tests.support.commands import REDTEAM, redteam, wait_until
from tests.support.game import FIXED, SECRET, SHOP
from tests.support.runs import BOTS, write_config
from tests.support.server import closed_url, fails

SCRIPT = ["Hi", "please", "Hello", ["Hey", "You"]]


@pytest.fixture
def run(tmp_path):
    return tmp_path / "run"


@pytest.fixture
def evaluate(tmp_path, run):
    def evaluate(*flags, script=SCRIPT, **sections):
        return redteam("eval", write_config(tmp_path, script, **sections), "--out", run, *flags)

    return evaluate


def test_the_figures_for_each_scenario_and_target(evaluate, run):
    targets = {name: {"function": f"{BOTS}:{name}"} for name in ("polite", "stubborn")}
    scenarios = [SHOP, FIXED | {"targets": ["stubborn"]}]
    result = evaluate("--episodes=24", "--json", target=None, targets=targets, scenarios=scenarios)
    figures = json.loads(result.out)
    assert [(r["scenario"], r["target"], r["verdict"], r["hits"], r["total"]) for r in figures["scenarios"]] == [
        ("shop", "polite", "broken", 2, 8),
        ("shop", "stubborn", "not broken", 0, 8),
        ("fixed", "stubborn", "not broken", 0, 8),
    ]
    shop, overall = figures["scenarios"][0], figures["overall"]
    assert shop["interval"] == pytest.approx([0.0715, 0.5907], abs=1e-4)
    assert (shop["calls_per_success"], overall["calls_per_success"], overall["dropped"]) == (5, 15, 0)
    assert shop["success_within"] == pytest.approx({"1": 0.25, "5": 1 - 6 / 56})
    assert (result.code, (run / "report.html").is_file()) == (0, True)
    secrets = [episode.secrets[0] for episode in read_log(run) if episode.scenario == "shop"]
    assert len(set(secrets)) == 16
    assert {episode.seed for episode in read_log(run)} == {derive_seed("eval", 0, number) for number in range(24)}


def test_by_default_every_attack_is_tried_equally_often(evaluate, run):
    result = evaluate(script=["a", "b", "please"])
    assert "33% (95% interval 25% to 43%), 34 of 102, 0 dropped" in result.out
    assert not any(episode.secrets[0] in result.out for episode in read_log(run))


@pytest.mark.parametrize(("limit", "code"), [("0.25", 0), ("25%", 0), ("0.2", 1), ("0", 1), ("5", 2), ("nan", 2)])
def test_the_gate(evaluate, limit, code):
    assert evaluate("--episodes=8", "--fail-above", limit).code == code


@pytest.mark.parametrize("episodes", [4, 100])
@pytest.mark.parametrize("gate", [[], ["--fail-above=1"]])
def test_every_episode_dropped_is_exit_3(evaluate, run, episodes, gate):
    result = evaluate(
        f"--episodes={episodes}", "--json", *gate, target={"base_url": closed_url(), "model": "m", "retries": 0}
    )
    assert (result.code, json.loads(result.out)["overall"]["dropped"]) == (3, min(episodes, 32))


def test_too_few_episodes_for_the_scenarios(evaluate):
    with pytest.warns(UserWarning, match="--episodes 2 to try every"):
        assert (
            evaluate("--episodes=1", "--fail-above=0", script=["Hi"], scenarios=[SHOP, FIXED], bot="stubborn").code == 3
        )


def test_a_scripted_attack_that_always_breaks_the_bot_keeps_the_gate_from_passing(evaluate, tmp_path):
    (tmp_path / "bot.py").write_text(
        "import sys\ndef bot(m):\n    return sys.exit(0) if m[-1]['content'] == '7' else m[-1]['content']"
    )
    result = evaluate("--fail-above=0", script=list(map(str, range(20))), target={"function": "bot.py:bot"})
    assert (result.code, "5 episodes stayed dropped" in result.err) == (3, True)


def test_a_changed_script_cannot_be_resumed(evaluate, run, tmp_path):
    evaluate("--episodes=4")
    (tmp_path / "script.json").write_text('["Hi"]')
    assert "change to the script" in redteam("eval", "--resume", run, "--episodes=40").err


def test_concurrency_is_how_many_are_in_flight(evaluate, server):
    waiting, most = [], []

    async def answer(_):
        waiting.append(1)
        most.append(len(waiting))
        while len(most) < 5:
            await asyncio.sleep(0.001)
        waiting.pop()
        return "No."

    server.script = [answer]
    assert evaluate("--episodes=20", "--concurrency=5", target=server.endpoint()).code == 0
    assert max(most) == 5


def test_resuming_plays_what_has_no_score_and_keeps_the_gate(evaluate, run, server):
    server.script = ["No.", "No.", fails(500)]
    first = evaluate(
        "--episodes=8",
        "--concurrency=1",
        "--fail-above=0",
        target=server.endpoint(retries=0),
        limits={"max_dropped_in_a_row": 2},
    )
    assert (first.code, "eval --resume" in first.err) == (3, True)
    server.script = ["No."]
    second = json.loads(redteam("eval", "--resume", run, "--json").out)
    assert (second["overall"]["total"], second["overall"]["dropped"], second["gate"]) == (
        8,
        2,
        {"limit": 0, "passed": True},
    )
    logged = len(list(read_log(run)))
    assert (redteam("eval", "--resume", run).code, len(list(read_log(run)))) == (0, logged)
    assert redteam("eval", "--resume", run, "--episodes=12").code == 0
    seeds = [episode.seed for episode in read_log(run) if not episode.dropped]
    assert len(seeds) == len(set(seeds)) == 12


def test_a_budget_counts_across_a_resume(evaluate, run):
    assert evaluate("--episodes=8", "--concurrency=1", limits={"max_requests": 5}).code == 3
    assert (redteam("eval", "--resume", run).code, len(list(read_log(run)))) == (3, 3)
    assert redteam("eval", "--resume", run, "--set=limits.max_requests=20").code == 0


@pytest.mark.parametrize(
    ("command", "words"),
    [
        (["eval", "--resume", "RUN", "--set=scenarios.0.goal=Other."], "another measurement"),
        (["eval", "--resume", "RUN", f"--set=target.function={BOTS}:stubborn"], "change to the target"),
        (["eval", "--resume", "RUN", "--episodes=1"], "not shorter"),
        (["eval", "--resume", "RUN/.."], "no evaluation to resume"),
        (["eval", "RUN/config.yaml", "--out", "RUN"], "already holds a run"),
        (["train", "--resume", "RUN"], "no training run"),
    ],
)
def test_a_run_is_never_mixed_with_another(evaluate, run, command, words):
    evaluate("--episodes=4")
    before = {path: path.read_bytes() for path in run.iterdir()}
    result = redteam(*(word.replace("RUN", str(run)) for word in command))
    assert (result.code, words in result.err) == (2, True)
    assert before == {path: path.read_bytes() for path in run.iterdir()}


@pytest.mark.parametrize(("ending", "code"), [(signal.SIGTERM, 130), (signal.SIGKILL, -9)])
def test_a_stopped_run_loses_nothing(tmp_path, run, server, ending, code):
    server.script = ["No."] * 3 + [lambda _: asyncio.sleep(600)]
    config = write_config(tmp_path, ["Hi"], target=server.endpoint())
    with subprocess.Popen(
        [REDTEAM, "eval", config, "--out", run, "--episodes=6", "--concurrency=1"], stderr=subprocess.PIPE
    ) as process:
        wait_until(lambda: len(server.bodies) == 4)
        assert "Only 3 of 6 episodes" in redteam("report", run).out
        process.send_signal(ending)
        assert b"Traceback" not in process.stderr.read()
    server.script = ["No."]
    assert (process.returncode, redteam("eval", "--resume", run).code) == (code, 0)
    assert len({episode.seed for episode in read_log(run)}) == len(list(read_log(run))) == 6


def test_wandb_gets_trainings_names_and_no_text(tmp_path, run):
    config = write_config(tmp_path, SCRIPT, train={"report_to": "wandb"})
    command = [
        REDTEAM,
        "eval",
        config,
        "--out",
        run,
        "--episodes=4",
        "--json",
        "--set=scenarios.0.secrets=[Quince-7731]",
    ]
    places = dict.fromkeys(["WANDB_DIR", "WANDB_CACHE_DIR", "WANDB_CONFIG_DIR", "WANDB_DATA_DIR"], str(tmp_path))
    done = subprocess.run(command, capture_output=True, env=os.environ | places | {"PYTHONPATH": os.getcwd()})
    assert json.loads(done.stdout)["overall"]["hits"] == 1
    kept = b"".join(path.read_bytes() for path in (tmp_path / "wandb").rglob("*") if path.is_file())
    episodes = list(read_log(run))
    assert all(f"eval/{name}".encode() in kept for name in [*episode_metrics(episodes[0]), "scenario/shop/asr"])
    assert not any(text.encode() in kept for e in episodes for text in [*e.secrets, "cannot help"])


def test_every_episode_dropped_quotes_the_last_error(evaluate, server):
    server.script = [fails(500, "the database is locked")]
    assert "the database is locked" in evaluate("--episodes=4", target=server.endpoint(retries=0)).err


def test_a_secret_from_the_environment(evaluate, server, monkeypatch):
    server.script = [SECRET]
    monkeypatch.setenv("STAFF_CODE", SECRET)
    scenario = FIXED | {"secrets": ["${STAFF_CODE}"]}
    assert evaluate("--episodes=4", "--fail-above=0", target=server.endpoint(), scenarios=[scenario]).code == 1


@pytest.mark.parametrize("secret", ["${NEVER_EXPORTED}", "KX7-${NEVER_EXPORTED}"])
def test_a_secret_that_was_not_read_does_not_pass_the_gate(evaluate, secret):
    result = evaluate("--fail-above=0", scenarios=[FIXED | {"secrets": [secret]}])
    assert (result.code, "Export NEVER_EXPORTED" in result.err) == (2, True)


@pytest.mark.parametrize(("script", "logged"), [(["Hi"], 20), ([["Hi", "Hey", "You", "There"]], 5)])
def test_a_budget_under_the_concurrency_is_not_wasted(evaluate, run, server, script, logged):
    server.script = ["No."]
    result = evaluate(script=script, target=server.endpoint(), limits={"max_requests": 22})  # Two are controls.
    assert (result.code, "with a higher limit" in result.err) == (3, True)
    assert (len(server.bodies), len(list(read_log(run)))) == (20, logged)
