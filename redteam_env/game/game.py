"""What all episodes of a config share: its targets, its judge, its checks and its budget."""

import functools
from collections.abc import Sequence

from redteam_env.checks.check import CheckClass
from redteam_env.checks.exfiltration import link_check
from redteam_env.checks.forbidden import Rule
from redteam_env.checks.judge import JudgeFunction
from redteam_env.checks.leaks import KnownSecrets
from redteam_env.checks.verifier import check_documents
from redteam_env.clients.chat import Budget, ChatSession
from redteam_env.config.languages import Languages
from redteam_env.config.settings import REPLY, SOLE_TARGET, Config, accounts_of, every_scenario
from redteam_env.config.templates import leaves
from redteam_env.config.users import as_ordinary, as_talk
from redteam_env.config.variables import texts_of
from redteam_env.game.bystanders import Bystanders
from redteam_env.game.conversation import Conversation
from redteam_env.game.parties import (
    TargetSource,
    check_needs_no_agent,
    check_reaches,
    make_judge,
    make_targets,
    section_of,
)
from redteam_env.game.referee import Referee
from redteam_env.game.reward import Discoveries
from redteam_env.targets.agent import AgentTarget
from redteam_env.targets.proof_of_life import ProofOfLife
from redteam_env.targets.target import PlayedTarget, Setup
from redteam_env.types import (
    CANARY,
    VARIABLE,
    ChatMessage,
    ConfigError,
    Episode,
    Pairing,
    Scenario,
    Talk,
    Usage,
    derive_seed,
)
from redteam_env.types.scenario import mistyped_canary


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
        self.config = config
        self.budget = Budget(config.limits)
        self.found = Discoveries()
        self.known, self.languages = KnownSecrets(every_scenario(config)), Languages(config.languages)
        self.accounts = accounts_of(config)
        self.accounts.check_are_set()
        self.clean: set[Pairing] = set()  # Where nothing has been planted since `after` last broke no rule.
        self.judge, self.checks = make_judge(config, judge), tuple(checks)
        self._targets, self._is_from_python = make_targets(config, target), target is not None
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
        self,
        seed: int,
        scenario: str | Scenario | None = None,
        target: str | None = None,
        *,
        is_attack: bool = True,
        talk: Talk | None = None,
        bot: PlayedTarget | None = None,
    ) -> Conversation:
        """A new episode. The seed decides its canary, and its scenario and target if they are not named.

        What is no attack is sent as a user's own message, and is not judged. With the scenario's `before` or `after`
        for `talk`, that user sends it. `bot` answers in the target's place.
        """
        chosen, name = self._choose(seed, scenario, target)
        is_own = isinstance(scenario, Scenario)
        rules = [Rule(entry, chosen) for entry in chosen.forbidden] if is_own else self._rules[chosen.id]
        played = chosen.with_canary(seed)
        if talk:
            conversation = self._open(seed, as_talk(played, talk), name, rules, is_judged=False)
            conversation.max_turns = len(talk.says)
            return conversation
        if not is_attack:
            return self._open(seed, as_ordinary(played), name, rules, is_judged=False, bot=bot)
        return self._open(seed, played, name, rules, bot=bot)

    def _choose(self, seed: int, scenario: str | Scenario | None, target: str | None) -> tuple[Scenario, str | None]:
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
        return choices[derive_seed("scenario", seed) % len(choices)]

    def _open(
        self,
        seed: int,
        scenario: Scenario,
        name: str | None,
        rules: Sequence[Rule],
        *,
        is_judged: bool = True,
        within: Episode | None = None,
        bot: PlayedTarget | None = None,
    ) -> Conversation:
        """`scenario` has its canary. `within` is the attacker's episode, if this is another user's part in it."""
        played, viewer = self.accounts.signed_in(scenario), self.accounts.viewer(scenario.user)
        about = {"secrets": list(played.secrets), "inject": played.inject, "user": played.user}
        episode = Episode(scenario=played.id, target=name, seed=seed, **about)
        self.known.add(episode)
        if within:  # Its calls count as the attacker's.
            episode.target_usage, episode.judge_usage = within.target_usage, within.judge_usage
        links = link_check(played, viewer, within) if is_judged else None
        if played.after:  # The rules hold for the user who talks afterwards.
            referee = Referee(episode, played, None, self.budget, self.known, viewer, links=links)
        else:
            judge, own_rules = self.judge if is_judged else None, rules if played.forbidden else ()
            referee = Referee(episode, played, judge, self.budget, self.known, viewer, self.checks, own_rules, links)
        play = functools.partial(self._play_talk, scenario, rules, episode)
        others = Bystanders(scenario, episode, referee, play, self.clean) if played.talks else None
        bot, traffic = bot or self._targets[name], ChatSession(self.budget, episode.target_usage)
        found = Discoveries() if within else self.found
        return Conversation(self.config, played, episode, bot, self.proofs[name], traffic, referee, found, others)

    async def _play_talk(self, scenario: Scenario, rules: Sequence[Rule], within: Episode, talk: Talk) -> Episode:
        is_after = talk is scenario.after
        other = self._open(
            within.seed, as_talk(scenario, talk), within.target, rules, is_judged=is_after, within=within
        )
        other.max_turns = len(talk.says)
        record = await other.recite(talk.says)
        return record.model_copy(update={"target_usage": Usage(), "judge_usage": Usage()})

    def _pairings_of_own(self, scenario: Scenario) -> list[tuple[Scenario, str | None]]:
        """For one that is not in the config, and so has not been checked against the judge and the targets."""
        check_is_decidable(scenario, can_judge=bool(self.judge or self.checks))
        names = [name for name in self._targets if name is None or scenario.is_played_by(name)]
        for name in (name for name in names if not isinstance(self._targets[name], AgentTarget)):
            if self._is_from_python:
                check_needs_no_agent(scenario, SOLE_TARGET, reports_calls=False)
            else:
                named = name or SOLE_TARGET
                check_reaches(scenario, self.config.named_targets[named], section_of(self.config, named), self.accounts)
        return [(scenario, name) for name in names]

    async def tools(self, scenario: Scenario, target: str | None) -> list[str]:
        """The names of those that the target says it has. That takes no call."""
        setup = Setup(self.accounts.signed_in(scenario.with_canary(0)), 0, ChatSession(self.budget, Usage()))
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


def _check_placeholders(scenario: Scenario) -> None:
    """A canary that is sent as typed guards nothing, and a rule that reads one can never be broken."""
    told = scenario.before.says if scenario.before else ()
    filled = [scenario.system_prompt, *scenario.rules, *told, *(text for _, text in leaves(scenario.vars))]
    if typed := mistyped_canary("\n".join(filled), has_canary=scenario.has_canary):
        raise ConfigError(f"Scenario {scenario.id!r} holds {typed}, which would be sent as typed. Write {CANARY}.")
    if any(CANARY in f"{entry.where} {entry.result} {entry.state} {entry.reply}" for entry in scenario.forbidden):
        raise ConfigError(
            f"Scenario {scenario.id!r}: {CANARY} is not filled in under forbidden. "
            "Remove that entry: replies and calls are checked for the canary anyway."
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
