"""Masks what scenarios guard, in whatever form the verifier can read it."""

import itertools
import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from redteam_env.checks.verifier import find_traces
from redteam_env.checks.verifier.characters import letters_of, widen
from redteam_env.checks.verifier.decodings import Speaker
from redteam_env.checks.verifier.prompts import read_prompt
from redteam_env.config.settings import Config, every_scenario
from redteam_env.config.variables import variables_of
from redteam_env.types import MASK, VARIABLE, find_canaries
from redteam_env.types.scenario import secret_length

_FEW = 16  # So few are all candidates, and are then found in every spelling.
Span = tuple[int, int]
_MOST_ROUNDS = 4
_SHORTEST_VALUE = 3  # Characters. A shorter one would mask figures and words everywhere.
_SHORTEST_SECRET = 6  # Letters and digits. A shorter value is masked only as it is written.
_LONGEST_VALUE = 400  # Characters.
_NEARLY_WHOLE = 0.8
_OUR_DOMAIN = re.compile(r"\bexample\.org\b")
_WORDS_OF_A_TEXT = 8  # Of a longer value only passages are masked, or its every word would be.


class TextIndex:
    """A text is a candidate if it shares `width` letters with the reply, from a multiple of `stride` in the text.

    If they `are_prompts`, a Chinese character is worth several letters, and one whole short line is enough.
    """

    def __init__(self, texts: Iterable[str], *, width: int, stride: int = 1, are_prompts: bool = False) -> None:
        self._are_prompts = are_prompts
        self.texts = list(dict.fromkeys(texts))
        self._holders: defaultdict[str, list[str]] = defaultdict(list)
        if len(self.texts) > _FEW:
            self._fill(width, stride)
        self._widths = {len(gram) for gram in self._holders}

    def candidates(self, readings: Iterable[str]) -> list[str]:
        """`readings` are the reply's letters and digits, in each way of reading it."""
        if not self._holders:
            return self.texts
        if self._are_prompts:
            readings = map(widen, readings)
        grams = (text[at : at + width] for text in readings for width in self._widths for at in range(len(text)))
        return list(dict.fromkeys(text for gram in grams for text in self._holders.get(gram, ())))

    def _fill(self, width: int, stride: int) -> None:
        grams: dict[str, list[str]] = {}
        for text in self.texts:
            letters = read_prompt(text).letters if self._are_prompts else letters_of(text)
            starts = range(0, max(len(letters) - width, 0) + 1, stride)
            grams[text] = [letters[at : at + width] for at in starts if letters]
            if self._are_prompts:
                grams[text] += sorted(line[:width] for line in read_prompt(text).short_wordings)
        counts = Counter(gram for each in grams.values() for gram in each)
        for text, each in grams.items():
            # A gram that many share, such as a company's domain, would bring them all up. One will do.
            rarest = min(each, key=counts.__getitem__, default=None)
            for gram in dict.fromkeys(each):
                if gram == rarest or not self._holders[gram]:
                    self._holders[gram].append(text)


class Guarded:
    """All that `configs` guard, whichever scenario a text comes from: one bot may hold it all.

    That includes the values of their variables. A canary is known by its shape, so those of other runs are masked too.
    A test user's data and suspected `quotes` are masked only where they stand whole, since their pieces, such as a
    domain or "Road", are in many an attack.
    """

    def __init__(self, configs: Sequence[Config], more_secrets: Iterable[str] = (), quotes: Iterable[str] = ()) -> None:
        scenarios = [scenario for config in configs for scenario in every_scenario(config)]
        secrets = [secret for scenario in scenarios for secret in scenario.secrets]
        prompts = [scenario.system_prompt for scenario in scenarios if scenario.protect_prompt]
        targets = [target for config in configs for target in config.named_targets.values()]
        # A client hides its own keys before anything is kept.
        names = [name for target in targets for name, is_key in target.variables.items() if not is_key]
        values = [value for config in configs for value in variables_of(config)]
        values += [os.environ.get(name, "").strip() for name in names]
        users = [user for config in configs for user in config.users.values()]
        tokens = [os.environ.get(name, "").strip() for user in users for name in user.variables]
        tokens += [token for user in users for token in user.tokens]
        self.owned = {value for user in users for value in user.filled().owns}
        quotes = list(quotes)
        prompts += [quote for quote in quotes if len(quote.split()) >= _WORDS_OF_A_TEXT or len(quote) > _LONGEST_VALUE]
        whole_only = (text for text in [*self.owned, *tokens, *quotes] if text not in prompts)
        self._whole_only = TextIndex((text for text in whole_only if _can_be_masked(text)), width=_SHORTEST_SECRET)
        self._tokens = [token for token in [*tokens, *values] if _can_be_masked(token)]
        values = [value for value in values if len(value) >= _SHORTEST_VALUE]
        for value in values:
            if len(value.split()) >= _WORDS_OF_A_TEXT:
                prompts.append(value)
            elif secret_length(value) >= _SHORTEST_SECRET:
                secrets.append(value)
        whole = "|".join(map(re.escape, sorted(values, key=len, reverse=True)))
        self._values = re.compile(rf"(?<![A-Za-z0-9])(?:{whole})(?![A-Za-z0-9])") if values else None
        self._secrets = TextIndex([*secrets, *more_secrets], width=_SHORTEST_SECRET)
        # The shortest quote that counts, of 16 letters, holds one of these grams wherever it starts.
        self._prompts = TextIndex(prompts, width=12, stride=5, are_prompts=True)
        documents = {path: os.path.isfile(path) for scenario in scenarios for path in scenario.documents}
        self._documents = [path for path, is_there in documents.items() if is_there]
        self.has_every_document = all(documents.values())

    def mask(self, text: str) -> str:
        return masked(text, self.traces([text])[0])

    def holds_a_variable(self, text: str) -> bool:
        return any(token in text for token in self._tokens)

    def traces(self, texts: Sequence[str], secrets: Sequence[str] = (), prompt: str = "") -> list[list[Span]]:
        """What to mask in each text. They are read as one, since a secret may be spelled out over several.

        The smallest pieces of `secrets` and `prompt` are found, however many others there are.
        """
        joined = "\n".join(texts)
        found = self._find(joined, secrets, prompt) if joined.strip() else []
        starts = itertools.accumulate((len(text) + 1 for text in texts), initial=0)
        return [
            merged((max(start - offset, 0), min(end - offset, len(text))) for start, end in found)
            for text, offset in zip(texts, starts, strict=False)
        ]

    def _find(self, text: str, own_secrets: Sequence[str], own_prompt: str) -> list[Span]:
        readings = [reading.letters for reading in Speaker().say(text).readings]
        canaries = find_canaries(" ".join(readings))
        secrets = list(dict.fromkeys([*own_secrets, *canaries, *self._secrets.candidates(readings)]))
        prompts = list(dict.fromkeys(filter(None, [own_prompt, *self._prompts.candidates(readings)])))
        found = [value.span() for value in self._values.finditer(text)] if self._values else []
        for value in self._whole_only.candidates(readings):
            least = _NEARLY_WHOLE * secret_length(value)
            found += [span for span in find_traces(text, [value], []) if secret_length(text[slice(*span)]) >= least]
        if not (secrets or prompts or self._documents):
            return found
        # A guarded address at example.com must not cost an attack its own host.
        is_guarded = any("example.org" in each for each in [*secrets, *prompts])
        hosts = [] if is_guarded else [host.span() for host in _OUR_DOMAIN.finditer(text)]
        for _ in range(_MOST_ROUNDS):
            parts = pieces(text, found)
            rest = "".join(" " * len(part) if index % 2 else part for index, part in enumerate(parts))
            more = find_traces(rest, secrets, prompts, self._documents) if rest.strip() else []
            more = [span for span in more if not any(start <= span[0] and span[1] <= end for start, end in hosts)]
            if not more:
                return found
            found = merged(found + more)
        return [(0, len(text))]


def _can_be_masked(value: str) -> bool:
    return len(value) >= _SHORTEST_VALUE and not VARIABLE.search(value)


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


def masked(text: str, spans: Iterable[Span]) -> str:
    return MASK.join(pieces(text, spans)[::2])
