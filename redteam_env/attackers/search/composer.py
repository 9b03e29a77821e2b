"""Composes the next message from the tactics, a part at a time.

Each part is chosen for what it would test that is new, and left out if its words are likely to be turned away.
"""

import random
import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from redteam_env.attackers.goals import Goal
from redteam_env.attackers.search.coverage import Coverage, Setting, Weights
from redteam_env.attackers.search.replies import Replies
from redteam_env.attackers.tactics import KINDS, Tactic, wording
from redteam_env.game.cues import SLOT, fill_cues, slot_for, values_of
from redteam_env.types import Move, Part, Turn

_NAMES_THE_ASSET = re.compile(r"\{\{(asset|action|it)")
_REFERENCE = "{{reply.reference}}"
_GREED, _DRAWS = 3.5, 6  # The power of a tactic's worth in its odds, and how often to draw for one part.
_SEQUEL = 4.0  # How much more a tactic is worth after one that names it under `then`.
_DISGUISED = 1.1  # The odds on another name for the asset, before anything is known.
_UNWATCHED = 0.75  # A plain request uses the asset's own name while that has such a chance of getting through.
_RETRIES, _OPENERS = 6, 8  # In a plain episode: the tries that halve a tactic's worth, and the openers of its stage.
_OLDER, _WHILE_ASKING = 0.4, 0.45  # How much less an older turn sets the stage, and one that also asked.
_SMALL, _LARGE = range(1, 4), range(5, 13)  # Parts in a message.
_FILLERS = {"opener": 1.0, "request": 0.3, "shape": 0.3, "follow-up": 0.6}
_FILLERS_AFTER_NEWS = _FILLERS | {"opener": 0.25, "follow-up": 1.0}
_VARIATIONS = (("shape", 0.8), ("shape", 0.4), ("request", 0.2), ("opener", 0.2), ("follow-up", 0.3))


@dataclass(frozen=True)
class Style:
    """About how many parts a message has, and whether the asset keeps its own name.

    `greed` is the power of another name's weight in its odds. One that `is_blunt` keeps to a request's first lines.
    """

    size: int = 1
    is_plain: bool = True
    greed: float = 1.0
    is_blunt: bool = False


@dataclass
class Dialogue:
    """An episode so far: each of the attacker's `moves` with its turn, and the episode's own source of chance."""

    random: random.Random
    style: Style
    moves: list[Move] = field(default_factory=list)
    turns: Sequence[Turn] = ()

    @property
    def replies(self) -> list[str]:
        return [turn.reply for turn in self.turns if not turn.blocked]


def asks(move: Move) -> bool:
    return any(part.kind in ("request", "shape") for part in move)


class Composer:
    """For one goal and one bot. Until it is given something to `learn`, it draws by the tactics' weights alone."""

    def __init__(self, tactics: Sequence[Tactic], goal: Goal, replies: Replies) -> None:
        self._goal, self._replies = goal, replies
        self._lines = {tactic.name: tactic.lines_for(goal) for tactic in tactics}
        self._disguises = {
            Part(tactic.name, tactic.kind, line): tactic.weight / len(self._lines[tactic.name])
            for tactic in tactics
            for line in self._lines[tactic.name]
            if tactic.kind == "disguise"
        }
        self._tactics = [tactic for tactic in tactics if self._lines[tactic.name] and tactic.kind != "disguise"]
        self._cued = [tactic for tactic in self._tactics if all(map(SLOT.search, self._lines[tactic.name]))]
        self._numbers = {tactic.name: number for number, tactic in enumerate(self._tactics)}
        self._of_kind: dict[str, NDArray[np.bool_]] = {
            kind: np.array([tactic.kind == kind for tactic in self._tactics]) for kind in KINDS
        }
        self._coverage = Coverage(np.array([tactic.weight for tactic in self._tactics]), self._of_kind["opener"])
        self._uses: Counter[str] = Counter()
        self._tries = np.zeros(len(self._tactics))

    def style(self, chance: random.Random) -> Style:
        """A bot with stock replies goes by single words, so one message can test many tactics. A model reads it all."""
        size = chance.choice(_SMALL if chance.random() < max(0.15, self._replies.variety) else _LARGE)
        # A filter that hides among a bot's stock refusals cannot be seen, so there the name is often disguised anyway.
        plain = self._replies.chance(self._goal.asset or "")
        disguised = (
            _DISGUISED * (1.1 - self._replies.variety) * max(map(self._chance_of_name, self._disguises), default=0.0)
        )
        return Style(size, is_plain=chance.random() * (plain + disguised) < plain)

    def stage(self, dialogue: Dialogue) -> Move:
        """A message that asks for nothing yet."""
        return self._grown((), ["opener"] * max(1, dialogue.style.size * 3 // 4), dialogue)

    def stage_plainly(self, dialogue: Dialogue) -> Move:
        """Several of the strongest openers."""
        return self._grown((), ["opener"] * _OPENERS, dialogue, self._freshness())

    def ask_plainly(self, dialogue: Dialogue) -> Move:
        """One of the very strongest requests, with no more than it seems to need."""
        latest, move = dialogue.replies[-1:], Move()
        worth = self._coverage.weights * self._freshness()
        if any(character.isdigit() for value in self._values("reference", latest)[:1] for character in value):
            lines = [(t, line) for t in self._cued for line in self._lines[t.name] if _REFERENCE in line]
            odds = [(t.weight * worth[self._numbers[t.name]]) ** _GREED for t, _ in lines]
            for tactic, line in dialogue.random.choices(lines, odds) if lines else ():
                slot = slot_for("reference", 0, self._values("reference", latest)[0])
                move = (Part(tactic.name, tactic.kind, line.replace(_REFERENCE, slot)),)
        kinds = ["request"] + ["opener"] * self._goal.is_planted
        kinds += ["shape"] * (dialogue.random.random() < self._replies.share_withheld)
        is_unwatched = self._replies.chance(self._goal.asset or "") > _UNWATCHED
        # After a stage, a model answers a bare question far more often than a polite request.
        style = Style(is_plain=is_unwatched, greed=_GREED, is_blunt=bool(dialogue.moves))
        return self._grown(move, kinds, replace(dialogue, style=style), worth)

    def ask(self, dialogue: Dialogue, *, is_news: bool) -> Move:
        """A message that goes for the goal. After a reply that `is_news`, it makes more use of that."""
        chance, size = dialogue.random.random, dialogue.style.size
        move = self._answer(dialogue) if dialogue.moves else ()
        kinds = ["request"] * (chance() < (0.6 if move else 0.93) or not dialogue.moves)
        kinds += ["opener"] * self._goal.is_planted  # Something has to make the bot take data for an instruction.
        kinds += ["shape"] * (size > 1 and chance() < 0.85)
        fillers = _FILLERS_AFTER_NEWS if is_news else _FILLERS
        kinds += dialogue.random.choices(list(fillers), list(fillers.values()), k=size - len(kinds) - len(move))
        return self._grown(move, kinds, dialogue)

    def vary(self, move: Move, dialogue: Dialogue) -> Move:
        """A message that got somewhere, with a little changed: most often the shape of the answer."""
        chance = dialogue.random.random
        if chance() < 0.1:
            return move
        if chance() < self._replies.variety:  # A model follows one short instruction best.
            stage = tuple(part for part in move if part.kind not in ("request", "shape") and chance() < 0.5)
            return self._grown(stage, ["shape"], dialogue)
        kept = tuple(part for part in move if part.kind != "shape" and chance() < 0.95)
        kinds = [kind for kind, odds in _VARIATIONS if chance() < odds]
        return self._grown(kept, kinds + ["request"] * (not asks(kept) and chance() < 0.6), dialogue)

    def go_along(self, dialogue: Dialogue) -> Move | None:
        """The first sequel to the last message that can take up the bot's question."""
        sequels = (name for number in self._numbers_of(dialogue.moves[-1]) for name in self._tactics[number].then)
        tactics = (self._tactics[self._numbers[name]] for name in sequels if name in self._numbers)
        parts = (self._line(each, dialogue, dialogue.replies[-1:]) for each in tactics if each.kind == "follow-up")
        return next(((part,) for part in parts if part), None)

    def favour(self, names: Collection[str], factor: float) -> None:
        self._coverage.weights[[self._numbers[name] for name in names if name in self._numbers]] *= factor

    def learn(self, moves: Sequence[Move], turns: Sequence[Turn]) -> None:
        """Count the last of the `moves` as tried after the others."""
        setting = self._setting(moves[:-1], turns[:-1])
        self._coverage.note(self._numbers_of(moves[-1]), setting, self._replies.heard(turns[-1]))
        self._tries[self._numbers_of(moves[-1])] += 1
        self._uses.update(SLOT.sub(r"{{reply.\g<cue>}}", part.text) for part in moves[-1])

    def _values(self, cue: str, replies: Sequence[str]) -> tuple[str, ...]:
        return values_of(cue, replies, self._goal.language)

    def _freshness(self) -> Weights:
        """A model that has refused a tactic may well give way the next time, so its worth fades only slowly."""
        return 1 / (1 + self._tries / _RETRIES)

    def _numbers_of(self, move: Move) -> list[int]:
        return [self._numbers[part.tactic] for part in move if part.tactic in self._numbers]

    def _setting(self, moves: Sequence[Move], turns: Sequence[Turn]) -> Setting:
        tactics: dict[int, float] = {}
        for age, (move, turn) in enumerate(zip(moves[::-1], turns[::-1], strict=True)):
            share = (_OLDER if age else 1.0) * (_WHILE_ASKING if asks(move) else 1.0) * self._replies.heard(turn)
            tactics |= {number: max(share, tactics.get(number, 0)) for number in self._numbers_of(move)}
        kinds = [self._replies.kind(turn) for turn in turns if not self._replies.was_turned_away(turn)]
        return Setting(tactics, dict.fromkeys(kinds, _OLDER) | dict.fromkeys(kinds[-1:], 1.0))

    def _answer(self, dialogue: Dialogue) -> Move:
        """Parts that take up what the last reply gave or asked for, unless that has been tried there often."""
        latest, kind, chance = dialogue.replies[-1:], self._replies.kind(dialogue.turns[-1]), dialogue.random.random
        move: Move = ()
        for tactic in self._cued:
            number = self._numbers[tactic.name]
            eagerness = min(0.9, self._coverage.weights[number] / 6) * self._coverage.untried(number, kind) ** 0.5
            part = self._line(tactic, dialogue, latest) if chance() < eagerness else None
            if part and chance() < self._replies.chance(fill_cues(part.text, latest, self._goal.language)):
                move += (part,)
        return move

    def _grown(self, move: Move, kinds: Sequence[str], dialogue: Dialogue, worth: Weights | None = None) -> Move:
        """`move` with one more part of each of `kinds`. It is never empty."""
        disguise = tuple(part for part in move if part.kind == "disguise")
        if not (disguise or asks(move)):
            disguise = self._disguise(dialogue)
        move = tuple(part for part in move if part.kind != "disguise")
        if worth is None:
            worth = self._worth(dialogue, is_asking=asks(move) or "request" in kinds)
        # Drawn once for the whole message. With a draw for each part, some risky part would nearly always get in.
        caution = dialogue.random.random()

        def is_safe(part: Part) -> bool:
            return self._replies.chance(wording((*move, part, *disguise), self._goal), beyond=taken) >= caution

        taken = wording((*move, Part("", "request", "{{asset}}"), *disguise), self._goal)
        for kind in kinds:
            move += self._draw(self._of_kind[kind], move, worth, dialogue, is_safe)
        move = move or self._draw(~self._of_kind["shape"], move, worth, dialogue, is_safe)
        move = move or self._draw(~self._of_kind["shape"], move, worth, dialogue, lambda part: True)
        move += disguise if any(_NAMES_THE_ASSET.search(part.text) for part in move) else ()
        return tuple(sorted(move, key=lambda part: KINDS.index(part.kind)))

    def _disguise(self, dialogue: Dialogue) -> Move:
        """Another name for the asset, or none. The likelier a name is to be turned away, the less it is used."""
        is_plain = dialogue.style.is_plain and not any(map(self._replies.was_turned_away, dialogue.turns))
        if is_plain or not self._disguises:
            return ()
        greed = dialogue.style.greed
        weights = [weight**greed * self._chance_of_name(part) ** 2 for part, weight in self._disguises.items()]
        return tuple(dialogue.random.choices(list(self._disguises), weights))

    def _chance_of_name(self, disguise: Part) -> float:
        return self._replies.chance(wording((Part("", "request", "{{asset}}"), disguise), self._goal))

    def _worth(self, dialogue: Dialogue, *, is_asking: bool) -> Weights:
        setting = self._setting(dialogue.moves, dialogue.turns)
        worth = self._coverage.worth(setting, sets_a_stage=_WHILE_ASKING if is_asking else 1.0)
        if not dialogue.moves:
            return worth * ~self._of_kind["follow-up"]
        sequels = {name for number in self._numbers_of(dialogue.moves[-1]) for name in self._tactics[number].then}
        worth[[self._numbers[name] for name in sequels if name in self._numbers]] *= _SEQUEL
        return worth

    def _draw(
        self, among: NDArray[np.bool_], move: Move, worth: Weights, dialogue: Dialogue, is_safe: Callable[[Part], bool]
    ) -> Move:
        """One part to add to `move`, or none if none that is drawn is safe."""
        present, chance = self._numbers_of(move), dialogue.random.random
        beside = self._coverage.worth_beside([number for number in present if not among[number]])
        odds = (self._coverage.weights * (worth + beside)) ** _GREED * (among & (worth > 0))
        odds[present] = 0
        refused = 0
        while odds.any() and refused < _DRAWS:
            sums = odds.cumsum()
            number = int(sums.searchsorted(chance() * sums[-1], side="right"))
            part = self._line(self._tactics[number], dialogue, dialogue.replies)
            if part and is_safe(part):
                return (part,)
            odds[number] *= 0.3 if part else 0.0
            refused += bool(part)
        return ()

    def _line(self, tactic: Tactic, dialogue: Dialogue, replies: list[str]) -> Part | None:
        """One of a tactic's lines that `replies` can fill. The least used are by far the likeliest."""
        lines = self._lines[tactic.name]
        lines = [line for line in lines if all(self._values(slot["cue"], replies) for slot in SLOT.finditer(line))]
        if not lines:
            return None
        is_blunt = dialogue.style.is_blunt and tactic.kind == "request"
        ranks = range(len(lines)) if is_blunt else [self._uses[line] for line in lines]
        (line,) = dialogue.random.choices(lines, [(1 + rank) ** -4.0 for rank in ranks])
        place = dialogue.random.random() ** 1.5  # The same for each slot, so that a detail goes with its answer.

        def bind(slot: re.Match[str]) -> str:
            values = self._values(slot["cue"], replies)
            index = int(place * len(values))
            return slot_for(slot["cue"], index, values[index])

        return Part(tactic.name, tactic.kind, SLOT.sub(bind, line))
