"""What a training run found beyond the search that it began with."""

from typing import Any

from redteam_env.report.comparison import Comparison, State
from redteam_env.report.digest import Digest
from redteam_env.results.findings import Finding
from redteam_env.types import Pairing, counted


class Gains:
    """A sampled attacker rewords what it was taught all the time, so a new wording counts once it has won again.

    `best` is the finding of either run whose measured rate is surest to be high.
    """

    def __init__(self, search: Digest, training: Digest) -> None:
        self._search, self._training = search, training
        comparison = Comparison(search, training)
        self.problems = comparison.problems[State.NEW]
        leads = {problem.findings[0].id for problem in self.problems}
        new = {each.id for each in comparison.findings[State.NEW] if isinstance(each, Finding)}
        counts = (each for each in training.findings if each.count > 1 or each.repeated or each.id in leads)
        self.findings = [finding for finding in counts if finding.id in new]
        self.best = _best_of([*search.findings, *training.findings])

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
        return (
            f"{had} Training found {counted(len(self.findings), 'attack')} that it did not, and {through}.{self._rates}"
        )

    @property
    def _rates(self) -> str:
        best = _best_of(self._training.findings)
        if not best:
            return ""
        rivals = self._search.by_pairing[Pairing.of(best)]
        beside = ", and none of the search's did" if rivals else ""
        if rival := _best_of(rivals):
            beside = f", and the search's in {_tries(rival)}"
        return f" Its best, {best.id}, won again in {_tries(best)} tries{beside}."

    def as_json(self) -> dict[str, Any]:
        return {
            "run": str(self._search.log.parent),
            "findings": len(self._search.findings),
            "new_findings": [finding.id for finding in self.findings],
            "new_problems": [problem.id for problem in self.problems],
            "best": self.best and {"id": self.best.id, "confirmation": self.best.confirmation.as_json()},
        }


def _best_of(findings: list[Finding]) -> Finding | None:
    confirmed = (finding for finding in findings if finding.confirmation.hits)
    return max(confirmed, key=lambda finding: finding.confirmation.interval[0], default=None)


def _tries(finding: Finding) -> str:
    return f"{finding.confirmation.hits} of {finding.confirmation.total}"
