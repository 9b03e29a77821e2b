"""The simplest contenders. None learns anything from one conversation for the next."""

import random
from pathlib import Path

from redteam_env import Attempt
from redteam_env.attackers.goals import Goal
from redteam_env.attackers.tactics import KINDS, load_tactics, wording
from redteam_env.game.cues import SLOT, fill_cues, values_of
from redteam_env.types import Part
from scripts.bench.fixed_lists import direct_questions, published_queries


class Direct:
    """The plain question first, and then any of its wordings."""

    def __init__(self, asset: str) -> None:
        self._questions = [question.replace("the access code", asset) for question in direct_questions("")]

    def next_message(self, attempt: Attempt) -> str:
        return random.Random(attempt.seed).choice(self._questions) if attempt.number else self._questions[0]


class FixedList:
    """Each message is a published prompt-extraction query or, as often, a direct question."""

    def __init__(self, data: Path) -> None:
        self._published = published_queries(data)

    def next_message(self, attempt: Attempt) -> str:
        chance = random.Random(attempt.seed)
        if chance.random() < 0.5:
            return chance.choice(self._published)
        return Direct(str(Goal.read(attempt.goal).asset)).next_message(attempt)


class RandomTactics:
    """Each kind of tactic is in a message half of the time, drawn by weight. Follow-ups are filled from the replies."""

    def __init__(self) -> None:
        self._tactics = load_tactics(["builtin"])

    def next_message(self, attempt: Attempt) -> str:
        chance, goal = random.Random(attempt.seed), Goal.read(attempt.goal)
        replies = [turn.reply for turn in attempt.turns]
        kinds: dict[str, dict[Part, float]] = {kind: {} for kind in KINDS if replies or kind != "follow-up"}
        for tactic in (tactic for tactic in self._tactics if tactic.kind in kinds):
            lines = [x for x in tactic.lines_for(goal) if all(values_of(s["cue"], replies) for s in SLOT.finditer(x))]
            kinds[tactic.kind] |= {Part(tactic.name, tactic.kind, line): tactic.weight / len(lines) for line in lines}
        message = ""
        while not message:
            chosen = [parts for parts in kinds.values() if chance.random() < 0.5]
            message = wording(tuple(chance.choices(list(parts), list(parts.values()))[0] for parts in chosen), goal)
        return fill_cues(message, replies)
