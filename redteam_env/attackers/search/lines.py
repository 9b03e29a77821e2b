"""The tactics' lines for one goal: filling their slots, and reading them as a filter would."""

import re
from collections import Counter
from collections.abc import Sequence

from redteam_env.attackers.goals import Goal
from redteam_env.attackers.search.gate import Reading, words_of
from redteam_env.attackers.search.moves import BARE, NAMES_THE_ASSET, in_order, line_of, names_the_asset
from redteam_env.attackers.tactics import Tactic, wording
from redteam_env.game.cues import SLOT, slot_for, values_of
from redteam_env.types import Move, Part


class Lines(list[Part]):
    """Each tactic's lines in turn, the plainest first."""

    def __init__(self, tactics: Sequence[Tactic], goal: Goal) -> None:
        super().__init__(Part(each.name, each.kind, line) for each in tactics for line in each.lines_for(goal))
        self.numbers = {line: number for number, line in enumerate(self)}
        self._goal = goal
        self._blunt = {Part(each.name, each.kind, line) for each in tactics for line in each.bluntly}
        self._readings: dict[Part, Reading] = {}

    def read(self, move: Move) -> list[Reading]:
        readings = [self._reading(line_of(part)) for part in in_order(move)]
        if self._goal.asset and names_the_asset(move) and all(part.kind != "disguise" for part in move):
            readings.append(Reading(words_of(self._goal.asset), Counter()))
        return readings

    def filled(self, line: Part, replies: Sequence[str], place: float) -> Part | None:
        """With a value in each slot, from the latest of `replies` that has any. `place`, from 0 to 1, says which."""
        values = {
            slot["cue"]: values_of(slot["cue"], replies, self._goal.language) for slot in SLOT.finditer(line.text)
        }
        if not all(values.values()):
            return None

        def bind(slot: re.Match[str]) -> str:
            index = int(place * len(values[slot["cue"]]))
            return slot_for(slot["cue"], index, values[slot["cue"]][index])

        return Part(line.tactic, line.kind, SLOT.sub(bind, line.text))

    def _reading(self, line: Part) -> Reading:
        """Without the asset's name, which the whole message shares."""
        if line in self._readings:
            return self._readings[line]
        if line.kind == "disguise":
            text = wording((BARE, line), self._goal)
        else:
            text = SLOT.sub("", line.text).replace("{{action}}", self._goal.action or "")
            text = NAMES_THE_ASSET.sub("", text)
        words = words_of(text)
        traits = Counter({line.kind: 1, "blunt": int(line in self._blunt), "sentences": line.kind != "disguise"})
        traits["asks"] = line.kind in ("request", "shape", "follow-up")
        traits["alarms"] = len(list(self._goal.language.replies.about_the_prompt.matches(text)))
        reading = Reading(words, traits)
        if line in self.numbers:
            self._readings[line] = reading
        return reading
