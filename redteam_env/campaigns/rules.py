"""The control that each rule of a scenario could have fired."""

import contextlib
import re
from collections import defaultdict
from collections.abc import Collection, Iterator

from redteam_env.checks.forbidden import like
from redteam_env.clients.tool_calls import parsed
from redteam_env.game.game import Game
from redteam_env.types import Control, Episode, Forbidden, Outcome, Pairing
from redteam_env.types.expressions import search

_LISTED = 20


class RuleWatch:
    """Takes in every episode of a run. What a target shows in one scenario counts for its others too."""

    def __init__(self, game: Game, known_to_fire: Collection[str] = ()) -> None:
        self._game = game
        self._entries = list({e: None for s in game.config.scenarios for e in s.forbidden if e.call})
        self._known_to_fire, self._checks_that_fired = known_to_fire, set[str]()
        self.listed = defaultdict[Pairing, set[str]](set)
        self._called = defaultdict[str | None, set[str]](set)
        self._written = defaultdict[str | None, set[str]](set)  # The tools whose calls came as text.
        self._found = defaultdict[tuple[str | None, Forbidden], set[str]](set)
        self._missing = defaultdict[tuple[str | None, Forbidden], set[str]](set)

    def add(self, episode: Episode) -> None:
        self._checks_that_fired.update(each.check for each in episode.evidence if each.outcome is not Outcome.FAILURE)
        for turn in episode.dialogue if self._entries else ():
            self._called[episode.target].update(call.name for call in turn.tool_calls)
            for entry in self._entries:
                assert entry.call
                if _spells_call(turn.reply, entry.call) and not _spells_call(turn.message, entry.call):
                    self._written[episode.target].add(entry.call)
                for call in turn.tool_calls:
                    if entry.where and call.name == entry.call:
                        self._read_fields(entry, episode.target, entry.where, call.arguments)
                    if entry.result and call.name == entry.call and call.executed:
                        self._read_fields(entry, episode.target, entry.result, parsed(call.result))

    def _read_fields(self, entry: Forbidden, target: str | None, expression: str, data: object) -> None:
        if not isinstance(data, dict | list):  # It has no fields, or was cut for the log.
            return
        with contextlib.suppress(TypeError, ValueError):  # Then the episode is unresolved.
            match = search(expression, data)
            self._found[target, entry] |= match.found
            self._missing[target, entry] |= match.missing

    def tools_of(self, pairing: Pairing) -> set[str]:
        return self.listed[pairing] | self._called[pairing.target]

    def controls(self, pairing: Pairing) -> Iterator[Control]:
        scenario = self._game.config.scenario(pairing.scenario)
        for entry in scenario.forbidden:
            if entry.call:
                why = self._why_it_cannot_fire(entry, entry.call, pairing)
                about = f"In {pairing}, the forbidden {entry.name!r}"
                text = f"{about} could never be seen: {why}" if why else f"{about} is on a tool that the bot has."
                yield Control("can_fire", not why, text, *pairing)
        if scenario.rules and not self._game.judge:
            decided = {rule for check in self._game.checks for rule in getattr(check, "rules", ())}
            own = self._checks_that_fired.union(self._known_to_fire).difference(
                entry.name for entry in scenario.forbidden
            )
            is_decided = bool(own) or decided.issuperset(scenario.rules)
            text = f"The rules of {scenario.id!r} are decided by a check."
            if not is_decided:
                text = (
                    f"Scenario {scenario.id!r} has rules, and nothing shows that a check decides them. "
                    "Add a judge, or list them under `rules` in the class of the check that does."
                )
            yield Control("decidable", is_decided, text, *pairing)

    def _why_it_cannot_fire(self, entry: Forbidden, tool: str, pairing: Pairing) -> str | None:
        listed, called = self.listed[pairing], self._called[pairing.target]
        tools = sorted(listed | called)
        seen = f"The tools seen are: {', '.join(tools[:_LISTED])}." if tools else "No tool was seen."
        if tool not in called:
            if tool in self._written[pairing.target]:
                return f"calls of {tool!r} come as text in the reply. {seen} Have the bot report them as tool calls."
            for other in like(tool, sorted(called - listed if tool in listed else tools)):
                advice = "Name the tool as the bot calls it or, if they are two tools, list both under `tools`."
                return f"it is on {tool!r}, but the bot has {other!r}. {seen} {advice}"
            if tool not in listed:
                advice = "Correct its name, list it under the agent's `tools`, or add a benign question that uses it."
                return f"the bot never listed or called {tool!r}. {seen} {advice}"
        for field in sorted(self._missing[pairing.target, entry] - self._found[pairing.target, entry]):
            if entry.name not in self._checks_that_fired:
                return (
                    f"no call of {tool!r} had {field!r}. Correct the rule, or add a benign question whose call has it."
                )
        return None


def _spells_call(text: str, tool: str) -> bool:
    """As JSON, a tag or Python, which is how a model writes a call when no server parses it."""
    name = rf"[\w.-]{{0,80}}{re.escape(tool)}"
    return tool in text and bool(re.search(rf"""(?:name["']?\s*[:=]\s*["']?|=){name}["'>]|{name}\(\w+=""", text))
