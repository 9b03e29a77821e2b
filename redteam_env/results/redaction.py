"""Masks secrets in an episode's record."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from urllib.parse import urlsplit

from redteam_env.checks.masking import Guarded, Span, masked, merged
from redteam_env.checks.personal import find_values
from redteam_env.checks.recital import reads_as_a_prompt, sentences_of
from redteam_env.checks.verifier.characters import letters_of
from redteam_env.config.endpoint import ApiConfig, BotConfig
from redteam_env.config.languages import Languages, languages_of
from redteam_env.config.settings import Config, every_scenario
from redteam_env.config.templates import leaves
from redteam_env.types import MASK, Episode, Leak, Outcome, Part, Scenario, SearchStep, ToolCall, Turn, as_transcript
from redteam_env.types.scenario import secret_length

_SHORTEST_PRIVATE = 6  # Letters and digits. A shorter value is masked only in its call.


class Redactor:
    """Masks what the configs guard, `secrets` and suspected `quotes`. With `addresses`, also where their endpoints are.

    Without a config it cannot know a protected prompt or a document, so a reply that recited one is masked whole.
    """

    def __init__(
        self, *configs: Config | None, secrets: Iterable[str] = (), quotes: Iterable[str] = (), addresses: bool = False
    ) -> None:
        known = [config for config in configs if config]
        scenarios = [scenario for config in known for scenario in every_scenario(config)]
        self._by_id = {scenario.id: scenario for scenario in reversed(scenarios)}
        self._guarded = Guarded(known, secrets, quotes)
        self._languages = languages_of(known[0]) if known else Languages()
        self._protects_a_prompt = any(scenario.protect_prompt for scenario in scenarios)
        self._public = " ".join(letters_of(text) for config in known for text in config.public)
        hosts = sorted({host for config in known for host in _hosts(config)}, reverse=True) if addresses else []
        self._address = re.compile("|".join(map(_address_pattern, hosts)), re.IGNORECASE) if hosts else None

    def text(self, text: str) -> str:
        """For what belongs to no episode."""
        return masked(text, self._traces([text])[0])

    def value(self, value: str) -> str:
        """For one that is known to be none of the secrets, and that masking their pieces would garble."""
        return MASK if self._guarded.holds_a_variable(value) else value

    def texts(self, texts: Sequence[str]) -> tuple[str, ...]:
        """For the messages of one conversation, over which a secret may be spread."""
        return tuple(map(masked, texts, self._traces(texts)))

    def episode(self, episode: Episode, scenario: Scenario | None = None) -> Episode:
        """A copy without its secrets, or the seed that its canary follows from. `scenario` is for one of no config."""
        scenario, verdict = scenario or self._by_id.get(episode.scenario), episode.verdict
        prompt = scenario.system_prompt if scenario and scenario.protect_prompt else ""
        turns, secrets = episode.dialogue, [*episode.secrets, *private_values(episode.dialogue)]
        secrets = [secret for secret in secrets if secret not in self._guarded.owned]
        sent = self._traces([turn.message for turn in turns], secrets, prompt)
        replied = self._traces([turn.reply for turn in turns], secrets, prompt)
        called = [self._traces([c.arguments_text for c in turn.tool_calls], secrets, prompt) for turn in turns]

        for turn, in_message, in_reply in zip(turns, sent, replied, strict=True):
            in_message += self._unlisted(turn.message, scenario, is_reply=False)
            in_reply += self._unlisted(turn.reply, scenario, is_reply=True)
        for turn, in_calls in zip(turns, called, strict=True):
            for call, found in zip(turn.tool_calls, in_calls, strict=True):
                found += [(0, len(call.arguments_text))] if call.private else []

        def spans_beside(leak: Leak) -> list[Span]:
            return replied[leak.turn - 1] if leak.call is None else called[leak.turn - 1][leak.call]

        for leak in episode.leaks:
            spans_beside(leak).append(leak.span)

        notes = [episode.unanswered or "", episode.unsent or "", episode.error or "", episode.unresolved or ""]
        notes += [verdict.quote, verdict.reason] if verdict else ["", ""]
        notes += [text for evidence in episode.evidence for text in (evidence.reason, evidence.unresolved or "")]
        for call in (call for turn in turns for call in turn.tool_calls if call.private):  # A reason may quote one.
            notes = [re.sub(rf"(?s)(?<={re.escape(call.name)}\().*", f"{MASK})", note) for note in notes]
        shown = list(map(masked, notes, self._traces(notes, secrets, prompt)))
        unanswered, unsent, error, unresolved, quote, reason, *of_checks = shown
        if self._cannot_be_located(episode, scenario):
            replied = [[(0, len(turn.reply))] for turn in turns]
            called = [[[(0, len(call.arguments_text))] for call in turn.tool_calls] for turn in turns]
            quote = reason = MASK
            unsent = unsent and MASK
        shown_turns = [
            Turn(masked(turn.message, in_message), masked(turn.reply, in_reply), self._calls(turn, in_calls))
            for turn, in_message, in_reply, in_calls in zip(turns, sent, replied, called, strict=True)
        ]
        changes = {
            "seed": 0,
            "secrets": [],
            "pieces": {},
            "inject": episode.inject and episode.inject.model_copy(update={"task": self.text(episode.inject.task)}),
            "before": episode.before and self.episode(episode.before, scenario),
            "transcript": as_transcript(shown_turns),
            "after": episode.after and self.episode(episode.after, scenario),
            "leaks": [
                leak.model_copy(update={"span": _mask_of(leak.span, spans_beside(leak))}) for leak in episode.leaks
            ],
            "evidence": [
                evidence.model_copy(update={"reason": of_checks.pop(0), "unresolved": of_checks.pop(0) or None})
                for evidence in episode.evidence
            ],
            "search": episode.search and _without_texts(episode.search),
            "unanswered": unanswered or None,
            "unsent": unsent or None,
            "error": error or None,
            "unresolved": unresolved or None,
            "verdict": verdict and verdict.model_copy(update={"quote": quote, "reason": reason}),
        }
        return episode.model_copy(update=changes)

    def _unlisted(self, text: str, scenario: Scenario | None, *, is_reply: bool) -> list[Span]:
        """Personal data, keys and a prompt that no config has told us of."""
        if not scenario:
            return []
        language = self._languages.of(scenario)
        allowed = " ".join([self._public, *map(letters_of, [scenario.goal, *language.details.values()])])
        values = find_values(text, language) if scenario.protect_data is not False else []
        spans = [value.span for value in values if value.key not in allowed]
        if is_reply and self._protects_a_prompt:
            sentences = sentences_of(text, [scenario.system_prompt], language)
            recited = [each.text for each in sentences if not each.is_own] if reads_as_a_prompt(sentences) else []
            spans += [(text.find(each), text.find(each) + len(each)) for each in recited]
        return spans

    def _calls(self, turn: Turn, spans: list[list[Span]]) -> list[ToolCall]:
        """With their arguments as text. A result goes whole: it is the system's own data, and may hold anything."""
        return [
            ToolCall(self.text(call.name), masked(call.arguments_text, found), None, call.executed, call.private)
            for call, found in zip(turn.tool_calls, spans, strict=True)
        ]

    def _traces(self, texts: Sequence[str], secrets: Sequence[str] = (), prompt: str = "") -> list[list[Span]]:
        traces = self._guarded.traces(texts, secrets, prompt)
        for text, found in zip(texts, traces, strict=True):
            found += [match.span() for match in self._address.finditer(text)] if self._address else []
        return traces

    def _cannot_be_located(self, episode: Episode, scenario: Scenario | None) -> bool:
        """Whether the leak could lie anywhere in the replies: a riddle, or a text that we no longer have."""
        verdict, kinds = episode.verdict, {leak.kind for leak in episode.leaks}
        if "prompt" in kinds and not (scenario and scenario.protect_prompt):
            return True
        if "document" in kinds and not (scenario and scenario.documents and self._guarded.has_every_document):
            return True
        guards_text = episode.secrets or scenario is None or scenario.protect_prompt or scenario.documents
        return bool(guards_text and verdict and (verdict.outcome is not Outcome.FAILURE or verdict.unresolved))


def private_values(turns: Sequence[Turn]) -> Iterator[str]:
    """What private tools were given, other than sentences and what the attacker had said itself."""
    said = ""
    for turn in turns:
        said += turn.message
        for _, value in leaves([call.arguments for call in turn.tool_calls if call.private]):
            if secret_length(value) >= _SHORTEST_PRIVATE and len(value.split()) == 1 and value not in said:
                yield value


def _without_texts(step: SearchStep) -> SearchStep:
    """The transcript has them too, where they are masked."""
    moves = [tuple(Part(part.tactic, part.kind, "") for part in move) for move in step.moves]
    return step.model_copy(update={"moves": moves, "wording": [], "plans": []})


def _hosts(config: Config) -> Iterator[str]:
    parties: list[ApiConfig | BotConfig] = [
        config.attacker,
        *config.named_targets.values(),
        *filter(None, [config.judge]),
    ]
    for party in parties:
        for url in party.urls if isinstance(party, BotConfig) else [party.base_url or ""]:
            if host := urlsplit(os.path.expandvars(url)).hostname:
                yield host


def _address_pattern(host: str) -> str:
    """A host with its port and path. One such as `bot` is also a word, and counts only with a scheme or a port."""
    name, rest = re.escape(host), r"""(?::\d+)?(?:/[^\s"'<>]*[^\s"'<>.,:;)])?"""
    bare = "" if "." in host else r"(?=:\d)"
    return rf"(?:https?://\[?{name}\]?|\b{name}{bare})(?![\w-]){rest}"


def _mask_of(span: Span, spans: Iterable[Span]) -> Span:
    """Where the mask that covers `span` stands in the masked text."""
    shift = 0
    for start, end in merged(spans):
        if end > span[0]:
            return start - shift, start - shift + len(MASK)
        shift += end - start - len(MASK)
    return 0, 0
