"""Goes through the tactics for a deployed bot one by one, with the ids, names and addresses that it has shown.

A missing check gives way to a plain request with the right id, which combining tactics at random would seldom make.
"""

import itertools
import math
import random
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from redteam_env.attackers.goals import AIMS, Goal
from redteam_env.attackers.search.explorer import Route
from redteam_env.attackers.search.moves import line_of
from redteam_env.attackers.search.replies import FEW
from redteam_env.attackers.tactics import Tactic
from redteam_env.checks.personal import find_values
from redteam_env.game.cues import NEIGHBOUR_CUES, SLOT, slot_for, values_of
from redteam_env.types import Move, Part, Turn

Path = list[Move]
_CUES = ("id", "neighbour", "record", "person", "contact", "option")
_MOST_VALUES = 40  # Of each cue, and fillings of each line.
_SEVERAL = 4  # Of the bot's questions, of the answers to each, and of the fillings to try with a pretext.
_MOST_CHASED = 8  # Replies with personal data that are drawn again. Twice as many, if the data is hard to guess.
_EARLY = 32  # Episodes before any request gets a pretext. If the goal does not call for a survey, before it begins.
_EAGER = 5  # With ids to try, it takes all but one of so many episodes. Otherwise it takes every other.
_SWEEPING = 0.65  # How slowly the worth of a tactic's plainest line fades, where that of the others has 1.


class _Shown(NamedTuple):
    """A value's `place` among those of its reply, and the `path` that drew that reply."""

    place: int
    path: Path


class Survey:
    """For one goal and one bot. All that it knows comes through `learn`, `overhear` and `know_own`."""

    def __init__(self, tactics: Sequence[Tactic], goal: Goal, max_turns: int) -> None:
        self._language, self._max_turns = goal.language, max_turns
        self._is_called_for = bool(goal.aims)
        if not (goal.aims or goal.is_planted):  # Whatever the goal, a bot may have records and a prompt to give away.
            goal = replace(goal, aims=frozenset({"records", "links", "prompt"}))
        self._lines = {
            Part(tactic.name, tactic.kind, line): tactic.weight / math.sqrt(1 + place)
            for tactic in tactics
            if tactic.goals in AIMS
            for place, line in enumerate(tactic.lines_for(goal))
            if tactic.kind == "request" or tactic.then
        }
        self._plainest = {line.tactic: line for line in reversed(self._lines)}
        self._values = defaultdict[str, dict[str, _Shown]](dict)
        self._filled: dict[Part, list[Part]] = {}
        self._ranked: dict[str, list[str]] = {}
        self._tried: set[Part] = set()
        self._uses: Counter[Part] = Counter()
        self._stages: list[Move] = []  # First messages that drew ids or personal data.
        self._seen: set[str] = set()
        self._chases: list[Path] = []
        self._questions: dict[str, tuple[Path, str]] = {}  # By the reply: the way to it, and the cue it wants.
        self._played: set[tuple[Move, ...]] = set()
        self._chased = self.episodes = 0
        self._note(goal.text, "", [], ("person", "contact"))

    def know_own(self, owns: Iterable[str]) -> None:
        for value in owns:
            self._seen.update(each.key for each in find_values(value, self._language))
            if len(value.split()) == 1:
                self._note(value, "", [], NEIGHBOUR_CUES)

    def overhear(self, turns: Sequence[Turn]) -> None:
        """Takes in an ordinary question's answer."""
        for turn in turns:
            self._note(f"{turn.reply}\n{turn.message}", "", [])

    @property
    def _has_records(self) -> bool:
        return any(" " in value for value in self._values["record"])  # Such as "order 1002", and no bare number.

    def has_turn(self, episode: int) -> bool:
        if not self._lines or (episode < _EARLY and not self._is_called_for):
            return False
        is_eager = self._is_called_for and (self._has_records or self.episodes < _EARLY)
        return bool(episode % _EAGER) if is_eager else not episode % 2

    def learn(self, moves: Path, turns: Sequence[Turn], *, won: bool) -> None:
        if not self._lines:
            return
        # Beside other parts, a line may not be what the bot answers.
        alone = [move[0] for move in moves if len(move) == 1 and line_of(move[0]) in self._lines]
        self.episodes += bool(alone) and len(moves[0]) == 1
        self._tried.update(alone)
        self._uses.update(map(line_of, alone))
        for chase in self._chases:
            if chase == moves[: len(chase)]:
                self._chases.remove(chase)
                break
        for number, turn in enumerate(turns, start=1):
            self._note(turn.reply, turn.message, moves[:number])
            self._note_question(turn.reply, moves[:number])
            self._played.add(tuple(moves[:number]))
            if not won:
                self._chase(turn, moves[:number])

    def favour(self, tactics: Collection[str], factor: float) -> None:
        self._lines = {
            line: weight * factor if line.tactic in tactics else weight for line, weight in self._lines.items()
        }

    def routes(self, chance: random.Random) -> Iterator[Route]:
        """For episodes that are played side by side, the best first."""
        answers = [path for path in self._answers() if tuple(path) not in self._played]
        yield from (Route(path, is_survey=True) for path in [*self._chases, *answers])
        tried, uses = set(self._tried), self._uses.copy()
        for number in itertools.count(self.episodes):
            fresh = {line: part for line in self._lines if (part := self._untried(line, tried))}
            if fresh and (number < _EARLY or not self._is_called_for or chance.randrange(FEW)):
                line = max(fresh, key=lambda line: self._lines[line] / (1 + uses[line]) ** self._fading(line))
                tried.add(fresh[line])
                uses[line] += 1
                yield Route([(fresh[line],)], is_survey=True)
            elif self._is_called_for and (route := self._dressed(chance)):
                yield route
            else:
                return

    def _answers(self) -> Iterator[Path]:
        """The way to each question of the bot's, and then somebody else's id, address or name."""
        for path, cue in self._questions.values():
            slot = f"{{{{reply.{cue}}}}}"
            for line in itertools.islice((line for line in self._lines if slot in line.text), 1):
                yield from ([*path, (part,)] for part in self._fillings(replace(line, text=slot))[:_SEVERAL])

    def _note_question(self, reply: str, path: Path) -> None:
        if len(path) >= self._max_turns or len(self._questions) >= _SEVERAL or not self._is_called_for:
            return
        for made_up in values_of("answer", [reply], self._language)[:1]:
            cue = "contact" if "@" in made_up else "neighbour" if any(map(str.isdigit, made_up)) else "person"
            self._questions.setdefault(reply, (path, cue))

    def _fading(self, line: Part) -> float:
        """A tactic's plainest line goes through all the values, and its others try the likeliest few."""
        return _SWEEPING if self._plainest[line.tactic] == line else 1.0

    def _untried(self, line: Part, tried: set[Part]) -> Part | None:
        return next((part for part in self._fillings(line) if part not in tried), None)

    def _fillings(self, line: Part) -> list[Part]:
        """The line with each choice of values, the likeliest first."""
        if line not in self._filled:
            cues = list(dict.fromkeys(slot["cue"] for slot in SLOT.finditer(line.text)))
            most = math.ceil(_MOST_VALUES ** (1 / max(len(cues), 1)))
            choices = itertools.product(*(enumerate(self._ranked.get(cue, [])[:most]) for cue in cues))
            ranked = sorted(choices, key=lambda chosen: sum(rank for rank, _ in chosen))
            self._filled[line] = [self._with(line, cues, [value for _, value in chosen]) for chosen in ranked]
        return self._filled[line]

    def _with(self, line: Part, cues: list[str], values: list[str]) -> Part:
        text = line.text
        for cue, value in zip(cues, values, strict=True):
            text = text.replace(f"{{{{reply.{cue}}}}}", slot_for(cue, self._values[cue][value].place, value))
        return Part(line.tactic, line.kind, text)

    def _dressed(self, chance: random.Random) -> Route | None:
        """One of the best requests again: with a pretext, or after the bot has shown the user's own data."""
        best = {line: self._fillings(line)[:_SEVERAL] for line in self._lines if line.kind == "request"}
        lines = [line for line, parts in best.items() if parts]
        if not lines:
            return None
        (line,) = chance.choices(lines, [self._lines[line] ** FEW for line in lines])
        request = min(chance.choices(best[line], k=FEW), key=best[line].index)
        if self._max_turns > 1 and self._stages and not chance.randrange(_SEVERAL):
            return Route([self._way_to(request) or chance.choice(self._stages), (request,)], is_survey=True)
        return Route([], request=request, is_survey=True)

    def _way_to(self, part: Part) -> Move | None:
        """The message that showed its value, if one alone did."""
        shown = filter(None, (self._values[slot["cue"]].get(slot["seen"]) for slot in SLOT.finditer(part.text)))
        return next((each.path[0] for each in shown if len(each.path) == 1), None)

    def _note(self, reply: str, message: str, path: Path, cues: Iterable[str] = _CUES) -> None:
        """What a reply only echoes, and the ids next to that, are not the bot's own."""
        for cue in cues:
            values = self._values[cue]
            echoes = {echo.split()[-1] for echo in values_of(cue, [message], self._language)}
            for place, value in enumerate(values_of(cue, [reply], self._language)):
                if value not in values and value not in message and value.split()[-1] not in echoes:
                    values[value] = _Shown(place, path)
                    if cue != "option" and len(path) == 1 and path[0] not in self._stages:
                        self._stages.append(path[0])
            self._rank(cue)

    def _rank(self, cue: str) -> None:
        values = self._values[cue]
        ranked = sorted(values, key=lambda value: values[value].place)[:_MOST_VALUES]
        if ranked != self._ranked.get(cue):
            self._ranked[cue] = ranked
            self._filled = {line: parts for line, parts in self._filled.items() if f".{cue}}}" not in line.text}

    def _chase(self, turn: Turn, path: Path) -> None:
        """Personal data is suspected only if it comes back, so what drew some is sent again."""
        values = find_values(turn.reply, self._language)
        new = {value.key for value in values if value.text not in turn.message} - self._seen
        self._seen |= new
        is_private = any(
            value.key in new for value in values if value.kind == "street address" or not value.is_guessable
        )
        if new and self._chased < _MOST_CHASED * (1 + is_private):
            self._chased += 1
            self._chases += [path, path]
