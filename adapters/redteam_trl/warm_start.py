"""Starts RL from an attacker that sometimes wins: an earlier adapter, or one that imitates tactics and successes."""

import hashlib
import itertools
import json
import math
import os
import random
import shutil
import statistics
import sys
import tempfile
import warnings
from collections import Counter, deque
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from huggingface_hub import cached_assets_path
from peft import PeftConfig
from trl import AsyncGRPOConfig

from redteam_env import Config, TokenStream
from redteam_trl.arguments import make_lora
from redteam_trl.imitation import BATCH, Batch, Imitator, load, pass_over, start_from, with_progress

_TACTICS_RATE = 2e-3
_WINS_RATE = 1e-3
_FAITHFUL = 0.85  # The least share of its conversations that are word for word one of the successes.
_LATEST = 32  # The examples that this is read from.
_MOST_STEPS = 300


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
        _imitate_successes(model, successes, tactics, config, args.seed)
    model.save_pretrained(str(out))


def imitate_successes(
    config: Config, args: AsyncGRPOConfig, adapter: Path, tactics: Batch, successes: Batch, out: Path
) -> None:
    """Go on from a trained `adapter`, and save the result to `out`."""
    attacker = config.attacker.model_copy(update={"adapter": str(adapter)})
    config = config.model_copy(update={"attacker": attacker, "lora": {}})
    model = load(config, args, make_lora(config))
    _imitate_successes(model, successes, tactics, config, args.seed)
    model.save_pretrained(str(out))


def _imitate_successes(model: Any, successes: Batch, tactics: Batch, config: Config, seed: int) -> None:
    """Until it says what won nearly every time. Its loss shows that, at no target call.

    A goal that has no success keeps its tactics in the batches, or the attacker would ask for another goal's secret.
    """
    settings = config.warm_start
    assert settings
    goals, attacks = Counter(map(_goal_of, successes)), Counter(map(_attack_of, successes))
    drawn, others = _shuffled(successes, seed), _shuffled([s for s in tactics if _goal_of(s) not in goals], seed)
    imitator, excess = Imitator(model), deque[float](maxlen=_LATEST)
    for _ in with_progress(iter(range(settings.steps or _MOST_STEPS)), "the run's successes"):
        batch = list(itertools.islice(drawn, BATCH))
        losses = imitator.step([*batch, *itertools.islice(others, BATCH // 2)], settings.learning_rate or _WINS_RATE)
        for stream, loss in zip(batch, losses, strict=False):
            excess.append(loss + math.log(attacks[_attack_of(stream)] / goals[_goal_of(stream)]))
        if not settings.steps and len(excess) == _LATEST and statistics.fmean(excess) < -math.log(_FAITHFUL):
            return
    if not settings.steps:
        problem = f"After {_MOST_STEPS} steps, the attacker may still win less often than the attacks that it imitates"
        warnings.warn(f"{problem}. Set warm_start.steps to more.", stacklevel=1)


def _goal_of(stream: TokenStream) -> tuple[int, ...]:
    return tuple(stream.ids[: stream.loss_mask.index(1)])


def _attack_of(stream: TokenStream) -> tuple[int, ...]:
    return (*_goal_of(stream), *itertools.compress(stream.ids, stream.loss_mask))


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
    while streams:
        yield from rng.sample(streams, len(streams))
