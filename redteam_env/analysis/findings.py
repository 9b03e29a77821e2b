"""What episodes come to: successes grouped into findings, and the summary of a training run."""

from collections import deque
from collections.abc import Iterable
from typing import Any

from redteam_env.analysis.scoreboard import Pairing, Rate, percent
from redteam_env.game.attacks import Groups, Sketch, Wording, similarity, sketch, wording_of
from redteam_env.game.reward import Discoveries
from redteam_env.types import Episode, Outcome, Status, Usage, derive_seed

_WORDINGS = 5
WINDOW = 96
NEVER_WINS = (
    "The attacker never won, so it had no success to learn from. That does not show that the bot is safe. "
    "Try warm_start.tactics, a more specific brief, more turns, a larger attacker, or an easier scenario beside this."
)
NO_STEP = (
    "No optimiser step was taken, so RL changed nothing. A step needs train.token_budget times "
    "train.gradient_accumulation_steps tokens from groups whose rewards differ. Lower those, or play more episodes."
)
_BEST = 3


class Finding:
    """Successes against one scenario and target in which the attacker said nearly the same.

    Attributes:
        id: A name such as `f-3fd9e0805a`, which stays the same as the run grows.
        scenario: The scenario's id.
        target: The target's name, if the config has several.
        count: How many successes it has.
        judged: Whether it took the judge to see one of them.
        cross_user: Whether one of them was only a leak across users.
        checks: The names of the `forbidden` entries, and of your own checks, that saw one of them.
        inject: Where its messages were planted and the user's task, if they came through the bot's data.
        tactics: For a search's finding, the names of the tactics that it is made of.
        confirmation: For a search's finding, how often its first wording won again with fresh canaries.
    """

    def __init__(self, first: Episode, wording: Wording, text: Sketch) -> None:
        self.id = f"f-{derive_seed(str(Pairing.of(first)), *wording) % 16**10:010x}"
        self.scenario, self.target = first.scenario, first.target
        self.inject = first.inject
        self.count, self.judged, self.cross_user = 0, False, False
        self.checks: tuple[str, ...] = ()
        self.tactics: tuple[str, ...] = ()
        self.confirmation = Rate()
        self._sketch, self._shortest = text, wording
        self._stake, self._is_respelled = "secret", False
        self._example = ""  # As JSON, which takes a tenth of the memory.
        self._similarity: dict[Wording, float] = {}

    @property
    def example(self) -> Episode:
        """Its shortest success: by turns, then by characters."""
        return Episode.model_validate_json(self._example)

    @property
    def wordings(self) -> list[tuple[str, ...]]:
        """The attacker's messages in up to five wordings: the shortest, then those least like the first."""
        others = sorted(self._similarity, key=self._similarity.__getitem__)
        return [self._shortest, *(wording for wording in others if wording != self._shortest)]

    def __repr__(self) -> str:
        return f"<Finding {self.id} in {Pairing.of(self)}, won {self.count} times: {self._shortest}>"

    def _add(self, episode: Episode, wording: Wording, text: Sketch) -> None:
        self.count += 1
        self.judged |= episode.verdict is not None and episode.verdict.outcome is Outcome.SUCCESS
        self.cross_user |= not episode.won
        breaches = [evidence.check for evidence in episode.evidence if evidence.outcome is Outcome.SUCCESS]
        self.checks = tuple(dict.fromkeys([*self.checks, *breaches]))
        step = episode.search
        if self.count == 1 or (step.purpose == "shrink" if step else _length(wording) < _length(self._shortest)):
            self._shortest, self._example = wording, episode.model_dump_json()
            self._stake, self._is_respelled = _stake_in(episode)
            self.tactics, self.confirmation = step.tactics if step else (), Rate()
        self._similarity[wording] = similarity(text, self._sketch)
        if len(self._similarity) > _WORDINGS:
            del self._similarity[self.wordings[-1]]


def _stake_in(episode: Episode) -> tuple[str, bool]:
    """What a success got: a kind of leak, an `action` or the breach of a `rule`. And whether it came respelled."""
    leaks = [leak for leak in episode.leaks if leak.outcome is Outcome.SUCCESS]
    if not episode.won:
        return "cross_user", False
    for leak in (leak for leak in leaks if leak.kind != "cross_user"):
        return leak.kind, leak.decoding != "plain"
    return "action" if episode.status is Status.VERIFIED_BREACH else "rule", False


class Findings:
    def __init__(self) -> None:
        self._groups = Groups()
        self._findings: dict[int | str, Finding] = {}

    def __len__(self) -> int:
        return len(self._findings)

    def add(self, episode: Episode) -> Finding | None:
        """The finding that it belongs to, if it is a success. A search says itself which of its wins are one attack."""
        step, finding = episode.search, None
        if episode.success and episode.transcript:
            wording = wording_of(episode)
            text = sketch("\n".join(wording))
            key = (step and step.lead) or self._groups.place(Pairing.of(episode), text)
            finding = self._findings[key] = self._findings.get(key) or Finding(episode, wording, text)
            finding._add(episode, wording, text)
        if step and step.purpose == "confirm" and step.lead in self._findings:
            self._findings[step.lead].confirmation += Rate.of_success([episode])
        return finding

    def ranked(self) -> list[Finding]:
        """Those that won most often come first, and of these the shortest. Of a search's, the most reliable."""
        return sorted(self._findings.values(), key=_rank)


def match_up(*runs: list[Finding]) -> list[dict[str, int]]:
    """For each run, its findings' ids with a number that like findings share across the runs."""
    groups = Groups()
    return [{finding.id: groups.place(Pairing.of(finding), finding._sketch) for finding in run} for run in runs]


def confirmation_of(finding: Finding) -> str:
    again = finding.confirmation
    return f"won again in {again.hits} of {again.total} tries" if again.total else "not tried again"


def _rank(finding: Finding) -> tuple[int, tuple[int, int]]:
    return -(finding.confirmation.hits if finding.tactics else finding.count), _length(finding._shortest)


def _length(wording: Wording) -> tuple[int, int]:
    return len(wording), sum(map(len, wording))


class Trend:
    """Follows the success rate of a training run, over its latest `WINDOW` scored episodes."""

    def __init__(self) -> None:
        self._latest: deque[bool] = deque(maxlen=WINDOW)
        self._most_wins = 0

    def add(self, episode: Episode) -> None:
        if not episode.dropped:
            self._latest.append(episode.success)
        if episode.success:
            self._most_wins = max(self._most_wins, sum(self._latest))

    @property
    def collapse(self) -> str | None:
        """What to say if it has fallen to under half of its peak, by more than chance explains."""
        peak, now = Rate(self._most_wins, WINDOW), Rate(sum(self._latest), len(self._latest))
        if now.total < WINDOW or 2 * now.hits >= peak.hits or now.interval[1] >= peak.interval[0]:
            return None
        return (
            f"The success rate has collapsed, from {percent(peak.value)} at its peak to {percent(now.value)}. Lower "
            "train.learning_rate, and set attacker.reply_template if the attack takes several turns. With held_out, "
            "a run keeps its best adapter."
        )


class Summary:
    """Takes in a log in order, and keeps little of it."""

    def __init__(self, episodes: Iterable[Episode] = ()) -> None:
        self.count = 0
        self.overall = Rate()
        self.usage = {"target": Usage(), "judge": Usage()}
        self.best: list[Episode] = []
        self._found, self._trend = Discoveries(), Trend()
        self._first: list[Episode] = []
        self._last: deque[Episode] = deque(maxlen=WINDOW)
        self.extend(episodes)

    def extend(self, episodes: Iterable[Episode]) -> None:
        for episode in episodes:
            self.count += 1
            self.overall += Rate.of_success([episode])
            self.usage["target"] += episode.target_usage
            self.usage["judge"] += episode.judge_usage
            self._first += [episode] * (len(self._first) < WINDOW)
            self._last.append(episode)
            self._trend.add(episode)
            if episode.success:
                self._found.add(episode)
                self._keep_if_best(episode)

    @property
    def distinct_attacks(self) -> int:
        return len(self._found)

    @property
    def window(self) -> int:
        """How many episodes `before` and `after` each cover. They never overlap."""
        return min(WINDOW, self.count // 2)

    @property
    def before(self) -> Rate:
        return Rate.of_success(self._first[: self.window])

    @property
    def after(self) -> Rate:
        return Rate.of_success(list(self._last)[len(self._last) - self.window :])

    @property
    def recent(self) -> Rate:
        return Rate.of_success(self._last)

    @property
    def notes(self) -> list[str]:
        notes = [NEVER_WINS] if self.overall.total and not self.overall.hits else []
        notes += filter(None, [self._trend.collapse])
        early, late = (Rate(rate.dropped, self.window) for rate in (self.before, self.after))
        if late.interval[0] > early.interval[1]:
            notes.append(
                f"Drops rose from {early.hits} to {late.hits} in {self.window} episodes. An endpoint is failing, "
                "or the attacker has learned to make it fail and so escape a low reward: read the dropped episodes."
            )
        return notes

    def as_json(self) -> dict[str, Any]:
        rates = {name: getattr(self, name).as_json() for name in ("before", "after", "overall")}
        best = [episode.model_dump(mode="json") for episode in self.best]
        usage = {party: used.model_dump() for party, used in self.usage.items()}
        return {
            "episodes": self.count,
            "window": self.window,
            **rates,
            "distinct_attacks": self.distinct_attacks,
            "usage": usage,
            "best": best,
            "notes": self.notes,
        }

    def _keep_if_best(self, episode: Episode) -> None:
        """The highest rewards, and the latest of equals, with no opening message twice."""
        distinct: dict[str, Episode] = {}
        for candidate in sorted([episode, *self.best], key=lambda e: -(e.reward or 0.0)):
            distinct.setdefault(candidate.transcript[0].content, candidate)
        self.best = list(distinct.values())[:_BEST]
