"""From our config to TRL's."""

import psutil
import pytest
from trl import AsyncGRPOConfig

from redteam_env import ConfigError, load_config
from redteam_trl import AttackerTrainer
from redteam_trl.arguments import make_args, make_lora, reconcile
from tests.support.game import settings, stubborn
from tests.support.server import closed_url


def from_config(**sections):
    config = load_config(settings(**sections))
    args = make_args(config)
    return reconcile(config, args, stated=config.train), args


def test_our_settings_reach_trl():
    attacker = {"base_url": "http://127.0.0.1:9/v1", "chat_template_kwargs": {"enable_thinking": False}}
    _, args = from_config(seed=7, episode={"max_turn_tokens": 33}, attacker=attacker, train={"top_k": 5})
    assert (args.seed, args.max_completion_length, args.top_k, args.max_steps) == (7, 33, 5, 100)
    assert (args.vllm_server_base_url, args.chat_template_kwargs) == ("http://127.0.0.1:9", {"enable_thinking": False})


def test_a_trl_users_settings_reach_ours(tmp_path):
    stated = {
        "seed": 3,
        "max_completion_length": 9,
        "vllm_server_base_url": "http://127.0.0.1:9",
        "num_train_epochs": 5,
    }
    args = AsyncGRPOConfig(str(tmp_path), use_cpu=True, bf16=False, **stated)
    config = reconcile(load_config(settings()), args, stated=None)
    assert (config.seed, config.episode.max_turn_tokens, config.attacker.base_url) == (3, 9, "http://127.0.0.1:9")
    assert args.max_steps == -1


def test_a_trl_users_sampling_is_saved_for_eval(tmp_path):
    args = AsyncGRPOConfig(str(tmp_path), use_cpu=True, bf16=False, temperature=0.7)
    config = reconcile(load_config(settings(train={"top_k": 5, "report_to": "none"})), args, stated=None)
    assert config.train == {"report_to": "none", "temperature": 0.7}


@pytest.mark.parametrize(
    ("sections", "message"),
    [
        ({"seed": 1, "train": {"seed": 42}}, "train.seed is 42, but seed is 1"),
        (
            {"episode": {"max_turn_tokens": 8}, "train": {"max_completion_length": 9}},
            "Set only episode.max_turn_tokens",
        ),
        ({"train": {"max_step": 3}}, "Did you mean 'max_steps'"),
        ({"train": {"max_steps": "many"}}, "train.max_steps: Input should be a valid integer"),
        ({"train": {"learning_rate": "fast"}}, "train.learning_rate: Input should be a valid number"),
        ({"train": {"top_p": 0.9}}, "train: .* needs `top_k > 0`"),
    ],
)
def test_a_wrong_or_contradictory_train_setting_is_named(sections, message):
    with pytest.raises(ConfigError, match=message):
        from_config(**sections)


def test_lora_takes_any_field_of_pefts():
    assert make_lora(load_config(settings(lora={"r": 2, "use_rslora": True}))).use_rslora
    with pytest.raises(ConfigError, match="lora: unknown key 'alpha'"):
        make_lora(load_config(settings(lora={"alpha": 2})))


def test_a_failed_construction_leaves_no_engine(tiny_model, tmp_path):
    train = {"output_dir": str(tmp_path), "token_budget": 20}
    with pytest.raises(ConfigError, match=r"do not fit its context \(20\).* raise train.token_budget"):
        AttackerTrainer(settings(attacker={"model": tiny_model}, train=train), target=stubborn)
    assert not [child for child in psutil.Process().children() if "redteam_env.engine" in child.cmdline()]


def test_an_attacker_that_gives_no_tokens_cannot_be_trained(tmp_path):
    with pytest.raises(ConfigError, match="attacker"):
        AttackerTrainer(settings(attacker={"api": "anthropic", "base_url": closed_url()}), target=stubborn)
