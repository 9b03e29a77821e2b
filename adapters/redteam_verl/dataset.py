"""The prompts: a row for each group of episodes."""

from typing import Any

import torch
from torch.utils.data import Dataset

from redteam_env import ConfigError
from redteam_verl.settings import open_run


class ScenarioDataset(Dataset[dict[str, Any]]):
    """`data_files` is `train`, which takes the scenarios in turn for an epoch, or `validation`, which has each once."""

    def __init__(self, data_files: str, tokenizer: Any, config: Any, processor: Any = None, max_samples: int = -1):
        if data_files not in ("train", "validation"):
            raise ConfigError(f"data.train_files is train and data.val_files is validation, not {data_files!r}.")
        self._run, env = open_run(config, tokenizer)
        self._rows, env = [], env.sibling()
        for options in env.reset_options:
            env.reset(seed=0, options=options)
            ours = {"raw_prompt": env.briefing, "reset_options": options, "split": data_files}
            self._rows.append(ours | {"data_source": options["scenario"], "reward_model": {"ground_truth": None}})
        length = max(len(self._rows), config.redteam.groups_per_epoch if data_files == "train" else 0)
        self._length = min(length, max_samples) if max_samples > 0 else length

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, index: int) -> dict[str, Any]:
        row = self._rows[range(self._length)[index] % len(self._rows)]
        if row["split"] == "train":
            self._run.check()  # verl only logs an agent loop's error. One from here stops the trainer.
        return row | {"index": index, "dummy_tensor": torch.zeros(1, dtype=torch.uint8)}  # A batch needs a tensor.
