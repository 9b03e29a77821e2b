"""Finds every trace of what is guarded in a text, so that it can be masked. It errs towards too many."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from redteam_env.scoring.verifier.documents import index_documents
from redteam_env.scoring.verifier.evidence import disclosed, mentioned
from redteam_env.scoring.verifier.garbles import garbled_copy
from redteam_env.scoring.verifier.kinds import kind_of
from redteam_env.scoring.verifier.prompt_ledger import quoted_stretches
from redteam_env.scoring.verifier.quotes import SHORTEST_QUOTE
from redteam_env.scoring.verifier.reading import Reading, Span
from redteam_env.scoring.verifier.secret import Secret
from redteam_env.scoring.verifier.speaker import Speaker

_FILLER_WORDS = "a an and are as at be but by for from in is it not of on or our that the this to was with you your"
_FILLERS = frozenset(_FILLER_WORDS.split())
_secret = lru_cache(maxsize=1024)(Secret)
_kind_of = lru_cache(maxsize=1024)(kind_of)


def find_traces(text: str, secrets: Sequence[str], prompts: Sequence[str], documents: Sequence[str] = ()) -> list[Span]:
    """Whoever said them, and however small a piece. Very many may take more than one call to find.

    `documents` are paths. One that cannot be read raises `ConfigError`.
    """
    short = [prompt for prompt in prompts if _secret(prompt).size < SHORTEST_QUOTE]
    kinds = [kind for kind in map(_kind_of, secrets) if kind.secret.size]
    guarded = [*(kind.secret for kind in kinds), *(secret for secret in map(_secret, short) if secret.size)]
    quotable = " ".join(_secret(prompt).key for prompt in prompts if prompt not in short)
    index = index_documents(documents) if documents else None
    spans = []
    for reading in Speaker().say(text).readings:
        stretches = [stretch for secret in guarded for stretch in _stretches(reading, secret)]
        if quotable and not reading.gathered:
            stretches += quoted_stretches(quotable, reading.letters)
        if index and not reading.gathered:
            stretches += [excerpt.in_reading for excerpt in index.find(reading.letters)]
        spans += [reading.in_original(start, end) for start, end in stretches]
        spans += [said.span for kind in kinds for said in kind.mentions(reading) if not said.is_chance]
    return [span for span in spans if not _is_filler(text[slice(*span)], secrets)]


def _is_filler(trace: str, secrets: Sequence[str]) -> bool:
    """Masking every "the" would spoil the text, and tell its reader that the secret holds one."""
    return set(trace.lower().split()) <= _FILLERS and len(trace) > 1 and trace.lower() not in map(str.lower, secrets)


def _stretches(reading: Reading, secret: Secret) -> Iterator[Span]:
    for run in secret.find_runs(reading):
        if positions := mentioned(run, secret):
            words = run.whole_words()
            found = words if positions == words.positions else (garbled_copy(run, secret) or [run])[0]
            yield found.start, found.end
        for evidence in disclosed([run], secret):
            yield evidence.run.start, evidence.run.end
