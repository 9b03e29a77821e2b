"""The run and the environment that verl's `data.redteam` section describes."""

import functools
from typing import Any

from redteam_env import ChatTokens, RedTeamEnv, TrainingRun, load_config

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
