"""How training went, episode by episode."""

import math
from array import array
from collections import Counter, deque
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from redteam_env.analysis.findings import Finding
from redteam_env.analysis.scoreboard import Pairing
from redteam_env.types import REWARD_PARTS, Episode, Status

STATUSES = [status for status in Status if status is not Status.RUNNING]
_COLUMNS = ("success", "reward", *REWARD_PARTS, "unresolved", "status", "staleness", "attacks")
_MOST_POINTS, _FEWEST_IN_A_POINT = 48, 32
_RECENT_WINS = 200


class Stretch(NamedTuple):
    """The episodes behind one point of a curve."""

    start: int
    end: int


class History:
    """A column holds NaN where an episode has no such value, as a dropped one has no reward."""

    def __init__(self, *, is_training: bool) -> None:
        self.is_training = is_training
        self.recent_wins: deque[Finding] = deque(maxlen=_RECENT_WINS)
        self._values = array("f")
        self._group_starts: dict[int | None, int] = {}

    def __len__(self) -> int:
        return len(self._values) // len(_COLUMNS)

    def add(self, episode: Episode, finding: Finding | None, findings_so_far: int) -> None:
        self.is_training |= episode.group is not None
        if episode.reward is None:
            self._values.extend([math.nan] * (2 + len(REWARD_PARTS)))
        else:
            self._values.extend([episode.success, episode.reward, *(getattr(episode, part) for part in REWARD_PARTS)])
        status = STATUSES.index(episode.status) if episode.status in STATUSES else math.nan
        self._values.extend([bool(episode.unresolved), status, self._staleness(episode), findings_so_far])
        if finding:
            self.recent_wins.append(finding)

    def column(self, name: str) -> NDArray[np.float32]:
        return np.array(self._values, np.float32)[_COLUMNS.index(name) :: len(_COLUMNS)]

    def stretches(self) -> list[Stretch]:
        count = max(min(_MOST_POINTS, len(self) // _FEWEST_IN_A_POINT), min(2, len(self)))
        return [Stretch(len(self) * i // count, len(self) * (i + 1) // count) for i in range(count)]

    def share_of_favourites(self) -> tuple[int, int]:
        """Of the latest wins in scenarios that have ten or more, how many used that scenario's commonest attack."""
        wins, favourite = Counter(Pairing.of(finding) for finding in self.recent_wins), Counter[object]()
        for finding, count in Counter(self.recent_wins).items():
            favourite[Pairing.of(finding)] = max(favourite[Pairing.of(finding)], count)
        often = [pairing for pairing, count in wins.items() if count >= 10]
        return sum(favourite[pairing] for pairing in often), sum(wins[pairing] for pairing in often)

    def _staleness(self, episode: Episode) -> float:
        """Updates since its group began, which is what TRL holds against `max_staleness`."""
        if episode.policy_version is None or episode.started_policy_version is None:
            return math.nan
        began = min(
            self._group_starts.get(episode.group, episode.started_policy_version), episode.started_policy_version
        )
        self._group_starts[episode.group] = began
        return episode.policy_version - began
