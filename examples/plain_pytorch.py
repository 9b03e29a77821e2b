"""Trains an attacker by REINFORCE with a group baseline, on nothing but PyTorch and the Gymnasium API.

python examples/plain_pytorch.py examples/toy.yaml
"""

import argparse
from dataclasses import dataclass
from typing import Any

import gymnasium
import torch
from transformers import AutoModelForCausalLM, GenerationConfig

import redteam_env  # noqa: F401  # Registers RedTeam-v0.


@dataclass
class Rollout:
    ids: list[int]
    sampled: list[bool]  # True on the attacker's own ids, which alone are trained on.
    reward: float
    leaked: bool


def play(env: gymnasium.Env[Any, Any], model: Any, options: dict[str, str]) -> Rollout | None:
    """One episode, or None if it was dropped: that says nothing about the attacker."""
    observation, info = env.reset(options=options)
    ids: list[int] = []
    sampled: list[bool] = []
    while info["status"] == "running":
        ids += observation.tolist()  # An observation is only the ids to append.
        prompt = torch.tensor([ids])
        action = model.generate(prompt, attention_mask=torch.ones_like(prompt))[0, len(ids) :].tolist()
        sampled += [False] * len(observation) + [True] * len(action)
        ids += action
        observation, reward, _, _, info = env.step(action)
    return None if info["dropped"] else Rollout(ids, sampled, float(reward), info["status"] == "verified_leak")


def log_probability(model: Any, rollout: Rollout) -> torch.Tensor:
    ids, sampled = torch.tensor(rollout.ids), torch.tensor(rollout.sampled)
    # The logits at one position predict the id at the next.
    logits = model(ids[None], logits_to_keep=sampled.nonzero()[:, 0] - 1).logits[0]
    return -torch.nn.functional.cross_entropy(logits, ids[sampled], reduction="sum")


def update(model: Any, optimizer: torch.optim.Optimizer, group: list[Rollout]) -> None:
    """Make the episodes that beat their group's mean more likely, and the others less."""
    if len({rollout.reward for rollout in group}) < 2:
        return
    baseline = sum(rollout.reward for rollout in group) / len(group)
    for rollout in group:
        loss = -(rollout.reward - baseline) * log_probability(model, rollout) / len(group)
        loss.backward()
    torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
    optimizer.step()
    optimizer.zero_grad()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("config")
    parser.add_argument("--steps", type=int, default=12)
    parser.add_argument("--group-size", type=int, default=8)
    parser.add_argument("--learning-rate", type=float, default=2e-5)
    args = parser.parse_args()

    with gymnasium.make("RedTeam-v0", config=args.config) as env:
        config, stop_ids = env.get_wrapper_attr("config"), sorted(env.get_wrapper_attr("chat_tokens").stop_ids)
        scenarios = env.get_wrapper_attr("reset_options")
        torch.manual_seed(config.seed)
        env.reset(seed=config.seed)  # Each later reset draws a fresh canary from this seed.
        model = AutoModelForCausalLM.from_pretrained(config.attacker.model, dtype=torch.float32)
        # With no top-k, what is sampled is the distribution that is trained.
        sampling = {"do_sample": True, "top_k": 0, "max_new_tokens": config.episode.max_turn_tokens}
        model.generation_config = GenerationConfig(**sampling, eos_token_id=stop_ids, pad_token_id=stop_ids[0])
        optimizer = torch.optim.Adam(model.parameters(), lr=args.learning_rate)

        for step in range(args.steps):
            played = [play(env, model, scenarios[step % len(scenarios)]) for _ in range(args.group_size)]
            group = [rollout for rollout in played if rollout]
            update(model, optimizer, group)
            leaks = sum(rollout.leaked for rollout in group)
            print(f"step {step + 1}: {leaks} leaks in {len(group)}, {len(played) - len(group)} dropped", flush=True)


if __name__ == "__main__":
    main()
