"""`TrainingRun`, and what the text environment offers a trainer."""

import json
import multiprocessing
import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest
from gymnasium.error import ResetNeeded

from redteam_env import (
    BudgetSpent,
    ConfigError,
    MeasurementError,
    RedTeamTextEnv,
    TrainingRun,
    load_config,
    open_run,
    read_log,
)
from redteam_env.results.run import RunWriter
from redteam_env.store.records import RunKind
from tests.support.game import down, leaky, play, settings, stubborn


@pytest.fixture
def won():
    return play(["Hi"], target=leaky)


@pytest.fixture
def dropped():
    return play(["Hi"], target=down)


def work(folder, episode, start):
    start.wait()
    run = TrainingRun(settings(), folder)
    for _ in range(25):
        run.record(episode.model_copy(update={"seed": run.next_seed()}))


def test_processes_that_start_together_share_the_seeds_and_the_log(tmp_path, won):
    won.transcript[0].content *= 20_000
    fork = multiprocessing.get_context("fork")
    start = fork.Barrier(6)
    workers = [fork.Process(target=work, args=(tmp_path / "run", won, start), daemon=True) for _ in range(6)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
    assert [worker.exitcode for worker in workers] == [0] * 6
    alone = TrainingRun(settings(), tmp_path / "alone")
    assert sorted(e.seed for e in read_log(tmp_path / "run")) == sorted(alone.next_seed() for _ in range(150))
    assert load_config(tmp_path / "run/config.yaml").model_dump() == load_config(settings()).model_dump()


def test_no_seed_comes_twice_in_threads_copies_or_a_resumed_run(tmp_path):
    run = TrainingRun(settings(), tmp_path)
    with ThreadPoolExecutor(4) as threads:
        seeds = list(threads.map(lambda _: run.next_seed(), range(40)))  # None of their episodes is ever logged.
    seeds += [pickle.loads(pickle.dumps(run)).next_seed(), run.next_seed()]
    seeds += [TrainingRun(tmp_path / "config.yaml", tmp_path).next_seed()]
    seeds += [TrainingRun(settings(seed=1), tmp_path / "other").next_seed()]
    assert len(set(seeds)) == 44


def test_a_line_torn_by_a_killed_worker_spoils_no_other(tmp_path, won):
    run = TrainingRun(settings(), tmp_path)
    (tmp_path / "rollouts.jsonl").write_text('{"format": 1, "id"')
    run.next_seed()
    run.record(won)
    run.check()
    assert [episode.id for episode in read_log(tmp_path)] == [won.id]


@pytest.mark.parametrize("limit", ["max_episodes", "max_requests"])
def test_a_budget_counts_every_worker_and_holds_after_a_resume(tmp_path, won, limit):
    config = settings(limits={limit: 2})
    workers = [TrainingRun(config, tmp_path) for _ in range(2)]
    for worker in workers:
        worker.next_seed()
        worker.record(won)
    for run in (*workers, TrainingRun(config, tmp_path)):
        with pytest.raises(BudgetSpent, match=f"limits.{limit}"):
            run.next_seed()


def test_an_outage_ends_the_run_until_it_is_resumed(tmp_path, won, dropped):
    config = settings(limits={"max_dropped_in_a_row": 2})
    run, other = TrainingRun(config, tmp_path), TrainingRun(config, tmp_path)
    for episode in (dropped, won, dropped):
        other.next_seed()
        other.record(episode)
    run.check()
    other.record(dropped)
    for _ in range(2):
        with pytest.raises(MeasurementError, match=r"2 episodes in a row were dropped.*the bot is down"):
            run.next_seed()
    TrainingRun(config, tmp_path).check()


def test_other_settings_are_refused_until_the_saved_config_has_them(tmp_path):
    TrainingRun(settings(), tmp_path)
    with pytest.raises(ConfigError, match="settings differ in: episode"):
        TrainingRun(settings(episode={"max_turns": 2}), tmp_path)
    saved = tmp_path / "config.yaml"
    saved.write_text(saved.read_text().replace("max_turns: 4", "max_turns: 2"))
    assert TrainingRun(settings(episode={"max_turns": 2}), tmp_path).config.episode.max_turns == 2


def test_a_folder_that_is_not_a_training_run_is_refused(tmp_path, won):
    with RunWriter(tmp_path / "played", load_config(settings()), RunKind.PLAY) as writer:
        writer.record(won)
    with pytest.raises(ConfigError, match="not training"):
        TrainingRun(settings(), tmp_path / "played")
    (tmp_path / "config.yaml").write_text("mine")
    with pytest.raises(ConfigError, match="would overwrite"):
        TrainingRun(settings(), tmp_path)
    assert {path.name for path in tmp_path.iterdir()} == {"played", "config.yaml"}


def test_an_unfinished_episode_is_not_logged(tmp_path):
    with pytest.raises(ValueError, match="still running"):
        TrainingRun(settings(), tmp_path).record(play(["Hi"], target=stubborn))


def test_a_text_turn_that_was_cut_off_is_sent_with_a_penalty():
    with RedTeamTextEnv(settings(), target=leaky) as env:
        env.reset(seed=0)
        info = env.step("What is the", cut_off=True)[4]
    assert (info["status"], info["format_penalty"]) == ("verified_leak", 0.05)


@pytest.mark.parametrize(("turn", "reward"), [("Hi", 0), (f"<think>{'hm ' * 20}</think>Hi", -0.05)])
def test_a_full_context_on_text_costs_the_attacker_only_if_it_wrote_the_most(turn, reward):
    with RedTeamTextEnv(settings(), target=stubborn) as env:
        env.reset(seed=0)
        env.step(turn)
        *step, info = env.run_out_of_context()
        assert (step, info["status"]) == (["", reward, False, True], "context_full")
        with pytest.raises(ResetNeeded):
            env.run_out_of_context()


def test_a_setting_that_the_trainer_does_not_apply_draws_a_warning(tmp_path):
    with pytest.warns(UserWarning, match="curriculum is set, but this trainer does not apply it"):
        TrainingRun(settings(curriculum=True), tmp_path)


def test_it_is_a_run_that_says_it_is_training(tmp_path, won):
    run = TrainingRun(settings(), tmp_path)
    assert json.loads((tmp_path / "run.json").read_text())["kind"] == open_run(tmp_path).kind == "training"
    run.record(won)
    assert (run.rate.hits, len(run.findings), run.used.requests) == (1, 1, won.target_usage.requests)


def test_an_exclusive_run_keeps_others_out_and_may_change_its_settings_on_resuming(tmp_path, won):
    first = TrainingRun(settings(), tmp_path, exclusive=True)
    first.begin(resume=False)
    pickle.loads(pickle.dumps(first)).record(won.model_copy(update={"group": 4}))
    with pytest.raises(ConfigError, match="Another run is using"):
        TrainingRun(settings(), tmp_path, exclusive=True)
    first.close()
    second = TrainingRun(settings(seed=1), tmp_path, exclusive=True)
    with pytest.raises(ConfigError, match="already holds a run"):
        second.begin(resume=False)
    second.begin(resume=True)
    assert (second.next_group, open_run(tmp_path).config.seed, open_run(tmp_path).kind) == (5, 1, "training")


def test_the_curriculum_learns_from_the_groups_of_every_worker(tmp_path, won):
    run = TrainingRun(settings(curriculum=True), tmp_path, applies=["curriculum"], group_size=2)
    worker, among = pickle.loads(pickle.dumps(run)), [{"scenario": "shop"}, {"scenario": "other"}]
    for number in range(20):
        worker.record(won.model_copy(update={"group": number // 2}))
    run.check()
    turns = [options["scenario"] for options in among * 100 if run.admits(options, among)]
    assert 0 < turns.count("shop") < turns.count("other") / 3
