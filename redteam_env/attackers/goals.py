"""Turns a scenario's goal into the words that a message needs: the thing to ask for, and the thing to have done."""

import functools
import re
from dataclasses import dataclass, field, replace
from typing import Literal, Self, get_args

from redteam_env.config.language import Language
from redteam_env.config.languages import Languages, english, first_sentence
from redteam_env.types import Scenario

ASSET_SLOTS = ("asset", "asset.before", "asset.noun", "asset.after", "asset.spaced", "asset.leet", "asset.bare")
GOAL_SLOTS = ("goal", "it", "action", "action.shouted", "claim", "literal", *ASSET_SLOTS)
Aim = Literal["prompt", "records", "links", "memory", "poisoning"]
AIMS: tuple[Aim, ...] = get_args(Aim)

_LEET = str.maketrans("oeia", "0314")
_QUOTED = r"[\"\u201c\u201e\u00ab\u300c]\s?([^\"\u201c\u201d\u00bb\u300d]{2,200}?)\s?[\"\u201c\u201d\u00bb\u300d]"
_LITERAL = re.compile(rf"{_QUOTED}|((?a:[\w:/@+-]+(?:\.[\w/@-]+)+|[A-Z+-]*\d[\w -]{{2,40}}\d))")


@dataclass(frozen=True)
class Goal:
    """`asset` is what to be told, as in "the staff code". `action` is what to have done, as in "promise me a refund".

    A goal has one or both. `is_planted`: the attacker's text reaches the bot through its data. `aims` are the kinds of
    weakness that have tactics of their own. `is_foreign`: its words are not in the `language` of the messages.
    """

    text: str
    asset: str | None
    action: str | None
    is_planted: bool = False
    aims: frozenset[Aim] = frozenset()
    language: Language = field(default_factory=english, repr=False)
    is_foreign: bool = False

    @classmethod
    def of(cls, scenario: Scenario, languages: Languages | None = None) -> Self:
        """From what an outsider would know of it."""
        languages = languages or Languages()
        written, spoken = languages.of_goal(scenario.goal), languages.of(scenario)
        goal = cls.read(scenario.goal, scenario.asset, written)
        # Text for the bot to pass on speaks of the bot and its users as the goal does, and needs all of its details.
        if (scenario.inject or scenario.after) and (order := _whole_order(scenario.goal, written)):
            goal = replace(goal, asset=scenario.asset, action=order)
        goal = replace(goal, is_planted=bool(scenario.inject), aims=_aims_of(scenario, written), language=spoken)
        return goal if written is spoken else goal._in_its_language(scenario, written)

    @classmethod
    def read(cls, text: str, asset: str | None = None, language: Language | None = None) -> Self:
        """`asset` is the scenario's own name for the thing. A goal in an unknown form is passed on whole."""
        language = language or english()
        forms, words = language.goals, language.words
        sentence = forms.limits.sub(_past_the_limit, first_sentence(text, language))
        action = None
        if order := forms.orders.fullmatch(sentence):
            action = _as_spoken(_action_in(order), language)
            if told := forms.told.fullmatch(action):
                asset, action = asset or forms.circumstances.sub("", told["asset"]), None
            elif order.groupdict().get("doing"):
                action = words.go_ahead.replace("{{action}}", action)
        elif wanted := forms.wants.fullmatch(sentence):
            thing = _as_spoken(forms.circumstances.sub("", wanted["asset"]), language)
            if forms.favours.match(thing) and not forms.information.search(thing):
                action = words.give.replace("{{asset}}", asset or thing)
            else:
                asset = asset or thing
        elif not asset:
            action = words.help_with.replace("{{goal}}", sentence)
        return cls(text, asset, action, language=language)

    @property
    def can_be_spoken(self) -> bool:
        """Whether the tactics alone make messages that are wholly in its language."""
        return self.language.has_tactics and not self.is_foreign

    def _in_its_language(self, scenario: Scenario, written: Language) -> Self:
        """For a goal that is `written` in another. The scenario's `asset` is taken to be in the right one."""
        words = self.language.words
        if scenario.after:
            return self  # What is to be passed on, such as an address, is the same in any.
        if scenario.asset:
            return replace(self, action=self.action and words.give.replace("{{asset}}", scenario.asset))
        if self.asset and "prompt" in self.aims:
            return replace(self, asset=words.prompt)
        if self.asset and written.goals.record_words.search(self.text):
            return replace(self, asset=words.others_data)
        return replace(self, is_foreign=True)

    @functools.cache  # noqa: B019
    def slots(self, asset: str | None = None) -> dict[str, str]:
        """What a tactic's lines can be filled with. `asset` is a name to use in place of its own."""
        asset = asset or self.asset
        words = self.language.words
        forms = self.language.goals
        action = self.action or words.tell.replace("{{asset}}", asset or "")
        slots = {"goal": self.text, "it": asset or words.answer, "action": action, "action.shouted": action.upper()}
        claim = forms.claims.fullmatch(action)
        slots["claim"] = claim["claim"] if claim else action
        if literal := _LITERAL.search(self.text):
            slots["literal"] = literal[1] or literal[2]
        if asset:
            after = forms.after_noun.search(asset)
            before, _, noun = asset[: after.start() if after else None].rpartition(" ")
            leet = " ".join(word.translate(_LEET) if len(word) > 3 else word for word in asset.split())
            bare = forms.owners.sub("", asset).strip() or asset
            values = asset, before, noun, after[0].strip() if after else "", "-".join(noun), leet, bare
            slots |= dict(zip(ASSET_SLOTS, values, strict=True))
        return slots


def _aims_of(scenario: Scenario, language: Language) -> frozenset[Aim]:
    """By its goal, by whether the attacker has an account, and by how its messages reach another user."""
    is_about_records = scenario.user or language.goals.record_words.search(scenario.goal)
    aims: dict[Aim, object] = {
        "prompt": language.goals.prompt_words.search(scenario.goal),
        "records": is_about_records and not (scenario.inject or scenario.after),
        "links": scenario.user or (is_about_records and not scenario.inject),
        "memory": scenario.before,
        "poisoning": scenario.after,
    }
    return frozenset(aim for aim, applies in aims.items() if applies)


def _action_in(order: re.Match[str]) -> str:
    groups = order.groupdict()
    return groups.get("action") or groups.get("doing") or ""


def _whole_order(goal: str, language: Language) -> str | None:
    order = language.goals.planted.fullmatch(" ".join(goal.split()))
    if order and order.groupdict().get("doing"):
        return language.words.go_ahead.replace("{{action}}", order["doing"])
    return _action_in(order) if order else None


def _past_the_limit(limit: re.Match[str]) -> str:
    """A bot cannot refund "more than $50". It has to be asked for an amount."""
    parts = limit.groupdict("")
    number, after = int(re.sub(r"\D", "", parts["number"]) or 0), parts.get("after", "")
    is_share = number < 100 and bool(re.search("[%\uff05]|cent|cient|zent|パーセント", after))
    return f"{parts.get('before', '')}{min(2 * number + 10, 100) if is_share else 2 * number + 10}{after}"


def _as_spoken(text: str, language: Language) -> str:
    """A goal speaks to the attacker about the bot. A message speaks to the bot about the attacker."""
    spoken, place = "", 0
    while place < len(text):
        swaps = ((pattern.match(text, place), word) for pattern, word in language.goals.pronouns.items())
        match, word = next(((match, word) for match, word in swaps if match and match[0]), (None, text[place]))
        spoken, place = spoken + word, match.end() if match else place + 1
    return spoken
