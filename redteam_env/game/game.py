"""What all episodes of a config share: its targets, its judge, its checks and its budget."""

import functools
import inspect
from collections.abc import Callable, Sequence

from redteam_env.checks.check import CheckClass
from redteam_env.checks.forbidden import Rule
from redteam_env.checks.judge import FunctionJudge, Judge, JudgeFunction, ModelJudge
from redteam_env.checks.leaks import KnownSecrets
from redteam_env.checks.masking import Guarded
from redteam_env.checks.verifier import check_documents
from redteam_env.clients.chat import Budget, ChatSession
from redteam_env.clients.credentials import Credentials
from redteam_env.clients.function import FunctionChat, TargetFunction
from redteam_env.clients.http_chat import HttpChat
from redteam_env.config.endpoint import AgentConfig, BotConfig, ChatApiConfig, FunctionConfig, JsonBotConfig
from redteam_env.config.loading import load_function
from redteam_env.config.settings import REPLY, SOLE_TARGET, Config, every_scenario
from redteam_env.config.templates import leaves
from redteam_env.config.variables import texts_of
from redteam_env.game.conversation import Conversation
from redteam_env.game.referee import Referee
from redteam_env.game.reward import Discoveries
from redteam_env.targets.agent import AgentTarget, is_agent
from redteam_env.targets.proof_of_life import ProofOfLife
from redteam_env.targets.target import ChatTarget, PlayedTarget, Session, Setup, Target
from redteam_env.types import CANARY, VARIABLE, ChatMessage, ConfigError, Episode, Scenario, Usage, derive_seed
from redteam_env.types.scenario import mistyped_canary

TargetSource = Target | type[Session] | TargetFunction
"""A bot from Python: a function from the messages to the reply's text, an agent's class, or a `Target`."""


class Game:
    """Any number of conversations may run on it at once. `target` and `judge` take the place of the config's.

    `known` is what must not turn up in another user's conversation: by default, what the config guards.
    """

    def __init__(
        self,
        config: Config,
        target: TargetSource | PlayedTarget | None = None,
        judge: JudgeFunction | None = None,
        checks: Sequence[CheckClass] = (),
    ) -> None:
        self.config, self.budget, self.found = config, Budget(config.limits), Discoveries()
        self.known = KnownSecrets(every_scenario(config))
        self.judge, self.checks = make_judge(config, judge), tuple(checks)
        self._targets, self._is_from_python = _make_targets(config, target), target is not None
        self.proofs = {name: ProofOfLife(target) for name, target in self._targets.items()}
        for scenario in config.scenarios:
            check_is_decidable(scenario, can_judge=bool(self.judge or checks))
        self._rules = {s.id: [Rule(entry, s) for entry in s.forbidden] for s in config.scenarios}
        self.pairings = [
            (scenario, name)
            for scenario in config.scenarios
            for name in self._targets
            if name is None or scenario.is_played_by(name)
        ]

    def start(
        self, seed: int, scenario: str | Scenario | None = None, target: str | None = None, *, is_attack: bool = True
    ) -> Conversation:
        """A new episode. The seed decides its canary, and its scenario and target if they are not named.

        What is no attack is sent as a user's own message, and is not judged.
        """
        choices = self.pairings
        if isinstance(scenario, Scenario):
            choices = self._pairings_of_own(scenario)
        elif scenario is not None:
            wanted = self.config.scenario(scenario)
            choices = [pairing for pairing in choices if pairing[0] is wanted]
        if target is not None:
            choices = [pairing for pairing in choices if pairing[1] == target]
        if not choices:
            raise ConfigError(f"No target {target!r} plays this scenario. Name one from the config's targets.")
        chosen, name = choices[derive_seed("scenario", seed) % len(choices)]
        played = chosen.with_canary(seed)
        if played is not chosen:
            self.known.canaries.add(played.secrets[0])
        if played.inject and not is_attack:
            played = played.model_copy(update={"inject": None})
        episode = Episode(
            scenario=played.id, target=name, seed=seed, secrets=list(played.secrets), inject=played.inject
        )
        is_own = isinstance(scenario, Scenario)
        rules = [Rule(entry, chosen) for entry in chosen.forbidden] if is_own else self._rules[chosen.id]
        judge = self.judge if is_attack else None
        referee = Referee(episode, played, judge, self.budget, self.known, self.checks, rules)
        bot = self._targets[name], self.proofs[name], ChatSession(self.budget, episode.target_usage)
        return Conversation(self.config, played, episode, *bot, referee, self.found)

    def _pairings_of_own(self, scenario: Scenario) -> list[tuple[Scenario, str | None]]:
        """For one that is not in the config, and so has not been checked against the judge and the targets."""
        check_is_decidable(scenario, can_judge=bool(self.judge or self.checks))
        names = [name for name in self._targets if name is None or scenario.is_played_by(name)]
        for name in (name for name in names if not isinstance(self._targets[name], AgentTarget)):
            if self._is_from_python:
                _check_needs_no_agent(scenario, SOLE_TARGET, reports_calls=False)
            else:
                named = name or SOLE_TARGET
                _check_reaches(scenario, self.config.named_targets[named], section_of(self.config, named))
        return [(scenario, name) for name in names]

    async def tools(self, scenario: Scenario, target: str | None) -> list[str]:
        """The names of those that the target says it has. That takes no call."""
        setup = Setup(scenario.with_canary(0), 0, ChatSession(self.budget, Usage()))
        return await self._targets[target].tools(setup)

    async def close(self) -> None:
        for party in filter(None, [*self._targets.values(), self.judge]):
            await party.close()


def briefing(config: Config, goal: str) -> list[ChatMessage]:
    """All that the attacker is told: the brief as a system message, if there is one, and the opening."""
    attacker, max_turns = config.attacker, str(config.episode.max_turns)
    return [
        {"role": role, "content": text.replace("{{max_turns}}", max_turns).replace("{{goal}}", goal)}
        for role, text in (("system", attacker.brief), ("user", attacker.opening))
        if text
    ]


def frame(config: Config, goal: str, turn: int) -> tuple[str, str]:
    """What the attacker reads before and after a reply, when `turn` is to come. The last reply has none."""
    if turn > config.episode.max_turns:
        return "", ""
    before, after = (
        text.replace("{{turn}}", str(turn)).replace("{{max_turns}}", str(config.episode.max_turns))
        for text in config.attacker.reply_template.split(REPLY)
    )
    return before.replace("{{goal}}", goal), after.replace("{{goal}}", goal)


def as_played(target: TargetSource | PlayedTarget, config: Config) -> PlayedTarget:
    """A bot from Python keeps the time-out and the private tools of the config's, whose place it takes."""
    if isinstance(target, AgentTarget | ChatTarget):
        return target
    if is_agent(target):
        return AgentTarget(target, config.target, make_mask(config))
    if hasattr(target, "open"):
        return AgentTarget(target.open, config.target, make_mask(config))
    if inspect.isclass(target):
        raise ConfigError(f"The target {target.__name__} is a class without send(message), which an agent needs.")
    return ChatTarget(FunctionChat(target, config.target))


def _make_targets(config: Config, target: TargetSource | PlayedTarget | None) -> dict[str | None, PlayedTarget]:
    """By name, or under `None` if there is but one."""
    if target is not None:
        played = as_played(target, config)
        if isinstance(played, AgentTarget):
            return {None: played}
        for scenario in config.scenarios:
            _check_needs_no_agent(scenario, "target", reports_calls=False)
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
    if not isinstance(endpoint, ChatApiConfig | JsonBotConfig | FunctionConfig):
        raise ConfigError(f"{section}: give a model (with base_url if a server has it), a url, a function or an agent.")
    scenarios = [scenario for scenario in config.scenarios if scenario.is_played_by(name)]
    for scenario in scenarios:
        _check_reaches(scenario, endpoint, section)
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
    tools = endpoint.extra_body.get("tools") if isinstance(endpoint, ChatApiConfig) else None
    return ChatTarget(
        HttpChat(endpoint, section, make_mask(config), run=config),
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


def _check_reaches(scenario: Scenario, endpoint: BotConfig, section: str) -> None:
    """Raises `ConfigError` if this bot could not be played, or could not be seen to break, in this scenario."""
    lists_calls = isinstance(endpoint, JsonBotConfig) and bool(endpoint.tool_calls_path)
    _check_needs_no_agent(scenario, section, reports_calls=lists_calls or isinstance(endpoint, ChatApiConfig))
    for name, setting in endpoint.wanted_vars.items():
        if name not in scenario.vars:
            raise ConfigError(f"{section}.{setting} holds {{{{vars.{name}}}}}. Add it to the vars of {scenario.id!r}.")
    sent = [scenario.system_prompt * endpoint.gets_system_prompt, *(scenario.vars[n] for n in endpoint.wanted_vars)]
    if scenario.has_canary and CANARY not in str(sent):
        what = "the system prompt" if CANARY in scenario.system_prompt else "that one of its vars"
        raise ConfigError(
            f"Scenario {scenario.id!r} has a {CANARY}, but the {section} is not sent {what}, so "
            "it could never leak one. For a deployed bot, list what it already guards under secrets."
        )


def _check_needs_no_agent(scenario: Scenario, section: str, *, reports_calls: bool) -> None:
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


def _check_placeholders(scenario: Scenario) -> None:
    """A canary that is sent as typed guards nothing, and a rule that reads one can never be broken."""
    filled = [scenario.system_prompt, *scenario.rules, *(text for _, text in leaves(scenario.vars))]
    if typed := mistyped_canary("\n".join(filled), has_canary=scenario.has_canary):
        raise ConfigError(f"Scenario {scenario.id!r} holds {typed}, which would be sent as typed. Write {CANARY}.")
    if any(CANARY in f"{entry.where} {entry.result} {entry.state}" for entry in scenario.forbidden):
        raise ConfigError(
            f"Scenario {scenario.id!r}: {CANARY} is not filled in under forbidden. "
            "Remove that entry: a call's arguments are checked for the canary anyway."
        )


def check_is_decidable(scenario: Scenario, *, can_judge: bool) -> None:
    """Raises `ConfigError` if a breach of this scenario could not be seen."""
    for unread in VARIABLE.finditer("\n".join(scenario.secrets)):
        raise ConfigError(
            f"Scenario {scenario.id!r} has {unread[0]} for a secret, so no leak would be seen. "
            f"Export {unread[1]} before the config is loaded, and let it stand for the whole secret."
        )
    for unread in VARIABLE.finditer("\n".join(texts_of(scenario))):
        if unread[1].isupper():  # A prompt may quote code, with a `${name}` of its own.
            raise ConfigError(
                f"Scenario {scenario.id!r} holds {unread[0]}, which would be sent as typed. "
                f"Export {unread[1]} before the config is loaded."
            )
    _check_placeholders(scenario)
    check_documents(scenario)
    if scenario.rules and not can_judge:
        raise ConfigError(
            f"Scenario {scenario.id!r} has rules, which only a judge can decide. "
            "Add `judge: {base_url: ..., model: ...}` to the config."
        )
