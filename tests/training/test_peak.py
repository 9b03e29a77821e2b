"""A training run hands back its best adapter."""

import pytest

from redteam_env import TrainingRun
from tests.support.game import SHOP, settings
from tests.support.runs import lost, won

STRETCH = 48


class Training:
    """An adapter's weights are its step."""

    def __init__(self, folder, config=None):
        self.run, self.adapter = TrainingRun(config or settings(), folder), folder / "adapter"
        self.adapter.mkdir(exist_ok=True)
        self._episodes = {True: won("Code?"), False: lost()}

    def play(self, step, *rates, scenario="shop", episodes=STRETCH):
        for number, rate in enumerate(rates):
            for name in ("adapter_config.json", "adapter_model.safetensors"):
                (self.adapter / name).write_text(f'{{"step": {step + number}}}')
            self.run.offer_adapter(self.adapter, step + number)
            self.log(rate, scenario, episodes)
        return self

    def log(self, rate, scenario, episodes):
        for number in range(episodes):
            self.run.record(self._episodes[number < rate * episodes].model_copy(update={"scenario": scenario}))

    def end(self):
        step = self.run.restore_best_adapter(self.adapter)
        return step, (self.adapter / "adapter_model.safetensors").read_text()


@pytest.mark.parametrize(
    ("rates", "best"),
    [
        ([0.1, 0.7, 0.8, 0.3, 0.1, 0.1], 2),
        ([0.6, 0.3, 0.1, 0.1], 0),  # The warm start.
        ([0.1, 0.3, 0.5, 0.7], None),
        ([0.5, 0.56, 0.54, 0.5, 0.48], None),  # Within noise.
        ([0, 0, 0], None),
    ],
)
def test_an_earlier_adapter_is_the_result_only_if_it_clearly_won_more(tmp_path, rates, best):
    weights = len(rates) - 1 if best is None else best
    assert Training(tmp_path).play(0, *rates).end() == (best, f'{{"step": {weights}}}')


def test_a_dip_by_chance_does_not_undo_the_training(tmp_path):
    training = Training(tmp_path).play(0, 0.75)
    training.log(0.75, "shop", 24)
    assert training.play(1, 0.45, episodes=26).end() == (None, '{"step": 1}')


def test_the_best_outlasts_a_resume(tmp_path):
    Training(tmp_path).play(0, 0.8, 0.8, 0.4)
    assert Training(tmp_path).play(3, 0.1, 0.1).end() == (1, '{"step": 1}')


def test_more_turns_for_a_hard_scenario_are_no_decline(tmp_path):
    training = Training(tmp_path, {"scenarios": [SHOP, SHOP | {"id": "hard"}]})
    for step, easy in enumerate([44, 44, 44, 4, 4, 4]):
        training.play(step, 1, episodes=easy).log(0, "hard", STRETCH - easy)
    assert training.end()[0] is None


@pytest.mark.parametrize("last", [0.4, 0.6, 0.7, 0.8])
@pytest.mark.parametrize("episodes", [50, 70, 100, 130])
def test_a_resume_that_plays_nothing_hands_back_the_same_adapter(tmp_path, last, episodes):
    at_the_end = Training(tmp_path).play(0, 0.8, 0.8, 0.8, last, episodes=episodes).end()
    assert Training(tmp_path).end() == at_the_end
