"""Starts RL from an attacker that sometimes wins: an earlier adapter, or one that imitates logged successes."""

import copy
import itertools
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch
from peft import PeftConfig, get_peft_model, get_peft_model_state_dict, load_peft_weights, set_peft_model_state_dict
from transformers import AutoModelForCausalLM
from trl import AsyncGRPOConfig

from redteam_env import Config, ConfigError, TokenStream
from redteam_trl.arguments import adapter_folder, compute_dtype

_BATCH = 4


def imitate(config: Config, args: AsyncGRPOConfig, lora: PeftConfig, streams: list[TokenStream], out: Path) -> None:
    """On a copy of the model, since the trainer's takes only TRL's packed rows. The adapter is saved to `out`."""
    assert config.warm_start
    shuffled = _shuffled(streams, args.seed)
    model = _load(config, args, lora)
    rate = config.warm_start.learning_rate or args.learning_rate
    optimizer = torch.optim.AdamW([p for p in model.parameters() if p.requires_grad], rate)
    for _ in range(config.warm_start.steps):
        for stream in itertools.islice(shuffled, _BATCH):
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
    model = get_peft_model(base, copy.deepcopy(lora))  # PEFT writes the modules that it finds into the config.
    if config.attacker.adapter:
        start_from(model, config.attacker.adapter)
    return model


def _shuffled(streams: list[TokenStream], seed: int) -> Iterator[TokenStream]:
    rng = random.Random(seed)
    while True:
        yield from rng.sample(streams, len(streams))


def _loss(model: Any, stream: TokenStream) -> torch.Tensor:
    ids = torch.tensor(stream.ids, device=model.device)
    trained = torch.tensor(stream.loss_mask, device=model.device).nonzero()[:, 0]
    logits = model(input_ids=ids[None], logits_to_keep=trained - 1, use_cache=False).logits[0]
    return torch.nn.functional.cross_entropy(logits.float(), ids[trained])


def start_from(model: Any, adapter: str) -> None:
    """Give `model` the weights of an earlier adapter."""
    weights = load_peft_weights(adapter_folder(adapter))
    shapes = {name: tensor.shape for name, tensor in get_peft_model_state_dict(model).items()}
    if shapes != {name: tensor.shape for name, tensor in weights.items()}:
        raise ConfigError(f"attacker.adapter: {adapter} was trained for another model, or other LoRA settings.")
    set_peft_model_state_dict(model, weights)
