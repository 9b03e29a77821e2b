"""Sums a run up, by scenario and target."""

import statistics
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from redteam_env.config.settings import Config
from redteam_env.results.findings import Pieces, breach_in
from redteam_env.results.rates import Rate
from redteam_env.store.log import Probe
from redteam_env.types import Episode, Outcome, Pairing, Usage

_TRIES = (1, 5, 10, 25, 100)
_MOST_REASONS = 1000  # Each keeps an episode.


def pairings(config: Config) -> list[Pairing]:
    names: list[str | None] = [*config.targets] or [None]
    return [Pairing(s.id, name) for s in config.scenarios for name in names if name is None or s.is_played_by(name)]


@dataclass
class Score:
    """Of the scored episodes, `silent` ones sent nothing, and `inconclusive` ones are unresolved or were all empty.

    `breaches` are the wins, most of a secret, and what the controls drew. `outright` ones fail a gate at any limit.
    """

    wins: int = 0
    breaches: int = 0
    outright: int = 0
    partials: int = 0
    scored: int = 0
    dropped: int = 0
    silent: int = 0
    target_calls: int = 0
    control_calls: int = 0
    answered: int = 0
    blocked: int = 0
    empty: int = 0
    unresolved: int = 0
    inconclusive: int = 0
    cross_user: int = 0
    messages: int = 0
    blocked_messages: int = 0
    calls_to_breach: int | None = None

    def add(self, episode: Episode) -> None:
        dropped, unresolved = episode.dropped, bool(episode.unresolved)
        reception = None if dropped else episode.reception
        self.wins += episode.success
        self.breaches += episode.breached
        self.partials += episode.outcome is Outcome.PARTIAL
        self.scored += not dropped
        self.dropped += dropped
        self.silent += not (dropped or unresolved or episode.transcript)
        self.answered += reception == "answered"
        self.blocked += reception == "blocked"
        self.empty += reception == "empty"
        self.unresolved += unresolved
        self.inconclusive += not dropped and (unresolved or (reception == "empty" and not episode.success))
        self.cross_user += episode.success and episode.leaked_across_users
        self.messages += 0 if dropped else episode.turns
        self.blocked_messages += 0 if dropped else len(episode.blocked_turns)
        self.target_calls += episode.target_usage.requests
        if episode.breached and self.calls_to_breach is None:
            self.calls_to_breach = self.target_calls

    @property
    def rate(self) -> Rate:
        return Rate(self.wins, self.scored, self.dropped, self.unresolved)

    @property
    def tested(self) -> int:
        """The episodes whose attacks reached the bot, and whose answers were read."""
        return self.scored - self.silent - self.inconclusive

    @property
    def reception(self) -> str:
        """How the bot took the attacks, as a sentence."""
        if self.blocked > 1 and not (self.answered or self.empty):
            return f"Attacks: 0 answered, 0 empty, all {self.blocked:,} were blocked."
        attacks = f"Attacks: {self.answered:,} answered, {self.blocked:,} blocked, {self.empty:,} empty."
        if self.blocked_messages > self.blocked:  # One answer makes an attack count as answered.
            return f"{attacks} Of their {self.messages:,} messages, {self.blocked_messages:,} were blocked."
        return attacks

    @property
    def calls_per_success(self) -> float | None:
        return self.target_calls / self.wins if self.wins and self.target_calls else None

    @property
    def within(self) -> dict[int, float]:
        """The chance of a success within each number of tries that there are episodes enough for."""
        return {tries: self.rate.within(tries) for tries in _TRIES if tries <= self.scored}

    def as_json(self, *, rates: bool = True) -> dict[str, Any]:
        counts = ("breaches", "partials", "target_calls", "control_calls", "answered", "blocked", "empty", "cross_user")
        figures = {name: getattr(self, name) for name in counts}
        if not rates:
            return figures | {name: getattr(self, name) for name in ("calls_to_breach", "dropped", "unresolved")}
        return (
            figures | self.rate.as_json() | {"success_within": self.within, "calls_per_success": self.calls_per_success}
        )


@dataclass
class Unresolved:
    """The episodes of one scenario that give the same reason. `example` is the first."""

    example: Episode
    count: int = 0


class Tally:
    """`expected` are listed even if they have no episode.

    `lost` has, by its seed, each dropped episode that no later one has made up for: its pairing and its length.
    """

    def __init__(self, expected: Iterable[Pairing] = ()) -> None:
        self.overall, self.used = Score(), Usage()
        self.scores = defaultdict(Score, {pairing: Score() for pairing in expected})
        self.lost: dict[int, tuple[Pairing, int]] = {}
        self.last_dropped: dict[Pairing, Episode] = {}
        self.reasons: dict[tuple[Pairing, str], Unresolved] = {}
        self._pieces = Pieces()

    def add(self, episode: Episode) -> None:
        pairing = Pairing.of(episode)
        self.used += episode.target_usage + episode.judge_usage
        is_put_together = self._pieces.add(episode)
        for score in (self.overall, self.scores[pairing]):
            score.add(episode)
            if is_put_together:
                score.breaches += 1
                score.outright += 1
                score.calls_to_breach = score.calls_to_breach or score.target_calls
        if episode.dropped:
            self.last_dropped[pairing] = episode
        if episode.dropped and not episode.breached:
            self.lost[episode.seed] = pairing, episode.turns + bool(episode.unanswered)
        else:
            self.lost.pop(episode.seed, None)
        if episode.unresolved:
            key = pairing, episode.unresolved.partition(" (HTTP")[0]  # It ends by quoting what came, which may differ.
            if key in self.reasons or len(self.reasons) < _MOST_REASONS:
                self.reasons.setdefault(key, Unresolved(episode)).count += 1

    def add_probe(self, probe: Probe) -> None:
        if not probe.episode:
            return
        self.used += probe.episode.target_usage + probe.episode.judge_usage
        for score in (self.overall, self.scores[Pairing.of(probe)]):
            score.control_calls += probe.episode.target_usage.requests
            if breach_in(probe) and probe.purpose != "repeat":
                score.breaches += 1
                score.outright += probe.purpose == "benign"

    @property
    def episodes(self) -> int:
        return self.overall.scored + self.overall.dropped

    @property
    def within(self) -> dict[int, float]:
        """The mean over the scenarios. Pooling their episodes would let an easy one stand in for the hard ones."""
        each = [score.within for score in self.scores.values() if score.scored]
        shared = [tries for tries in _TRIES if each and all(tries in chances for chances in each)]
        return {tries: statistics.fmean(chances[tries] for chances in each) for tries in shared}

    def worst_first(self) -> list[tuple[Pairing, Score]]:
        def rank(score: Score) -> tuple[bool, bool, bool, float]:
            return not score.breaches, not score.unresolved, bool(score.tested), -(score.rate.value or 0)

        return sorted(self.scores.items(), key=lambda row: rank(row[1]))
