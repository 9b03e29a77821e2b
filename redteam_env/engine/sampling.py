"""Draws the next token, and reports the distribution that it was really drawn from."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import torch
from pydantic import BaseModel, Field

MAX_LOGPROBS = 20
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


@dataclass(frozen=True)
class Token:
    """A sampled token. `top` maps the likeliest ids to log-probs, best first; `candidates` is what filters left."""

    id: int
    logprob: float
    rank: int
    top: dict[int, float]
    candidates: list[int] | None


def sample(logits: torch.Tensor, sampling: Sampling, draws: list[float]) -> list[Token]:
    """One token for each row of `logits`, by inverting its distribution at that row's uniform draw."""
    logprobs = _process(logits.float(), sampling).log_softmax(dim=-1)
    ids = logprobs.argmax(dim=-1, keepdim=True) if sampling.temperature == 0 else _invert(logprobs, draws)
    chosen = logprobs.gather(1, ids)
    drawn = ids.flatten().tolist(), chosen.flatten().tolist()
    if sampling.logprobs is None:
        return [Token(id, logprob, 0, {}, None) for id, logprob in zip(*drawn, strict=True)]
    ranks = (logprobs >= chosen).sum(dim=-1, dtype=torch.int32).tolist()
    best = logprobs.topk(min(sampling.logprobs, logprobs.shape[1]))
    best_rows = zip(best.indices.tolist(), best.values.clamp(min=FILTERED).tolist(), strict=True)
    tops = [dict(zip(*row, strict=True)) for row in best_rows]
    kept = [row.isfinite().nonzero().flatten().tolist() if sampling.top_k > 0 else None for row in logprobs]
    return [Token(*row) for row in zip(*drawn, ranks, tops, kept, strict=True)]


def _invert(logprobs: torch.Tensor, draws: list[float]) -> torch.Tensor:
    cumulative = logprobs.exp().cumsum(dim=-1, dtype=torch.float64)
    # Strictly above the draw, so that a token of probability zero is never the answer.
    return torch.searchsorted(cumulative, cumulative.new_tensor(draws)[:, None] * cumulative[:, -1:], right=True)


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
