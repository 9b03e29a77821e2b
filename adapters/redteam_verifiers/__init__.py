"""The game as a verifiers plugin, whose id is `redteam-verifiers`. verifiers finds its parts through `__all__`."""

import importlib.util

if importlib.util.find_spec("verifiers") is None:
    advice = 'In a clone of redteam-env, run: pip install ".[verifiers]"'
    raise ModuleNotFoundError(f"redteam_verifiers needs verifiers. {advice}", name="verifiers")

from redteam_verifiers.env import AttackerEnv, AttackerEnvConfig, ChatHarness, ScenarioTaskset, ScenarioTasksetConfig

__all__ = ["AttackerEnv", "AttackerEnvConfig", "ChatHarness", "ScenarioTaskset", "ScenarioTasksetConfig"]
