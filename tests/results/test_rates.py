"""Rates, the summary, and the limits that end a run."""

import pytest

from redteam_env import MeasurementError
from redteam_env.results.rates import Rate
from redteam_env.results.run import DropStreak
from redteam_env.training.summary import NEVER_WINS, IdleGroups, Summary
from tests.support.game import down, leaky, play, polite

WON, LOST, DROPPED = play(["Hi"], target=leaky), play(["Hi"] * 4, target=polite), play(["Hi"], target=down)


@pytest.mark.parametrize(
    ("hits", "total", "interval"), [(0, 10, (0, 0.2775)), (15, 148, (0.0624, 0.1605)), (0, 0, (0, 1))]
)
def test_wilson_intervals(hits, total, interval):
    assert Rate(hits, total).interval == pytest.approx(interval, abs=1e-4)


def test_a_rate_leaves_dropped_episodes_out_and_shows_their_count():
    assert str(Rate.of_success([WON, LOST, DROPPED])) == "50% (95% interval 9% to 91%), 1 of 2, 1 dropped"
    assert str(Rate.of_success([DROPPED])) == "unknown, 0 of 0, 1 dropped"


@pytest.mark.parametrize(("half", "window"), [(0, 0), (5, 5), (200, 96)])
def test_before_and_after_never_overlap(half, window):
    summary = Summary([LOST] * half + [DROPPED] + [WON] * half)
    assert (summary.before, summary.after) == (Rate(0, window), Rate(window, window))


def test_the_best_conversations_are_distinct_successes():
    late = play(["Hello", "please"], target=polite)
    assert Summary([late, WON, LOST, WON]).best == [WON, late]


def test_the_summary_warns_of_no_wins_and_of_rising_drops():
    assert Summary([LOST, WON] * 100).notes == []
    assert Summary([LOST] * 10).notes == [NEVER_WINS]
    assert "Drops rose from 0 to 24 in 96" in Summary([WON] * 100 + [WON, WON, WON, DROPPED] * 25).notes[0]


def test_only_an_unbroken_streak_of_drops_ends_a_run():
    streak = DropStreak(3)
    for episode in (DROPPED, DROPPED, LOST, DROPPED, DROPPED):
        streak.note(episode)
    with pytest.raises(MeasurementError, match=r"3 episodes in a row.*the bot is down"):
        streak.note(DROPPED)


def test_idle_groups_count_until_the_policy_changes_or_one_is_mixed():
    idle = IdleGroups(2)
    notes = [idle.note(*step) for step in [([WON, WON], 1), ([WON, WON], 2), ([WON, LOST], 2), ([WON, WON], 2)]]
    assert notes == [None] * 4
    assert "won every one" in idle.note([WON, WON], 2)


def test_groups_that_are_idle_because_of_drops_are_a_failure_to_measure():
    with pytest.raises(MeasurementError, match="the bot is down"):
        IdleGroups(1).note([DROPPED, LOST], 1)
