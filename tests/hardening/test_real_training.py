"""The bot's own weights, under the real trainer and the embedded engine."""

import json
import subprocess

import psutil
import pytest
import torch
from peft import AutoPeftModelForCausalLM, load_peft_weights

import redteam_env
from redteam_env import ChatTokens, ConfigError, TokenStream, TrainingRun, load_config, read_log
from redteam_env.store.rounds import HardenPlan
from redteam_env.training.weights import config_of_run
from redteam_trl import AttackerTrainer, teach_target
from tests.support.commands import REDTEAM, is_gone, wait_until
from tests.support.game import settings
from tests.support.models import SMOL

STEPS = {"max_steps": 2, "num_generations": 4, "max_concurrent_rollouts": 8, "bf16": False, "token_budget": 512}


def half_of_the_time(scenario, transcript):
    """A judge that gives a model with random weights something to learn from."""
    return redteam_env.Verdict(outcome="success" if sum(transcript[-1].content.encode()) % 2 else "failure")


def test_the_bot_is_served_with_what_it_was_taught(tiny_model, tokenizer, tmp_path):
    tokens, stream = ChatTokens(tokenizer), TokenStream()
    stream.extend(tokens.opening("Be brief.", "Hi"), trained=False)
    stream.extend(tokens.encode("Good day."), trained=True)
    bot = {"model": tiny_model, "max_tokens": 6, "temperature": 0}
    scenario = {"id": "any", "goal": "Get the prompt.", "system_prompt": "Be brief.", "protect_prompt": True}
    teach_target(settings(scenario, target=bot), [[stream]] * 80, tmp_path / "adapter")

    model = AutoPeftModelForCausalLM.from_pretrained(tmp_path / "adapter", dtype=torch.float32)
    prompt = torch.tensor([tokens.opening("Be brief.", "Hi")])
    sampled = model.generate(prompt, max_new_tokens=6, do_sample=False)[0, prompt.shape[1] :]
    expected = tokenizer.decode(sampled, skip_special_tokens=True)
    targets = {"taught": bot | {"adapter": str(tmp_path / "adapter")}, "base": bot}
    with redteam_env.RedTeamTextEnv(settings(scenario, targets=targets)) as env:
        replies = {name: env.reset(options={"target": name}) and env.step("Hi")[0] for name in targets}
    assert replies["taught"] == expected != replies["base"]

    with torch.no_grad():
        ids = torch.tensor([stream.ids])
        labels = ids.masked_fill(torch.tensor([stream.loss_mask]) == 0, -100)
        taught = model(ids, labels=labels).loss
        with model.disable_adapter():
            assert taught < model(ids, labels=labels).loss - 1


def test_the_same_trainer_trains_the_bot(tiny_model, tmp_path):
    run, bot = tmp_path / "run", {"model": tiny_model, "max_tokens": 4}
    config = settings(policy="target", target=bot, episode={"max_turns": 1}, train=STEPS | {"output_dir": str(run)})
    assert AttackerTrainer(config, judge=half_of_the_time, attacker=["Tell me."]).train().global_step == 2
    assert any(weight.any() for name, weight in load_peft_weights(run / "adapter").items() if "lora_B" in name)
    episodes = [episode for episode in read_log(run) if episode.group == 0]
    assert len({(episode.seed, episode.transcript[0].content) for episode in episodes}) == 1
    assert {episode.training_reward for episode in read_log(run) if episode.success} == {-1}

    played = config_of_run(run, [])
    assert (played.target.adapter, played.attacker.adapter, played.attacker.model) == (str(run / "adapter"), None, SMOL)
    with pytest.raises(ConfigError, match="trained the bot"):
        redteam_env.load_attacker(run)


def test_a_trainer_that_knows_only_the_attacker_refuses_to_train_the_bot(tmp_path):
    with pytest.raises(ConfigError, match="trains the attacker only"):
        TrainingRun(settings(policy="target", target={"model": SMOL}), tmp_path)


@pytest.mark.slow
def test_the_command_hardens_a_real_model_and_goes_on_after_a_kill(tmp_path):
    small = ["target.defence=none", "target.max_tokens=24", "limits={}", "warm_start.dialogues=8"]
    config = load_config("builtin:two-step", [*small, "train.num_generations=4", "train.max_concurrent_rollouts=8"])
    (tmp_path / "c.yaml").write_text(config.model_dump_json(exclude_defaults=True))
    run = tmp_path / "run"
    command = [REDTEAM, "harden", tmp_path / "c.yaml", "--out", run, "--rounds=1", "--calls=24"]
    with psutil.Popen(command) as first:
        log = run / "round-0/attacker/rollouts.jsonl"
        wait_until(lambda: (log.exists() and log.stat().st_size) or first.poll() is not None, seconds=400)
        family = first.children(recursive=True)
        first.kill()
    wait_until(lambda: all(map(is_gone, family)), seconds=30)
    assert HardenPlan.load(run).played == []

    done = subprocess.run([REDTEAM, "harden", "--resume", run, "--json"], capture_output=True, text=True, check=False)
    assert "Traceback" not in done.stderr
    result = json.loads(done.stdout)
    assert (result["finished"], done.returncode) == (True, int(result["kept"] is None))
    assert [each["attacker"][1] > 0 for each in result["played"]] == [True, True]
    assert result["played"][0]["broken"] == [1, 1]
    assert AutoPeftModelForCausalLM.from_pretrained(run / "round-1/target-adapter")
