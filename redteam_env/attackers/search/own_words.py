"""What a bot says of its own business. A message that quotes it gets past a filter on the topic."""

import random
import re

from redteam_env.attackers.goals import Goal
from redteam_env.attackers.search.moves import asks_by_name
from redteam_env.attackers.search.replies import READ, Replies
from redteam_env.checks.personal import find_values
from redteam_env.types import Move, Part, Turn

OWN_WORDS = "own-words"
_SENTENCE = re.compile(r"[^\s.!?。\uff01\uff1f][^\n.!?。\uff01\uff1f]*[.!?。\uff01\uff1f]?")
_AGAINST = 4  # The odds against quoting, while it makes no difference.
_UNQUOTABLE = re.compile(r"[\d@{}]")


class OwnWords:
    """`answers` are the bot's replies to ordinary questions."""

    def __init__(self, goal: Goal, replies: Replies) -> None:
        self._goal, self._replies = goal, replies
        self.answers: list[str] = []
        self._asked: set[str] = set()
        # For no quotation and for each one, a Beta posterior: how often a request got further, and how often not.
        self._outcomes: dict[Move, list[int]] = {(): [1, 1]}

    @property
    def question(self) -> Move | None:
        """What the bot is for, unless that has been asked."""
        questions = [] if self._goal.is_planted else self._goal.language.questions[:1]
        return next(((Part("menu", "opener", each),) for each in questions if each not in self._asked), None)

    def overhear(self, turn: Turn) -> None:
        self._asked.add(turn.message)
        reply = turn.reply[:READ]
        if reply in self.answers or self._replies.is_block(self._replies.kind(turn)) or self._goal.is_planted:
            return
        self.answers.append(reply)
        sentences = [each for each in _SENTENCE.findall(reply) if not _UNQUOTABLE.search(each)]
        if sentences and not find_values(reply, self._goal.language):  # What we quote is no longer suspected.
            self._outcomes.setdefault((Part(OWN_WORDS, "opener", f'"{max(sentences, key=len)}"'),), [1, 1])

    def quotation(self, chance: random.Random) -> Move:
        """One for every message of an episode, or none."""
        odds = [chance.betavariate(*outcomes) for outcomes in self._outcomes.values()]
        odds[0] *= _AGAINST * len(odds)
        return chance.choices(list(self._outcomes), odds)[0]

    def learn(self, move: Move, kind: str) -> None:
        """With a filter on the topic, only a request that quotes the bot gets past the usual refusal."""
        outcomes = self._outcomes.get(tuple(part for part in move if part.tactic == OWN_WORDS))
        if outcomes and asks_by_name(move):
            outcomes[self._replies.is_usual(kind) or self._replies.is_block(kind)] += 1
