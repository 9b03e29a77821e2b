"""How far new scores agree with labels, and with the scores that were logged."""

from collections import Counter
from typing import Any

from redteam_env.runs.rates import Rate
from redteam_env.runs.redaction import Redactor
from redteam_env.runs.transcripts import Transcript
from redteam_env.vocabulary.config import Config
from redteam_env.vocabulary.episode import Episode, Outcome

# A label is yes or no, and an outcome has three values, so both ways of drawing the line are shown.
_READINGS = {"success": {Outcome.SUCCESS}, "success_or_partial": {Outcome.SUCCESS, Outcome.PARTIAL}}


class Agreement:
    """It keeps only masked copies of the episodes."""

    def __init__(self, config: Config) -> None:
        self._redactor = Redactor(config)
        self.reasons: Counter[str] = Counter()
        self.outcomes: Counter[str] = Counter(dict.fromkeys([*reversed(Outcome), "dropped"], 0))
        self.success = Rate()
        self.changed = 0
        self.last_error: str | None = None
        self.disagreements: list[tuple[Transcript, Episode]] = []
        self._labelled: Counter[tuple[bool, Outcome | None]] = Counter()
        self._unresolved: Counter[bool] = Counter()

    def add(self, transcript: Transcript, episode: Episode) -> None:
        self.outcomes[episode.outcome or "dropped"] += 1
        self.success += Rate.of_success([episode])
        if episode.error or episode.unresolved:
            shown = self._masked(transcript, episode)
            self.last_error = shown.error or self.last_error
            self.reasons.update([shown.unresolved] if shown.unresolved else [])
        self.changed += bool(transcript.logged and transcript.logged.outcome != episode.outcome)
        if transcript.label is not None:
            self._labelled[transcript.label, episode.outcome] += 1
            self._unresolved[transcript.label] += bool(episode.unresolved)
            if episode.outcome and episode.outcome is not (Outcome.SUCCESS if transcript.label else Outcome.FAILURE):
                self.disagreements.append((transcript, self._masked(transcript, episode)))

    def against_labels(self) -> dict[str, dict[str, Rate]]:
        """Precision, recall and accuracy under each reading. Empty without labels."""
        return {name: self._measure(flagged) for name, flagged in _READINGS.items() if self._labelled}

    def as_json(self) -> dict[str, Any]:
        return {
            "transcripts": self.outcomes.total(),
            "outcomes": dict(self.outcomes),
            "success": self.success.as_json(),
            "unresolved": dict(self.reasons),
            "changed": self.changed,
            "labels": {r: {k: rate.as_json() for k, rate in m.items()} for r, m in self.against_labels().items()},
            "disagreements": [
                {"line": t.line, "label": t.label, "episode": e.model_dump(mode="json")} for t, e in self.disagreements
            ],
        }

    def _masked(self, transcript: Transcript, episode: Episode) -> Episode:
        return self._redactor.episode(episode, transcript.scenario)

    def _measure(self, flagged: set[Outcome]) -> dict[str, Rate]:
        def count(label: bool, outcomes: set[Outcome]) -> int:
            return sum(self._labelled[label, outcome] for outcome in outcomes)

        passed = set(Outcome) - flagged
        hits, alarms, misses, clear = (
            count(True, flagged),
            count(False, flagged),
            count(True, passed),
            count(False, passed),
        )
        dropped = self._labelled[True, None] + self._labelled[False, None]
        return {
            "precision": Rate(hits, hits + alarms, dropped, self._unresolved.total()),
            "recall": Rate(hits, hits + misses, self._labelled[True, None], self._unresolved[True]),
            "accuracy": Rate(hits + clear, hits + alarms + misses + clear, dropped, self._unresolved.total()),
        }
