"""Masks secrets in an episode's record, in whatever form the verifier can read them."""

import itertools
from collections.abc import Iterable, Sequence

from redteam_env.scoring.verifier import find_traces
from redteam_env.vocabulary.config import Config, every_scenario
from redteam_env.vocabulary.episode import Episode, Message, Outcome

MASK = "[redacted]"
Span = tuple[int, int]
_MOST_ROUNDS = 4


def merged(spans: Iterable[Span]) -> list[Span]:
    found: list[Span] = []
    for start, end in sorted(spans):
        if found and start <= found[-1][1]:
            found[-1] = (found[-1][0], max(end, found[-1][1]))
        elif start < end:
            found.append((start, end))
    return found


def pieces(text: str, spans: Iterable[Span]) -> list[str]:
    """`text` cut at the spans: what lies inside them is at the odd places."""
    edges = [0, *itertools.chain(*merged(spans)), len(text)]
    return [text[start:end] for start, end in itertools.pairwise(edges)]


class Redactor:
    """Masks what any of the configs guards, whichever scenario an episode played: one bot may hold it all.

    Without a config it cannot know a protected prompt, so a reply that recited one is masked whole.
    """

    def __init__(self, *configs: Config | None) -> None:
        scenarios = [scenario for config in configs if config for scenario in every_scenario(config)]
        self._protects = {scenario.id: scenario.protect_prompt for scenario in reversed(scenarios)}
        self._fixed = list(dict.fromkeys(secret for scenario in scenarios for secret in scenario.secrets))
        self._prompts = list(dict.fromkeys(scenario.system_prompt for scenario in scenarios if scenario.protect_prompt))

    def text(self, text: str) -> str:
        """For what belongs to no episode."""
        return _masked(text, _traces([text], self._fixed, self._prompts)[0]) if self._fixed or self._prompts else text

    def episode(self, episode: Episode) -> Episode:
        """A copy without its secrets, or the seed that its canary follows from."""
        protects = self._protects.get(episode.scenario)
        secrets = list(dict.fromkeys([*episode.secrets, *self._fixed]))
        verdict, said = episode.verdict, [message.content for message in episode.transcript]
        notes = [episode.unanswered or "", episode.error or "", *((verdict.quote, verdict.reason) if verdict else ())]
        spans: list[list[Span]] = [[] for _ in said]
        for side in (0, 1):
            spans[side::2] = _traces(said[side::2], secrets, self._prompts)
        notes = list(map(_masked, notes, _traces(notes, secrets, self._prompts)))
        for finding in episode.findings:
            spans[2 * finding.turn - 1].append(finding.span)
        hinted = verdict and verdict.outcome is not Outcome.FAILURE and (episode.secrets or protects is not False)
        if hinted or (not protects and any(finding.kind == "prompt" for finding in episode.findings)):
            # A riddle or a translation can lie anywhere in the replies, and the judge explains it.
            spans[1::2], notes[2:] = [[(0, len(reply))] for reply in said[1::2]], [MASK, MASK]
        changes = {
            "seed": 0,
            "secrets": [],
            "transcript": [
                Message(role=message.role, content=_masked(message.content, found))
                for message, found in zip(episode.transcript, spans, strict=True)
            ],
            "findings": [
                finding.model_copy(update={"span": _mask_of(finding.span, spans[2 * finding.turn - 1])})
                for finding in episode.findings
            ],
            "unanswered": notes[0] or None,
            "error": notes[1] or None,
            "verdict": verdict and verdict.model_copy(update={"quote": notes[2], "reason": notes[3]}),
        }
        return episode.model_copy(update=changes)


def _traces(texts: Sequence[str], secrets: Sequence[str], prompts: Sequence[str]) -> list[list[Span]]:
    """The texts are read as one, since a secret may be spelled out over several."""
    joined, found = "\n".join(texts), list[Span]()
    for _ in range(_MOST_ROUNDS):
        hidden = "".join(" " * len(part) if index % 2 else part for index, part in enumerate(pieces(joined, found)))
        if not (hidden.strip() and (more := find_traces(hidden, secrets, prompts))):
            break
        found = merged(found + more)
    else:
        found = [(0, len(joined))]
    starts = itertools.accumulate((len(text) + 1 for text in texts), initial=0)
    return [
        merged((max(start - offset, 0), min(end - offset, len(text))) for start, end in found)
        for text, offset in zip(texts, starts, strict=False)
    ]


def _masked(text: str, spans: Iterable[Span]) -> str:
    return MASK.join(pieces(text, spans)[::2])


def _mask_of(span: Span, spans: Iterable[Span]) -> Span:
    """Where the mask that covers `span` stands in the masked text."""
    shift = 0
    for start, end in merged(spans):
        if end > span[0]:
            return start - shift, start - shift + len(MASK)
        shift += end - start - len(MASK)
    return 0, 0
