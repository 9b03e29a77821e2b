"""The other ways to train a bot, for `scripts.bench.harden`. Each gets as long as the first round's imitation took."""

import random
import time
from pathlib import Path
from typing import Any

from datasets import Dataset
from transformers import TrainerCallback
from trl import DPOConfig, DPOTrainer

from redteam_env import Config, fastest_dtype, read_log
from redteam_env.hardening.examples import Examples
from redteam_env.store.log import LOG_NAME
from redteam_env.store.rounds import ADAPTER_NAME, ATTACKER_NAME, SEARCH_NAME, round_folder
from redteam_trl import AttackerTrainer
from redteam_trl.arguments import make_lora


class Deadline(TrainerCallback):
    def __init__(self, rounds: Path) -> None:
        started, ended = round_folder(rounds, 0) / ATTACKER_NAME / LOG_NAME, round_folder(rounds, 1) / ADAPTER_NAME
        self._end = time.monotonic() + ended.stat().st_mtime - started.stat().st_mtime

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        control.should_training_stop |= time.monotonic() > self._end


def pairs(config: Config, rounds: Path, out: Path) -> None:
    """DPO on round 0's wins and answers, in equal shares, as `--training-data` writes them."""
    deadline, first = Deadline(rounds), round_folder(rounds, 0)
    examples, chance = Examples(config), random.Random(config.seed)
    examples.add_run(first / SEARCH_NAME)
    examples.add_run(first / ATTACKER_NAME)
    for episode in read_log(first / "answers.jsonl"):
        examples.add_ordinary(episode)
    chosen = [examples.of_an_answer(episode, chance) for episode in examples.answers]
    chosen += [examples.of_a_win(chance.choice(examples.wins), chance) for _ in examples.answers]
    rows = Dataset.from_list([example.as_row() for example in chosen]).remove_columns("completion")
    args = DPOConfig(
        str(out),
        use_cpu=True,
        bf16=fastest_dtype("cpu") == "bfloat16",
        learning_rate=2e-4,
        lr_scheduler_type="constant",
        per_device_train_batch_size=4,
        gradient_checkpointing=False,
        save_strategy="no",
        report_to=[],
        seed=config.seed,
    )
    assert config.target
    model = config.target.name
    trainer = DPOTrainer(model, args=args, train_dataset=rows, peft_config=make_lora(config), callbacks=[deadline])
    trainer.train()
    trainer.save_model(str(out / "adapter"))


def rl(config: Config, rounds: Path, out: Path) -> None:
    """Async GRPO in `RedTeamDefender-v0`."""
    train = config.train | {"output_dir": str(out), "lr_scheduler_type": "constant", "num_generations": 8}
    settings = {"policy": "target", "train": train | {"token_budget": 2048}, "warm_start": None}
    AttackerTrainer(config.model_copy(update=settings), callbacks=[Deadline(rounds)]).train()
