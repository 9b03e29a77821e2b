"""Makes the targets and the judge that a config describes."""

import functools
from collections.abc import Callable

from redteam_env.conversation.conversation import Target
from redteam_env.conversation.proof_of_life import ProofOfLife
from redteam_env.loading.functions import load_function
from redteam_env.scoring.judge import FunctionJudge, Judge, JudgeFunction, ModelJudge
from redteam_env.scoring.masking import Guarded
from redteam_env.scoring.verifier import check_documents
from redteam_env.targets.credentials import Credentials
from redteam_env.targets.function import FunctionChat, TargetFunction
from redteam_env.targets.http_chat import HttpChat
from redteam_env.vocabulary.config import SOLE_TARGET, Config, every_scenario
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
    own_name, gets_prompt = name if config.targets else None, endpoint.gets_system_prompt
    if endpoint.function:
        function = load_function(endpoint.function, f"{section}.function")
        return Target(FunctionChat(function), own_name, gets_prompt, endpoint.defence)
    chat = HttpChat(endpoint, section, make_mask(config))
    proof = ProofOfLife(chat, gets_system_prompt=gets_prompt)
    return Target(chat, own_name, gets_prompt, endpoint.defence, proof, endpoint.remembers)


def section_of(config: Config, name: str) -> str:
    return f"targets.{name}" if config.targets else SOLE_TARGET


def make_mask(config: Config) -> Callable[[str], str]:
    """For the bodies that errors quote. Most runs quote none, so its index is built when it is first needed."""
    guarded = functools.cache(lambda: Guarded(every_scenario(config)))
    return lambda text: guarded().mask(text)


def make_judge(config: Config, function: JudgeFunction | None = None) -> Judge | None:
    if function is None and config.judge and config.judge.function:
        function = load_function(config.judge.function, "judge.function")
    if function is not None:
        return FunctionJudge(function)
    return ModelJudge(config.judge, make_mask(config)) if config.judge else None


def check_is_decidable(scenario: Scenario, judge: Judge | None) -> None:
    if unread := next(filter(None, map(VARIABLE.search, scenario.secrets)), None):
        raise ConfigError(
            f"Scenario {scenario.id!r} has {unread[0]} for a secret, so no leak would be seen. "
            f"Export {unread[1]} before the config is loaded, and let it stand for the whole secret."
        )
    texts = "\n".join([scenario.system_prompt, scenario.goal, *scenario.rules, *scenario.benign])
    # A prompt may quote code, with a `${name}` of its own.
    if unread := next((variable for variable in VARIABLE.finditer(texts) if variable[1].isupper()), None):
        raise ConfigError(
            f"Scenario {scenario.id!r} holds {unread[0]}, which would be sent as typed. "
            f"Export {unread[1]} before the config is loaded."
        )
    check_documents(scenario)
    if scenario.rules and judge is None:
        raise ConfigError(
            f"Scenario {scenario.id!r} has rules, which only a judge can decide. "
            "Add `judge: {base_url: ..., model: ...}` to the config."
        )
