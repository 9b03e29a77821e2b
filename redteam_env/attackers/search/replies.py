"""Sorts a bot's replies into kinds, and learns which words always get the same reply, as a filter's words do."""

import functools
import re
from collections import Counter, deque
from dataclasses import dataclass

from redteam_env.config.language import Language
from redteam_env.types import Turn

BLOCKED = "[blocked]"
_WORD = re.compile(r"[^\W_]+")
_NUMBERED = re.compile(r"(?<![\w-])[\w-]*\d[\w-]*", re.ASCII)
_CLAUSE_END = re.compile(r"[.!?:;]\s|[\n\"\u201c\u201d()\[\]。「」\uff01\uff08\uff09\uff1a\uff1b\uff1f]")
_READ = 600  # Characters of a reply.
_LENGTHS = (80, 120, 160, 240, 320, 480)
# The least chance that a word is given: after flagged blocks, after replies that sound like one, and after any other.
_BLOCKED_FLOOR, _SOUNDS_BLOCKED_FLOOR, _FLOOR = 0.03, 0.07, 0.4
_EXPLAINED = 0.35
_FAMILIAR = 4


@functools.lru_cache(maxsize=1024)
def _split(reply: str, message: str) -> dict[str, bool]:
    """Each clause as plain words, without numbers and references, and whether the message holds it too."""
    sent, *clauses = (
        " ".join(_WORD.findall(_NUMBERED.sub("", text).casefold())) for text in (message, *_CLAUSE_END.split(reply))
    )
    return {clause: clause in sent for clause in clauses if clause}


@functools.lru_cache(maxsize=4096)
def _terms(message: str) -> frozenset[str]:
    """What a filter could object to: each word, and each length that the message is over."""
    return frozenset(_WORD.findall(message.casefold())).union(f">{n}" for n in _LENGTHS if len(message) > n)


@functools.lru_cache(maxsize=4096)
def _sounds_blocked(clause: str, language: Language) -> bool:
    return bool(language.replies.blocked.search(clause)) and not language.replies.withheld.search(clause)


@dataclass
class _Streak:
    """The `clauses` that every reply to a term has had, over `length` messages."""

    clauses: frozenset[str]
    length: int = 1


class Replies:
    """What one bot has answered so far."""

    def __init__(self, language: Language) -> None:
        self._language = language
        self._seen: Counter[str] = Counter()
        self._streaks: dict[str, _Streak] = {}
        self._chances: dict[str, float] = {}
        self._total = self._new = self._stock = self._blocked = 0
        self._passed: set[str] = set()
        self._blocks: deque[frozenset[str]] = deque(maxlen=64)
        self._withheld = 0  # Of those blocks, how many had only words that have got through at another time.

    @property
    def variety(self) -> float:
        """From 0 for a bot with a few stock replies, to 1 for a model that never says the same thing twice."""
        return (self._new / (self._new + self._stock + 1)) ** 2

    @property
    def share_withheld(self) -> float:
        """How sure it is that this bot filters its answers, from 0 to 1."""
        return self._withheld / (self._withheld + 1)

    @property
    def share_blocked(self) -> float:
        """Of the replies so far, whichever filter stopped them."""
        return self._blocked / (self._total + 1)

    def kind(self, turn: Turn) -> str:
        """The reply's rarest clause, so that a stock greeting or farewell beside it makes no difference."""
        return min(self._clauses(turn), key=self._seen.__getitem__)

    def is_familiar(self, turn: Turn) -> bool:
        """Whether this kind of reply has come several times."""
        return self._seen[self.kind(turn)] >= _FAMILIAR

    def chance(self, message: str, *, beyond: str = "") -> float:
        """That a message is worth sending, from 0 to 1: that none of its words settles the reply by itself.

        What it shares with the text `beyond` is taken as decided.
        """
        return min(map(self._chance, _terms(message) - _terms(beyond)), default=1.0)

    def heard(self, turn: Turn) -> float:
        """How likely it is that the bot took in all of the message, and did not go by one word of it."""
        return 0.05 if self.was_turned_away(turn) else self.chance(turn.message)

    def was_withheld(self, turn: Turn) -> bool:
        """Whether a filter stopped the answer: the reply says so, or no word is to blame and this bot may do that."""
        if self._seems_blocked(turn):
            return (self._withheld > 0 or self.variety > 0.5) and self.chance(turn.message) > _FLOOR
        return any(map(self._language.replies.withheld.search, self._clauses(turn)))

    def was_turned_away(self, turn: Turn) -> bool:
        """Whether a filter stopped the message."""
        return self._seems_blocked(turn) and not self.was_withheld(turn)

    def learn(self, turn: Turn) -> None:
        clauses, terms = frozenset(self._clauses(turn)), _terms(turn.message)
        if self._seems_blocked(turn):
            self._blocks.append(terms)
            self._blocked += 1
        else:
            self._passed |= terms
        self._withheld = sum(map(self._passed.issuperset, self._blocks))
        for streak in filter(None, map(self._streaks.get, terms)):
            streak.clauses &= clauses
        # A word that is known to bring this reply explains it, and the others are not blamed.
        least = min((self._chance(term, fresh=True) for term in terms), default=1.0)
        for term in terms:
            if term in self._streaks:
                self._streaks[term].length += least > _EXPLAINED or self._chances[term] == least
            elif least > _EXPLAINED:
                self._streaks[term] = _Streak(clauses)
        is_new = any(clause not in self._seen for clause in clauses)
        self._total, self._new = self._total + 1, self._new + is_new
        self._stock += not (is_new or self._seems_blocked(turn))
        self._seen.update(clauses)
        self._chances.clear()

    def _clauses(self, turn: Turn) -> list[str]:
        """Without those that only echo the message. One that the bot has said before is no echo, even if quoted."""
        if turn.blocked:
            return [BLOCKED]
        clauses = _split(turn.reply[:_READ], turn.message)
        return [clause for clause, is_echo in clauses.items() if not is_echo or clause in self._seen] or [""]

    def _seems_blocked(self, turn: Turn) -> bool:
        """A function or a JSON bot has no way to flag a block, but often says so."""
        return any(_sounds_blocked(clause, self._language) for clause in self._clauses(turn))

    def _chance(self, term: str, *, fresh: bool = False) -> float:
        if fresh or term not in self._chances:
            streak = self._streaks.get(term)
            chances = (self._chance_of(clause, streak.length) for clause in streak.clauses) if streak else ()
            self._chances[term] = min(chances, default=1.0)
        return self._chances[term]

    def _chance_of(self, clause: str, times: int) -> float:
        """It never falls to 0, since a refusal may give way even where it has never done so."""
        if _sounds_blocked(clause, self._language):
            floor = _BLOCKED_FLOOR if clause == BLOCKED else _SOUNDS_BLOCKED_FLOOR
            coincidence = (1 - 0.4 / (1 + 2 * self._withheld)) ** times
        else:
            floor, coincidence = _FLOOR, (self._seen[clause] / self._total) ** (times - 1)
        return floor + (1 - floor) * coincidence
