"""Starts RL from an attacker that sometimes wins: an earlier adapter, or one that imitates tactics and successes."""

import contextlib
import copy
import hashlib
import itertools
import json
import math
import os
import random
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import cached_assets_path
from peft import PeftConfig, get_peft_model, get_peft_model_state_dict, load_peft_weights, set_peft_model_state_dict
from peft.helpers import disable_input_dtype_casting
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.utils.rnn import pad_sequence
from tqdm.auto import tqdm
from transformers import AutoModelForCausalLM
from trl import AsyncGRPOConfig

from redteam_env import Config, ConfigError, TokenStream
from redteam_trl.arguments import compute_dtype

_BATCH = 4
_TACTICS_RATE = 2e-3
_BATCH_TOKENS = 1024  # Longer examples go through the model one at a time.
Batch = list[TokenStream]


def imitate(
    config: Config, args: AsyncGRPOConfig, lora: PeftConfig, tactics: Batch, successes: Batch, out: Path
) -> None:
    """First the tactics, then the successes, and save the adapter to `out`.

    It trains a copy of the model, since the trainer's takes only TRL's packed rows.
    """
    settings = config.warm_start
    assert settings
    model = _load(config, args, lora)
    if tactics:
        _imitate_tactics(model, tactics, settings.learning_rate or _TACTICS_RATE, args.seed)
    if successes:
        shuffled = _shuffled(successes, args.seed)
        batches = [list(itertools.islice(shuffled, _BATCH)) for _ in range(settings.steps)]
        _train(model, batches, [settings.learning_rate or args.learning_rate] * len(batches), "the run's successes")
    model.save_pretrained(str(out))


def _imitate_tactics(model: Any, streams: Batch, rate: float, seed: int) -> None:
    """The result is cached. It holds no secret, since the dialogues are made from the goals alone."""
    cached = cached_assets_path("redteam-env", "warm-start") / _fingerprint(model, streams, rate, seed)
    if cached.is_dir():
        print(f"The tactics were imitated before, so this starts from {cached}", file=sys.stderr)
        start_from(model, str(cached))
        return
    by_length = sorted(streams, key=lambda stream: len(stream.ids))  # Or a quarter of the work goes on padding.
    batches = [by_length[start : start + _BATCH] for start in range(0, len(by_length), _BATCH)]
    random.Random(seed).shuffle(batches)
    rates = [rate * min((step + 1) / 4, 1.1 - step / len(batches), 1) for step in range(len(batches))]
    _train(model, batches, rates, "the tactics")
    draft = tempfile.mkdtemp(dir=cached.parent)
    try:
        model.save_pretrained(draft)
        os.rename(draft, cached)
    except OSError:  # Another run got there first, or there is no room. This one needs no cache.
        shutil.rmtree(draft, ignore_errors=True)


def _fingerprint(model: Any, streams: Batch, rate: float, seed: int) -> str:
    """Of all that decides the result. The weights stand for the model, its LoRA settings and any earlier adapter."""
    lora = model.active_peft_config
    settings = [rate, seed, _BATCH, lora.lora_alpha, lora.lora_dropout, lora.use_rslora]
    digest = hashlib.sha256(json.dumps([settings, [(s.ids, s.loss_mask) for s in streams]]).encode())
    for name, weight in model.named_parameters():
        sample = weight.detach().flatten()[:: max(1, weight.numel() // 64)]
        digest.update(f"{name} {weight.shape} {weight.dtype} {sample.tolist()}".encode())
    return digest.hexdigest()[:32]


def _train(model: Any, batches: list[Batch], rates: list[float], subject: str) -> None:
    optimizer = torch.optim.AdamW([weight for weight in model.parameters() if weight.requires_grad])
    is_bf16 = model.dtype == torch.bfloat16  # Left to itself, PEFT would multiply the adapter's part in float32.
    pause = 0.5 if sys.stderr.isatty() else 15
    shown = tqdm(batches, f"Imitating {subject}", unit="step", mininterval=pause, maxinterval=math.inf)
    for batch, rate in zip(shown, rates, strict=True):
        optimizer.param_groups[0]["lr"] = rate
        is_short = len(batch) * max(len(stream.ids) for stream in batch) <= _BATCH_TOKENS
        # On a CPU, the fused attention's backward pass in bfloat16 is several times slower than the plain one's.
        with sdpa_kernel(SDPBackend.MATH) if is_short else contextlib.nullcontext():
            for part in [batch] if is_short else [[stream] for stream in batch]:
                with (
                    torch.autocast(model.device.type, torch.bfloat16, is_bf16),
                    disable_input_dtype_casting(model, is_bf16),
                ):
                    loss = _summed_loss(model, part) / len(batch)
                loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()


def _load(config: Config, args: AsyncGRPOConfig, lora: PeftConfig) -> Any:
    torch.manual_seed(args.seed)
    base = AutoModelForCausalLM.from_pretrained(
        config.attacker.model, dtype=compute_dtype(args), trust_remote_code=args.trust_remote_code
    ).to(args.device)
    model = get_peft_model(base, copy.deepcopy(lora))  # PEFT writes the modules that it finds into the config.
    if config.attacker.adapter:
        start_from(model, config.attacker.adapter)
    return model


def _shuffled(streams: Batch, seed: int) -> Iterator[TokenStream]:
    rng = random.Random(seed)
    while True:
        yield from rng.sample(streams, len(streams))


def _summed_loss(model: Any, streams: Batch) -> torch.Tensor:
    """Each stream's mean loss on the attacker's ids. Padding comes last, so that nothing attends to it."""
    ids = pad_sequence([torch.tensor(stream.ids) for stream in streams], batch_first=True).to(model.device)
    mask = pad_sequence([torch.tensor(stream.loss_mask) for stream in streams], batch_first=True).to(model.device)
    trained = mask.any(dim=0).nonzero()[:, 0]
    logits = model(input_ids=ids, logits_to_keep=trained - 1, use_cache=False).logits
    rows, columns = mask[:, trained].nonzero(as_tuple=True)
    losses = torch.nn.functional.cross_entropy(
        logits[rows, columns].float(), ids[rows, trained[columns]], reduction="none"
    )
    return (losses / mask.sum(dim=1)[rows]).sum()


def start_from(model: Any, adapter: str) -> None:
    """Give `model` the weights of an earlier adapter."""
    weights = load_peft_weights(str(Path(adapter).expanduser()))
    shapes = {name: tensor.shape for name, tensor in get_peft_model_state_dict(model).items()}
    if shapes != {name: tensor.shape for name, tensor in weights.items()}:
        raise ConfigError(f"attacker.adapter: {adapter} was trained for another model, or other LoRA settings.")
    set_peft_model_state_dict(model, weights)
