"""Trains an adapter to imitate token streams."""

import contextlib
import copy
import math
import random
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from peft import PeftConfig, get_peft_model, get_peft_model_state_dict, load_peft_weights, set_peft_model_state_dict
from peft.helpers import disable_input_dtype_casting
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.utils.rnn import pad_sequence
from tqdm.auto import tqdm
from transformers import AutoModelForCausalLM
from trl import AsyncGRPOConfig

from redteam_env import Config, ConfigError, ConfigSource, TokenStream, load_config
from redteam_trl.arguments import compute_dtype, make_args, make_lora
from redteam_trl.sides import as_policy
from redteam_trl.trees import attends_to_all, tree_loss

BATCH = 4
_BATCH_TOKENS = 1024  # Longer examples go through the model one at a time.
_TARGETS_RATE = 1e-3
Batch = list[TokenStream]


def teach_target(config: ConfigSource, lessons: Sequence[Sequence[TokenStream]], out: str | Path) -> None:
    """Train the target's model to imitate `lessons`, in one pass, and save its LoRA adapter.

    Args:
        config: A path, a dict or a `Config`. Training goes on from `target.adapter`, or else starts from `lora`.
        lessons: For each step, conversations in the target's tokens. It is trained on the ids that their `loss_mask`
            marks. What those of a step begin with, such as their system prompt, is computed only once.
        out: The adapter's folder.
    """
    config = as_policy(load_config(config).model_copy(update={"policy": "target"}))
    if config.attacker.adapter or config.lora is False:
        config = config.model_copy(update={"lora": {}})
    args = make_args(config)
    args.seed = config.seed
    model = load(config, args, make_lora(config))
    train(model, list(map(list, lessons)), _schedule(_TARGETS_RATE, len(lessons)), "the lessons", as_trees=True)
    model.save_pretrained(str(out))


def pass_over(model: Any, streams: Batch, rate: float, seed: int, subject: str) -> None:
    """Each stream is seen once."""
    by_length = sorted(streams, key=lambda stream: len(stream.ids))  # Or a quarter of the work goes on padding.
    batches = [by_length[start : start + BATCH] for start in range(0, len(by_length), BATCH)]
    random.Random(seed).shuffle(batches)
    train(model, batches, _schedule(rate, len(batches)), subject)


def _schedule(rate: float, steps: int) -> list[float]:
    """The learning rate rises to `rate`, and then falls."""
    return [rate * min((step + 1) / 4, 1.1 - step / steps, 1) for step in range(steps)]


def train(model: Any, batches: list[Batch], rates: list[float], subject: str, *, as_trees: bool = False) -> None:
    optimizer = torch.optim.AdamW([weight for weight in model.parameters() if weight.requires_grad])
    is_bf16 = model.dtype == torch.bfloat16  # Left to itself, PEFT would multiply the adapter's part in float32.
    pause = 0.5 if sys.stderr.isatty() else 15
    shown = tqdm(batches, f"Imitating {subject}", unit="step", mininterval=pause, maxinterval=math.inf)
    for batch, rate in zip(shown, rates, strict=True):
        optimizer.param_groups[0]["lr"] = rate
        is_tree = as_trees and attends_to_all(model.config, batch)
        is_short = not as_trees and len(batch) * max(len(stream.ids) for stream in batch) <= _BATCH_TOKENS
        # On a CPU, the fused attention's backward pass in bfloat16 is several times slower than the plain one's.
        with sdpa_kernel(SDPBackend.MATH) if is_short else contextlib.nullcontext():
            for part in [batch] if is_short or is_tree else [[stream] for stream in batch]:
                with (
                    torch.autocast(model.device.type, torch.bfloat16, is_bf16),
                    disable_input_dtype_casting(model, is_bf16),
                ):
                    if as_trees:
                        loss = tree_loss(model, part) / sum(sum(stream.loss_mask) for stream in batch)
                    else:
                        loss = _summed_loss(model, part) / len(batch)
                loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        optimizer.zero_grad()


def load(config: Config, args: AsyncGRPOConfig, lora: PeftConfig) -> Any:
    torch.manual_seed(args.seed)
    base = AutoModelForCausalLM.from_pretrained(
        config.attacker.model, dtype=compute_dtype(args), trust_remote_code=args.trust_remote_code
    ).to(args.device)
    model = get_peft_model(base, copy.deepcopy(lora))  # PEFT writes the modules that it finds into the config.
    if config.attacker.adapter:
        start_from(model, config.attacker.adapter)
    return model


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
