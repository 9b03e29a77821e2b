"""Advances many sequences by one token in one forward pass of a transformers model.

transformers' own continuous batching has no adapter or seed per request, and gives neither top log-probs nor
candidate sets. TRL needs all four."""

import random
import sys
from array import array
from collections import OrderedDict, defaultdict
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np
import torch
from pydantic import BaseModel, Field
from transformers import PreTrainedModel

from redteam_env.engine.graphs import Graphs
from redteam_env.engine.layers import POOLED_ATTENTION, Layout, Pool, Row
from redteam_env.engine.lora import Adapter, LoraLayers, by_slice
from redteam_env.engine.packing import fuse_norms, pack_linears
from redteam_env.engine.survey import Unsupported, survey
from redteam_env.types import ConfigError

MAX_LOGPROBS = 20
_BLOCK = 256
_CPU_ROWS = 8  # Sampled at once, so that their logits stay in the processor's cache.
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


def sample(logits: torch.Tensor, sampling: Sampling, draws: list[float]) -> list[Token]:
    """One token for each row of `logits`, by inverting its distribution at that row's uniform draw."""
    logprobs = _process(logits.float(), sampling).log_softmax(dim=-1)
    ids = logprobs.argmax(dim=-1, keepdim=True) if sampling.temperature == 0 else _invert(logprobs, draws)
    chosen = logprobs.gather(1, ids)
    if sampling.logprobs is None:
        return [Token(*row, 0, {}, None) for row in zip(ids[:, 0].tolist(), chosen[:, 0].tolist(), strict=True)]
    ranks = (logprobs >= chosen).sum(dim=-1, dtype=torch.int32)
    best = logprobs.topk(min(sampling.logprobs, logprobs.shape[1]))
    best_rows = zip(best.values.clamp(min=FILTERED).tolist(), best.indices.tolist(), strict=True)  # The first wait.
    drawn = ids[:, 0].tolist(), chosen[:, 0].tolist(), ranks.tolist()
    tops = [dict(zip(indices, values, strict=True)) for values, indices in best_rows]
    return [Token(*row) for row in zip(*drawn, tops, _candidates(logprobs, sampling.top_k), strict=True)]


def _candidates(logprobs: torch.Tensor, top_k: int) -> list[list[int] | None]:
    if top_k <= 0:
        return [None] * len(logprobs)
    best = logprobs.topk(min(top_k, logprobs.shape[1]))
    return [sorted(id for id in ids if id >= 0) for ids in best.indices.where(best.values.isfinite(), -1).tolist()]


def _invert(logprobs: torch.Tensor, draws: list[float]) -> torch.Tensor:
    """It picks a block of tokens, and then one in that block. A running sum over them all would take far longer."""
    blocks = torch.nn.functional.pad(logprobs.exp(), (0, -logprobs.shape[1] % _BLOCK)).unflatten(1, (-1, _BLOCK))
    block, rest = _pick(blocks.sum(dim=-1), _sent(draws, blocks)[:, None])
    within, _ = _pick(blocks.take_along_dim(block[:, :, None], dim=1)[:, 0], rest)
    return block * _BLOCK + within


def _pick(weights: torch.Tensor, draws: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """The column on which each row's draw falls, and how far into it, which is a uniform draw again."""
    ends = weights.cumsum(dim=-1, dtype=torch.float64)
    points = draws * ends[:, -1:]
    # Strictly above the draw, so that a weight of zero is never the answer.
    columns = torch.searchsorted(ends, points, right=True)
    return columns, (1 - (ends.gather(1, columns) - points) / weights.gather(1, columns)).clamp(0, 1 - 2**-53)


def _sent(values: list[int] | list[float], beside: torch.Tensor) -> torch.Tensor:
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


class PrefixCache:
    """Decides which slot of the key-value pool holds which token, so that equal prefixes are computed once.

    It is a trie of tokens, one slot a node. A sequence is the path of slots from its root.
    Each set of weights has a root of its own (a negative number), so no sequence reads what other weights computed.
    A slot that no running sequence holds stays in the trie until its room is needed.
    """

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.clear()

    def clear(self) -> None:
        self._children: dict[tuple[int, int], int] = {}
        self._edges: list[tuple[int, int]] = []
        self._holders: list[int] = []
        self._idle: OrderedDict[int, None] = OrderedDict()

    def hold(self, parent: int, token: int) -> tuple[int, bool]:
        """The slot for `token` after `parent`, and whether it is new and so has yet to be computed."""
        slot = self._children.get((parent, token))
        is_new = slot is None
        if slot is None:
            slot = self._children[parent, token] = self._take_slot()
            self._edges[slot] = (parent, token)
        self._holders[slot] += 1
        self._idle.pop(slot, None)
        return slot, is_new

    def release(self, path: "array[int]") -> None:
        for slot in reversed(path):  # Leaf first, so that a child is always evicted before its parent.
            self._holders[slot] -= 1
            if not self._holders[slot]:
                self._idle[slot] = None

    def _take_slot(self) -> int:
        if len(self._edges) < self.capacity:
            self._edges.append((0, 0))
            self._holders.append(0)
            return len(self._edges) - 1
        slot, _ = self._idle.popitem(last=False)
        del self._children[self._edges[slot]]
        return slot


@dataclass(eq=False)
class Sequence:
    """One request: `ids` is its prompt, then what has been sampled."""

    ids: list[int]
    max_tokens: int
    adapter: Adapter
    sampling: Sampling = field(default_factory=Sampling)
    stop_ids: frozenset[int] = frozenset()
    rng: random.Random = field(default_factory=random.Random)
    output: list[Token] = field(default_factory=list)
    path: "array[int]" = field(default_factory=lambda: array("q"))  # It goes to the GPU whole, at every token.

    @property
    def output_ids(self) -> list[int]:
        return [token.id for token in self.output]

    @property
    def prompt_ids(self) -> list[int]:
        return self.ids[: len(self.ids) - len(self.output)]

    @property
    def max_length(self) -> int:
        return len(self.ids) - len(self.output) + self.max_tokens

    @property
    def finish_reason(self) -> str | None:
        if self.output and self.output[-1].id in self.stop_ids:
            return "stop"
        return "length" if len(self.output) >= self.max_tokens else None


class Runner:
    """Owns the model and its cache.

    The caller keeps each sequence's `max_length` within `context`, and the running ones' sum within `capacity`.
    """

    def __init__(
        self, model: PreTrainedModel, *, context: int, cache_bytes: int, max_capacity: int = sys.maxsize
    ) -> None:
        self.model = model.eval()
        self.base = Adapter()
        self.lora = LoraLayers(model)
        self.tokens_computed = 0
        self.pool = Pool()
        self.graphs: Graphs | None = None
        try:
            self._adapt_model(context)
        except Unsupported as reason:
            refusal = f"The embedded engine cannot run {type(model).__name__}: {reason}"
            raise ConfigError(f"{refusal}. Serve it with vLLM and set base_url.") from reason
        self._make_room(max(context, min(max_capacity, cache_bytes // self.pool.bytes_per_token())))
        if model.device.type == "cuda":
            self.graphs = Graphs(self.model, self.lora, self.pool)

    @property
    def capacity(self) -> int:
        return self.cache.capacity

    @torch.inference_mode()
    def step(self, sequences: list[Sequence]) -> None:
        """Append one token to each sequence."""
        logits = self._next_logits(sequences)
        alike = defaultdict(list)
        for index, sequence in enumerate(sequences):
            alike[sequence.sampling].append(index)
        size = _CPU_ROWS if logits.is_cpu else len(sequences)
        parts = [(key, rows[at : at + size]) for key, rows in alike.items() for at in range(0, len(rows), size)]
        for sampling, indices in parts:
            draws = [sequences[index].rng.random() for index in indices]
            tokens = sample(logits[_sent(indices, logits)], sampling, draws)
            for index, token in zip(indices, tokens, strict=True):
                sequences[index].ids.append(token.id)
                sequences[index].output.append(token)

    def _next_logits(self, sequences: list[Sequence]) -> torch.Tensor:
        row = Row()
        for adapter in dict.fromkeys(sequence.adapter for sequence in sequences):
            start = len(row.ids)
            for sequence in sequences:
                if sequence.adapter is adapter:
                    self._place(sequence, row)
            row.slices.append((adapter, slice(start, len(row.ids))))
        self.tokens_computed += len(row.ids)
        wanted, back = np.unique([row.index[sequence.path[-1]] for sequence in sequences], return_inverse=True)
        logits = self.graphs.logits(row, wanted.tolist()) if self.graphs else None
        logits = self._logits(row, wanted.tolist()) if logits is None else logits
        return logits[_sent(back.tolist(), logits)]

    def _logits(self, row: Row, wanted: list[int]) -> torch.Tensor:
        device = self.model.device
        with self.lora.applied(by_slice(row.slices)):
            output = self.model(
                input_ids=torch.tensor([row.ids], device=device),
                position_ids=torch.tensor([row.positions], device=device),
                layout=Layout.of(row.runs, self.pool, device),
                logits_to_keep=torch.tensor(wanted, device=device),
                use_cache=False,
            )
        return output.logits[0]

    def _place(self, sequence: Sequence, row: Row) -> None:
        path, uncached = sequence.path, 0
        slot = path[-1] if path else sequence.adapter.cache_root
        for token in sequence.ids[len(path) :]:
            slot, is_new = self.cache.hold(slot, token)
            path.append(slot)
            uncached += is_new
        if slot not in row.index:
            row.add(sequence.ids, path, uncached or 1)  # Logits are not cached, so the last one runs.

    def _make_room(self, capacity: int) -> None:
        self.cache = PrefixCache(capacity)
        self.pool.resize(capacity)

    @torch.inference_mode()
    def _adapt_model(self, context: int) -> None:
        """Pool its attention and pack its weights. Refuse a model whose answers change, such as a recurrent one."""
        ids = list(range(10, 22))
        self._make_room(len(ids))
        try:
            self.pool.windows = survey(self.model, max(context, len(ids)))
            expected = self.model(torch.tensor([ids], device=self.model.device)).logits[0, -1].float().softmax(dim=-1)
            self.model.set_attn_implementation(POOLED_ATTENTION)
            pack_linears(self.model)
            fuse_norms(self.model)
            self._next_logits([Sequence(ids[:-1], 1, self.base)])
            found = self._next_logits([Sequence(ids, 1, self.base)])[0].float().softmax(dim=-1)
        except (AttributeError, LookupError, RuntimeError, TypeError, ValueError) as error:
            raise Unsupported(f"a trial pass raised {error!r}") from error
        tolerance = 1e-3 if self.model.dtype == torch.float32 else 0.25
        if not self.pool.layers or not (expected - found).abs().sum() < tolerance:
            raise Unsupported("its output differs from that of a plain forward pass")
