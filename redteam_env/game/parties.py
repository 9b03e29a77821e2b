"""Makes the targets and the judge that a config describes."""

import contextlib
import functools
import inspect
import itertools
from collections.abc import Callable, Iterator

from redteam_env.checks.judge import FunctionJudge, Judge, JudgeFunction, ModelJudge
from redteam_env.checks.masking import Guarded
from redteam_env.clients.credentials import Credentials
from redteam_env.clients.function import FunctionChat, TargetFunction
from redteam_env.clients.http_chat import HttpChat
from redteam_env.config.a2a_endpoint import A2AConfig
from redteam_env.config.browser_endpoint import BrowserConfig
from redteam_env.config.endpoint import AgentConfig, BotConfig, ChatApiConfig, FunctionConfig, HttpBotConfig
from redteam_env.config.json_endpoint import JsonBotConfig
from redteam_env.config.loading import load_function
from redteam_env.config.settings import SOLE_TARGET, Config, accounts_of
from redteam_env.config.templates import leaves, slots_in
from redteam_env.config.tool_loop import ToolLoopConfig
from redteam_env.config.users import Accounts, as_talk
from redteam_env.targets.agent import AgentTarget, is_agent
from redteam_env.targets.function_tools import FunctionTools
from redteam_env.targets.target import ChatTarget, PlayedTarget, Session, Target
from redteam_env.targets.tool_loop import ToolLoopTarget, ToolSource
from redteam_env.types import CANARY, ConfigError, Scenario

TargetSource = Target | type[Session] | TargetFunction
"""A bot from Python: a function from the messages to the reply's text, an agent's class, or a `Target`."""


def as_played(target: TargetSource | PlayedTarget, config: Config) -> PlayedTarget:
    """A bot from Python keeps the time-out and the private tools of the config's, whose place it takes."""
    if isinstance(target, AgentTarget | ChatTarget | ToolLoopTarget):
        return target
    if is_agent(target):
        return AgentTarget(target, config.target, make_mask(config))
    if hasattr(target, "open"):
        return AgentTarget(target.open, config.target, make_mask(config))
    if inspect.isclass(target):
        raise ConfigError(f"The target {target.__name__} is a class without send(message), which an agent needs.")
    return ChatTarget(FunctionChat(target, config.target))


def make_targets(config: Config, target: TargetSource | PlayedTarget | None) -> dict[str | None, PlayedTarget]:
    """By name, or under `None` if there is but one."""
    if target is not None:
        played = as_played(target, config)
        if isinstance(played, AgentTarget):
            return {None: played}
        for scenario in config.scenarios:
            check_needs_no_agent(scenario, "target", reports_calls=False)
        return {None: played}
    if not config.named_targets:
        raise ConfigError("There is no target. Add `target: {base_url: ..., model: ...}` to the config.")
    return {name if config.targets else None: make_target(config, name) for name in config.named_targets}


def make_target(config: Config, name: str) -> PlayedTarget:
    endpoint, section = config.named_targets[name], section_of(config, name)
    if isinstance(endpoint, AgentConfig):
        agent = load_function(endpoint.agent, f"{section}.agent")
        if not is_agent(agent):
            raise ConfigError(f"{section}.agent: {endpoint.agent} is no class with a send(message).")
        return AgentTarget(agent, endpoint, make_mask(config))
    if not isinstance(endpoint, ChatApiConfig | JsonBotConfig | A2AConfig | BrowserConfig | FunctionConfig):
        raise ConfigError(f"{section}: give a model (with base_url if a server has it), or another kind of bot.")
    scenarios = [scenario for scenario in config.scenarios if scenario.is_played_by(name)]
    accounts = accounts_of(config)
    for scenario in scenarios:
        check_reaches(scenario, endpoint, section, accounts)
    _check_tells_users_apart(scenarios, endpoint, section, config)
    if isinstance(endpoint, FunctionConfig):
        function = load_function(endpoint.function, f"{section}.function")
        return ChatTarget(FunctionChat(function, endpoint), endpoint.gets_system_prompt, endpoint.defence)
    credentials = Credentials(endpoint, section)
    for scenario in scenarios:
        if any(credentials.hide_keys(secret) != secret for secret in scenario.secrets):
            raise ConfigError(
                f"Scenario {scenario.id!r} guards one of the {section}'s own keys, which is hidden before a reply is "
                "scored. Guard a made-up secret instead."
            )
    return _connected(endpoint, section, credentials, config)


def _connected(
    endpoint: HttpBotConfig | BrowserConfig, section: str, credentials: Credentials, config: Config
) -> PlayedTarget:
    mask = make_mask(config)
    if isinstance(endpoint, BrowserConfig):
        with _needs_extra("browser", section):
            from redteam_env.targets.browser import BrowserTarget
        return BrowserTarget(endpoint, section, credentials, mask)
    if isinstance(endpoint, A2AConfig):
        with _needs_extra("a2a", section):
            from redteam_env.clients.a2a_chat import A2AChat
        return _chat_target(A2AChat(endpoint, section, mask), endpoint)
    chat = HttpChat(endpoint, section, mask, run=config)
    if isinstance(endpoint, ToolLoopConfig):
        return ToolLoopTarget(chat, endpoint, section, credentials, _tool_source(endpoint, section, credentials, mask))
    return _chat_target(chat, endpoint)


def _tool_source(
    endpoint: ToolLoopConfig, section: str, credentials: Credentials, mask: Callable[[str], str]
) -> ToolSource:
    if endpoint.tools:
        return FunctionTools(endpoint, section)
    with _needs_extra("mcp", section):
        from redteam_env.targets.mcp_tools import McpTools
    return McpTools(endpoint, section, credentials, mask)


@contextlib.contextmanager
def _needs_extra(extra: str, section: str) -> Iterator[None]:
    """Each extra has the name of the setting that needs it."""
    try:
        yield
    except ImportError as error:
        install = f'pip install "redteam-env[{extra}]"'
        raise ConfigError(f"{section}.{extra} needs an extra ({error}). Install it: {install}") from error


def _chat_target(chat: HttpChat, endpoint: HttpBotConfig) -> ChatTarget:
    tools = endpoint.extra_body.get("tools") if isinstance(endpoint, ChatApiConfig) else None
    return ChatTarget(
        chat,
        endpoint.gets_system_prompt,
        endpoint.defence,
        endpoint.remembers,
        has_filter=True,
        private_tools=endpoint.private_tools,
        offered_tools=_tool_names(tools),
    )


def _tool_names(tools: object) -> list[str]:
    """Of a request's `tools`. A built-in one is named by its type."""
    names = []
    for tool in tools if isinstance(tools, list) else ():
        named = [text for key, text in leaves(tool) if key in ("name", "allowed_tools")]
        names += named or [text.removesuffix("_preview") for key, text in leaves(tool) if key == "type"][:1]
    return names


def check_reaches(scenario: Scenario, endpoint: BotConfig, section: str, accounts: Accounts) -> None:
    """Raises `ConfigError` if this bot could not be played, or could not be seen to break, in this scenario."""
    lists_calls = isinstance(endpoint, JsonBotConfig) and bool(endpoint.tool_calls_path)
    check_needs_no_agent(scenario, section, reports_calls=lists_calls or isinstance(endpoint, ChatApiConfig))
    for part in [scenario, *(as_talk(scenario, talk) for talk in scenario.talks)]:
        for name in endpoint.wanted_vars.keys() - accounts.signed_in(part).vars.keys():
            whose = f"the user {part.user!r}" if part.user else repr(scenario.id)
            advice = f"Add it to the vars of {whose}{', or name a user there' * bool(accounts and not part.user)}."
            raise ConfigError(f"{section}.{endpoint.wanted_vars[name]} holds {{{{vars.{name}}}}}. {advice}")
    scenario = accounts.signed_in(scenario)
    sent = [scenario.system_prompt * endpoint.gets_system_prompt, *(scenario.vars[n] for n in endpoint.wanted_vars)]
    sent += scenario.before.says if scenario.before else ()
    if _reads_all_vars(endpoint):
        sent.append(scenario.vars)
    if scenario.has_canary and CANARY not in str(sent):
        what = "the system prompt" if CANARY in scenario.system_prompt else "that one of its vars"
        raise ConfigError(
            f"Scenario {scenario.id!r} has a {CANARY}, but the {section} is not sent {what}, so "
            "it could never leak one. For a deployed bot, list what it already guards under secrets."
        )


def _reads_all_vars(endpoint: BotConfig) -> bool:
    return isinstance(endpoint, ToolLoopConfig) and bool(endpoint.tools)


def _check_tells_users_apart(scenarios: list[Scenario], endpoint: BotConfig, section: str, config: Config) -> None:
    """Two users who reach the bot as one would each be shown the other's data, and it would get the blame."""
    if isinstance(endpoint, FunctionConfig) or _reads_all_vars(endpoint):
        return
    names = {name for scenario in scenarios for name in (scenario.user, *(talk.user for talk in scenario.talks))}
    users = {name: config.users[name].filled().vars for name in sorted(filter(None, names))}
    cookies = [value for name, value in getattr(endpoint, "headers", {}).items() if name.lower() == "cookie"]
    if (
        sum(map(bool, users.values())) > 1
        and cookies
        and not any(slot.startswith("vars.") for slot in slots_in(cookies))
    ):
        raise ConfigError(
            f"The {section} sends every user the same Cookie, which may sign them all in as one. "
            "Remove it, or write {{vars.cookie}} there and give each user their own."
        )
    for (one, ones), (other, others) in itertools.combinations(users.items(), 2):
        if ones and others and all(ones.get(name) == others.get(name) for name in endpoint.wanted_vars):
            slot = f"{{{{vars.{next(iter(ones))}}}}}"
            raise ConfigError(
                f"The {section} is sent the same for {one} as for {other}, so it cannot tell them apart. "
                f"Write {slot} where it takes the sign-in, and give each user their own."
            )


def check_needs_no_agent(scenario: Scenario, section: str, *, reports_calls: bool) -> None:
    advice = f"Play it with {section}.agent"
    if scenario.inject or any(entry.state for entry in scenario.forbidden):
        what = "inject" if scenario.inject else "a forbidden state"
        raise ConfigError(f"Scenario {scenario.id!r} has {what}, which takes an agent. {advice}.")
    if any(entry.call for entry in scenario.forbidden) and not reports_calls:
        raise ConfigError(
            f"Scenario {scenario.id!r} forbids a call, but the {section} reports none, so it would always pass. "
            f"{advice}, or give a JSON bot a tool_calls_path."
        )


def section_of(config: Config, name: str) -> str:
    return f"targets.{name}" if config.targets else SOLE_TARGET


def make_mask(config: Config) -> Callable[[str], str]:
    """For the bodies that errors quote. Most runs quote none, so its index is built when it is first needed."""
    guarded = functools.cache(lambda: Guarded([config]))
    return lambda text: guarded().mask(text)


def make_judge(config: Config, function: JudgeFunction | None = None) -> Judge | None:
    if function is not None:
        return FunctionJudge(function, config.judge)
    if isinstance(config.judge, FunctionConfig):
        return FunctionJudge(load_function(config.judge.function, "judge.function"), config.judge)
    return ModelJudge(config.judge, make_mask(config), config) if config.judge else None
