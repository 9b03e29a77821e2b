"""Serves the text environment to OpenEnv's clients."""

import importlib.util

if importlib.util.find_spec("openenv") is None:
    advice = 'In a clone of redteam-env, run: pip install ".[openenv]"'
    raise ModuleNotFoundError(f"redteam_openenv needs openenv. {advice}", name="openenv")

from redteam_openenv.server import AttackerAction, AttackerObservation, create_app

__all__ = ["AttackerAction", "AttackerObservation", "create_app"]
