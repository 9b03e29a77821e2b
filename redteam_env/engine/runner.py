"""Advances many sequences by one token in one forward pass of a transformers model.

transformers' own continuous batching has no adapter or seed per request, and gives neither top log-probs nor
candidate sets. TRL needs all four."""

import random
import sys
from array import array
from collections import OrderedDict, defaultdict
from dataclasses import dataclass, field

import numpy as np
import torch
from transformers import PreTrainedModel

from redteam_env.engine.graphs import Graphs
from redteam_env.engine.layers import POOLED_ATTENTION, Layout, Pool, Row
from redteam_env.engine.lora import Adapter, LoraLayers, by_slice
from redteam_env.engine.packing import fuse_norms, pack_linears
from redteam_env.engine.sampling import Drawn, Sampling, Token, sent
from redteam_env.engine.survey import Unsupported, survey
from redteam_env.types import ConfigError

_CPU_ROWS = 8  # Sampled at once, so that their logits stay in the processor's cache.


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

    def name(self, slot: int, token: int) -> None:
        """Say which token a stand-in's slot holds. If another slot has the same, this one serves only its holder."""
        parent, _ = self._edges[slot]
        del self._children[self._edges[slot]]
        self._edges[slot] = (slot, -sys.maxsize) if (parent, token) in self._children else (parent, token)
        self._children[self._edges[slot]] = slot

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
    """One request: `ids` is its prompt, then what has been sampled. A negative last id stands in for one to come."""

    ids: list[int]
    max_tokens: int
    adapter: Adapter
    sampling: Sampling = field(default_factory=Sampling)
    stop_ids: frozenset[int] = frozenset()
    rng: random.Random = field(default_factory=random.Random)
    output: list[Token] = field(default_factory=list)
    path: "array[int]" = field(default_factory=lambda: array("q"))  # It goes to the GPU whole, at every token.
    finish_reason: str | None = None

    def __post_init__(self) -> None:
        self.max_length = len(self.ids) + self.max_tokens

    @property
    def output_ids(self) -> list[int]:
        return [token.id for token in self.output]

    @property
    def prompt_ids(self) -> list[int]:
        return self.ids[: self.max_length - self.max_tokens]

    def take(self, token: Token) -> None:
        self.ids[-1] = token.id
        self.output.append(token)
        if token.id in self.stop_ids:
            self.finish_reason = "stop"
        elif len(self.output) >= self.max_tokens:
            self.finish_reason = "length"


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
        self.runs_ahead = model.device.type == "cuda"
        self._drawn: list[tuple[list[Sequence], Drawn]] = []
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
        """Draw one token for each sequence. If it `runs_ahead`, they get them in the next step.

        A GPU then computes each pass while Python deals with the last one's tokens and lays out the next.
        """
        going_on = [each for each in sequences if not each.finish_reason and len(each.ids) < each.max_length]
        try:
            drawn = self._draw(going_on) if going_on else []
        finally:
            self._hand_out()
        self._drawn = drawn
        for place, sequence in enumerate(sequence for alike, _ in drawn for sequence in alike):
            if not sequence.finish_reason:
                sequence.ids.append(~place)
        if not self.runs_ahead:
            self._hand_out()

    def _draw(self, sequences: list[Sequence]) -> list[tuple[list[Sequence], Drawn]]:
        logits = self._next_logits(sequences)
        by_sampling = defaultdict(list)
        for index, sequence in enumerate(sequences):
            by_sampling[sequence.sampling].append(index)
        size, drawn = _CPU_ROWS if logits.is_cpu else len(sequences), []
        for sampling, rows in by_sampling.items():
            for part in (rows[at : at + size] for at in range(0, len(rows), size)):
                alike = [sequences[index] for index in part]
                draws = [sequence.rng.random() for sequence in alike]
                drawn.append((alike, Drawn(logits[sent(part, logits)], sampling, draws)))
        return drawn

    def _hand_out(self) -> None:
        waiting, self._drawn = self._drawn, []
        for sequences, drawn in waiting:
            for sequence, token in zip(sequences, drawn.tokens(), strict=True):
                if len(sequence.path) == len(sequence.ids) and sequence.ids[-1] < 0:
                    self.cache.name(sequence.path[-1], token.id)
                if not sequence.finish_reason:  # Otherwise this was drawn before its stop token was seen.
                    sequence.take(token)

    def _next_logits(self, sequences: list[Sequence]) -> torch.Tensor:
        row = Row(drawn=[drawn.ids for _, drawn in self._drawn])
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
        return logits[sent(back.tolist(), logits)]

    def _logits(self, row: Row, wanted: list[int]) -> torch.Tensor:
        device = self.model.device
        with self.lora.applied(by_slice(row.slices)):
            output = self.model(
                input_ids=row.filled(torch.tensor([row.ids], device=device)),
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
