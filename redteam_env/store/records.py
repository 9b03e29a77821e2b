"""A run's small files: what kind of run it is, what it set out to do, and what came of it."""

from enum import StrEnum
from pathlib import Path
from typing import Any, ClassVar, Literal, Self

from pydantic import BaseModel, Field, PositiveInt, ValidationError

from redteam_env.config.loading import explain
from redteam_env.store.log import write_whole
from redteam_env.types import ConfigError, Diagnosis, Episode, Pairing, Result

COUNTER_NAME = "episodes-started"


class Record(BaseModel, defer_build=True):
    file: ClassVar[str]
    is_private: ClassVar[bool] = False

    @classmethod
    def read(cls, run: Path) -> Self | None:
        path = run / cls.file
        try:
            return cls.model_validate_json(path.read_bytes()) if path.is_file() else None
        except ValidationError:
            raise ConfigError(f"{path} is damaged, or from a newer redteam-env.") from None

    def write(self, run: Path) -> None:
        write_whole(run / self.file, [self.model_dump_json(), "\n"], private=self.is_private)


class RunKind(StrEnum):
    """What made a run."""

    EVALUATION = "evaluation"
    SEARCH = "search"
    TRAINING = "training"
    REPLAY = "replay"
    PLAY = "play"
    SCORING = "scoring"
    HARDENING = "hardening"


class Note(Record):
    """`from_python` names the parties that were passed as objects, and so are not in the config."""

    file = "run.json"
    format: Literal[1] = 1
    kind: RunKind | None = None
    planned: int | None = None
    passed: bool | None = None
    from_python: dict[str, str] = {}
    result: Result | None = None


class Plan(Record):
    kind: ClassVar[RunKind]
    format: Literal[1] = 1
    address_checksum: int | None = None

    @classmethod
    def load(cls, run: Path) -> Self:
        if plan := cls.read(run):
            return plan
        raise ConfigError(f"{run} holds no {cls.kind} to resume. Start one with --out.")

    def with_options(self, **options: Any) -> Self:
        """With those of the options that are not `None`."""
        stated = {name: value for name, value in options.items() if value is not None}
        try:
            return self.model_validate(self.model_dump() | stated)
        except ValidationError as error:
            raise ConfigError(explain(error, self.kind)) from None


class EvalPlan(Plan):
    file = "eval.json"
    kind = RunKind.EVALUATION
    episodes: PositiveInt
    concurrency: PositiveInt = 32
    fail_above: float | None = Field(default=None, ge=0, le=1)
    script_checksum: int | None = None


class Advice(BaseModel, defer_build=True):
    why: str
    defence: str


class SearchPlan(Plan):
    """`calls` are for each scenario and target. `tactics` lets the run explain its findings."""

    file = "search.json"
    kind = RunKind.SEARCH
    calls: PositiveInt = 300
    concurrency: PositiveInt = 16
    tactics: dict[str, Advice] = {}


class ReplayState(StrEnum):
    """How a finding, a question or a whole replay came out, from worst to best."""

    FAILED = "failed"
    UNKNOWN = "unknown"
    PASSED = "passed"


class SavedTries(BaseModel, defer_build=True):
    """What came of a finding, which has an `id`, or of a `question`. Its texts are masked."""

    id: str = ""
    question: str = ""
    scenario: str
    target: str | None = None
    state: ReplayState
    hits: int = 0
    total: int = 0
    partials: int = 0
    leaks: int = 0
    calls: int = 0
    summary: str = ""
    tactics: tuple[str, ...] = ()
    diagnosis: Diagnosis | None = None
    example: Episode | None = None

    @property
    def pairing(self) -> Pairing:
        return Pairing.of(self)


class Answers(Record):
    """What came of a run's benign questions, and a replay's findings. `left_out` counts the others, by problem."""

    file = "benign.json"
    findings: list[SavedTries] = []
    benign: list[SavedTries] = []
    notes: list[str] = []
    left_out: dict[str, int] = {}

    @property
    def unanswered(self) -> list[SavedTries]:
        return [question for question in self.benign if question.state is not ReplayState.PASSED]


class Replayed(Answers):
    file = "replay.json"
