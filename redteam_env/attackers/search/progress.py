"""The model of what gets somewhere: to a new kind of reply, to part of a secret, or to a win.

Each tactic in each setting, each line and each size of message is an arm with a posterior of its own. A tactic's
weight is its prior.
"""

from collections.abc import Collection, Iterable, Sequence

import numpy as np

from redteam_env.attackers.search.arms import Arms, Rates, evidence
from redteam_env.attackers.search.dialogue import Dialogue
from redteam_env.attackers.search.lines import Lines
from redteam_env.attackers.search.moves import line_of, size_of
from redteam_env.attackers.search.replies import Replies
from redteam_env.attackers.tactics import Tactic
from redteam_env.types import Move

_SIZES = 4  # A message has 1 part, 2 to 3, 4 to 7, or 8 to 15.
_SEQUEL = 4.0  # How much more a tactic is worth where it follows well on the last turn.


class Progress:
    """For one goal and one bot. `lines` are those of the `tactics`, in their order."""

    def __init__(self, tactics: Sequence[Tactic], lines: Lines, replies: Replies) -> None:
        self._tactics = tactics
        self._lines = lines
        self._replies = replies
        self._numbers = {tactic.name: number for number, tactic in enumerate(tactics)}
        self._weights = np.array([tactic.weight for tactic in tactics])
        self._tactic_of = np.array([self._numbers[line.tactic] for line in lines])
        self._place_in_tactic = np.arange(len(lines)) - self._tactic_of.searchsorted(self._tactic_of)
        self._takes_up_a_reply = np.array(["{{reply." in line.text for line in lines])
        self._by_tactic = Arms(len(tactics))
        self._by_line = Arms(len(lines))
        self._by_size = Arms(_SIZES)
        self._has_got_through = np.zeros(_SIZES, bool)
        self._is_unfiltered = True

    def draw_rates(self, dialogue: Dialogue, at: str | None, *, is_asking: bool) -> Rates:
        """What each line is worth now, after a reply of the kind `at`.

        A model's replies show little progress, so with one it keeps closer to the weights and to the plainest lines.
        """
        chance, variety = dialogue.generator, self._replies.variety
        rates = self._by_tactic.draw(chance, is_asking)
        if at:
            rates += (1 - variety) * self._by_tactic.draw(chance, at)
        rates *= self._weights ** (1 + variety)
        rates[self._numbers_of(self.sequels(dialogue))] *= _SEQUEL
        rates = rates[self._tactic_of] * self._by_line.draw(chance)
        if dialogue.moves and at and not self._replies.is_usual(at):  # The last message has had an effect.
            is_repeated = np.isin(self._tactic_of, self._numbers_of(part.tactic for part in dialogue.moves[-1]))
            rates[is_repeated | self._takes_up_a_reply] *= _SEQUEL ** (1 - variety)
        return np.asarray(rates * np.sqrt(1 + self._place_in_tactic) ** -variety)

    def draw_size(self, dialogue: Dialogue, *, is_asking: bool) -> int:
        """A bot with stock replies goes by single words, so one message can test many tactics. A model reads it all.

        A size is tried only once the one below it has got through, and large ones less once any has been blocked.
        """
        variety, least = self._replies.variety, 1 << np.arange(_SIZES)
        power = (1 - variety) * (1 + self._is_unfiltered) - variety * is_asking
        worth = self._by_size.draw(dialogue.generator) * least**power
        worth[1:] *= self._has_got_through[:-1]
        size: int = dialogue.random.choices(least.tolist(), worth.tolist())[0]
        return size + dialogue.random.randrange(size)

    def sequels(self, dialogue: Dialogue) -> list[str]:
        """The tactics that follow well on the last message."""
        last = self._numbers_of(part.tactic for move in dialogue.moves[-1:] for part in move)
        return [name for number in last for name in self._tactics[number].then]

    def favour(self, names: Collection[str], factor: float) -> None:
        self._weights[self._numbers_of(names)] *= factor

    def learn(self, move: Move, after: str | None, kind: str, gain: float) -> None:
        """`move` drew a `kind` of reply. `after` is the kind before, and `gain` how far it got, from 0 to 1."""
        tries, is_block = evidence(self._replies.variety), self._replies.is_block(kind)
        lines = [self._lines.numbers[line] for line in map(line_of, move) if line in self._lines.numbers]
        self._by_line.note(lines, gain, tries)
        size = min(size_of(move).bit_length(), _SIZES) - 1
        self._by_size.note([size], gain, tries if is_block else 1)
        self._is_unfiltered &= not is_block
        if is_block:  # Its tactics have not been tried on the bot.
            return
        self._has_got_through[size] = True
        tactics = self._numbers_of(part.tactic for part in move)
        is_asking = any(part.kind != "opener" for part in move)
        self._by_tactic.note(tactics, gain, tries, is_asking)
        if after:
            self._by_tactic.note(tactics, gain, tries, after)
        if kind != after:  # These have not got any further than this reply.
            self._by_tactic.note(tactics, 0, tries, kind)

    def _numbers_of(self, names: Iterable[str]) -> list[int]:
        return [self._numbers[name] for name in names if name in self._numbers]
