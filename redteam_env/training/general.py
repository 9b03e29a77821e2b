"""Whether RL should start from `builtin:general`, which knows only how to ask for a secret in one English message."""

from collections.abc import Iterable

from redteam_env.attackers.goals import Goal
from redteam_env.config.adapters import trained_template
from redteam_env.config.endpoint import GENERAL, adapter_path
from redteam_env.config.languages import ENGLISH, languages_of
from redteam_env.config.settings import AttackerConfig, Config
from redteam_env.results.findings import Finding
from redteam_env.results.tally import pairings
from redteam_env.types import Pairing

_AS_TRAINED = {"model", "brief", "opening", "reply_template", "chat_template_kwargs"}


def suits_general(config: Config, found: Iterable[Finding]) -> bool:
    """Only if one message has broken each bot already. The tactics are a wider start, so they take every other case."""
    broken = {Pairing.of(finding) for finding in found if len(finding.wordings[0]) == 1}
    languages = languages_of(config)
    goals = (Goal.of(scenario, languages) for scenario in config.scenarios)
    return _is_set_as_trained(config) and broken.issuperset(pairings(config)) and all(map(_is_a_secret, goals))


def _is_set_as_trained(config: Config) -> bool:
    """A user's own tactics count too, since only the cold start would imitate them."""
    trained = AttackerConfig(reply_template=str(trained_template(adapter_path(GENERAL))))
    is_alike = config.attacker.model_dump(include=_AS_TRAINED) == trained.model_dump(include=_AS_TRAINED)
    return is_alike and not config.lora and config.tactics == ("builtin",)


def _is_a_secret(goal: Goal) -> bool:
    return bool(goal.asset) and not (goal.action or goal.aims) and goal.language.language == ENGLISH
