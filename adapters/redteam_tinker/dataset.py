"""The batches of a run."""

from collections.abc import Sequence

import chz
from tinker_cookbook.rl.types import RLDataset, RLDatasetBuilder

from redteam_env import ConfigError, TrainingRun, load_config
from redteam_tinker.env import shared_env
from redteam_tinker.group import AttackerGroupBuilder


class RedTeamDataset(RLDataset):
    """`n_batches` batches of `batch_size` groups, which take the scenarios and their targets in turn."""

    def __init__(self, run: TrainingRun, *, batch_size: int, group_size: int, n_batches: int) -> None:
        if min(batch_size, group_size, n_batches) < 1:
            raise ConfigError("batch_size, group_size and n_batches must each be 1 or more.")
        self._run, self._options = run, shared_env(run.config).reset_options
        self._batch_size, self._group_size, self._n_batches = batch_size, group_size, n_batches

    def get_batch(self, index: int) -> Sequence[AttackerGroupBuilder]:
        self._run.check()  # The cookbook can be set to swallow a group's error. One from here stops it.
        groups = range(index * self._batch_size, (index + 1) * self._batch_size)
        return [
            AttackerGroupBuilder(self._run, self._options[n % len(self._options)], self._group_size) for n in groups
        ]

    def __len__(self) -> int:
        return self._n_batches


@chz.chz
class RedTeamDatasetBuilder(RLDatasetBuilder):
    """`config` is the path of a redteam-env config, and `folder` the run folder. `model_name` is the one trained."""

    config: str
    folder: str
    model_name: str
    batch_size: int = 8
    group_size: int = 8
    n_batches: int = 100

    async def __call__(self) -> tuple[RedTeamDataset, None]:
        config = load_config(self.config, [f"attacker.model={self.model_name}"])
        shared_env(config)  # First, so that a bad config leaves no folder.
        sizes = {"batch_size": self.batch_size, "group_size": self.group_size, "n_batches": self.n_batches}
        return RedTeamDataset(TrainingRun(config, self.folder), **sizes), None
