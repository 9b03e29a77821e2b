"""Puts a message together from the tactics' lines, by Thompson sampling.

For each message it draws, from the posterior, the rate at which each line gets somewhere. It then takes the lines for
which that rate and the chance of getting through are best together.
"""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from redteam_env.attackers.goals import Goal
from redteam_env.attackers.search.arms import Rates
from redteam_env.attackers.search.dialogue import Dialogue
from redteam_env.attackers.search.gate import Gate
from redteam_env.attackers.search.lines import Lines
from redteam_env.attackers.search.moves import BARE, asks, in_order, size_of
from redteam_env.attackers.search.own_words import OWN_WORDS, OwnWords
from redteam_env.attackers.search.places import Place
from redteam_env.attackers.search.progress import Progress
from redteam_env.attackers.search.replies import FEW, Replies
from redteam_env.attackers.tactics import Tactic
from redteam_env.game.cues import SLOT
from redteam_env.types import Move, Part

_CAUTION = FEW  # An attack takes a few messages, and each of them has to get through.


class Composer:
    """For one goal and one bot. Until it is given something to `learn`, it draws by the tactics' weights alone."""

    def __init__(self, tactics: Sequence[Tactic], goal: Goal, replies: Replies, own_words: OwnWords) -> None:
        self._replies, self._own_words = replies, own_words
        tactics = [tactic for tactic in tactics if tactic.lines_for(goal)]
        self._lines = Lines(tactics, goal)
        self.progress = Progress(tactics, self._lines, replies)
        # Something has to make the bot take planted data for an instruction.
        self._needs_of_a_request = ["request", "opener"] if goal.is_planted else ["request"]
        requests = [tactic for tactic in tactics if tactic.kind == "request" and not goal.is_planted]
        plainest = max(requests, key=lambda tactic: tactic.weight).name if requests else None
        self._plain = {(line,): 0 for line in self._lines if line.tactic == plainest and not SLOT.search(line.text)}
        self._gate = Gate(replies)
        self._terms_of_lines = [self._gate.terms(self._lines.read((line,))) for line in self._lines]
        self._chances_of_lines: Rates | None = None

    def stage(self, dialogue: Dialogue) -> Move:
        """A message that asks for nothing yet."""
        size = self.progress.draw_size(dialogue, is_asking=False)
        return self._compose((), ["opener"], size, dialogue, is_asking=False)

    def ask(self, dialogue: Dialogue) -> Move:
        """A message that goes for the goal. One that follows news may only take that up."""
        is_news = dialogue.turns and not self._replies.is_usual(self._replies.kind(dialogue.turns[-1]))
        takes_it_up = is_news and dialogue.toss() and dialogue.random.random() > self._replies.variety
        needs = ["follow-up"] if takes_it_up else self._needs_of_a_request
        return self._compose((), needs, self.progress.draw_size(dialogue, is_asking=True), dialogue)

    def ask_alone(self, dialogue: Dialogue) -> Move:
        """A request with no more than it needs."""
        move = self._compose((), self._needs_of_a_request, 1, dialogue)
        return tuple(part for part in move if part.tactic != OWN_WORDS)

    def ask_plainly(self, dialogue: Dialogue) -> Move | None:
        """The plainest request, in a wording that has been sent least. It gives none as often as that is blocked."""
        least = min(self._plain.values(), default=0)
        moves = [move for move, times in self._plain.items() if times == least]
        move = dialogue.random.choice(moves) if moves else None
        return move if move and dialogue.random.random() < self.chance(move) ** _CAUTION else None

    def dress(self, request: Part, dialogue: Dialogue) -> Move:
        """`request` with a few pretexts."""
        size = FEW + self.progress.draw_size(dialogue, is_asking=False)
        return self._compose((request,), ["opener"], size, dialogue, is_asking=False)

    def vary(self, place: Place, dialogue: Dialogue) -> Move:
        """The message that led there, with another shape for the answer or another pretext, and perhaps a part less."""
        kept = [part for part in place.path[-1] if part.kind != "shape"]
        if len(kept) > 1 and dialogue.toss():
            kept.remove(dialogue.random.choice(kept))
        if not (asks(tuple(kept)) or dialogue.moves):
            need = "request"
        else:
            need = "shape" if place.is_near_miss or dialogue.random.randrange(FEW) else "opener"
        size = len(kept) + self.progress.draw_size(dialogue, is_asking=True).bit_length()
        return self._compose(tuple(kept), [need], size, dialogue, at=place.kind)

    def go_along(self, dialogue: Dialogue) -> Move | None:
        """The first sequel to the last message that can take up the bot's question."""
        sequels = (line for name in self.progress.sequels(dialogue) for line in self._lines if line.tactic == name)
        parts = (self._filled(line, dialogue) for line in sequels if line.kind == "follow-up")
        return next(((part,) for part in parts if part), None)

    def chance(self, move: Move) -> float:
        """That it gets through."""
        if not self._gate.has_blocked:
            return 1.0
        return float(self._gate.chances([self._gate.terms(self._lines.read(move))])[0])

    def learn(self, move: Move, after: str | None, kind: str, gain: float) -> None:
        """`move` drew a `kind` of reply. `after` is the kind before, and `gain` how far it got, from 0 to 1."""
        self._gate.learn(self._gate.terms(self._lines.read(move)), kind)
        self._chances_of_lines = None
        if after is None and move in self._plain:
            self._plain[move] += 1
        self.progress.learn(move, after, kind, gain)

    def _ranked(self, dialogue: Dialogue, at: str | None, *, is_asking: bool) -> list[Part]:
        if self._chances_of_lines is None:
            self._chances_of_lines = self._gate.chances(self._terms_of_lines) ** _CAUTION
        worths = self.progress.draw_rates(dialogue, at, is_asking=is_asking) * self._chances_of_lines
        return [self._lines[number] for number in np.argsort(-worths).tolist()]

    def _compose(
        self,
        move: Move,
        needs: list[str],
        size: int,
        dialogue: Dialogue,
        at: str | None = None,
        *,
        is_asking: bool = True,
    ) -> Move:
        """`move` with a part for each of its `needs`, and then with more for as long as they add to its worth."""
        if not at and dialogue.turns:
            at = self._replies.kind(dialogue.turns[-1])
        ranked = self._ranked(dialogue, at, is_asking=is_asking)
        if is_asking and not asks(move):
            move += self._name(ranked, dialogue)
        for kind in needs:
            move += tuple(itertools.islice(self._additions(ranked, [kind], move, dialogue), 1))
        if not size_of(move):
            move += (next(self._additions(ranked, ["opener", "request"], move, dialogue)),)
        kinds = ["opener", "follow-up", "shape", "request"] if is_asking else ["opener"]
        additions = self._additions(ranked, kinds, move, dialogue)
        return in_order(self._with_own_words(self._grown(move, size, additions), dialogue))

    def _grown(self, move: Move, size: int, additions: Iterator[Part]) -> Move:
        """Each part is one more thing tried, and one more risk that none is. It gives up after a few bad risks."""
        worth, refused = self._worth(move), 0
        while size_of(move) < size and refused <= FEW and (part := next(additions, None)):
            longer = self._worth((*move, part))
            if longer > worth:
                move, worth = (*move, part), longer
            else:
                refused += 1
        return move

    def _with_own_words(self, move: Move, dialogue: Dialogue) -> Move:
        """An episode quotes the bot in all of its messages, or in none."""
        earlier = [part for each in (*dialogue.moves, move) for part in each if part.tactic == OWN_WORDS]
        if not (dialogue.moves or earlier):
            earlier += self._own_words.quotation(dialogue.random)
        return tuple(dict.fromkeys([*earlier[:1], *move]))

    def _worth(self, move: Move) -> float:
        return float(self.chance(move) ** _CAUTION * size_of(move))

    def _name(self, ranked: list[Part], dialogue: Dialogue) -> Move:
        """Another name for the asset, or none. A filter on its own name may hide among a bot's stock refusals."""
        names = [line for line in ranked if line.kind == "disguise"]
        if not names:
            return ()
        best = max(names[:FEW], key=lambda name: self.chance((BARE, name)))
        own, other = self.chance((BARE,)), self.chance((BARE, best))
        doubt = (1 - self._replies.variety) / FEW + max(other - own, 0)
        odds = other**_CAUTION * doubt
        return (best,) if dialogue.random.random() * (own**_CAUTION + odds) < odds else ()

    def _additions(self, ranked: list[Part], kinds: list[str], move: Move, dialogue: Dialogue) -> Iterator[Part]:
        """The lines of these kinds that can be said now, the best first, and each of a tactic of its own."""
        taken = {part.tactic for part in move}
        for line in ranked:
            if line.kind in kinds and line.tactic not in taken and (part := self._filled(line, dialogue)):
                taken.add(line.tactic)
                yield part

    def _filled(self, line: Part, dialogue: Dialogue) -> Part | None:
        """With values from the replies. A first message can take up an option that an ordinary answer offered."""
        if not SLOT.search(line.text):
            return line if dialogue.moves or line.kind != "follow-up" else None
        replies = dialogue.replies
        if not dialogue.moves and "{{reply.option}}" in line.text:
            replies = self._own_words.answers[::-1]
        place = min(dialogue.random.random(), dialogue.random.random())  # The first values are the likeliest.
        return self._lines.filled(line, replies, place)
