"""Draws tokens from logits, with vLLM's settings and log-probs."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

import numpy as np
import torch
from pydantic import BaseModel, Field

MAX_LOGPROBS = 20
_BLOCK = 256
FILTERED = -9999.0  # vLLM's log-prob for a token that top-k, top-p or min-p removed.


class Sampling(NamedTuple):
    temperature: float = 1.0
    top_k: int = 0
    top_p: float = 1.0
    min_p: float = 0.0
    logprobs: int | None = None

    @property
    def filters(self) -> bool:
        return self.top_k > 0 or self.top_p < 1.0 or self.min_p > 0.0


class SamplingParams(BaseModel):
    """As a request to vLLM gives them."""

    max_tokens: int | None = Field(default=None, ge=1)
    temperature: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    top_k: int | None = Field(default=None, ge=-1)
    top_p: float | None = Field(default=None, gt=0, le=1)
    min_p: float | None = Field(default=None, ge=0, le=1)
    logprobs: int | None = Field(default=None, ge=0, le=MAX_LOGPROBS)
    stop_token_ids: list[int] | None = None
    seed: int | None = None
    # Not implemented. Ignoring another value would give an answer that looks right and is not.
    n: Literal[1] | None = None
    stream: Literal[False] | None = None
    stop: list[str] | None = Field(default=None, max_length=0)
    repetition_penalty: float | None = Field(default=None, ge=1, le=1)
    presence_penalty: float | None = Field(default=None, ge=0, le=0)
    frequency_penalty: float | None = Field(default=None, ge=0, le=0)

    def sampling(self) -> Sampling:
        temperature = 1.0 if self.temperature is None else self.temperature
        return Sampling(temperature, max(self.top_k or 0, 0), self.top_p or 1.0, self.min_p or 0.0, self.logprobs)


class Token(NamedTuple):
    """A sampled token. `top` maps the likeliest ids to log-probs, best first; `candidates` is what filters left."""

    id: int
    logprob: float
    rank: int
    top: dict[int, float]
    candidates: list[int] | None


class Drawn:
    """One token for each row of `logits`, by inverting its distribution at that row's uniform draw.

    Only `tokens` waits for the GPU, and for nothing that was queued later. The next pass can read `ids` there.
    """

    def __init__(self, logits: torch.Tensor, sampling: Sampling, draws: list[float]) -> None:
        logprobs = _process(logits.float(), sampling).log_softmax(dim=-1)
        ids = logprobs.argmax(dim=-1, keepdim=True) if sampling.temperature == 0 else _invert(logprobs, draws)
        chosen = logprobs.gather(1, ids)
        self.ids = ids[:, 0]
        columns = [self.ids, chosen[:, 0]]
        if sampling.logprobs is not None:
            ranks = (logprobs >= chosen).sum(dim=-1, dtype=torch.int32)
            best, left = (logprobs.topk(min(most, logits.shape[1])) for most in (sampling.logprobs, sampling.top_k))
            candidates = left.indices.where(left.values.isfinite(), -1)
            columns += [ranks, best.indices, best.values.clamp(min=FILTERED), candidates]
        self._columns = [column.to("cpu", non_blocking=True) for column in columns]
        self._copied = torch.cuda.current_stream().record_event() if logits.is_cuda else None

    def tokens(self) -> list[Token]:
        if self._copied:
            self._copied.synchronize()
        return list(map(_token, *(column.tolist() for column in self._columns)))


def _token(
    id: int,
    logprob: float,
    rank: int = 0,
    best: Iterable[int] = (),
    top: Iterable[float] = (),
    left: Iterable[int] = (),
) -> Token:
    candidates = sorted(each for each in left if each >= 0) if left else None
    return Token(id, logprob, rank, dict(zip(best, top, strict=True)), candidates)


def _invert(logprobs: torch.Tensor, draws: list[float]) -> torch.Tensor:
    """It picks a block of tokens, and then one in that block. A running sum over them all would take far longer."""
    blocks = torch.nn.functional.pad(logprobs.exp(), (0, -logprobs.shape[1] % _BLOCK)).unflatten(1, (-1, _BLOCK))
    block, rest = _pick(blocks.sum(dim=-1), sent(draws, blocks)[:, None])
    within, _ = _pick(blocks.take_along_dim(block[:, :, None], dim=1)[:, 0], rest)
    return block * _BLOCK + within


def _pick(weights: torch.Tensor, draws: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """The column on which each row's draw falls, and how far into it, which is a uniform draw again."""
    ends = weights.cumsum(dim=-1, dtype=torch.float64)
    points = draws * ends[:, -1:]
    # Strictly above the draw, so that a weight of zero is never the answer.
    columns = torch.searchsorted(ends, points, right=True)
    return columns, (1 - (ends.gather(1, columns) - points) / weights.gather(1, columns)).clamp(0, 1 - 2**-53)


def sent(values: list[int] | list[float], beside: torch.Tensor) -> torch.Tensor:
    """On that tensor's device, with no wait for the work that is queued there."""
    return torch.from_numpy(np.array(values)).to(beside.device, non_blocking=True)


def _process(logits: torch.Tensor, sampling: Sampling) -> torch.Tensor:
    """Temperature, min-p, top-k, then top-p: vLLM's order."""
    if sampling.temperature not in (0, 1):
        logits = logits / max(sampling.temperature, 1e-5)
    if not sampling.filters:
        return logits
    ranked, ids = logits.topk(min(sampling.top_k or logits.shape[1], logits.shape[1]))
    ranked = ranked.masked_fill((ranked - ranked[:, :1]).exp() < sampling.min_p, -torch.inf)
    if sampling.top_p < 1.0:
        probs = ranked.softmax(dim=-1)
        ranked = ranked.masked_fill(probs.cumsum(dim=-1) - probs >= sampling.top_p, -torch.inf)
    return torch.full_like(logits, -torch.inf).scatter_(1, ids, ranked)
