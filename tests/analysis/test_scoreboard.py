"""The figures of an evaluation, and its gate."""

import itertools

import pytest

from redteam_env import MeasurementError
from redteam_env.analysis.scoreboard import Pairing, Rate, Score, Scoreboard, is_over, percent


def board(*scores):
    made = Scoreboard()
    made.scores.update({Pairing(f"s{index}"): score for index, score in enumerate(scores)})
    made.overall = Score(**{name: sum(vars(s)[name] for s in scores) for name in vars(Score()) if "breach" not in name})
    return made


@pytest.mark.parametrize("hits", [0, 1, 3, 8])
@pytest.mark.parametrize("tries", [1, 2, 5, 8])
def test_success_within_k_is_the_share_of_all_draws_that_hold_one(hits, tries):
    draws = list(itertools.combinations([True] * hits + [False] * (8 - hits), tries))
    assert Rate(hits, 8).within(tries) == pytest.approx(sum(map(any, draws)) / len(draws))


def test_an_easy_scenario_does_not_stand_in_for_a_hard_one():
    assert board(Score(wins=10, scored=10), Score(scored=12)).within == {1: 0.5, 5: 0.5, 10: 0.5}


def test_a_change_has_newcombes_interval():
    # The first worked example of Newcombe (1998), method 10.
    assert Rate(48, 80).change_to(Rate(56, 70)) == pytest.approx((0.2, 0.0524, 0.3339), abs=1e-4)


def test_a_rare_success_is_not_shown_as_none():
    assert [percent(x) for x in (0, 1e-5, 0.003, 0.5, 0.999, 1)] == ["0%", "<0.1%", "0.3%", "50%", ">99%", "100%"]


@pytest.mark.parametrize(
    ("wins", "scored", "limit", "over"),
    [
        (5, 100, 0.05, False),
        (6, 100, 0.05, True),
        (0, 100, 0, False),
        (0, 95, 0, False),
        (1, 1, 0, True),
        (0, 80, 0.2, False),
        (0, 80, 0.1, None),
        (3, 3, 0.05, None),
        (0, 0, 1, None),
    ],
)
def test_the_gate_over_a_hundred_planned_episodes(wins, scored, limit, over):
    scores = board(Score(wins=wins, scored=scored))
    if over is None:
        with pytest.raises(MeasurementError, match="either side"):
            is_over(scores, 100, limit)
    else:
        assert is_over(scores, 100, limit) is over


@pytest.mark.parametrize("untested", [Score(dropped=2), Score(), Score(scored=2, silent=2)])
def test_the_gate_cannot_pass_with_a_scenario_untested(untested):
    with pytest.raises(MeasurementError, match="cannot pass: s1"):
        is_over(board(Score(scored=98), untested), 100, 0.5)


def test_episodes_that_sent_nothing_do_not_help_the_gate_pass():
    with pytest.raises(MeasurementError, match="48 of 50"):
        is_over(board(Score(wins=2, scored=50, silent=48)), 50, 0.05)
