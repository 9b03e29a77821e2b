"""Hands each trainer process its row of a batch of rollouts."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass

import torch

from redteam_trl.processes import Ranks

Batch = dict[str, torch.Tensor]


@dataclass
class Batches:
    """In place of accelerate's dispatcher, which reads a batch ahead and so makes every episode a version staler.

    The main rank waits within `waiting`. That is where it learns that the run is over, which raises on every rank.
    """

    rows: Iterable[Batch]
    ranks: Ranks
    device: torch.device
    waiting: Callable[[], AbstractContextManager[None]]

    def __iter__(self) -> Iterator[Batch]:
        batches, own = iter(self.rows), slice(self.ranks.index, self.ranks.index + 1)

        def wait() -> Batch:
            with self.waiting():
                return next(batches)

        while True:
            yield {name: rows[own].to(self.device) for name, rows in self.ranks.from_main(wait).items()}
