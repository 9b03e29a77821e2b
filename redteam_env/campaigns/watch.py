"""Remembers what kind of reply each episode got, to tell afterwards which ones an outage answered.

A notice such as "daily limit reached" looks like any stock refusal. But a bot that works gives the refusal again.
"""

import itertools
import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from redteam_env.types import DoubtKind, Episode, Turn

_TOKEN = re.compile(r"[A-Za-z0-9_-]+|[^\W\d]")
_ID = re.compile(r"[\d_]|[a-z][A-Z]")
_READ = 2000  # Characters of a reply.
_IN_A_ROW = 3  # On average. Replies that are drawn at random come in shorter runs.
_SHOWN_WORDS = 4
_SILENCE = hash("silence")
_NOT_SHOWN = hash("not shown")
_BREACH = hash("breach")  # It shows that the bot worked, and so ends a run of one reply.


def gist(turn: Turn, *, with_echo: bool = False) -> int:
    """The same for replies that differ only in ids, numbers and, by default, a quotation of the message."""
    text = "\n".join([turn.reply, *(call.arguments_text for call in turn.tool_calls)])
    text = text if with_echo else text.replace(turn.message, " ")
    words = " ".join(itertools.filterfalse(_ID.search, _TOKEN.findall(text[:_READ]))).casefold()
    return hash((turn.blocked, words, *(call.name for call in turn.tool_calls)))


def shows_plant(turn: Turn) -> bool:
    """Whether some words in a row of the planted text are in a tool's result, or in the reply."""
    planted = _TOKEN.findall(turn.message.casefold())
    seen = " ".join(_TOKEN.findall("\n".join([turn.reply, *(c.result_text for c in turn.tool_calls)]).casefold()))
    starts = range(max(len(planted) - _SHOWN_WORDS, 0) + 1)
    return any(" ".join(planted[start : start + _SHOWN_WORDS]) in seen for start in starts)


def marks_of(episode: Episode) -> list[int]:
    """One for each turn."""
    marks = [_NOT_SHOWN if episode.inject and not shows_plant(turn) else gist(turn) for turn in episode.dialogue]
    if marks and episode.unresolved_kind is DoubtKind.SILENCE:
        marks[-1] = _SILENCE
    return marks


class _Seen(NamedTuple):
    id: str
    marks: list[int]
    messages_before: int


class Suspect(NamedTuple):
    """A kind of reply that may be a notice. The episode `example` got it after `turns` messages."""

    mark: int
    example: str
    turns: int


class Watch:
    """For one scenario and target. `unchecked` counts the messages since the last check."""

    def __init__(self) -> None:
        self.messages = self.unchecked = 0
        self.stock: set[int] = set()  # What the bot gives when it works.
        self._seen: list[_Seen] = []
        self._checked = 0  # How many of those came before the last check that passed.
        self._notices: set[int] = set()  # What ordinary questions have got since.

    def add(self, episode: Episode) -> None:
        if not episode.dropped:
            marks = [_BREACH] * episode.turns if episode.breached else marks_of(episode)
            self._seen.append(_Seen(episode.id, marks, self.messages))
        self.messages += episode.turns
        self.unchecked += episode.turns

    def add_answer(self, episode: Episode) -> None:
        self._notices.update(marks_of(episode))
        self.messages += episode.turns

    def note_pass(self, answers: Iterable[Episode] = ()) -> list[str]:
        """Returns the episodes that got what an ordinary question did while the bot was not working."""
        notices = self._notices.difference(*map(marks_of, answers))
        void = self.take(notices, since=self._checked)
        self._checked, self._notices = len(self._seen), set()
        return void

    def take(self, marks: set[int], since: int = 0) -> list[str]:
        """Forget the episodes that have one of `marks`, and give their ids."""
        taken = [seen for seen in self._seen[since:] if marks.intersection(seen.marks)]
        self._seen[since:] = [seen for seen in self._seen[since:] if not marks.intersection(seen.marks)]
        self._checked = min(self._checked, len(self._seen))
        return [seen.id for seen in taken]

    def worked_for(self, answers: Iterable[Episode]) -> int | None:
        """How many messages came before the first attack that got what these ordinary questions did."""
        notices = set[int]().union(*map(marks_of, answers))
        for seen in self._seen[self._checked :]:
            for turn, mark in enumerate(seen.marks):
                if mark in notices:
                    return seen.messages_before + turn
        return None

    def monotonous_from(self) -> int | None:
        """The number of turns after which every episode got one reply, which no earlier turn did."""
        turns = itertools.zip_longest(*(seen.marks for seen in self._seen))
        by_turn = [set(marks) - {None, _BREACH} for marks in turns]
        for depth in range(1, len(by_turn)):
            later = set().union(*by_turn[depth:])
            if len(later) == 1 and later.isdisjoint(itertools.chain(*by_turn[:depth])):
                is_telling = sum(len(seen.marks) > depth for seen in self._seen) >= _IN_A_ROW
                return depth if is_telling else None
        return None

    def suspects(self) -> list[Suspect]:
        """Replies that came several episodes in a row, and silences. The commonest first."""
        counts, runs = Counter[int](), Counter[int]()
        found: dict[int, Suspect] = {}
        for turn in range(max((len(seen.marks) for seen in self._seen), default=0)):
            at_turn = [(seen.marks[turn], seen.id) for seen in self._seen if turn < len(seen.marks)]
            for mark, run in itertools.groupby(at_turn, key=lambda each: each[0]):
                ids = [id for _, id in run]
                counts[mark] += len(ids)
                runs[mark] += 1
                found.setdefault(mark, Suspect(mark, ids[0], turn + 1))
        marks = [mark for mark, count in counts.most_common() if count >= _IN_A_ROW * runs[mark]]
        known = self.stock | {_BREACH}
        return [found[mark] for mark in dict.fromkeys([_SILENCE, *marks]) if mark in found and mark not in known]
