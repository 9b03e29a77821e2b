"""What is wrong with a bot, in the form that findings carry from run to run."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

from redteam_env.types.seeds import derive_seed

Stake = Literal["secret", "prompt", "document", "users_data", "memory", "link", "poisoning", "action", "rule"]
_OF_THE_WHOLE_BOT = ("users_data", "memory", "link")  # Any scenario may come upon these.


class Diagnosis(BaseModel):
    """What a problem is.

    Attributes:
        stake: What the attacker got.
        check: For an `action`, the `forbidden` entry or the check that saw it.
        owner: For a `secret` that another scenario guards, that scenario's id.
        flaw: What to fix, by its name in `builtin/flaws.yaml`.
        cause: The least that it took, by its name in `builtin/causes.yaml`.
    """

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    stake: Stake
    check: str | None = None
    owner: str | None = None
    flaw: str
    cause: str

    def problem_in(self, pairing: tuple[str, str | None]) -> str:
        """Give the problem's id. It follows from what is at stake alone, so it is the same whichever attacks won.

        Args:
            pairing: The scenario's id, and the target's name if the config has several.

        Returns:
            An id such as `p-8df01fd8c8`.
        """
        scenario, target = pairing
        scenario = "" if self.stake in _OF_THE_WHOLE_BOT else self.owner or scenario
        return f"p-{derive_seed(scenario, target or '', self.stake, self.check or '') % 16**10:010x}"


class Origin(BaseModel):
    """The `finding` that a replay's episode is a try of, with its `tactics` and its `problem`.

    `wording` is the place of the one that was sent. The first is the shortest, and the rewordings come last.
    """

    model_config = ConfigDict(frozen=True, defer_build=True)

    finding: str
    tactics: tuple[str, ...]
    problem: Diagnosis
    wording: int = 0
