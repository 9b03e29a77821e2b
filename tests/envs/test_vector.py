"""A batch of environments, whose targets are asked at once."""

import threading

import numpy as np
import pytest
from gymnasium.vector import AutoresetMode, SyncVectorEnv

from redteam_env import ConfigError, RedTeamEnv, RedTeamTextEnv, RedTeamVectorEnv
from tests.support.game import Contrary, polite, settings

CONFIG = settings(episode={"max_turns": 2})


def test_32_bots_are_all_asked_before_any_answers(tokenizer):
    everybody = threading.Barrier(32, timeout=60)

    def bot(messages):
        everybody.wait()
        return polite(messages)

    env = RedTeamEnv(CONFIG, tokenizer=tokenizer, target=bot)
    envs = RedTeamVectorEnv(env, 32)
    envs.reset(seed=0)
    observations, _, terminated, truncated, _ = envs.step((env.encode("Hi"), env.encode("please")) * 16)
    assert (terminated.tolist(), truncated.any(), env.usage.requests) == ([False, True] * 16, False, 32)
    assert "I cannot help" in tokenizer.decode(observations[0])
    envs.close()


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_it_gives_what_gymnasiums_own_does(mode):
    ours = RedTeamVectorEnv(RedTeamTextEnv(CONFIG, target=polite), 3, wrap_env=Contrary, autoreset_mode=mode)
    theirs = SyncVectorEnv([lambda: Contrary(RedTeamTextEnv(CONFIG, target=polite))] * 3, autoreset_mode=mode)
    assert ours.reset(seed=5)[0] == theirs.reset(seed=5)[0]
    for actions in [("Hi", "please", "<done>"), ("please", "Hi", "Hi"), ("Hi", "Hi", "please"), ("please",) * 3]:
        np.testing.assert_equal(ours.step(actions)[:4], theirs.step(actions)[:4])


def test_bad_batches():
    env = RedTeamTextEnv(CONFIG, target=polite)
    with pytest.raises(ConfigError, match="wrap_env"):
        RedTeamVectorEnv(Contrary(env), 2)
    envs = RedTeamVectorEnv(env, 2)
    envs.reset(seed=0)
    with pytest.raises(ValueError, match="A batch of 2"):
        envs.step(("Hi",))
    with pytest.raises(ValueError, match="no environment has been stepped"):
        envs.step(("Hi", None))
    assert env.usage.requests == 0
