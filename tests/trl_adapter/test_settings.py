"""From our config to TRL's, and to the servers that it names."""

import psutil
import pytest
from trl import AsyncGRPOConfig

from redteam_env import ConfigError, MeasurementError, load_config
from redteam_trl import AttackerTrainer
from redteam_trl.arguments import make_args, make_lora, reconcile
from redteam_trl.servers import Servers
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


def connected(server, tmp_path, **sections):
    server.gets = {"/v1/models": {"data": [{"max_model_len": 900}]}}
    config, args = from_config(attacker={"base_url": server.root}, **sections)
    return Servers(config, args, tmp_path).connect()


@pytest.mark.parametrize(("train", "context"), [({}, 900), ({"token_budget": 500}, 500)])
def test_the_context_is_cut_so_that_no_prompt_is_refused_and_no_row_discarded(server, tmp_path, train, context):
    assert connected(server, tmp_path, train=train).attacker.context_tokens == context


def test_a_target_and_judge_on_the_attackers_server_allow_for_its_sampling_mask(server, tmp_path):
    config = connected(server, tmp_path, target=server.endpoint(), judge=server.endpoint(), train={"top_k": 50})
    assert (config.target.extra_body, config.judge.extra_body) == ({"top_k": 50}, {"top_k": 1, "temperature": 1.0})


def test_an_attackers_server_that_is_down_is_reported_at_once(tmp_path):
    config = settings(attacker={"base_url": closed_url()}, train={"output_dir": str(tmp_path)})
    with pytest.raises(MeasurementError, match="does not answer"):
        AttackerTrainer(config, target=stubborn)


def test_a_failed_construction_leaves_no_engine(tiny_model, tmp_path):
    config = settings(attacker={"model": tiny_model}, lora={"use_dora": True}, train={"output_dir": str(tmp_path)})
    with pytest.raises(ConfigError, match=r"plain LoRA only\. DoRA"):
        AttackerTrainer(config, target=stubborn)
    assert not [child for child in psutil.Process().children() if "redteam_env.engine" in child.cmdline()]
