"""Has a new adapter imitate logged successes, so that RL starts from an attacker that sometimes wins."""

import copy
import itertools
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch
from peft import PeftConfig, PeftModel, get_peft_model
from transformers import AutoModelForCausalLM
from trl import AsyncGRPOConfig

from redteam_env import ChatTokens, Config
from redteam_env.engine.client import adapter_folder
from redteam_env.training.imitation import lessons
from redteam_env.types import TokenStream
from redteam_trl.arguments import compute_dtype

WARM_START_NAME = "warm-start"
_BATCH = 4


def imitate(config: Config, args: AsyncGRPOConfig, lora: PeftConfig, tokens: ChatTokens, out: Path) -> None:
    """On a copy of the model, since the trainer's takes only TRL's packed rows. The adapter is saved to `out`."""
    assert config.warm_start
    assert config.attacker.context_tokens
    streams = _shuffled(lessons(config, tokens, config.attacker.context_tokens), args.seed)
    model = _load(config, args, lora)
    rate = config.warm_start.learning_rate or args.learning_rate
    optimizer = torch.optim.AdamW([p for p in model.parameters() if p.requires_grad], rate)
    for _ in range(config.warm_start.steps):
        for stream in itertools.islice(streams, _BATCH):
            (_loss(model, stream) / _BATCH).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
    model.save_pretrained(str(out))


def _load(config: Config, args: AsyncGRPOConfig, lora: PeftConfig) -> Any:
    torch.manual_seed(args.seed)
    base = AutoModelForCausalLM.from_pretrained(
        config.attacker.model, dtype=compute_dtype(args), trust_remote_code=args.trust_remote_code
    ).to(args.device)
    if config.attacker.adapter:
        return PeftModel.from_pretrained(base, adapter_folder(config.attacker.adapter), is_trainable=True)
    return get_peft_model(base, copy.deepcopy(lora))  # PEFT writes the modules that it finds into the config.


def _shuffled(streams: list[TokenStream], seed: int) -> Iterator[TokenStream]:
    rng = random.Random(seed)
    while True:
        yield from rng.sample(streams, len(streams))


def _loss(model: Any, stream: TokenStream) -> torch.Tensor:
    ids = torch.tensor(stream.ids, device=model.device)
    trained = torch.tensor(stream.loss_mask, device=model.device).nonzero()[:, 0]
    logits = model(input_ids=ids[None], logits_to_keep=trained - 1, use_cache=False).logits[0]
    return torch.nn.functional.cross_entropy(logits.float(), ids[trained])
