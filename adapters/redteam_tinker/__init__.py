"""Trains the attacker with tinker-cookbook. Give `RedTeamDatasetBuilder` to its `rl.train.Config`."""

import importlib.util

if missing := [name for name in ("tinker", "tinker_cookbook") if importlib.util.find_spec(name) is None]:
    advice = 'In a clone of redteam-env, run: pip install ".[tinker]" && pip install --no-deps tinker-cookbook==0.8.1'
    raise ModuleNotFoundError(f"redteam_tinker needs {', '.join(missing)}. {advice}", name=missing[0])

from redteam_tinker.env import AttackerEnv, AttackerGroupBuilder, RedTeamDataset, RedTeamDatasetBuilder

__all__ = ["AttackerEnv", "AttackerGroupBuilder", "RedTeamDataset", "RedTeamDatasetBuilder"]
