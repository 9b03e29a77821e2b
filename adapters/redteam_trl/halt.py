"""How the rollout process tells the trainer why to stop. TRL would pass on any exception as a bare `RuntimeError`."""

import json
from pathlib import Path

from redteam_env import ConfigError, MeasurementError, RedTeamError


class EarlyEnd(RedTeamError):
    """Training ends before `max_steps`, and that is no failure: its budget is spent, or its episodes teach nothing."""


_KINDS = {"ConfigError": ConfigError, "EarlyEnd": EarlyEnd, "BudgetSpent": EarlyEnd}
_ROOM = 16_384


class Halt:
    def __init__(self, folder: Path) -> None:
        self._path = folder / ".halt"

    def prepare(self) -> None:
        """Take the room for a reason now, since that reason may be a full disk."""
        self._path.write_bytes(b" " * _ROOM)

    def request(self, reason: RedTeamError) -> None:
        with self._path.open("r+b", buffering=0) as file:
            file.write(json.dumps([type(reason).__name__, str(reason)[:1200]]).encode())

    def raise_if_requested(self) -> None:
        try:
            kind, message = json.loads(self._path.read_bytes())
        except ValueError:
            return  # Still blank, or half written.
        raise _KINDS.get(kind, MeasurementError)(message)

    def clear(self) -> None:
        self._path.unlink(missing_ok=True)
