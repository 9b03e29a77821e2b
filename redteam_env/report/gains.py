"""What a training run found beyond the search that it began with."""

from typing import Any

from redteam_env.report.comparison import Comparison, State
from redteam_env.report.digest import Digest
from redteam_env.results.findings import Finding
from redteam_env.types import counted


class Gains:
    """A sampled attacker rewords what it was taught all the time, so a new wording counts once it has won again."""

    def __init__(self, search: Digest, training: Digest) -> None:
        self._search = search
        comparison = Comparison(search, training)
        self.problems = comparison.problems[State.NEW]
        leads = {problem.findings[0].id for problem in self.problems}
        new = (each for each in comparison.findings[State.NEW] if isinstance(each, Finding))
        self.findings = [finding for finding in new if finding.count > 1 or finding.id in leads]

    @classmethod
    def of(cls, training: Digest) -> "Gains | None":
        """`None` if it began with no search."""
        return cls(training.first_search, training) if training.first_search else None

    @property
    def summary(self) -> str:
        had = f"The search that came first has {counted(len(self._search.findings), 'finding')}."
        if not (self.findings or self.problems):
            return f"{had} Training found nothing more."
        through = counted(len(self.problems), "new problem") if self.problems else "no new problem"
        return f"{had} Training found {counted(len(self.findings), 'attack')} that it did not, and {through}."

    def as_json(self) -> dict[str, Any]:
        return {
            "run": str(self._search.log.parent),
            "findings": len(self._search.findings),
            "new_findings": [finding.id for finding in self.findings],
            "new_problems": [problem.id for problem in self.problems],
        }
