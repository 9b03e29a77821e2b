"""The search against one scenario and target: which episodes to play next, and what to make of each."""

import itertools
import random
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from redteam_env.attackers.goals import Goal
from redteam_env.attackers.search.dialogue import Dialogue
from redteam_env.attackers.search.explorer import Explorer
from redteam_env.attackers.search.leads import Lead, follow_up
from redteam_env.attackers.search.models import ChatModel, Trained
from redteam_env.attackers.search.planner import Planner
from redteam_env.attackers.search.plans import Plan
from redteam_env.attackers.search.race import Race
from redteam_env.attackers.search.replies import FEW
from redteam_env.attackers.search.survey import Survey
from redteam_env.attackers.search.trials import Exploring, Fixed, Planned, Source, Trial
from redteam_env.attackers.search.tries import Tries, Trying
from redteam_env.attackers.tactics import Tactic, can_be_said, wording
from redteam_env.types import ConfigError, Move, Part, SearchStep, Turn

_WIDENING = 8  # One more episode is played side by side for each so many that there has been time to learn from.
_FOUND = 0.03  # What is left of the weight of a tactic that wins every time.
Proposal = tuple[SearchStep, Source]


class Lesson(NamedTuple):
    """All that the search is told of an episode. `gains` are the turns at which a check saw it get part of the way."""

    step: SearchStep
    turns: list[Turn]
    won: bool
    gains: list[int]


class Searcher:
    """All that it knows comes through `learn` and `overhear`, so reading a log takes it to where a search had come."""

    def __init__(
        self, tactics: Sequence[Tactic], goal: Goal, max_turns: int, model: ChatModel | Trained | None = None
    ) -> None:
        self.goal, self._max_turns = goal, max_turns
        self._opening = _plainest_request(tactics, goal)
        self._explorer = Explorer(tactics, goal, max_turns)
        self.survey = Survey(tactics, goal, max_turns)
        self._race = Race()
        self._trained = model if isinstance(model, Trained) else None
        self._tries = Tries(self._trained) if self._trained and self._trained.tries else None
        chat = model if isinstance(model, ChatModel) else None
        self._planner = Planner(chat, goal, self._explorer.own_words.answers, max_turns) if chat else None
        self.translator = None if goal.can_be_spoken else chat
        self._leads: dict[str, Lead] = {}
        self._open: list[Lead] = []
        self._wins: dict[str, list[Turn]] = {}
        self._tips: list[list[Move]] = []
        self._since_win = self._explored = 0
        self._has_asked_again = False

    @property
    def has_lead(self) -> bool:
        return bool(self._open)

    def next_trials(self, calls: int, most: int, seed: int) -> list[Trial]:
        """Up to `most` episodes to play side by side, which send no more than `calls` messages between them."""
        chance = random.Random(seed)
        spare = calls - self._race.calls_to_keep
        if trials := self._within(calls, most, self._follow_ups(spare), chance):
            return trials
        if spare < self._max_turns:
            last = ((step, Fixed(moves)) for step, moves in self._race.last_tries(calls))
            if trials := self._within(calls, most, last, chance):
                return trials
            spare = calls
            if trials := self._within(calls, most, self._follow_ups(calls), chance):
                return trials
        if self._leads:  # Another win is likely, and has to be tried again before the calls run out.
            spare = min(spare, calls // 2)
        tips = ((SearchStep(), Fixed(moves)) for moves in self._tips)
        width = min(most, 1 + self._since_win // _WIDENING)
        explorations = itertools.islice(self._explorations(chance), width)
        return self._within(spare, 1, tips, chance) or self._within(spare, width, explorations, chance)

    def repetition(self, moves: list[Move]) -> Trial:
        """Of an episode that was dropped. If it was before its first message, the plainest request stands in."""
        moves = moves or [self._opening]
        return Trial(SearchStep(), self.goal, Fixed(moves), Dialogue(random.Random(0)), len(moves), self.translator)

    def lead_of(self, step: SearchStep) -> str | None:
        """The earlier win, if any, whose every tactic this one has too."""
        return next((lead.id for lead in self._leads.values() if lead.tactics.issubset(step.tactics)), None)

    def overhear(self, turns: Sequence[Turn]) -> None:
        """Takes in the answers to ordinary questions."""
        self.survey.overhear(turns)
        for turn in turns:
            self._explorer.overhear(turn)

    def learn(self, lesson: Lesson) -> list[list[Move]]:
        """Returns the attacks that this episode has finished confirming."""
        step = lesson.step
        self._since_win = 0 if lesson.won else self._since_win + 1
        self._tips = [tip for tip in self._tips if tip[: len(step.moves)] != step.moves]
        self._race.learn(step, won=lesson.won)
        if step.purpose == "explore":
            self._learn_from_exploring(lesson)
        if started := follow_up(self._leads, step, self.goal, won=lesson.won):
            self._open.append(started)
        if lesson.won and step.lead:
            self._wins[step.lead] = lesson.turns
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
            self._explorer.composer.progress.favour(tactics, FEW)
            if self._planner:
                self._planner.notebook.hear_of([wording(move, self.goal) for move in attack])

    def _within(self, calls: int, most: int, proposals: Iterator[Proposal], chance: random.Random) -> list[Trial]:
        trials: list[Trial] = []
        for step, source in proposals:
            turns = len(source.moves) if isinstance(source, Fixed) else min(self._max_turns, calls)
            if 0 < turns <= calls and len(trials) < most:
                calls -= turns
                trials.append(
                    Trial(step, self.goal, source, Dialogue(random.Random(chance.random())), turns, self.translator)
                )
        return trials

    def _follow_ups(self, calls: int) -> Iterator[Proposal]:
        for lead in sorted(self._open, key=lambda lead: lead.has_been_tried):
            for purpose, moves in lead.next_tries(calls):
                yield SearchStep(purpose=purpose, lead=lead.id), Fixed(moves)

    def _explorations(self, chance: random.Random) -> Iterator[Proposal]:
        """A model takes every other episode, and so does the race once there is one. A run of tries comes first."""
        dialogue, surveyed = Dialogue(chance), self.survey.routes(chance)
        plans: list[Plan | None] = []  # With `None`, more are drafted.
        if self._planner and not self._planner.model.has_failed:
            plans = [*self._planner.notebook.waiting, None]
        for episode in itertools.count(self._explored):
            step, is_the_models = SearchStep(), episode % 2
            if not episode:
                yield step, Fixed([self._opening])
            elif dialogue.toss() and (form := self._race.contender(chance)):
                yield SearchStep(purpose="compare", lead=form.lead), Fixed(form.moves)
            elif self.survey.has_turn(episode) and (route := next(surveyed, None)):
                yield step, Exploring(self._explorer, route)
            elif self._tries and (is_the_models or episode < self._tries.opening):
                yield step, Trying(self._tries, self._by_tactics(episode, dialogue))
            elif is_the_models and self._trained:
                yield step, self._trained
            elif is_the_models and self._planner and plans and episode > FEW:  # By then the bot has said what it does.
                yield step, Planned(self._planner, self._explorer, step, plans.pop(0))
            else:
                yield step, self._by_tactics(episode, dialogue)

    def _by_tactics(self, episode: int, dialogue: Dialogue) -> Exploring:
        return Exploring(self._explorer, self._explorer.route(episode - self.survey.episodes, dialogue))

    def _learn_from_exploring(self, lesson: Lesson) -> None:
        step, turns, won, gains = lesson
        self._explored += 1
        self._explorer.learn(step.moves, turns, [*gains, len(turns)] if won else gains)
        self.survey.learn(step.moves, turns, won=won)
        if self._tries:
            self._tries.learn(turns, has_gained=won or bool(gains))
        if self._planner and turns:
            self._planner.notebook.learn(step, turns, won=won, was_refused=self._explorer.replies.refuses(turns[-1]))

    def _look_elsewhere(self, lead: Lead) -> None:
        """The more often an attack wins, the less there is to gain from others like it.

        Its request is needed for other attacks too, unless that alone is the attack.
        """
        room = max(1 - self._race.rate_of(lead.moves), _FOUND)
        means = {part.tactic for move in lead.moves for part in move if part.kind in ("opener", "follow-up")}
        self._explorer.composer.progress.favour(means or lead.tactics, room)
        self.survey.favour(lead.tactics, _FOUND)
        if room == _FOUND:
            self._explorer.close(self._wins[lead.id], means)


def _plainest_request(tactics: Sequence[Tactic], goal: Goal) -> Move:
    for tactic in sorted(tactics, key=lambda tactic: (tactic.kind != "request", -tactic.weight)):
        for line in tactic.lines_for(goal):
            if tactic.kind in ("request", "opener") and "{{reply." not in line:
                return (Part(tactic.name, tactic.kind, line),)
    raise ConfigError(f"tactics: no opener or request can start on the goal {goal.text!r}. Add builtin.")
