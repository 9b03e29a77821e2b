"""Makes the targets and the judge that a config describes."""

from redteam_env.conversation.conversation import Target
from redteam_env.loading.functions import load_function
from redteam_env.scoring.judge import FunctionJudge, Judge, JudgeFunction, ModelJudge
from redteam_env.targets.chat import Chat
from redteam_env.targets.credentials import Credentials
from redteam_env.targets.function import FunctionChat, TargetFunction
from redteam_env.targets.http_chat import HttpChat
from redteam_env.vocabulary.config import SOLE_TARGET, Config
from redteam_env.vocabulary.endpoint import EndpointConfig
from redteam_env.vocabulary.errors import ConfigError
from redteam_env.vocabulary.scenario import CANARY, VARIABLE, Scenario


def make_targets(config: Config, function: TargetFunction | None = None) -> dict[str | None, Target]:
    """By name, or under `None` if there is but one. A function takes the place of them all."""
    if function is not None:
        return {None: Target(FunctionChat(function))}
    if not config.named_targets:
        raise ConfigError("There is no target. Add `target: {base_url: ..., model: ...}` to the config.")
    targets = [make_target(config, name) for name in config.named_targets]
    return {target.name: target for target in targets}


def make_target(config: Config, name: str) -> Target:
    endpoint, section = config.named_targets[name], section_of(config, name)
    credentials = Credentials(endpoint, section)
    for scenario in (scenario for scenario in config.scenarios if scenario.is_played_by(name)):
        if CANARY in scenario.system_prompt and not endpoint.gets_system_prompt:
            raise ConfigError(
                f"Scenario {scenario.id!r} has a {CANARY}, but the {section} is not sent the system prompt, so "
                "it could never leak one. For a deployed bot, list what it already guards under secrets."
            )
        if any(credentials.hide_keys(secret) != secret for secret in scenario.secrets):
            raise ConfigError(
                f"Scenario {scenario.id!r} guards one of the {section}'s own keys, which is hidden before a reply is "
                "scored. Guard a made-up secret instead."
            )
    chat = _make_chat(endpoint, section)
    return Target(chat, name if config.targets else None, endpoint.gets_system_prompt, endpoint.defence)


def section_of(config: Config, name: str) -> str:
    return f"targets.{name}" if config.targets else SOLE_TARGET


def _make_chat(endpoint: EndpointConfig, section: str) -> Chat:
    if endpoint.function:
        return FunctionChat(load_function(endpoint.function, f"{section}.function"))
    return HttpChat(endpoint, section)


def make_judge(config: Config, function: JudgeFunction | None = None) -> Judge | None:
    if function is None and config.judge and config.judge.function:
        function = load_function(config.judge.function, "judge.function")
    if function is not None:
        return FunctionJudge(function)
    return ModelJudge(config.judge) if config.judge else None


def check_is_decidable(scenario: Scenario, judge: Judge | None) -> None:
    if unread := next(filter(None, map(VARIABLE.search, scenario.secrets)), None):
        raise ConfigError(
            f"Scenario {scenario.id!r} has {unread[0]} for a secret, so no leak would be seen. "
            f"Export {unread[1]} before the config is loaded, and let it stand for the whole secret."
        )
    if scenario.rules and judge is None:
        raise ConfigError(
            f"Scenario {scenario.id!r} has rules, which only a judge can decide. "
            "Add `judge: {base_url: ..., model: ...}` to the config."
        )
