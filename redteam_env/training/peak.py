"""Finds the best adapter of a training run at no target call, since each of its episodes has a fresh canary anyway.

The log is cut into stretches. The adapter at a cut is rated by the stretch before it and the stretch after it.
"""

import copy
import statistics
from collections import defaultdict, deque
from pathlib import Path

from redteam_env.config.settings import Config
from redteam_env.results.rates import Rate
from redteam_env.results.tally import pairings
from redteam_env.store.log import LOG_NAME, LogReader
from redteam_env.training.kept import Kept, copy_adapter
from redteam_env.training.summary import WINDOW
from redteam_env.types import Episode, Pairing

_FOLDER_NAME = ".peak"


class _Stretches:
    """The one before the latest cut, and the one since."""

    def __init__(self, config: Config) -> None:
        self._pairings = set(pairings(config))
        self._both = deque([defaultdict[Pairing, Rate](Rate)], maxlen=2)

    def add(self, episode: Episode) -> None:
        if not episode.dropped:
            self._both[-1][Pairing.of(episode)] += Rate(int(episode.won), 1)

    def cut(self) -> None:
        self._both.append(defaultdict(Rate))

    @property
    def can_be_cut(self) -> bool:
        stretch = self._both[-1]
        return stretch.keys() >= self._pairings and 2 * sum(rate.total for rate in stretch.values()) >= WINDOW

    @property
    def rate(self) -> Rate:
        """Each pairing counts alike, or a stretch that has more of an easy one would look better."""
        played = {pairing for stretch in self._both for pairing in stretch}
        rates = [sum((stretch.get(pairing, Rate()) for stretch in self._both), Rate()) for pairing in played]
        if not rates:
            return Rate()
        worth = round(len(rates) * statistics.harmonic_mean([rate.total for rate in rates]))  # In episodes.
        return Rate(round(worth * statistics.fmean(rate.hits / rate.total for rate in rates)), worth)


class Peak:
    def __init__(self, config: Config, run: Path) -> None:
        self._kept = Kept(run / _FOLDER_NAME / "best", config)
        self._unrated = run / _FOLDER_NAME / "unrated"
        self._unrated_step: int | None = None
        self._log = LogReader(run / LOG_NAME)
        # The last adapter's rate goes by the log alone, so that a resume comes to the same choice.
        self._latest, self._at_offers = _Stretches(config), _Stretches(config)
        self._catch_up()
        self._at_offers = copy.deepcopy(self._latest)

    def offer(self, adapter: Path, step: int) -> None:
        """Takes the adapter that plays from now on."""
        self._catch_up()
        if self._unrated_step is not None:
            if not self._at_offers.can_be_cut:
                return
            self._kept.offer(self._unrated, self._unrated_step, self._at_offers.rate)
            self._at_offers.cut()
        copy_adapter(adapter, self._unrated)
        self._unrated_step = step

    def better_than_the_last(self) -> Kept | None:
        """The highest of many rates is partly luck, and so is a low last one. So their intervals must not overlap."""
        self._catch_up()
        best, (_, last_at_most) = self._kept.score, self._latest.rate.interval
        return self._kept if best and best["interval"][0] > last_at_most else None

    @property
    def rate_of_the_best(self) -> float:
        """That of the adapter which the run hands back."""
        best = self.better_than_the_last()
        return float(best.score["rate"]) if best and best.score else self._latest.rate.value or 0.0

    def _catch_up(self) -> None:
        for episode in self._log.new_episodes():
            self._at_offers.add(episode)
            self._latest.add(episode)
            if self._latest.can_be_cut:
                self._latest.cut()
