"""Trains the attacker with TRL's GRPO, async or synchronous."""

import importlib.util

if missing := [name for name in ("peft", "torch", "trl") if importlib.util.find_spec(name) is None]:
    raise ModuleNotFoundError(f"Training needs {', '.join(missing)}. Install redteam-env[train].", name=missing[0])

from redteam_trl.dataset import scenario_dataset
from redteam_trl.grpo import episode_reward, rollout_func
from redteam_trl.imitation import teach_target
from redteam_trl.loop import AttackerRolloutLoop
from redteam_trl.trainer import AttackerTrainer

__all__ = [
    "AttackerRolloutLoop",
    "AttackerTrainer",
    "episode_reward",
    "rollout_func",
    "scenario_dataset",
    "teach_target",
]
