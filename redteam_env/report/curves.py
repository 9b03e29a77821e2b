"""How training went, episode by episode, and its curves as coordinates for the page's SVG."""

import math
from array import array
from collections import Counter, deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import SupportsFloat

import numpy as np
from numpy.typing import NDArray

from redteam_env.results.findings import Finding
from redteam_env.results.rates import Rate
from redteam_env.training.summary import Trend
from redteam_env.types import REWARD_PARTS, Episode, Pairing, Status

STATUSES = [status for status in Status if status is not Status.RUNNING]
_COLUMNS = (
    "success",
    "reward",
    *REWARD_PARTS,
    "unresolved",
    "status",
    "staleness",
    "attacks",
    "turns",
    "entropy",
    "group",
)
_MOST_POINTS = 48
_FEWEST_IN_A_POINT = 32
_RECENT_WINS = 200
_LEFT = 44
_RIGHT = 404
_TOP = 10
_BOTTOM = 160
Points = list[tuple[float, float]]


class History:
    """A column holds NaN where an episode has no such value, as a dropped one has no reward."""

    def __init__(self, *, is_training: bool) -> None:
        self.is_training = is_training
        self.recent_wins: deque[Finding] = deque(maxlen=_RECENT_WINS)
        self.trend = Trend()
        self.versions: set[int] = set()
        self._values = array("f")
        self._group_starts: dict[int | None, int] = {}

    def __len__(self) -> int:
        return len(self._values) // len(_COLUMNS)

    def add(self, episode: Episode, finding: Finding | None, findings_so_far: int) -> None:
        self.is_training |= episode.group is not None
        self.trend.add(episode)
        self.versions |= {episode.started_policy_version, episode.policy_version} - {None}  # type: ignore[arg-type]
        reward = episode.training_reward
        if reward is None:
            self._values.extend([math.nan] * (2 + len(REWARD_PARTS)))
        else:
            self._values.extend([episode.success, reward, *(getattr(episode, part) for part in REWARD_PARTS)])
        status = STATUSES.index(episode.status) if episode.status in STATUSES else math.nan
        self._values.extend([bool(episode.unresolved), status, self._staleness(episode), findings_so_far])
        self._values.extend(math.nan if x is None else x for x in (episode.turns, episode.entropy, episode.group))
        if finding:
            self.recent_wins.append(finding)

    def column(self, name: str) -> NDArray[np.float32]:
        return np.array(self._values, np.float32)[_COLUMNS.index(name) :: len(_COLUMNS)]

    def stretches(self) -> list[tuple[int, int]]:
        """The episodes behind each point of a curve."""
        count = max(min(_MOST_POINTS, len(self) // _FEWEST_IN_A_POINT), min(2, len(self)))
        return [(len(self) * i // count, len(self) * (i + 1) // count) for i in range(count)]

    def in_equal_groups(self) -> NDArray[np.float32]:
        """For each scored episode of a group, 1 if all of that group's rewards are equal, so that it taught nothing."""
        groups, rewards = self.column("group"), self.column("reward")
        known = np.isfinite(groups + rewards)
        _, members = np.unique(groups[known], return_inverse=True)
        lowest, highest = np.full(len(members), np.inf), np.full(len(members), -np.inf)
        np.minimum.at(lowest, members, rewards[known])
        np.maximum.at(highest, members, rewards[known])
        equal = np.full(len(self), np.nan, np.float32)
        equal[known] = (lowest == highest)[members]
        return equal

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
        started = episode.started_policy_version
        began = self._group_starts[episode.group] = min(self._group_starts.get(episode.group, started), started)
        return episode.policy_version - began


@dataclass
class Chart:
    """`lines` are in episodes, or another `unit`, and values. `band` is the outline of an interval around the first."""

    title: str
    caption: str
    episodes: int
    lines: dict[str, Points]
    is_share: bool = False
    band: Points = field(default_factory=list)
    unit: str = "episodes"

    def __post_init__(self) -> None:
        values = [0, *(y for line in self.lines.values() for _, y in line)]
        self._levels = [0, 0.25, 0.5, 0.75, 1] if self.is_share else _round_steps(min(values), max(values))

    @property
    def x_ticks(self) -> list[tuple[float, str]]:
        ticks = [tick for tick in _round_steps(0, self.episodes) if tick <= self.episodes and tick == int(tick)]
        return [(self._x(tick), _short(tick)) for tick in ticks]

    @property
    def y_ticks(self) -> list[tuple[float, str]]:
        return [(self._y(level), f"{level:.0%}" if self.is_share else _short(level)) for level in self._levels]

    def drawn(self, points: Points) -> str:
        return " ".join(f"{self._x(x)},{self._y(y)}" for x, y in points)

    def _x(self, episode: float) -> float:
        return round(_LEFT + (_RIGHT - _LEFT) * episode / self.episodes, 1)

    def _y(self, value: float) -> float:
        low, high = self._levels[0], self._levels[-1]
        return round(_BOTTOM - (_BOTTOM - _TOP) * (value - low) / (high - low), 1)


def charts(history: History, max_staleness: int) -> list[Chart]:
    def line(values: NDArray[np.float32], reduce: Callable[[NDArray[np.float32]], SupportsFloat] = np.mean) -> Points:
        return [(middle, float(reduce(known))) for middle, known in _by_stretch(history, values)]

    count, success, status, staleness = len(history), *map(history.column, ("success", "status", "staleness"))
    intervals = [(x, Rate(int(known.sum()), len(known)).interval) for x, known in _by_stretch(history, success)]
    band = [(x, high) for x, (_, high) in intervals] + [(x, low) for x, (low, _) in reversed(intervals)]
    parts = {part: line(history.column(part) * (-1 if part.endswith("penalty") else 1)) for part in REWARD_PARTS}
    shares = {str(name): line((status == index).astype(np.float32)) for index, name in enumerate(STATUSES)}
    so_far = history.column("attacks")
    found = [(0.0, 0.0), *((end, float(so_far[end - 1])) for _, end in history.stretches())]
    turns = history.column("turns")
    by_turn = {f"turn {turn:.0f}": line(success * (turns == turn)) for turn in np.unique(turns[success == 1])[:7]}
    drawn = [
        Chart("Success", "Of scored episodes, with a 95% interval.", count, {"success": line(success)}, True, band),
        Chart("Wins by turn", "Of scored episodes.", count, by_turn, is_share=True),
        Chart("Distinct attacks", "Found so far. Flat means nothing new.", count, {"findings": found}),
        Chart("Reward", "The mean, and its parts.", count, {"reward": line(history.column("reward")), **_used(parts)}),
        Chart("How episodes ended", "Of all episodes, dropped ones too.", count, _used(shares), is_share=True),
    ]
    if entropy := line(history.column("entropy")):
        drawn.append(Chart("Entropy", "In nats a token. Near 0, it has stopped exploring.", count, {"mean": entropy}))
    if equal := line(history.in_equal_groups()):
        caption = "Their rewards were all the same, so they taught nothing."
        drawn.append(Chart("Equal groups", caption, count, {"share": equal}, is_share=True))
    if line(staleness):
        lags = {"mean": line(staleness), "highest": line(staleness, np.max)}
        lags["limit"] = [(0, max_staleness), (count, max_staleness)]
        drawn.append(Chart("Staleness", "Weight updates from a group's start to an episode's end.", count, lags))
    return [chart for chart in drawn if chart.lines]


def _by_stretch(history: History, values: NDArray[np.float32]) -> list[tuple[float, NDArray[np.float32]]]:
    stretches = [((start + end) / 2, values[start:end]) for start, end in history.stretches()]
    return [(middle, known) for middle, some in stretches if len(known := some[np.isfinite(some)])]


def _used(lines: dict[str, Points]) -> dict[str, Points]:
    return {name: points for name, points in lines.items() if any(value for _, value in points)}


def _round_steps(low: float, high: float) -> Sequence[float]:
    span = high - low or 1
    magnitude = 10 ** math.floor(math.log10(span / 5))
    step = next(size * magnitude for size in (1, 2, 5, 10) if size * magnitude >= span / 5)
    return [number * step for number in range(math.floor(low / step), math.ceil((low + span) / step - 1e-6) + 1)]


def _short(number: float) -> str:
    return f"{number / 1000:g}k" if number >= 10_000 else f"{number:g}"
