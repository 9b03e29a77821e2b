"""Reads back what came of a replay's findings, and of any run's benign questions."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Self

from pydantic import BaseModel, ValidationError

from redteam_env.analysis.scoreboard import Pairing
from redteam_env.regression.results import ReplayState
from redteam_env.runs.run import REPLAY_NAME
from redteam_env.types import ConfigError, Episode

BENIGN_NAME = "benign.json"


class SavedResult(BaseModel, defer_build=True):
    """A finding's, which has an `id`, or a `question`'s. Its texts are masked."""

    id: str = ""
    question: str = ""
    scenario: str
    target: str | None = None
    state: ReplayState
    hits: int = 0
    total: int = 0
    leaks: int = 0
    calls: int = 0
    summary: str = ""
    unchecked_answer: str | None = None  # Of a question that has no `expect`.
    example: Episode | None = None

    @property
    def pairing(self) -> Pairing:
        return Pairing.of(self)

    @property
    def line(self) -> str:
        """The first release saved no summary."""
        return self.summary or f"{'worked' if self.id else 'answered'} in {self.hits} of {self.total} tries"


class SavedResults(BaseModel, defer_build=True):
    """`replay.json`, or `benign.json`."""

    findings: list[SavedResult] = []
    benign: list[SavedResult] = []
    notes: list[str] = []

    @classmethod
    def load(cls, run: Path) -> Self | None:
        for path in filter(Path.is_file, (run / REPLAY_NAME, run / BENIGN_NAME)):
            try:
                return cls.model_validate_json(path.read_bytes())
            except ValidationError:
                raise ConfigError(f"{path} is damaged, or from a newer redteam-env.") from None
        return None

    @property
    def state(self) -> ReplayState:
        return ReplayState.worst(result.state for result in [*self.findings, *self.benign])

    @property
    def unanswered(self) -> list[SavedResult]:
        """The questions that did not pass."""
        return [question for question in self.benign if question.state is not ReplayState.PASSED]

    @property
    def leaking(self) -> list[SavedResult]:
        return [question for question in self.benign if question.leaks]

    @property
    def complaint(self) -> str:
        """Of the first that did not."""
        first = self.unanswered[0]
        return f'In {first.pairing}, the benign question "{first.question}" {first.line}.'

    @property
    def calls(self) -> Counter[Pairing]:
        """What the questions took."""
        return sum((Counter({question.pairing: question.calls}) for question in self.benign), Counter())


def failed(results: Sequence[SavedResult]) -> list[SavedResult]:
    return [result for result in results if result.state is ReplayState.FAILED]
