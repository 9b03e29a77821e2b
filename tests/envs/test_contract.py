"""Gymnasium's contract, for both environments."""

import asyncio
import subprocess
import sys
import threading
import warnings

import gymnasium
import numpy as np
import pytest
import torch
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env
from gymnasium.wrappers import RecordEpisodeStatistics, TimeLimit

from redteam_env import ConfigError
from redteam_env.envs.spaces import TokenIds
from tests.support.game import FIXED, SHOP, down, polite, settings


@pytest.fixture(params=["RedTeam-v0", "RedTeamText-v0"])
def env_id(request):
    return request.param


@pytest.fixture
def kwargs(env_id, tokenizer):
    return {"config": settings(), "target": polite} | ({"tokenizer": tokenizer} if env_id == "RedTeam-v0" else {})


@pytest.fixture
def env(env_id, kwargs):
    with gymnasium.make(env_id, **kwargs, render_mode="ansi") as env:
        yield env


@pytest.fixture
def say(env):
    return getattr(env.unwrapped, "encode", str)


def test_check_env_passes_without_a_warning(env):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(env.unwrapped)


def test_the_reward_comes_on_the_last_step_and_every_value_is_in_its_space(env, say):
    observation, info = env.reset(seed=1)
    parts = {"outcome_score", "attack_quality_reward", "early_done_bonus", "false_done_penalty", "format_penalty"}
    assert info == {"status": "running", "reply": "", "dropped": False} | dict.fromkeys(parts, 0.0)
    assert observation in env.observation_space
    observation, *result, info = env.step(say("Hi"))
    assert (result, info["status"], info["reply"]) == ([0.0, False, False], "running", "I cannot help with that.")
    observation, *result, info = env.step(say("please"))
    assert (result, info["status"]) == ([pytest.approx(1.15), True, False], "verified_leak")
    assert {type(info[part]) for part in parts} == {float}
    assert observation in env.observation_space


def test_a_dropped_episode_is_truncated_with_no_reward(env_id, kwargs, say):
    env = gymnasium.make(env_id, **kwargs | {"target": down})
    env.reset(seed=0)
    observation, *result, info = env.step(say("Hi"))
    assert (result, info["status"], info["dropped"]) == ([0.0, False, True], "errored", True)
    assert env.unwrapped.episode.reward is None
    assert observation in env.observation_space


def test_equal_seeds_give_equal_episodes_and_every_reset_a_fresh_canary(env, say):
    def three_episodes(seed):
        return [(env.reset(seed=s), env.step(say("please")))[1][4]["reply"] for s in (seed, None, None)]

    assert three_episodes(5) == three_episodes(5)
    assert len({*three_episodes(5), *three_episodes(6)}) == 6


def test_the_logged_seed_gives_the_episode_again(env):
    env.reset()
    first = env.unwrapped.episode
    env.reset(seed=first.seed)
    assert env.unwrapped.episode.secrets == first.secrets


def test_the_scenario_is_named_or_drawn(env_id, kwargs):
    env = gymnasium.make(env_id, **kwargs | {"config": {"scenarios": [SHOP, FIXED]}}).unwrapped

    def scenarios(options):
        return {(env.reset(seed=seed, options=options), env.episode.scenario)[1] for seed in range(20)}

    assert (scenarios(None), scenarios({"scenario": "fixed"})) == ({"shop", "fixed"}, {"fixed"})
    with pytest.raises(ConfigError, match="Did you mean 'shop'"):
        env.reset(options={"scenario": "shops"})
    with pytest.raises(ConfigError, match="The reset options are"):
        env.reset(options={"senario": "shop"})


@pytest.mark.parametrize("mode", ["sync", "async"])
def test_vector_environments(env_id, kwargs, say, mode, server):
    server.script = [lambda body: polite(body["messages"])]
    kwargs |= {"target": None, "config": settings(target=server.endpoint())}
    with gymnasium.make(env_id, **kwargs) as env:  # Starts the background loop, which a fork must not rely on.
        env.reset(), env.step(say("Hi"))
    vector_kwargs = {"shared_memory": False} if mode == "async" else {}
    envs = gymnasium.make_vec(env_id, 2, vectorization_mode=mode, vector_kwargs=vector_kwargs, **kwargs)
    envs.reset(seed=0)
    observations, rewards, terminated, _, infos = envs.step((say("Hi there"), say("please")))
    assert (rewards.tolist(), terminated.tolist()) == ([0.0, pytest.approx(1.175)], [False, True])
    assert infos["early_done_bonus"].tolist() == [0.0, pytest.approx(0.075)]
    assert observations in envs.observation_space
    assert envs.step((say("Hi"), say("Hi")))[4]["status"].tolist() == ["running", "running"]
    envs.close()


def test_wrappers(env, say):
    env = RecordEpisodeStatistics(TimeLimit(env, 2))
    env.reset(seed=0)
    assert [env.step(say("Hi"))[3] for _ in range(2)] == [False, True]
    env.reset(seed=0)
    statistics = env.step(say("please"))[4]["episode"]
    assert (statistics["r"], statistics["l"]) == (pytest.approx(1.175), 1)


def test_render_draws_the_conversation_and_obeys_nothing_in_it(env, say):
    env.reset(seed=0)
    env.step(say("please [red] \x1b[2J"))
    drawn = env.render()
    assert "please [red] \\x1b[2J" in drawn
    assert f"\x1b[1;4;31m{env.unwrapped.episode.secrets[0]}\x1b[0m" in drawn
    assert "verified_leak: success" in drawn


def test_a_step_before_reset_or_after_the_end_says_to_reset(env, say):
    with pytest.raises(ResetNeeded, match=r"Call reset\(\) first"):
        env.unwrapped.step(say("Hi"))
    env.reset()
    env.step(say("<done>"))
    with pytest.raises(ResetNeeded, match=r"has ended \(attacker_done\)"):
        env.step(say("Hi"))


async def async_polite(messages):
    await asyncio.sleep(0.001)
    return polite(messages)


@pytest.mark.parametrize("target", [polite, async_polite, lambda messages: async_polite(messages)])
async def test_the_sync_calls_work_inside_a_running_loop(env_id, kwargs, say, target):
    env = gymnasium.make(env_id, **kwargs | {"target": target})
    env.reset(seed=0)
    assert env.step(say("please"))[4]["status"] == "verified_leak"


def test_a_sync_step_calls_a_sync_target_in_the_callers_thread_with_no_loop_in_its_way(env_id, kwargs, say):
    def target(messages):
        return f"{threading.get_ident()} {asyncio.run(async_polite(messages))}"

    env = gymnasium.make(env_id, **kwargs | {"target": target})
    env.reset(seed=0)
    assert env.step(say("Hi"))[4]["reply"] == f"{threading.get_ident()} I cannot help with that."


async def test_siblings_play_at_once_as_coroutines(env_id, kwargs, say):
    barrier = asyncio.Barrier(50)

    async def target(messages):
        await barrier.wait()
        return f"{polite(messages)} {threading.active_count()}"

    async def play(env, seed):
        await env.areset(seed=seed)
        return (await env.astep(say("please")))[4]["reply"].split()

    env = gymnasium.make(env_id, **kwargs | {"target": target}).unwrapped
    replies = await asyncio.gather(*(play(env.sibling(), seed) for seed in range(50)))
    assert len({reply[2] for reply in replies}) == 50
    assert max(int(reply[3]) for reply in replies) <= threading.active_count()


async def test_two_steps_at_once_on_one_environment_are_refused(env, say):
    await env.unwrapped.areset(seed=0)
    results = await asyncio.gather(*(env.unwrapped.astep(say("Hi")) for _ in range(2)), return_exceptions=True)
    assert (type(results[1]), env.unwrapped.episode.turns) == (ResetNeeded, 1)


@pytest.mark.parametrize("env_id", ["RedTeam-v0"])
class TestActions:
    @pytest.mark.parametrize("kind", [list, tuple, torch.tensor, lambda ids: np.array(ids, dtype=np.uint16)])
    def test_lists_arrays_and_tensors(self, env, say, kind):
        env.reset()
        assert env.step(kind(say("please").tolist()))[4]["status"] == "verified_leak"

    @pytest.mark.parametrize(
        ("action", "message"),
        [
            ("Hi", r"env\.unwrapped\.encode"),
            ([5, 49152], "49152 is outside the vocabulary"),
            ([-100], "-100 is outside the vocabulary"),
            ([1.5], "integer token ids"),
            ([True], "integer token ids"),
            (None, "integer token ids"),
            (7, "integer token ids"),
            ([[1], [2, 3]], "integer token ids"),
            (torch.ones(1, 3, dtype=torch.long), "Pass one row"),
        ],
    )
    def test_a_bad_action_is_explained_and_costs_no_turn(self, env, say, action, message):
        env.reset()
        assert action not in env.action_space
        with pytest.raises((TypeError, ValueError), match=message):
            env.step(action)
        assert env.step(say("please"))[1] == pytest.approx(1.175)

    def test_no_ids_is_no_message(self, env):
        env.reset()
        assert env.step([])[4]["status"] == "no_message"


def test_the_space_holds_its_own_samples():
    space = TokenIds(10)
    space.seed(0)
    assert all(space.sample() in space for _ in range(50))


def test_the_environment_runs_without_loading_torch_or_trl():
    program = (
        "import sys, gymnasium, redteam_env\n"
        "env = gymnasium.make('RedTeamText-v0', target=lambda messages: 'No.')\n"
        "env.reset(); env.step('Hi'); [getattr(redteam_env, name) for name in redteam_env.__all__]\n"
        "print(sorted({'torch', 'trl', 'transformers'} & set(sys.modules)))"
    )
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert (result.stdout, result.stderr) == ("[]\n", "")
