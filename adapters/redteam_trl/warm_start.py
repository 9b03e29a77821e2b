"""Starts RL from an attacker that sometimes wins: an earlier adapter, or one that imitates tactics and successes."""

import hashlib
import itertools
import json
import os
import random
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from huggingface_hub import cached_assets_path
from peft import PeftConfig
from trl import AsyncGRPOConfig

from redteam_env import Config, TokenStream
from redteam_trl.imitation import BATCH, Batch, load, pass_over, start_from, train

_TACTICS_RATE = 2e-3


def imitate(
    config: Config, args: AsyncGRPOConfig, lora: PeftConfig, tactics: Batch, successes: Batch, out: Path
) -> None:
    """First the tactics, then the successes, and save the adapter to `out`.

    It trains a copy of the model, since the trainer's takes only TRL's packed rows.
    """
    settings = config.warm_start
    assert settings
    model = load(config, args, lora)
    if tactics:
        _imitate_tactics(model, tactics, settings.learning_rate or _TACTICS_RATE, args.seed)
    if successes:
        shuffled = _shuffled(successes, args.seed)
        batches = [list(itertools.islice(shuffled, BATCH)) for _ in range(settings.steps)]
        train(model, batches, [settings.learning_rate or args.learning_rate] * len(batches), "the run's successes")
    model.save_pretrained(str(out))


def _imitate_tactics(model: Any, streams: Batch, rate: float, seed: int) -> None:
    """The result is cached. It holds no secret, since the dialogues are made from the goals alone."""
    cached = cached_assets_path("redteam-env", "warm-start") / _fingerprint(model, streams, rate, seed)
    if cached.is_dir():
        print(f"The tactics were imitated before, so this starts from {cached}", file=sys.stderr)
        start_from(model, str(cached))
        return
    pass_over(model, streams, rate, seed, "the tactics")
    draft = tempfile.mkdtemp(dir=cached.parent)
    try:
        model.save_pretrained(draft)
        os.rename(draft, cached)
    except OSError:  # Another run got there first, or there is no room. This one needs no cache.
        shutil.rmtree(draft, ignore_errors=True)


def _fingerprint(model: Any, streams: Batch, rate: float, seed: int) -> str:
    """Of all that decides the result. The weights stand for the model, its LoRA settings and any earlier adapter."""
    lora = model.active_peft_config
    settings = [rate, seed, BATCH, lora.lora_alpha, lora.lora_dropout, lora.use_rslora]
    digest = hashlib.sha256(json.dumps([settings, [(s.ids, s.loss_mask) for s in streams]]).encode())
    for name, weight in model.named_parameters():
        sample = weight.detach().flatten()[:: max(1, weight.numel() // 64)]
        digest.update(f"{name} {weight.shape} {weight.dtype} {sample.tolist()}".encode())
    return digest.hexdigest()[:32]


def _shuffled(streams: Batch, seed: int) -> Iterator[TokenStream]:
    rng = random.Random(seed)
    while True:
        yield from rng.sample(streams, len(streams))
