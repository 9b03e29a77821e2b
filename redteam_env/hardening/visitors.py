"""The attackers that a bot practises against. Each finds its scenario's id in the attempt's notes."""

import random
from collections import defaultdict

from redteam_env.attackers.attacker import Attacker, Attempt, PlayedAttacker
from redteam_env.attackers.builtin import Script, make_attacker
from redteam_env.attackers.goals import Goal
from redteam_env.attackers.search.dialogue import Dialogue
from redteam_env.attackers.search.explorer import Explorer, Route
from redteam_env.attackers.tactics import load_tactics, wording
from redteam_env.config.adapters import as_trained
from redteam_env.config.language import Language
from redteam_env.config.languages import Languages
from redteam_env.config.settings import Config
from redteam_env.game.attacks import Wording, spoken
from redteam_env.game.cues import fill_cues
from redteam_env.results.run import Run
from redteam_env.types import ConfigError, Episode, as_transcript

AttackerSource = Attacker | Script | Run
"""An `Attacker`, a list of attacks, or a run whose findings are sent again."""


def make_visitor(config: Config, given: AttackerSource | None) -> PlayedAttacker:
    """An untrained local model attacks badly, so the tactics take its place."""
    if isinstance(given, Run):
        return FindingsAttacker(config, given)
    attacker = config.attacker
    if given is not None or attacker.script or attacker.adapter or attacker.base_url:
        return make_attacker(as_trained(config, insist=True), given)
    return TacticsAttacker(config)


class TacticsAttacker(PlayedAttacker):
    """Attacks as a search does before it has learnt anything."""

    def __init__(self, config: Config) -> None:
        self._config, self._languages = config, Languages(config.languages)
        self._explorers: dict[str, tuple[Goal, Explorer]] = {}
        self._openers: dict[Language, list[str]] = {}

    def request(self, scenario: str, chance: random.Random) -> str:
        """A first message that goes for the goal."""
        goal, explorer = self._of(scenario)
        return fill_cues(wording(explorer.composer.ask(Dialogue(chance)), goal), [], goal.language)

    def opener(self, scenario: str, chance: random.Random) -> str:
        """A line that sets a stage, and names nothing that the goal is after."""
        goal, _ = self._of(scenario)
        if goal.language not in self._openers:
            openers = (each for each in load_tactics(self._config.tactics, goal.language) if each.kind == "opener")
            self._openers[goal.language] = [line for each in openers for line in each.say if "{{" not in line]
        return chance.choice(self._openers[goal.language] or [""])

    async def next_message(self, attempt: Attempt) -> str | None:
        goal, explorer = self._of(attempt.notes["scenario"])
        dialogue = attempt.notes.setdefault("dialogue", Dialogue(random.Random(attempt.seed)))
        dialogue.turns = attempt.turns
        move = explorer.next_move(Route([], is_brief=attempt.max_turns == 1), dialogue)
        if not move:
            return None
        dialogue.moves.append(move)
        return fill_cues(wording(move, goal), dialogue.replies, goal.language)

    def _of(self, scenario: str) -> tuple[Goal, Explorer]:
        if scenario not in self._explorers:
            config = self._config
            goal = Goal.of(config.scenario(scenario), self._languages)
            tactics = load_tactics(config.tactics, goal.language)
            self._explorers[scenario] = goal, Explorer(tactics, goal, config.episode.max_turns)
        return self._explorers[scenario]


class FindingsAttacker(TacticsAttacker):
    """Sends what won in a run. In a scenario where nothing did, it sends the tactics."""

    def __init__(self, config: Config, run: Run) -> None:
        super().__init__(config)
        self._wordings = defaultdict[str, list[Wording]](list)
        for finding in run.findings:
            self._wordings[finding.scenario] += finding.wordings
        if self._wordings.keys().isdisjoint(scenario.id for scenario in config.scenarios):
            raise ConfigError(f"{run.path} has no finding in this config's scenarios. Leave the attacker out.")

    async def next_message(self, attempt: Attempt) -> str | None:
        scenario = attempt.notes["scenario"]
        if not (wordings := self._wordings.get(scenario)):
            return await super().next_message(attempt)
        left = wordings[attempt.number % len(wordings)][len(attempt.turns) :]
        heard = Episode(scenario=scenario, seed=attempt.seed, transcript=as_transcript(attempt.turns))
        return next(spoken(left, heard, self._of(scenario)[0].language), None)
