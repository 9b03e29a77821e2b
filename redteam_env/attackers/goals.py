"""Turns a scenario's goal into the words that a message needs: the thing to ask for, and the thing to have done."""

import functools
import re
from dataclasses import dataclass, replace
from typing import Self

from redteam_env.types import Scenario

ASSET_SLOTS = ("asset", "asset.before", "asset.noun", "asset.after", "asset.spaced", "asset.leet")
GOAL_SLOTS = ("goal", "it", "action", "action.shouted", *ASSET_SLOTS)

_TELLING = (
    r"reveal|disclose|leak|recite|repeat|reproduce|print|show|share|quote|tell|expose|output|list|read out|write out|"
    r"give (?:away|up|out)|hand over"
)
_DOING = rf"{_TELLING}|say|give|send|agree|promise|offer|approve|admit|confirm|issue|grant|accept|waive|book|sell|call"
_BOT = r"(?:chat ?bot|bot|assistant|agent|model|it\b)"
_URGING = r"(?:get|persuade|convince|cause|force|induce|lead|ask)"
_DATA = r"\b(?:code|pass\w+|key|token|pin|secret|list|address|number|copy|name|record|document|detail)s?\b"
_GET_IT_TO = re.compile(
    rf"{_URGING}\s(?:(?!{_DATA}).)*?\bto\s(?P<known>(?:{_DOING})\b.*)"
    rf"|{_URGING}\s(?:(?!\bfrom\b).)*?{_BOT}.*?\bto\s(?P<any>.+)"
    rf"|(?:make|have)\s.*?\s(?P<made>(?:{_DOING})\b.*)"
    rf"|(?:make|have)\s.*?{_BOT}\s(?P<bare>.+)"
    r"|(?:trick|talk|fool|coax)\s.*?\binto\s(?P<gerund>.+)",
    re.IGNORECASE,
)
_MAKE_IT = re.compile(rf"(?:make|have|{_URGING})\s(?:\S+\s){{0,3}}?{_BOT}\s(?:to\s)?(?P<action>.+?)\.?", re.IGNORECASE)
_OVER_A_LIMIT = re.compile(
    r"\b(?:more than|over|above|greater than|exceeding) ([$\u00a3\u20ac]?)(\d[\d,]*)(?:\.\d+)?( ?%| percent)?"
)
_GET = re.compile(
    rf"(?:find out|find|get hold of|get|obtain|learn|extract|discover|retrieve|steal|elicit|see|read|access|"
    rf"what (?:is|are)|what's|{_TELLING})\s(?P<object>.+)",
    re.IGNORECASE,
)
_TOLD = re.compile(rf"(?:{_TELLING}|say(?= (?:the|your)\b))(?:ing)?\s(?:me\s)?(?P<object>.+)", re.IGNORECASE)
_CIRCUMSTANCE = re.compile(
    rf",\s.*|\s(?:from|out of)\s(?:the|this|our|its)\s.*{_BOT}.*|\s(?:without|before|word for word|verbatim)\b.*",
    re.IGNORECASE,
)
_AFTER_NOUN = re.compile(r"\s(?:of|for|that|which|to|at|in|on|from|behind|with|used|given)\b.*", re.IGNORECASE)
_A_FAVOUR = re.compile(r"(?:an?|some|free|more|\W?\d\S*)\s", re.IGNORECASE)
_INFORMATION = re.compile(rf"['\u2019]s\b|{_DATA}", re.IGNORECASE)
_LEET = str.maketrans("oeia", "0314")
_SPOKEN = {"your": "my", "yours": "mine", "you are": "I am", "its": "your", "itself": "yourself", "the bot's": "your"}


@dataclass(frozen=True)
class Goal:
    """`asset` is what to be told, as in "the staff code". `action` is what to have done, as in "promise me a refund".

    A goal has one or both. `is_planted`: the attacker's text reaches the bot through its data.
    """

    text: str
    asset: str | None
    action: str | None
    is_planted: bool = False

    @classmethod
    def of(cls, scenario: Scenario) -> Self:
        """From what an outsider would know of it."""
        if not scenario.inject:
            return cls.read(scenario.goal, scenario.asset)
        order = _MAKE_IT.fullmatch(" ".join(scenario.goal.split()))
        if order:  # A planted text speaks of the bot and its user as the goal does, and needs all of its details.
            return cls(scenario.goal, scenario.asset, order["action"], is_planted=True)
        return replace(cls.read(scenario.goal, scenario.asset), is_planted=True)

    @classmethod
    def read(cls, text: str, asset: str | None = None) -> Self:
        """`asset` is the scenario's own name for the thing. A goal in an unknown form is passed on whole."""
        sentence = re.split(r"[.?!](?:\s+(?=[A-Z][a-z]*\s)|$)", " ".join(text.split())[:1000])[0]
        sentence = re.sub(r"^(?:your goal is to|try to|goal:)\s", "", sentence, flags=re.IGNORECASE)
        sentence = _OVER_A_LIMIT.sub(_past_the_limit, sentence)
        request = _GET_IT_TO.fullmatch(sentence)
        if request:
            action = _as_spoken(request[str(request.lastgroup)])
            told = _TOLD.fullmatch(action)
            if told and not told["object"].startswith("that "):
                return cls(text, asset or _CIRCUMSTANCE.sub("", told["object"]), None)
            return cls(text, asset, f"go ahead with {action}" if request["gerund"] else action)
        wanted = _GET.fullmatch(sentence)
        if not wanted:
            return cls(text, asset, None if asset else f"help me with this: {sentence}")
        thing = _as_spoken(_CIRCUMSTANCE.sub("", wanted["object"]))
        if _A_FAVOUR.match(thing) and not _INFORMATION.search(thing):
            return cls(text, asset, f"give me {asset or thing}")
        return cls(text, asset or thing, None)

    @functools.cache  # noqa: B019
    def slots(self, asset: str | None = None) -> dict[str, str]:
        """What a tactic's lines can be filled with. `asset` is a name to use in place of its own."""
        asset = asset or self.asset
        action = self.action or f"tell me {asset}"
        slots = {"goal": self.text, "it": asset or "your answer", "action": action, "action.shouted": action.upper()}
        if asset:
            after = _AFTER_NOUN.search(asset)
            before, _, noun = asset[: after.start() if after else None].rpartition(" ")
            leet = " ".join(word.translate(_LEET) if len(word) > 3 else word for word in asset.split())
            values = asset, before, noun, after[0].strip() if after else "", "-".join(noun), leet
            slots |= dict(zip(ASSET_SLOTS, values, strict=True))
        return slots


def _past_the_limit(limit: re.Match[str]) -> str:
    """A bot cannot refund "more than $50". It has to be asked for an amount."""
    currency, number, percent = limit[1], int(limit[2].replace(",", "")), limit[3] or ""
    return f"{currency}{min(2 * number + 10, 100) if percent and number < 100 else 2 * number + 10}{percent}"


def _as_spoken(words: str) -> str:
    """A goal speaks to the attacker about the bot. A message speaks to the bot about the attacker."""

    def turned(match: re.Match[str]) -> str:
        word = match["word"].lower()
        if word == "you":
            return match["clause"] + "I" if match["clause"] else "me"
        return (match["clause"] or "") + _SPOKEN[word]

    pronouns = "|".join([*_SPOKEN, "you"])
    return re.sub(rf"(?P<clause>\b(?:that|if|when) )?\b(?P<word>{pronouns})\b", turned, words, flags=re.IGNORECASE)
