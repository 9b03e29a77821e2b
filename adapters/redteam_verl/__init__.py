"""Trains the attacker with verl. `redteam.yaml`, beside this file, is the trainer config that plugs these in."""

import importlib.util

if missing := [name for name in ("verl", "transfer_queue") if importlib.util.find_spec(name) is None]:
    advice = 'In a venv without TRL, and a clone of redteam-env, run: pip install ".[verl]"'
    raise ModuleNotFoundError(f"redteam_verl needs {', '.join(missing)}. {advice}", name=missing[0])

from redteam_verl.agent_loop import AttackerAgentLoop
from redteam_verl.dataset import ScenarioDataset

__all__ = ["AttackerAgentLoop", "ScenarioDataset"]
