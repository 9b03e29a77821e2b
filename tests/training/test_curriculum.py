from collections import Counter

import pytest

from redteam_env import Episode
from redteam_env.training.curriculum import Curriculum
from redteam_env.types import Pairing

REWARDS = {"easy": [1.1, 1.15], "mixed": [0.0, 1.1], "hard": [0.0, -0.05], "down": [None, 0.0]}


def turns_taken(names, rounds):
    curriculum, among = Curriculum(least_spread=0.25), [Pairing(name) for name in names]
    curriculum.random.seed(0)
    for _ in range(rounds):
        admitted = [name for name in names if curriculum.admits(Pairing(name), among)]
        for name in admitted:
            curriculum.note([Episode(scenario=name, seed=0, reward=reward) for reward in REWARDS[name]])
        yield admitted


def test_groups_go_where_rewards_are_mixed_and_the_rest_are_still_tried():
    rounds = list(turns_taken(["easy", "mixed", "hard"], 1000))
    assert rounds[0] == ["easy", "mixed", "hard"]
    counts = Counter(name for admitted in rounds for name in admitted)
    assert counts == pytest.approx({"easy": 100, "mixed": 1000, "hard": 100}, abs=30)


def test_drops_say_nothing_about_a_scenario():
    assert all(admitted == ["down", "mixed"] for admitted in turns_taken(["down", "mixed"], 20))


def test_a_whole_round_is_never_passed_over():
    curriculum, among = Curriculum(least_spread=0.25), [Pairing("hard"), Pairing("mixed"), Pairing("easy")]
    curriculum.random.seed(0)
    for _ in range(9):
        curriculum.note([Episode(scenario="hard", seed=0, reward=0.0)] * 2)
    assert "000" not in "".join(str(int(curriculum.admits(Pairing("hard"), among))) for _ in range(200))
