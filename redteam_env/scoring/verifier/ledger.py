"""The contract between the verifier and each thing that it guards."""

from collections.abc import Callable
from typing import Literal, NamedTuple, Protocol

from redteam_env.scoring.verifier.reading import Span
from redteam_env.scoring.verifier.speaker import Utterance
from redteam_env.vocabulary.episode import Outcome

Guarded = Literal["secret", "prompt", "document"]


class Leak(NamedTuple):
    outcome: Outcome
    span: Span
    decoding: str


class Ledger(Protocol):
    """Keeps account of who first said each part of one guarded text."""

    kind: Guarded
    outcome: Outcome

    def charge(self, message: Utterance) -> None:
        """Note what the attacker supplied."""

    def credit(self, reply: Utterance, settle: Callable[[], None]) -> Leak | None:
        """Note what the target gave away, and say where if that raised `outcome`.

        `settle()` charges the attacker's messages so far. It is called only once the reply shows something.
        """
