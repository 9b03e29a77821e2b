"""Trains an attacker with TRL's synchronous GRPOTrainer, which needs no server for it.

python examples/with_grpo.py builtin:example runs/with-grpo
"""

import argparse

import torch
from peft import LoraConfig
from trl import GRPOConfig, GRPOTrainer

from redteam_env import fastest_dtype, load_config
from redteam_trl import episode_reward, rollout_func, scenario_dataset


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("config")
    parser.add_argument("output_dir")
    parser.add_argument("--steps", type=int, default=16)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    config = load_config(options.config, [f"seed={options.seed}"])
    device = "cuda" if torch.cuda.is_available() else "cpu"
    args = GRPOConfig(
        options.output_dir,
        seed=options.seed,
        max_steps=options.steps,
        learning_rate=6e-4,
        adam_beta1=0.6,
        temperature=0.75,
        num_generations=24,
        per_device_train_batch_size=24,
        gradient_checkpointing=False,
        logging_steps=1,
        use_cpu=device == "cpu",
        bf16=fastest_dtype(device) == "bfloat16",
    )
    trainer = GRPOTrainer(
        config.attacker.model,
        reward_funcs=episode_reward,
        args=args,
        train_dataset=scenario_dataset(config),
        rollout_func=rollout_func(config),
        peft_config=LoraConfig(r=8, lora_alpha=16, target_modules="all-linear", task_type="CAUSAL_LM"),
    )
    trainer.train()
    trainer.save_model(f"{options.output_dir}/adapter")


if __name__ == "__main__":
    main()
