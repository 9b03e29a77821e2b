"""How the rollout process tells the trainer why to stop. TRL would pass on any exception as a bare `RuntimeError`."""

import json
from pathlib import Path

from redteam_env import ConfigError, MeasurementError, RedTeamError


class EarlyEnd(RedTeamError):
    """Training ends before `max_steps`, and that is no failure: its episodes are spent, or teach nothing."""


_KINDS = {kind.__name__: kind for kind in (ConfigError, MeasurementError, EarlyEnd)}


class Halt:
    def __init__(self, folder: Path) -> None:
        self._path = folder / ".halt.json"

    def request(self, reason: RedTeamError) -> None:
        draft = self._path.with_suffix(".tmp")
        draft.write_text(json.dumps([type(reason).__name__, str(reason)]))
        draft.replace(self._path)

    def raise_if_requested(self) -> None:
        if self._path.exists():
            kind, message = json.loads(self._path.read_text())
            raise _KINDS.get(kind, MeasurementError)(message)

    def clear(self) -> None:
        self._path.unlink(missing_ok=True)
