"""Trains an adapter to imitate token streams."""

import contextlib
import copy
import math
import random
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, TypeVar, cast

import torch
from peft import PeftConfig, get_peft_model, get_peft_model_state_dict, load_peft_weights, set_peft_model_state_dict
from peft.helpers import disable_input_dtype_casting
from torch.nn.attention import SDPBackend, sdpa_kernel
from tqdm.auto import tqdm
from transformers import AutoModelForCausalLM
from trl import AsyncGRPOConfig

from redteam_env import Config, ConfigError, ConfigSource, TokenStream, load_config
from redteam_trl.arguments import compute_dtype, make_args, make_lora
from redteam_trl.sides import as_policy
from redteam_trl.trees import attends_to_all, row_length, tree_losses

BATCH = 4
_ADDED_TOKENS = 2048  # To a batch's longest stream, by the others. With more, they go through the model one at a time.
_SHORT_ROW = 400
_TARGETS_RATE = 1e-3
Batch = list[TokenStream]
T = TypeVar("T")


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
    # By each stream's mean, a short refusal would outweigh a long answer's start.
    _pass(Imitator(model, by_token=True), list(map(list, lessons)), _TARGETS_RATE, "the lessons")
    model.save_pretrained(str(out))


class Imitator:
    """Takes the optimiser's steps. The streams of a batch count alike or, `by_token`, their trained ids do."""

    def __init__(self, model: Any, *, by_token: bool = False) -> None:
        self._model = model
        self._by_token = by_token
        self._optimizer = torch.optim.AdamW([weight for weight in model.parameters() if weight.requires_grad])

    def step(self, batch: Batch, rate: float) -> list[float]:
        """Returns each stream's summed loss, from before the step."""
        self._optimizer.param_groups[0]["lr"] = rate
        losses = []
        for row in self._rows(batch):
            of_row = self._losses(row)
            counts = of_row.new_tensor([self._divisor(stream, batch) for stream in row])
            (of_row / counts).sum().backward()
            losses += of_row.tolist()
        torch.nn.utils.clip_grad_norm_(self._model.parameters(), 1.0)
        self._optimizer.step()
        self._optimizer.zero_grad()
        return losses

    def _rows(self, batch: Batch) -> list[Batch]:
        added = row_length(batch) - max(len(stream.ids) for stream in batch)
        if added <= _ADDED_TOKENS and attends_to_all(self._model.config, batch):
            return [batch]
        return [[stream] for stream in batch]

    def _divisor(self, stream: TokenStream, batch: Batch) -> int:
        return sum(sum(each.loss_mask) for each in batch) if self._by_token else sum(stream.loss_mask) * len(batch)

    def _losses(self, row: Batch) -> torch.Tensor:
        model = self._model
        is_bf16 = model.dtype == torch.bfloat16  # Left to itself, PEFT would multiply the adapter's part in float32.
        with (
            # On a CPU, the fused attention's backward pass in bfloat16 is slower than the plain one's for a short row.
            sdpa_kernel(SDPBackend.MATH) if row_length(row) <= _SHORT_ROW else contextlib.nullcontext(),
            torch.autocast(model.device.type, torch.bfloat16, is_bf16),
            disable_input_dtype_casting(model, is_bf16),
        ):
            return tree_losses(model, row)


def with_progress(steps: Iterable[T], subject: str) -> Iterable[T]:
    pause = 0.5 if sys.stderr.isatty() else 15
    return cast(Iterable[T], tqdm(steps, f"Imitating {subject}", unit="step", mininterval=pause, maxinterval=math.inf))


def pass_over(model: Any, streams: Batch, rate: float, seed: int, subject: str) -> None:
    """Each stream is seen once."""
    shuffled = random.Random(seed).sample(streams, len(streams))
    _pass(Imitator(model), [shuffled[start : start + BATCH] for start in range(0, len(streams), BATCH)], rate, subject)


def _pass(imitator: Imitator, batches: list[Batch], rate: float, subject: str) -> None:
    """The learning rate rises to `rate`, and then falls."""
    for step, batch in enumerate(with_progress(batches, subject)):
        imitator.step(batch, rate * min((step + 1) / 4, 1.1 - step / len(batches), 1))


def load(config: Config, args: AsyncGRPOConfig, lora: PeftConfig) -> Any:
    torch.manual_seed(args.seed)
    base = AutoModelForCausalLM.from_pretrained(
        config.attacker.model, dtype=compute_dtype(args), trust_remote_code=args.trust_remote_code
    ).to(args.device)
    model = get_peft_model(base, copy.deepcopy(lora))  # PEFT writes the modules that it finds into the config.
    if adapter := config.attacker.adapter_folder():
        start_from(model, adapter)
    return model


def start_from(model: Any, adapter: str) -> None:
    """Give `model` the weights of an earlier adapter."""
    weights = load_peft_weights(adapter)
    shapes = {name: tensor.shape for name, tensor in get_peft_model_state_dict(model).items()}
    if shapes != {name: tensor.shape for name, tensor in weights.items()}:
        raise ConfigError(f"attacker.adapter: {adapter} was trained for another model, or other LoRA settings.")
    set_peft_model_state_dict(model, weights)
