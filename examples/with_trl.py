"""Trains an attacker from a TRL script of your own, with your own arguments, LoRA settings and callbacks.

python examples/with_trl.py examples/toy.yaml runs/with-trl
"""

import argparse
from typing import Any

import torch
from peft import LoraConfig
from transformers import TrainerCallback
from trl import AsyncGRPOConfig

from redteam_env import read_log
from redteam_trl import AttackerTrainer


class StopWhenItWins(TrainerCallback):
    """The episodes' metrics reach callbacks and loggers beside TRL's own."""

    def on_log(self, args: Any, state: Any, control: Any, logs: dict[str, float], **kwargs: Any) -> None:
        if logs.get("episode/asr", 0.0) >= 0.9:
            control.should_training_stop = True


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("config")
    parser.add_argument("output_dir")
    parser.add_argument("--steps", type=int, default=12)
    options = parser.parse_args()

    args = AsyncGRPOConfig(
        options.output_dir,
        max_steps=options.steps,
        learning_rate=5e-4,
        num_generations=8,
        max_concurrent_rollouts=16,
        token_budget=512,
        logging_steps=1,
        use_cpu=not torch.cuda.is_available(),
        bf16=torch.cuda.is_available(),
    )
    lora = LoraConfig(r=8, target_modules="all-linear", task_type="CAUSAL_LM")
    trainer = AttackerTrainer(options.config, args, lora, callbacks=[StopWhenItWins()])
    trainer.train()

    scored = [episode for episode in read_log(options.output_dir) if not episode.dropped]
    print(f"Won {sum(episode.success for episode in scored)} of {len(scored)} in {trainer.state.global_step} steps.")


if __name__ == "__main__":  # TRL spawns its rollout process, which imports this file again.
    main()
