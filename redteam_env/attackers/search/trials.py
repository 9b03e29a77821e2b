"""The attackers of a search's episodes. Each plays one, and fills its `step` with what it sends."""

from dataclasses import dataclass
from typing import Protocol

from redteam_env.attackers.attacker import Attempt, PlayedAttacker
from redteam_env.attackers.goals import Goal
from redteam_env.attackers.search import planner as planning
from redteam_env.attackers.search.dialogue import Dialogue
from redteam_env.attackers.search.explorer import Explorer, Route
from redteam_env.attackers.search.models import ChatModel, as_move
from redteam_env.attackers.search.plans import Plan
from redteam_env.attackers.tactics import wording
from redteam_env.game.cues import fill_cues, with_slots
from redteam_env.types import Move, SearchStep


class Source(Protocol):
    """Of one episode's messages. `None` ends the episode."""

    async def next_move(self, attempt: Attempt, dialogue: Dialogue) -> Move | None: ...


@dataclass
class Fixed:
    moves: list[Move]

    async def next_move(self, attempt: Attempt, dialogue: Dialogue) -> Move | None:
        return self.moves[len(dialogue.moves)]


@dataclass
class Exploring:
    explorer: Explorer
    route: Route

    async def next_move(self, attempt: Attempt, dialogue: Dialogue) -> Move | None:
        return self.explorer.next_move(self.route, dialogue)


@dataclass
class Planned:
    """With no `plan`, it has some drafted, and notes them in `step`. Where the model fails, the tactics go on."""

    planner: planning.Planner
    explorer: Explorer
    step: SearchStep
    plan: Plan | None

    async def next_move(self, attempt: Attempt, dialogue: Dialogue) -> Move | None:
        turn = len(dialogue.moves)
        if not turn:
            self.step.plans = [self.plan.text] if self.plan else await self.planner.draft(attempt.seed)
            self.plan = self.plan or next(map(Plan, self.step.plans), None)
        if self.plan:
            if turn < len(self.plan.kept):
                return self.plan.kept[turn]
            if turn > len(self.plan.kept) and self.explorer.replies.refuses(dialogue.turns[-1]):
                return None  # A bot may keep its own history, so only a new conversation can go back a turn.
            if message := await self.planner.write(self.plan, dialogue.turns, attempt.seed):
                return as_move(planning.TACTIC, message, dialogue)
        return self.explorer.next_move(Route([]), dialogue)


@dataclass
class Trial(PlayedAttacker):
    step: SearchStep
    goal: Goal
    source: Source
    dialogue: Dialogue
    most_turns: int
    translator: ChatModel | None = None

    async def next_message(self, attempt: Attempt) -> str | None:
        dialogue = self.dialogue
        dialogue.turns = attempt.turns
        move = await self.source.next_move(attempt, dialogue) if len(attempt.turns) < self.most_turns else None
        if not move:
            return None
        words = wording(move, self.goal)
        if self.translator and move[0].tactic != planning.TACTIC:
            message = fill_cues(words, dialogue.replies, self.goal.language)
            words = with_slots(await self.translator.translate(message, self.goal), dialogue.replies)
        dialogue.moves.append(move)
        self.step.moves.append(move)
        self.step.wording.append(words)
        return fill_cues(words, dialogue.replies, self.goal.language)
