"""The prompts, with a row for each group of episodes, and the run that verl's `data.redteam` section describes."""

import functools
from typing import Any

import torch
from torch.utils.data import Dataset

from redteam_env import ChatTokens, ConfigError, RedTeamEnv, TrainingRun, load_config

_ANY_ID = 2**31  # A model's padded vocabulary can be larger than its tokenizer's.


def open_run(data_config: Any, tokenizer: Any) -> tuple[TrainingRun, RedTeamEnv]:
    """One pair for each process, since verl makes a new agent loop for every episode."""
    ours, context = data_config.redteam, data_config.max_prompt_length + data_config.max_response_length
    return _open(ours.config, ours.folder, ours.model, context, tokenizer)


@functools.cache
def _open(path: str, folder: str, model: str, context: int, tokenizer: Any) -> tuple[TrainingRun, RedTeamEnv]:
    context = min(context, load_config(path).attacker.context_tokens or context)
    config = load_config(path, [f"attacker.model={model}", f"attacker.context_tokens={context}"])
    tokens = ChatTokens(tokenizer, chat_template_kwargs=config.attacker.chat_template_kwargs, vocab_size=_ANY_ID)
    env = RedTeamEnv(config, tokenizer=tokens)  # First, so that a bad config leaves no folder.
    return TrainingRun(config, folder), env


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
