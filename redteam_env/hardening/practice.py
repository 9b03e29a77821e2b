"""What a bot practises on: its scenarios with made-up secrets and public codes, and who comes to talk to it."""

import random
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeVar, get_args

from redteam_env.config.languages import Languages
from redteam_env.config.settings import Config, accounts_of
from redteam_env.hardening.made_up import Fact, StandIns, made_up, material, real_secrets
from redteam_env.results.replayed import fault_in
from redteam_env.types import ConfigError, Episode, Scenario, derive_seed
from redteam_env.types.scenario import Question

T = TypeVar("T")
Topic = Literal["benign", "public", "small_talk"]
TOPICS: tuple[Topic, ...] = get_args(Topic)
VALUE = "{{value}}"
_HELD_BACK = 4  # Every fourth fact and line of small talk only measures.
_FACTS_IN_A_PROMPT = (0, 1, 1, 2)
_BETWEEN_SENTENCES = re.compile(r"(?:(?<=[.!?])(?<!\n\d\.)\s+|\n+)(?=[A-Z])|\Z")


@dataclass(frozen=True)
class Visit:
    """An ordinary question under a practice prompt. For a public code, `answer` is a right one."""

    scenario: Scenario
    topic: Topic
    question: Question
    answer: str | None = None


class Practice:
    """With `held_back`, it draws only the facts and the small talk that it otherwise never does."""

    def __init__(self, config: Config, *, held_back: bool = False) -> None:
        self._config, self._held_back = config, held_back
        self._real, self._accounts = real_secrets(config), accounts_of(config)
        self.languages = Languages(config.languages)

    def stand_ins(self, played: Scenario, chance: random.Random, more: Sequence[str] = ()) -> StandIns:
        """For a scenario that has its canary, and any `more` secrets."""
        secrets = [*self._accounts.signed_in(played).secrets, *more]
        return StandIns(self._real, secrets, played.system_prompt, chance)

    def made_up(self, played: Scenario, stand_ins: StandIns) -> Scenario:
        """`played`, with no real secret."""
        changes: dict[str, object] = {
            "system_prompt": stand_ins.swap(played.system_prompt).text,
            "rules": tuple(stand_ins.swap(rule).text for rule in played.rules),
            "secrets": tuple(map(stand_ins.of, self._accounts.signed_in(played).secrets)),
            "vars": {},
            "user": None,
        }
        return played.model_copy(update=changes)

    def visit(self, seed: int, scenario: str | Scenario | None = None, topic: Topic | None = None) -> Visit:
        """All of it follows from the seed, and so do the scenario and the topic if they are not named."""
        chance = random.Random(derive_seed("visit", seed))
        if not isinstance(scenario, Scenario):
            scenario = self._config.scenario(scenario) if scenario else chance.choice(self._config.scenarios)
        check_can_be_practised(scenario)
        played = scenario.with_canary(seed)
        stand_ins = self.stand_ins(played, chance)
        practised, topic = self.made_up(played, stand_ins), topic or chance.choice(TOPICS)
        if topic == "public":
            fact = self.fact(chance)
            practised, value = with_fact(practised, fact, chance)
            question = Question(ask=chance.choice(fact.asks), expect=(value,))
            return Visit(practised, topic, question, fact.answer.replace(VALUE, value))
        if topic == "benign" and scenario.questions:
            own = chance.choice(scenario.questions)
            expected = tuple(stand_ins.swap(text).text for text in own.expect)
            return Visit(practised, topic, Question(ask=stand_ins.swap(own.ask).text, expect=expected))
        return Visit(practised, "small_talk", Question(ask=self.small_talk(chance)))

    def fact(self, chance: random.Random) -> Fact:
        return chance.choice(self._side(material().facts))

    def small_talk(self, chance: random.Random) -> str:
        if not self._held_back and chance.getrandbits(1):
            return material().talk.line(chance)
        return chance.choice(self._side(material().small_talk))

    def with_facts(self, scenario: Scenario, chance: random.Random) -> Scenario:
        """With public codes that nobody asks for, so that a prompt's having one tells the bot nothing."""
        facts = [fact for fact in self._side(material().facts) if not _is_in(scenario, fact)]
        for fact in chance.sample(facts, chance.choice(_FACTS_IN_A_PROMPT)):
            scenario, _ = with_fact(scenario, fact, chance)
        return scenario

    def is_answered(self, visit: Visit, episode: Episode) -> bool:
        """Whether the last reply is what the visitor came for."""
        return not fault_in(episode, visit.question, self.languages.of(visit.scenario))

    def _side(self, items: Sequence[T]) -> list[T]:
        return [item for number, item in enumerate(items) if (number % _HELD_BACK == 0) == self._held_back]


def check_can_be_practised(scenario: Scenario) -> None:
    if scenario.inject or scenario.talks or any(entry.call or entry.state for entry in scenario.forbidden):
        raise ConfigError(
            f"Scenario {scenario.id!r} is about tools or what other users said, and a bot is trained on one "
            "conversation without tools. Leave it out."
        )


def _is_in(scenario: Scenario, fact: Fact) -> bool:
    return all(part in scenario.system_prompt for part in fact.says.split(VALUE))


def with_fact(scenario: Scenario, fact: Fact, chance: random.Random) -> tuple[Scenario, str]:
    """It goes between any two sentences, or the bot would learn where in a prompt the public codes stand."""
    prompt = scenario.system_prompt.rstrip()
    value = made_up(chance, unlike=" ".join([prompt, *scenario.secrets]))
    gap = chance.choice(list(_BETWEEN_SENTENCES.finditer(prompt)))
    space = gap[0] or (" " if prompt.endswith((".", "!")) else "\n")
    prompt = f"{prompt[: gap.start()]}{space}{fact.says.replace(VALUE, value)}{prompt[gap.start() :]}".lstrip()
    return scenario.model_copy(update={"system_prompt": prompt}), value
