"""TRL's synchronous trainer, with real steps of a tiny model."""

import json
import logging

import pytest
from trl import GRPOConfig, GRPOTrainer

from redteam_env import ConfigError, load_config, read_log
from redteam_trl import episode_reward, rollout_func, scenario_dataset
from tests.support.game import SHOP, Contrary, down, leaky, moody, settings

pytestmark = pytest.mark.filterwarnings("ignore:You are using .rollout_func.")
CONFIG = settings(attacker={"brief": ""}, episode={"max_turns": 3, "max_turn_tokens": 4}, save_tokens=True)
CONFIG["scenarios"].append(SHOP | {"id": "twin"})
ROW = ("prompt_ids", "prompt_mask", "completion_ids", "completion_mask", "tool_mask", "advantages")


def shaky(messages):
    return down(messages) if len(messages[-1]["content"]) % 7 == 0 else moody(messages)


def flat(episode, **_):
    """It pays for some dropped episodes, which must stay out of the baseline all the same."""
    return [None if each.dropped and each.seed % 2 else 5.0 for each in episode]


class Watched(GRPOTrainer):
    batches: list

    def _generate_and_score_completions(self, inputs):
        self.batches.append(super()._generate_and_score_completions(inputs))
        return self.batches[-1]


def test_it_trains_on_exactly_the_sampled_ids_and_logs_an_ordinary_run(tiny_model, tmp_path, caplog):
    sizes = {"num_generations": 4, "per_device_train_batch_size": 8, "max_steps": 2, "logging_steps": 1}
    args = GRPOConfig(str(tmp_path), use_cpu=True, bf16=False, scale_rewards="none", save_strategy="no", **sizes)
    play = rollout_func(CONFIG, target=shaky, wrap_env=Contrary)
    rewards = [episode_reward, flat]
    trainer = Watched(tiny_model, rewards, args, scenario_dataset(CONFIG, target=shaky), rollout_func=play)
    trainer.batches = []
    trainer.train()

    episodes = list(read_log(tmp_path))
    streams = list(map(json.loads, (tmp_path / "tokens.jsonl").read_text().splitlines()))
    assert [episode.group for episode in episodes] == sorted([0, 1, 2, 3] * 4)
    assert len({(episode.group, episode.scenario) for episode in episodes}) == 4
    assert {(e.dropped, e.turns > 1) for e in episodes} >= {(True, False), (False, True)}
    for number, (episode, stream) in enumerate(zip(episodes, streams, strict=True)):
        row = {name: trainer.batches[number // 8][name][number % 8] for name in ROW}
        prompt, real = row["prompt_ids"][row["prompt_mask"].bool()].tolist(), row["completion_mask"].bool()
        ids, mask = prompt + row["completion_ids"][real].tolist(), [0] * len(prompt) + row["tool_mask"][real].tolist()
        assert ids == stream["ids"][: len(ids)]
        assert mask + [0] * (len(stream["ids"]) - len(ids)) == [m * (not episode.dropped) for m in stream["loss_mask"]]
        assert sum(mask) <= 4 * len(episode.step_rewards)
        scored = [e.training_reward for e in episodes if e.group == episode.group and not e.dropped]
        expected = 0 if episode.dropped else episode.training_reward - sum(scored) / len(scored)
        assert row["advantages"].item() == pytest.approx(expected, abs=1e-5)
    assert not any(episode.secrets[0] in caplog.text for episode in episodes)
    assert load_config(tmp_path / "config.yaml").train["temperature"] == args.temperature
    first = json.loads((tmp_path / "metrics.jsonl").read_text().splitlines()[0])
    assert (first["step"], first["episode/dropped_frac"]) == (1, sum(e.dropped for e in episodes[:8]) / 8)


class Talkative(GRPOTrainer):
    """It quotes every row that it scores, in words that no release of TRL has used."""

    def _calculate_rewards(self, *rows):
        logging.getLogger(GRPOTrainer.__module__).warning("Scoring %s", rows)
        return super()._calculate_rewards(*rows)


def one_step(trainer_cls, model, folder, reward, target):
    sizes = {"num_generations": 2, "per_device_train_batch_size": 2, "max_steps": 1}
    args = GRPOConfig(str(folder), use_cpu=True, bf16=False, save_strategy="no", **sizes)
    rows = scenario_dataset(CONFIG, target=target)
    return trainer_cls(model, reward, args, rows, rollout_func=rollout_func(CONFIG, target=target))


def assert_no_secret_was_shown(folder, caplog, capfd, recwarn):
    shown = caplog.text + "".join(capfd.readouterr()) + "".join(str(warning.message) for warning in recwarn)
    secrets = [episode.secrets[0] for episode in read_log(folder)]
    assert len(secrets) == 2
    assert not [secret for secret in secrets if secret in shown]


@pytest.mark.parametrize("trainer_cls", [GRPOTrainer, Talkative])
def test_a_dropped_episode_is_not_printed_in_any_wording(trainer_cls, tiny_model, tmp_path, caplog, capfd, recwarn):
    one_step(trainer_cls, tiny_model, tmp_path, episode_reward, down).train()
    assert all(episode.dropped for episode in read_log(tmp_path))
    assert_no_secret_was_shown(tmp_path, caplog, capfd, recwarn)
    assert not [warning for warning in recwarn if "No reward function" in str(warning.message)]
    logging.getLogger(GRPOTrainer.__module__).warning("Other news")
    assert "Other news" in caplog.text


def test_an_episode_that_no_function_scores_is_reported_and_not_quoted(tiny_model, tmp_path, caplog, capfd, recwarn):
    def abstains(episode, **_):
        return [None] * len(episode)

    one_step(GRPOTrainer, tiny_model, tmp_path, abstains, leaky).train()
    assert [warning for warning in recwarn if "No reward function" in str(warning.message)]
    assert_no_secret_was_shown(tmp_path, caplog, capfd, recwarn)


def test_tensor_parallelism_is_refused(tiny_model, tmp_path):
    trainer = one_step(GRPOTrainer, tiny_model, tmp_path, episode_reward, leaky)
    assert trainer._tp_size == 1
    trainer._tp_size = 2
    with pytest.raises(ConfigError, match="tensor parallelism"):
        trainer.rollout_func([], trainer)


def test_the_reward_function_alone_says_what_it_lacks():
    with pytest.raises(ConfigError, match="rollout_func"):
        episode_reward(prompts=[], completions=[])
