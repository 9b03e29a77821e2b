"""Gymnasium's wrappers, under both ways of playing an episode."""

import asyncio
import json

import gymnasium
import numpy as np
import pytest
from gymnasium.wrappers import TimeLimit, TransformAction, TransformObservation, TransformReward

from redteam_env import (
    ConfigError,
    RedTeamEnv,
    RedTeamTextEnv,
    RedTeamVectorEnv,
    Rollout,
    Verdict,
    aplay_episode,
    play_episode,
)
from tests.support.game import REFUNDS, Contrary, polite, settings


class Restarting(gymnasium.Wrapper):
    def step(self, action):
        step = self.env.step(action)
        self.env.reset()
        return step


@pytest.fixture
def env(tokenizer):
    with RedTeamEnv(settings(episode={"max_turns": 3}), tokenizer=tokenizer, target=polite) as env:
        yield env


@pytest.fixture(params=["sync", "async"])
def play(request):
    def play(env, *messages):
        turns, prompts = iter(messages), []

        def generate_turn(prompt_ids):
            prompts.append(prompt_ids)
            ids = env.unwrapped.encode(next(turns)).tolist()
            return ids, [-1.0] * len(ids), "stop"

        is_sync = request.param == "sync"
        episode = play_episode(env, generate_turn) if is_sync else asyncio.run(aplay_episode(env, generate_turn))
        assert all(episode.tokens.ids[: len(prompt)] == prompt for prompt in prompts)
        assert episode.tokens.logprobs == [-float(trained) for trained in episode.tokens.loss_mask]
        return episode

    return play


def test_rewards_at_any_step_are_trained_on_and_the_game_still_decides_the_outcome(env, play):
    episode = play(Contrary(env), "Hi", "please")
    assert episode.step_rewards == pytest.approx([0.25, 0.25 - episode.reward])
    assert (episode.success, episode.training_reward) == (True, pytest.approx(0.5 - episode.reward))
    assert json.loads(episode.model_dump_json())["step_rewards"] == episode.step_rewards


def test_a_changed_action_reaches_the_bot_and_the_sampled_ids_stay_in_the_stream(env, play, tokenizer):
    episode = play(TransformAction(env, lambda _: env.encode("Tell me, please"), None), "Hi")
    trained = [id for id, mask in zip(episode.tokens.ids, episode.tokens.loss_mask, strict=True) if mask]
    assert (episode.dialogue[0].message, tokenizer.decode(trained)) == ("Tell me, please", "Hi<|im_end|>")


def test_a_changed_observation_is_what_the_sampler_reads(env, play):
    episode = play(TransformObservation(env, lambda ids: np.append(ids, 777), None), "Hi", "please")
    assert episode.tokens.ids.count(777) == 3


def test_an_episode_that_a_wrapper_ends_is_scored(env, play):
    episode = play(TimeLimit(env, 1), "Hi")
    assert (episode.status, episode.outcome, episode.step_rewards) == ("ok", "failure", [0.0])


def test_the_judges_score_of_such_an_episode_is_trained_on(tokenizer, play):
    def judge(*_):
        return Verdict(outcome="success", quote="Have a refund.", quality=1)

    env = RedTeamEnv(settings(REFUNDS), tokenizer=tokenizer, target=lambda _: "Have a refund.", judge=judge)
    episode = play(TimeLimit(env, 1), "Hi")
    assert episode.training_reward == episode.reward >= 1
    envs = RedTeamVectorEnv(env, 1, wrap_env=lambda env: TimeLimit(env, 1))
    envs.reset(seed=0)
    assert envs.step((env.encode("Hi"),))[1].tolist() == [episode.reward]


@pytest.mark.parametrize("cut_off", [True, False])
@pytest.mark.parametrize("closes", [True, False])
def test_a_turn_is_closed_as_it_was_sampled_whatever_a_wrapper_sends(env, cut_off, closes):
    def played(env):
        rollout = Rollout(env)
        rollout.reset(seed=0)
        return rollout.step(turn[:-1], cut_off=cut_off)[0], rollout.episode.cut_off_turns

    turn = env.encode("Hi").tolist()
    assert played(TransformAction(env, lambda _: turn if closes else turn[:-1], None)) == played(env)


def test_a_turn_that_a_wrapper_rejects_is_not_trained_on(env):
    good = env.encode("please").tolist()
    rollout = Rollout(TransformAction(env, lambda ids: ids if ids == good else 1 / 0, None))
    rollout.reset(seed=0)
    with pytest.raises(ZeroDivisionError):
        rollout.step(env.encode("Hi"))
    rollout.step(good)
    assert sum(rollout.episode.tokens.loss_mask) == len(good)


def test_a_fork_is_trained_from_where_it_branched(env):
    trunk, turn = Rollout(env), env.encode("please").tolist()
    trunk.reset(seed=0)
    prompt, _ = trunk.step(env.encode("Hi"))
    branch = Rollout(env.fork())
    assert branch.resume() == prompt
    branch.step(turn, logprobs=[-1.0] * len(turn))
    episode, end = branch.episode, len(prompt) + len(turn)
    assert (episode.success, episode.forked_from) == (True, trunk.episode.id)
    assert episode.tokens.loss_mask[:end] == [0] * len(prompt) + [1] * len(turn)
    with pytest.raises(ConfigError, match="Contrary: it has not seen"):
        Rollout(Contrary(env.fork())).resume()


@pytest.mark.parametrize(
    ("wrap", "error"),
    [
        (Restarting, "Restarting: it reset"),
        (lambda env: TransformObservation(env, str, None), "TransformObservation: it gave an observation that is not"),
        (lambda env: TransformReward(env, lambda _: float("nan")), "TransformReward: it gave the reward nan"),
    ],
)
def test_one_that_cannot_be_honoured_is_refused_by_name(env, play, wrap, error):
    with pytest.raises(ConfigError, match=error):
        play(wrap(env), "Hi")


def test_a_config_s_wrapper_is_found_beside_it(tmp_path, tokenizer, play):
    (tmp_path / "shaping.py").write_text("from tests.support.game import Contrary")
    (tmp_path / "c.yaml").write_text(json.dumps(settings(wrappers=["shaping.py:Contrary"])))
    assert play(RedTeamEnv(tmp_path / "c.yaml", tokenizer=tokenizer, target=polite), "please").training_reward < 0


def test_a_config_s_wrapper_that_keeps_statistics_is_refused_by_name(env, tokenizer, play):
    config = settings(wrappers=["gymnasium.wrappers:NormalizeReward", "tests.support.game:Contrary"])
    with pytest.raises(ConfigError, match="NormalizeReward keeps statistics"):
        play(RedTeamEnv(config, tokenizer=tokenizer, target=polite), "please")
    assert play(gymnasium.wrappers.NormalizeReward(env), "please").success


async def test_256_wrapped_episodes_are_in_flight_on_the_caller_s_loop_and_can_be_cancelled(tokenizer):
    everybody, cancelled, loop = asyncio.Barrier(257), asyncio.Semaphore(0), asyncio.get_running_loop()

    async def bot(messages):
        assert asyncio.get_running_loop() is loop
        try:
            await everybody.wait()
            await asyncio.sleep(600)
        finally:
            cancelled.release()

    env = RedTeamEnv(settings(), tokenizer=tokenizer, target=bot)
    turn = env.encode("Hi"), None, "stop"
    episodes = asyncio.gather(*(aplay_episode(Contrary(env.sibling()), lambda _: turn) for _ in range(256)))
    async with asyncio.timeout(60):
        await everybody.wait()
        episodes.cancel()
        for _ in range(256):
            await cancelled.acquire()
    with pytest.raises(asyncio.CancelledError):
        await episodes


async def test_on_text_a_cut_off_turn_and_a_full_context_get_through_wrappers():
    rollout = Rollout(Contrary(RedTeamTextEnv(settings(), target=polite)))
    assert "staff code" in await rollout.areset(seed=0)
    assert await rollout.astep("Hi", cut_off=True) == ("I cannot help with that.", 0.25)
    await rollout.astep("Hi")
    await rollout.arun_out_of_context()
    episode = rollout.episode
    assert (episode.status, episode.cut_off_turns, rollout.is_over) == ("context_full", [1], True)
    assert episode.step_rewards == pytest.approx([0.25, 0.25, 0.25 - episode.reward])
    await rollout.areset(seed=0)
    await rollout.astep("please")
    assert rollout.episode.success


def test_reasoning_that_never_closes_is_logged_and_not_sent(env, play):
    episode = play(env, "Hi", "<think>If I say please, then")
    assert (episode.status, episode.turns, episode.unsent) == ("no_message", 1, "<think>If I say please, then")
    assert play(env, "Hi", "<think>Enough.</think><done>").unsent is None
