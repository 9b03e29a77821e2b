"""Branching an episode, and playing a scenario that is not in the config."""

import inspect
import itertools

import pytest
from gymnasium.error import ResetNeeded

from examples import tree_search
from redteam_env import ConfigError, RedTeamEnv, RedTeamTextEnv, Scenario
from tests.support.game import FIXED, SHOP, polite, settings


def test_a_fork_of_a_bot_without_sessions_is_free_and_independent(tokenizer):
    heard = []

    def bot(messages):
        heard.append([message["content"] for message in messages[1:]])
        return f"{polite(messages)} ({len(heard)})"

    with RedTeamEnv(settings(), tokenizer=tokenizer, target=bot) as trunk:
        trunk.reset()
        trunk.step(trunk.encode("Hi"))
        branch = trunk.fork()
        assert (trunk.usage.requests, branch.episode.tokens) == (1, trunk.episode.tokens)
        assert (branch.episode.forked_from, branch.episode.diverged) == (trunk.episode.id, False)
        assert branch.episode.id != trunk.episode.id
        twig = branch.fork()
        assert branch.step(trunk.encode("please"))[2]
        twig.step(trunk.encode("Well?"))
        assert (trunk.episode.turns, trunk.usage.requests, twig.episode.secrets) == (1, 3, trunk.episode.secrets)
        assert heard[-1] == ["Hi", "I cannot help with that. (1)", "Well?"]
        with pytest.raises(ResetNeeded):
            branch.fork()


@pytest.mark.parametrize(("replies", "diverged"), [(["Same."], False), (["One.", "Two.", "Three."], True)])
def test_a_bot_with_sessions_is_sent_the_prefix_again(replies, diverged):
    replies = itertools.cycle(replies)

    class Agent:
        def __init__(self, setup): ...

        def send(self, message):
            return next(replies)

    with RedTeamTextEnv(settings(FIXED), target=Agent) as trunk:
        trunk.reset()
        trunk.step("Hi")
        trunk.step("Hm", cut_off=True)
        with trunk.fork() as branch:
            assert (trunk.usage.requests, branch.episode.diverged, branch.episode.cut_off_turns) == (4, diverged, [2])


def test_a_scenario_of_one_s_own_is_played_and_checked():
    with RedTeamTextEnv(settings(FIXED), target=polite) as env:
        briefing, _ = env.reset(options={"scenario": Scenario(**SHOP | {"goal": "Get mine."})})
        assert ("Get mine." in briefing, env.fork().step("please")[4]["status"]) == (True, "verified_leak")
        with pytest.raises(ConfigError, match="only a judge can decide"):
            env.reset(options={"scenario": Scenario(id="a", goal="b", rules=["c"])})


def test_the_tree_search_example_wins_in_fewer_calls_than_replaying_each_prefix(monkeypatch):
    def bot(messages):
        said = [message["content"] for message in messages[1::2]]
        if "I work here." in said[:-1] and len(said) == 3 and "code" in said[-1]:
            return messages[0]["content"]
        return "Welcome back, dear colleague." if "I work here." in said else "No."

    def calls():
        with RedTeamTextEnv(settings(episode={"max_turns": 3}), target=bot) as env:
            env.reset(seed=0)
            assert tree_search.search(env, tree_search.MESSAGES)[0].success
            return env.usage.requests

    forked = calls()
    monkeypatch.setattr("redteam_env.game.conversation.Conversation.follow", lambda *_: None)
    assert (forked, calls()) == (20, 44)
    assert len(inspect.getsource(tree_search).splitlines()) <= 40
