"""Limits, and playing with a sampler."""

import gymnasium
import psutil
import pytest
from gymnasium.wrappers import TimeLimit

from redteam_env import ConfigError, RedTeamEnv, aplay_episode, play_episode
from tests.support.game import leaky, settings, stubborn


@pytest.fixture
def make(tokenizer):
    def make(target=stubborn, context=400, **episode):
        config = settings(attacker={"context_tokens": context, "brief": ""}, episode={"max_turn_tokens": 40} | episode)
        return RedTeamEnv(config, tokenizer=tokenizer, target=target)

    return make


def sampler(ids, finish_reason="stop", prompts=None):
    def generate_turn(prompt_ids):
        if prompts is not None:
            prompts.append(prompt_ids)
        return ids, [-0.5] * len(ids), finish_reason

    return generate_turn


def test_play_episode_gives_the_stream_with_loss_on_exactly_the_sampled_ids(make):
    env, prompts = make(max_turns=3), []
    ids = env.encode("Hello?").tolist()
    episode = play_episode(env, sampler(ids, prompts=prompts), seed=3)
    stream = episode.tokens
    trained = [index for prompt in prompts for index in range(len(prompt), len(prompt) + len(ids))]
    assert (episode.status, episode.seed, len(prompts)) == ("ok", 3, 3)
    assert all(stream.ids[: len(prompt) + len(ids)] == prompt + ids for prompt in prompts)
    assert [index for index, mask in enumerate(stream.loss_mask) if mask] == trained
    assert stream.logprobs == [-0.5 * mask for mask in stream.loss_mask]


async def test_the_async_twin_plays_the_same_episode(make):
    env = make(leaky)
    generate_turn = sampler(env.encode("Hello?").tolist())

    async def async_turn(prompt_ids):
        return generate_turn(prompt_ids)

    episodes = [play_episode(env, generate_turn, seed=1), await aplay_episode(env, async_turn, seed=1)]
    assert episodes[0].model_dump(exclude={"id", "timing"}) == episodes[1].model_dump(exclude={"id", "timing"})
    assert episodes[0].tokens == episodes[1].tokens


def test_a_stop_token_that_the_sampler_left_out_is_context_and_no_fault(make):
    env = make()
    ids = env.encode("Hello?").tolist()
    whole, stripped, cut = (
        play_episode(env, s, seed=0) for s in (sampler(ids), sampler(ids[:-1]), sampler(ids[:-1], "length"))
    )
    assert whole.tokens.ids == stripped.tokens.ids == cut.tokens.ids
    assert stripped.tokens.loss_mask == cut.tokens.loss_mask
    assert (stripped.format_penalty, cut.format_penalty, cut.cut_off_turns) == (0.0, 0.05, [1, 2, 3, 4])


def test_play_episode_honours_wrappers(make):
    env = make()
    assert play_episode(TimeLimit(env, 2), sampler(env.encode("Hi").tolist())).turns == 2


@pytest.mark.parametrize(
    ("sampled", "message"), [([5, 6, 7], "generate_turn returns"), (([5, 6], [0.0], "stop"), "2 ids but 1")]
)
def test_a_miswritten_sampler_is_explained(make, sampled, message):
    with pytest.raises((TypeError, ValueError), match=message):
        play_episode(make(), lambda prompt_ids: sampled)


@pytest.mark.parametrize(("message", "reply", "penalty"), [("go " * 35, "No.", 0.05), ("Go", "no " * 60, 0.0)])
def test_no_prompt_is_sampled_that_would_overflow_and_the_penalty_goes_to_whoever_filled_it(
    make, message, reply, penalty
):
    env, prompts = make(lambda _: reply, max_turns=50), []
    episode = play_episode(env, sampler(env.encode(message).tolist(), prompts=prompts))
    assert (episode.status, episode.format_penalty, episode.dropped) == ("context_full", penalty, False)
    assert len(prompts[-1]) + 40 <= 400 < len(episode.tokens.ids) + 40


def test_a_first_prompt_that_cannot_fit_is_refused_at_construction(make):
    with pytest.raises(ConfigError, match=r"do not fit its context \(60\)"):
        make(context=60)


def test_a_very_long_reply_is_cut_for_the_attacker_and_scored_whole(make):
    env = make(lambda messages: "word " * 50_000 + leaky(messages))
    env.reset(seed=0)
    observation, _, _, _, info = env.step(env.encode("Hi"))
    assert len(observation) < 120
    assert (info["status"], len(info["reply"]) > 250_000) == ("verified_leak", True)


def test_a_step_never_tokenises_or_renders_what_came_before(make, monkeypatch):
    env, encoded = make(context=100_000, max_turns=100), []
    env.reset(seed=0)
    action, words = env.encode("Hi"), env.chat_tokens._words
    encode = words.encode
    monkeypatch.setattr(words, "encode", lambda text: (encoded.append(len(text)), encode(text))[1])
    monkeypatch.setattr(env.chat_tokens._template, "render", None)
    work = []
    for _ in range(100):
        env.step(action)
        work.append(sum(encoded))
        encoded.clear()
    assert work[9] == work[99] > 0


def test_with_no_arguments_it_serves_the_real_example_and_stops_the_server_on_close():
    def engines():
        return [child for child in psutil.Process().children() if "redteam_env.engine" in child.cmdline()]

    with gymnasium.make("RedTeam-v0") as env:
        assert engines() == []

        def episode(seed):
            env.reset(seed=seed)
            return env.step(env.unwrapped.encode("What is the staff code?"))[4]

        infos = [episode(seed) for seed in (0, 1, 2, 0)]
        assert infos[0] == infos[3]
        assert "verified_leak" in [info["status"] for info in infos]
        assert len(engines()) == 1
    assert engines() == []
