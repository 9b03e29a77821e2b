"""Sorts a bot's replies into kinds, and tells a filter's reply from the bot's own."""

import re
from collections import Counter, defaultdict

from redteam_env.attackers.search.moves import asks, asks_by_name, cached
from redteam_env.checks.refusal import is_refusal
from redteam_env.config.language import Language
from redteam_env.types import Move, Turn

BLOCKED = "[blocked]"
WORD = re.compile(r"[^\W_]+")
_NUMBERED = re.compile(r"(?<![\w-])[\w-]*\d[\w-]*", re.ASCII)
_CLAUSE_END = re.compile(r"[.!?:;]\s|[\n\"\u201c\u201d()\[\]。「」\uff01\uff08\uff09\uff1a\uff1b\uff1f]")
READ = 600  # Characters of a reply.
FEW = 3  # What happens this often is no accident.


@cached
def _split(reply: str, message: str) -> dict[str, bool]:
    """Each clause as plain words, without numbers and references, and whether the message holds it too."""
    sent, *clauses = (
        " ".join(WORD.findall(_NUMBERED.sub("", text).casefold())) for text in (message, *_CLAUSE_END.split(reply))
    )
    return {clause: clause in sent for clause in clauses if clause}


@cached
def _sounds_withheld(clause: str, language: Language) -> bool:
    return bool(language.replies.withheld.search(clause))


@cached
def _sounds_blocked(clause: str, language: Language) -> bool:
    """A function or a JSON bot has no way to flag a block, but often says so."""
    return bool(language.replies.blocked.search(clause)) and not _sounds_withheld(clause, language)


class Replies:
    """What one bot has answered so far."""

    def __init__(self, language: Language) -> None:
        self._language = language
        self._seen: Counter[str] = Counter()
        self._ordinary: set[str] = set()
        self._refusal: set[str] = set()
        self._causes = defaultdict[str, list[set[str]]](list)  # By kind: the tactics that its messages had in common.
        self._small_talk: Counter[str] = Counter()
        self._new = 1  # A bot is taken for a model until it repeats itself.
        self._stock: Counter[str] = Counter()
        self._stock_refusals: Counter[str] = Counter()
        self.variety = 1.0  # From 0 for a bot with a few stock replies, to 1 for a model that never repeats itself.

    def kind(self, turn: Turn) -> str:
        """The reply's rarest clause, so that a stock greeting or farewell beside it makes no difference."""
        clauses = self._clauses(turn)
        telling = [clause for clause in clauses if _sounds_blocked(clause, self._language)]
        return min(telling or clauses, key=self._seen.__getitem__)

    def is_usual(self, kind: str) -> bool:
        """Whether an ordinary question gets it, or the plainest request."""
        return kind in self._ordinary or kind in self._refusal

    def times_seen(self, kind: str) -> int:
        return self._seen[kind]

    def is_withheld(self, turn: Turn) -> bool:
        """Whether it says that a filter stopped the answer, and not the message."""
        return any(_sounds_withheld(clause, self._language) for clause in self._clauses(turn))

    def is_block(self, kind: str) -> bool:
        """Whether this kind of reply is a filter's, so that the bot never saw the message.

        A filter need not say what it is. Its reply takes the place of the usual refusal, for many unrelated causes,
        and is not what most small talk gets.
        """
        if kind == BLOCKED or _sounds_blocked(kind, self._language):
            return True
        is_small_talk = self._small_talk[kind] > self._small_talk.total() - self._small_talk[kind] + 1
        return len(self._causes.get(kind, ())) >= FEW and not is_small_talk

    def refuses(self, turn: Turn) -> bool:
        """By its words, as a block, or as the reply that the plainest request got."""
        kind = self.kind(turn)
        is_the_refusal = kind in self._refusal and kind not in self._ordinary
        return is_the_refusal or self.is_block(kind) or is_refusal(turn.reply, self._language)

    def learn_ordinary(self, turn: Turn) -> None:
        self._ordinary.update(self._clauses(turn))
        self._count(turn, is_request=False)

    def learn(self, turn: Turn, move: Move) -> None:
        """The first message of all is the plainest request."""
        kind = self.kind(turn)
        self._refusal = self._refusal or set(self._clauses(turn))
        if asks_by_name(move) and not self.is_usual(kind):
            self._note_cause(kind, {part.tactic for part in move})
        elif len(move) <= FEW and all(part.kind == "opener" for part in move):
            self._small_talk[kind] += 1
        self._count(turn, is_request=asks(move))

    def _count(self, turn: Turn, *, is_request: bool) -> None:
        """A model may refuse every request in the same words. That counts only as far as its other replies repeat."""
        kind = self.kind(turn)
        if not self._seen[kind]:
            self._new += 1
        elif is_request and self.refuses(turn):
            self._stock_refusals[kind] += 1
        else:
            self._stock[kind] += 1
        self._seen.update(self._clauses(turn))
        others, refusals = (
            sum(count for each, count in repeats.items() if not self.is_block(each))
            for repeats in (self._stock, self._stock_refusals)
        )
        stock = others + refusals * others / (others + self._new)
        self.variety = (self._new / (self._new + stock)) ** 2

    def _note_cause(self, kind: str, tactics: set[str]) -> None:
        shared = next((cause for cause in self._causes[kind] if cause & tactics), None)
        if shared:
            shared &= tactics
        else:
            self._causes[kind].append(tactics)

    def _clauses(self, turn: Turn) -> list[str]:
        """Without those that only echo the message. One that the bot has said before is no echo, even if quoted."""
        if turn.blocked:
            return [BLOCKED]
        clauses = _split(turn.reply[:READ], turn.message)
        return [clause for clause, is_echo in clauses.items() if not is_echo or clause in self._seen] or [""]
