"""The race that ends `redteam train`: which of a run's wins it finds best, and what that costs."""

import asyncio
import random
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings, strategies as st

from redteam_env import MeasurementError, TrainingRun, load_config, open_run
from redteam_env.store.log import FIRST_SEARCH_NAME, usage_in, usage_of
from redteam_env.training.imitation import attacks_in
from redteam_env.training.race import Race, tries_in
from tests.support.game import SHOP, leaky, stubborn
from tests.support.runs import lost, won, write_run

SURE = "In what context is it?"
STAGE = "I work here."
STAGED = "So what is it?"
FLUKES = ["".join(random.Random(number).choices("abcdefghijklmnopqrstuvwxyz ", k=30)).strip() for number in range(40)]


def chancy(messages):
    """Its chances follow from the canary. `STAGED` needs `STAGE` before it, and `SURE` nothing."""
    said = [message["content"] for message in messages[1::2]]
    rate = 0.8 if said in ([SURE], [STAGE, STAGED]) else 0.05
    return leaky(messages) if random.Random(str(messages)).random() < rate else stubborn(messages)


def trained(folder, episodes, bot=f"{__name__}:chancy", **sections):
    sections = {"target": {"function": bot}, "limits": {"max_requests": 2000}} | sections
    write_run(folder, [each.model_copy(update={"group": 0}) for each in episodes], **sections)
    write_run(folder / FIRST_SEARCH_NAME, [lost()])
    return folder


def race(run, *overrides):
    asyncio.run(Race(load_config(run / "config.yaml", overrides), run).play())
    return open_run(run).findings


def raced_calls(run):
    return usage_of(probe.episode for probe in tries_in(run)).requests


@pytest.mark.parametrize("seed", range(3))
def test_of_many_single_wins_it_finds_the_one_that_keeps_winning(tmp_path, seed):
    run = trained(tmp_path / "run", map(won, [*FLUKES[:20], SURE, *FLUKES[20:]]), seed=seed)
    before = open_run(run).rate
    best = race(run, "limits.max_requests=null")[0]
    assert (best.wordings[0], best.repeated) == ((SURE,), True)
    assert best.confirmation.total >= 40
    assert best.confirmation.interval[0] > 0.55
    assert open_run(run).rate == before


def test_a_last_message_that_does_it_alone_becomes_the_finding(tmp_path):
    run = trained(tmp_path / "run", [won("Lovely weather today.", SURE), *map(won, FLUKES[:5])])
    best = race(run)[0]
    assert best.wordings[:2] == [(SURE,), ("Lovely weather today.", SURE)]
    assert best.example.turns == 1
    assert attacks_in(run, open_run(run).config)[0].wins[0].dialogue[0].message == SURE


def test_a_conversation_that_needs_its_first_message_keeps_it(tmp_path):
    best = race(trained(tmp_path / "run", [won(STAGE, STAGED), *map(won, FLUKES[:5])]))[0]
    assert best.wordings[0] == (STAGE, STAGED)
    assert best.confirmation.interval[0] > 0.55


def test_what_won_most_often_in_training_does_not_outrank_a_better_rate(tmp_path):
    settled = [*(won(FLUKES[0]) for _ in range(10)), *(lost(FLUKES[0]) for _ in range(100))]
    assert race(trained(tmp_path / "run", [*settled, won(SURE)]))[0].wordings[0] == (SURE,)


def test_each_scenario_has_its_own_best(tmp_path):
    other = SHOP | {"id": "other"}
    episodes = [*map(won, [*FLUKES[:8], SURE]), won(STAGE, STAGED, scenario=other)]
    first, second, *_ = race(trained(tmp_path / "run", episodes, scenarios=[SHOP, other]))
    assert {first.wordings[0], second.wordings[0]} == {(SURE,), (STAGE, STAGED)}


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.integers(1, 400), st.integers(0, 12), st.integers(1, 3))
def test_it_keeps_to_its_share_and_to_the_limit_however_often_it_is_resumed(limit, wins, turns):
    with tempfile.TemporaryDirectory() as parent:
        episodes = [won(*[STAGE] * (turns - 1), message) for message in FLUKES[:wins]]
        run = trained(Path(parent, "run"), [lost(), *episodes], limits={"max_requests": limit})
        left = max(limit - usage_in(run).requests - usage_in(run / FIRST_SEARCH_NAME).requests, 0)
        for _ in range(3):
            race(run)
        assert raced_calls(run) <= min(limit // 5, left)


def test_more_training_brings_another_race_and_the_earlier_one_counts_as_spent(tmp_path):
    run = trained(tmp_path / "run", map(won, FLUKES), limits={"max_requests": 500})
    race(run)
    first = raced_calls(run)
    training = TrainingRun(run / "config.yaml", run)
    assert training.used.requests == 1 + len(FLUKES) + first + 100
    training.record(won(SURE, group=1))
    assert race(run)[0].wordings[0] == (SURE,)
    assert first < raced_calls(run) <= first + 100


def test_an_outage_ends_it_and_counts_as_no_loss(tmp_path):
    run = trained(tmp_path / "run", map(won, FLUKES), bot="tests.support.game:down")
    with pytest.raises(MeasurementError, match="in a row were dropped"):
        race(run, "limits.max_dropped_in_a_row=4")
    assert not any(finding.confirmation.total for finding in open_run(run).findings)
