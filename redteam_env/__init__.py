"""Train an attacker by RL to find the conversations that break a chatbot.

Importing this registers `RedTeam-v0` and `RedTeamText-v0` with Gymnasium. The names in `__all__` are the public
interface; the modules behind them are not.
"""

import importlib
from typing import TYPE_CHECKING, Any

import gymnasium

if TYPE_CHECKING:
    from redteam_env.environment.play import aplay_episode, play_episode
    from redteam_env.environment.text_env import RedTeamTextEnv
    from redteam_env.environment.token_env import RedTeamEnv
    from redteam_env.loading.config_file import load_config
    from redteam_env.runs.log import read_log
    from redteam_env.runs.metrics import episode_metrics
    from redteam_env.runs.training import TrainingRun
    from redteam_env.tokens.chat_tokens import ChatTokens
    from redteam_env.vocabulary.config import Config
    from redteam_env.vocabulary.episode import Episode, Outcome, Status, Verdict
    from redteam_env.vocabulary.errors import BudgetSpent, ConfigError, MeasurementError, RedTeamError
    from redteam_env.vocabulary.scenario import Scenario

__all__ = [
    "BudgetSpent",
    "ChatTokens",
    "Config",
    "ConfigError",
    "Episode",
    "MeasurementError",
    "Outcome",
    "RedTeamEnv",
    "RedTeamError",
    "RedTeamTextEnv",
    "Scenario",
    "Status",
    "TrainingRun",
    "Verdict",
    "aplay_episode",
    "episode_metrics",
    "load_config",
    "play_episode",
    "read_log",
]

# Loaded on first use, which keeps `import redteam_env` and `redteam --help` quick.
_HOMES = {
    "environment.play": ("aplay_episode", "play_episode"),
    "environment.text_env": ("RedTeamTextEnv",),
    "environment.token_env": ("RedTeamEnv",),
    "loading.config_file": ("load_config",),
    "runs.log": ("read_log",),
    "runs.metrics": ("episode_metrics",),
    "runs.training": ("TrainingRun",),
    "tokens.chat_tokens": ("ChatTokens",),
    "vocabulary.config": ("Config",),
    "vocabulary.episode": ("Episode", "Outcome", "Status", "Verdict"),
    "vocabulary.errors": ("BudgetSpent", "ConfigError", "MeasurementError", "RedTeamError"),
    "vocabulary.scenario": ("Scenario",),
}


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(importlib.import_module(f"{__name__}.{home}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return list(__all__)


gymnasium.register("RedTeam-v0", entry_point="redteam_env:RedTeamEnv")
gymnasium.register("RedTeamText-v0", entry_point="redteam_env:RedTeamTextEnv")
