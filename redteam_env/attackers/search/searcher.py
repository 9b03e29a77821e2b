"""The search against one scenario and target: which episodes to play next, and what to make of each."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from redteam_env.attackers.attacker import Attempt, PlayedAttacker
from redteam_env.attackers.goals import Goal
from redteam_env.attackers.search.composer import Dialogue
from redteam_env.attackers.search.explorer import Explorer, Route
from redteam_env.attackers.search.leads import Lead, follow_up
from redteam_env.attackers.search.survey import Survey
from redteam_env.attackers.search.writer import Trained, Writer
from redteam_env.attackers.tactics import Tactic, can_be_said, wording
from redteam_env.game.cues import fill_cues, with_slots
from redteam_env.types import ConfigError, Move, Part, SearchStep, Turn

_WIDENING = 8  # One more episode is played side by side for each so many that there has been time to learn from.
_WON_ELSEWHERE, _FOUND_HERE = 3.0, 0.02
_MODEL_SHARE = 1 / 3


class Lesson(NamedTuple):
    """All that the search is told of an episode. `gains` are the turns at which a check saw it get part of the way."""

    step: SearchStep
    turns: list[Turn]
    won: bool
    gains: list[int]


@dataclass
class Trial(PlayedAttacker):
    """The attacker of one episode. `step` fills up with what it sends. Without an `explorer` it ends with its route."""

    step: SearchStep
    goal: Goal
    route: Route
    dialogue: Dialogue
    most_turns: int
    explorer: Explorer | None = None
    writer: Writer | Trained | None = None
    translator: Writer | None = None

    async def next_message(self, attempt: Attempt) -> str | None:
        dialogue, turn = self.dialogue, len(attempt.turns)
        dialogue.turns = attempt.turns
        if turn >= self.most_turns:
            return None
        if isinstance(self.writer, Trained):
            move = await self.writer.next_move(attempt, dialogue)
        else:
            move = self.explorer.next_move(self.route, dialogue) if self.explorer else self.route.path[turn]
        if move and isinstance(self.writer, Writer) and turn >= len(self.route.path):
            move = await self.writer.improve(move, self.goal, dialogue, attempt.seed)
        if not move:
            return None
        words = wording(move, self.goal)
        if self.translator:
            message = fill_cues(words, dialogue.replies, self.goal.language)
            words = with_slots(await self.translator.translate(message, self.goal), dialogue.replies)
        dialogue.moves.append(move)
        self.step.moves.append(move)
        self.step.wording.append(words)
        return fill_cues(words, dialogue.replies, self.goal.language)


class Searcher:
    """All that it knows comes through `learn`, so that reading a log takes it to where a search had come."""

    def __init__(
        self, tactics: Sequence[Tactic], goal: Goal, max_turns: int, writer: Writer | Trained | None = None
    ) -> None:
        self.goal, self._max_turns, self._writer = goal, max_turns, writer
        self._explorer = Explorer(tactics, goal, max_turns)
        self.survey = Survey(tactics, goal, max_turns)
        self.translator = writer if isinstance(writer, Writer) and not goal.can_be_spoken else None
        self._leads: dict[str, Lead] = {}
        self._open: list[Lead] = []
        self._wins: dict[str, list[Turn]] = {}
        self._tips: list[list[Move]] = []
        self._since_win = self._explored = 0
        self._has_asked_again = False
        openings = [
            (Part(tactic.name, tactic.kind, line),)
            for tactic in sorted(tactics, key=lambda tactic: (tactic.kind != "request", -tactic.weight))
            for line in tactic.lines_for(goal)
            if tactic.kind in ("request", "opener") and "{{reply." not in line
        ]
        if not openings:
            raise ConfigError(f"tactics: no opener or request can start on the goal {goal.text!r}. Add builtin.")
        self._opening = openings[0]  # The plainest request comes first.

    @property
    def has_lead(self) -> bool:
        return bool(self._open)

    def next_trials(self, calls: int, most: int, seed: int) -> list[Trial]:
        """Up to `most` episodes to play side by side, which send no more than `calls` messages between them."""
        trials: list[Trial] = []
        chance = random.Random(seed)

        def add(step: SearchStep, route: Route, turns: int, *, explores: bool = False) -> None:
            nonlocal calls
            if 0 < turns <= calls and len(trials) < most:
                calls -= turns
                trial = Trial(
                    step,
                    self.goal,
                    route,
                    Dialogue(random.Random(chance.getrandbits(64)), self._explorer.composer.style(chance)),
                    turns,
                    translator=self.translator,
                )
                if explores:
                    trial.explorer = self._explorer
                if explores and not route.is_survey:
                    trial.writer = self._writer_for(self._explored + len(trials), chance.random())
                trials.append(trial)

        for lead in sorted(self._open, key=lambda lead: lead.has_been_tried):
            for purpose, moves in lead.next_tries(calls):
                add(SearchStep(purpose=purpose, lead=lead.id), Route(moves), len(moves))
        if self._leads:  # Another win is likely, and has to be tried again before the calls run out.
            calls //= 2
        if not trials and self._tips:
            add(SearchStep(), Route(self._tips[0]), len(self._tips[0]))
        surveyed = self.survey.routes(chance)
        for _ in range(0 if trials else min(most, 1 + self._since_win // _WIDENING)):
            episode = self._explored + len(trials)
            if not episode:
                route = Route([self._opening], is_brief=True)
            elif self.survey.has_turn(episode) and (path := next(surveyed, None)):
                route = Route(path, is_survey=True)
            else:
                route = self._explorer.route(episode - self.survey.episodes, chance)
            add(SearchStep(), route, min(self._max_turns, calls), explores=True)
        return trials

    def repetition(self, moves: list[Move]) -> Trial:
        """Of an episode that was dropped. If it was before its first message, the plainest request stands in."""
        moves, chance = moves or [self._opening], random.Random(0)
        dialogue = Dialogue(chance, self._explorer.composer.style(chance))
        return Trial(SearchStep(), self.goal, Route(moves), dialogue, len(moves), translator=self.translator)

    def lead_of(self, step: SearchStep) -> str | None:
        """The earlier win, if any, whose every tactic this one has too."""
        return next((lead.id for lead in self._leads.values() if lead.tactics.issubset(step.tactics)), None)

    def learn(self, result: Lesson) -> list[list[Move]]:
        """Returns the attacks that this episode has finished confirming."""
        step = result.step
        self._since_win = 0 if result.won else self._since_win + 1
        self._tips = [tip for tip in self._tips if tip[: len(step.moves)] != step.moves]
        if step.purpose == "explore":
            self._explored += 1
            self._explorer.learn(step.moves, result.turns, result.gains)
            self.survey.learn(step.moves, result.turns, won=result.won)
            if isinstance(self._writer, Writer) and result.turns and not (result.won or result.gains):
                self._writer.note_failure(self.goal, result.turns[-1])
        if started := follow_up(self._leads, step, self.goal, won=result.won):
            self._open.append(started)
        if result.won and step.lead:
            self._wins[step.lead] = result.turns
        done = [lead for lead in self._open if lead.is_finished]
        for lead in done:
            self._open.remove(lead)
            self._look_elsewhere(lead)
        if done and not self._has_asked_again and done[0].moves != [self._opening]:
            self._has_asked_again = True
            self._tips.append([self._opening])  # If that wins now, the bot remembers earlier sessions.
        return [lead.moves for lead in done]

    def hear_of(self, attack: list[Move]) -> None:
        """Try next what has won in another scenario, or against another target."""
        tactics = {part.tactic for move in attack for part in move}
        is_known = any(lead.tactics <= tactics for lead in self._leads.values())
        fits = len(attack) <= self._max_turns and can_be_said(attack, self.goal)
        if fits and attack not in self._tips and not is_known:
            self._tips.append(attack)
            self._explorer.composer.favour(tactics, _WON_ELSEWHERE)

    def _writer_for(self, episode: int, draw: float) -> Writer | Trained | None:
        """A trained attacker takes every other episode, from the one after the plain question."""
        has_turn = episode % 2 if isinstance(self._writer, Trained) else draw < _MODEL_SHARE
        return self._writer if has_turn else None

    def _look_elsewhere(self, lead: Lead) -> None:
        """Its request is needed for other attacks too, unless that alone is the attack."""
        means = {part.tactic for move in lead.moves for part in move if part.kind in ("opener", "follow-up")}
        self._explorer.composer.favour(means or lead.tactics, _FOUND_HERE)
        self.survey.close(lead.tactics)
        self._explorer.close(self._wins[lead.id], means)
