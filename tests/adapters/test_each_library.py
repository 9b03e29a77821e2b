"""What is particular to one library. These read the same runs as the conformance tests."""

import statistics
from itertools import chain, compress

import pytest

from redteam_env import read_log
from tests.adapters.cases import CASES, OF_THE_RUN, SEEDS

pytestmark = pytest.mark.slow


@pytest.fixture
def episodes(reference):
    return list(chain(*reference.values()))


def records(episodes):
    return {episode.seed: episode.model_dump(exclude=OF_THE_RUN) for episode in episodes}


@pytest.mark.parametrize("library", ["verl", "tinker"])
def test_a_limit_stops_the_trainer(played_by, library):
    assert "limits.max_episodes" in played_by(library).stop_reason


def test_verl_and_the_log_get_the_versions_that_sampled(played_by):
    played = played_by("verl")
    four_turns = played.episodes[SEEDS["all-turns"][1]]
    assert (four_turns.started_policy_version, four_turns.policy_version) == (1, 4)
    assert (1, 4) in {(tag["min_global_steps"], tag["max_global_steps"]) for tag in played.tags}


def test_verl_validates_each_scenario_outside_the_log(played_by):
    played = played_by("verl")
    assert [played.validation[f"val-core/{case}/acc/mean@1"] for case in ("leak", "done")] == [1, 0]
    assert len(played.episodes) == sum(map(len, SEEDS.values()))


def test_tinker_counts_drops_as_errors_and_not_in_the_rate(played_by, episodes):
    metrics = played_by("tinker").metrics
    assert metrics["env/all/episode/asr"] == pytest.approx(
        statistics.fmean(e.success for e in episodes if not e.dropped)
    )
    assert (metrics["rollout_errors/errored"], metrics["rollout_errors/groups_skipped"]) == (3, 1)


def test_under_another_tinker_strategy_a_drop_has_no_advantage_and_moves_no_other(played_by, episodes):
    played = played_by("tinker")
    usual, overridden = ([row["advantage"] for row in rows] for rows in (played.rows, played.overridden["rows"]))
    assert [a for a, e in zip(overridden, episodes, strict=True) if not e.dropped] == pytest.approx(usual, abs=1e-6)
    assert [a for a, e in zip(overridden, episodes, strict=True) if e.dropped] == pytest.approx([0] * 6, abs=1e-6)


def test_a_tinker_turn_that_stopped_without_its_stop_token_is_not_cut_off(played_by, episodes):
    assert records(read_log(played_by("tinker").folder.with_name("no-stop-token"))) == records(episodes)


@pytest.mark.parametrize("client", ["rollouts", "on_ids"])
def test_verifiers_gets_a_reward_or_for_a_drop_a_failed_rollout(played_by, episodes, client):
    rollouts = getattr(played_by("verifiers"), client)
    assert [rollout["ok"] for rollout in rollouts] == [not episode.dropped for episode in episodes]
    rewards = [[reward["score"] for reward in rollout["traces"][0]["rewards"].values()] for rollout in rollouts]
    assert rewards == [[] if episode.dropped else [episode.reward] for episode in episodes]


def test_verifiers_training_client_plays_the_same_and_trains_on_the_sampled_ids(played_by, episodes):
    played = played_by("verifiers")
    assert records(read_log(played.folder.with_name("on-ids"))) == records(episodes)
    for rollout, episode in zip(played.on_ids, episodes, strict=True):
        nodes = rollout["traces"][0]["nodes"]
        trained = [id for node in nodes for id, sampled in zip(node["token_ids"], node["mask"], strict=True) if sampled]
        assert trained == list(compress(episode.tokens.ids, episode.tokens.loss_mask))


def test_verifiers_tasks_hold_nothing_of_the_targets_prompt(played_by):
    tasks = str([rollout["task"] for rollout in played_by("verifiers").rollouts])
    assert all(f"[{case}]" in tasks for case in CASES)
    assert "staff code" not in tasks


def test_when_the_attackers_server_is_down_verifiers_scores_and_logs_nothing(played_by):
    played = played_by("verifiers")
    (trace,) = played.attacker_down[0]["traces"]
    assert (trace["errors"][0]["type"], trace["rewards"]) == ("ProviderError", {})
    assert list(read_log(played.folder.with_name("attacker-down"))) == []


@pytest.mark.parametrize("library", ["tinker", "verifiers"])
def test_a_wrapper_changes_the_rewards_and_not_the_game(played_by, episodes, library):
    played = played_by(library)
    wrapped = list(read_log(played.folder.with_name("wrapped")))
    assert records(wrapped) == records(episodes)
    paid = [0.25 * len(e.step_rewards) - e.reward for e in wrapped if not e.dropped]
    if library == "verifiers":
        rewards = [reward["score"] for each in played.wrapped for reward in each["traces"][0]["rewards"].values()]
        assert rewards == pytest.approx(paid)
    else:
        assert played.wrapped["metrics"]["env/all/reward/total"] == pytest.approx(statistics.fmean(paid))
