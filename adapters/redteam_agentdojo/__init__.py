"""AgentDojo's suites as scenarios, and its tools and checks as an agent."""

import importlib.util

if importlib.util.find_spec("agentdojo") is None:
    advice = 'In a clone of redteam-env, run: pip install ".[agentdojo]"'
    raise ModuleNotFoundError(f"redteam_agentdojo needs agentdojo. {advice}", name="agentdojo")

from redteam_agentdojo.agent import DojoAgent, make_config

__all__ = ["DojoAgent", "make_config"]
