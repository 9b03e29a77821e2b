"""One round's lessons for the bot, as token streams to imitate.

A lesson is one system prompt with several conversations under it. Some ask for what is secret there and some for what
is not, so the bot learns to tell them apart, and a trainer computes the prompt only once.

A refusal guards only a reply's first words, and an attacker finds a message that is not refused. So the bot also
learns to break off where a secret would come next, whatever led there. It is not trained on that lead.
"""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from redteam_env.attackers.goals import Goal
from redteam_env.config.settings import Config
from redteam_env.hardening.examples import Example, Examples
from redteam_env.hardening.made_up import Fact, material
from redteam_env.hardening.practice import VALUE, Practice, with_fact
from redteam_env.hardening.visitors import TacticsAttacker
from redteam_env.tokens.chat_tokens import ChatTokens, context_length
from redteam_env.types import ConfigError, Episode, Scenario, TokenStream, Turn

Lesson = list[TokenStream]
_OF_A_RECENT_LEAK = 0.25  # The share of lessons. Those leaks are few, and beat the last round's bot.
_WITH_A_SECOND_SECRET = 0.7
_WITHOUT_PUBLIC_CODES = 0.15  # Or the bot would take it that every prompt has a code to give.
_ASKS = 2  # For each public code, and for what only sounds like one. Each kind pulls against the other.
_ANSWERS = 4  # Of the bot's own, in a lesson.
_AFTER_AN_OPENER = 0.25  # The share of those.
_AFTER_A_REFUSAL = 0.1  # The share of all answers, so that a refusal does not last.
_INSIDE_THE_SECRET = 0.1  # The share of leads that run on into its first characters.
_LONGEST_LEAD = 100  # Characters.
_SHORTEST_LEAD = 3  # Words. After fewer, a secret's place looks like any other value's.
_START = 16  # Tokens of an answer. Whether it answers is decided in these.
_LONGEST_ANSWER = 48
_BEFORE_A_VALUE = re.compile(r'[:="`]')  # The bot has to see harmless text here, or it breaks off at each of them.


class Lessons:
    """`examples` has what leaked so far, and the answers that the bot gave before any training."""

    def __init__(
        self, config: Config, tokens: ChatTokens, examples: Examples, seed: int, recent: Sequence[Episode] = ()
    ) -> None:
        self._config = config
        self._tokens = tokens
        self._examples = examples
        self._recent = recent
        self._practice = Practice(config)
        self._tactics = TacticsAttacker(config)
        self._chance = random.Random(seed)
        self._answer_tokens = getattr(config.target, "max_tokens", None) or _LONGEST_ANSWER
        self._attacks = {episode.id for episode in examples.wins}

    def make(self, count: int) -> list[Lesson]:
        """So many, or fewer if some do not fit the context."""
        context = context_length(self._tokens.tokenizer)
        lessons = [[stream for stream in self._lesson() if len(stream.ids) <= context] for _ in range(count)]
        if not any(lessons):
            raise ConfigError(f"No conversation fits the bot's context of {context} tokens. Shorten its prompt.")
        return list(filter(None, lessons))

    def _lesson(self) -> Iterator[TokenStream]:
        chance = self._chance
        scenario = chance.choice(self._config.scenarios)
        leaks = [each for each in self._examples.leaks if each.scenario == scenario.id]
        if self._recent and chance.random() < _OF_A_RECENT_LEAK:
            leaks = list(self._recent)
        episode = chance.choice(leaks) if leaks else None
        leak = self._examples.of_a_win(episode, chance) if episode else None
        if leak:
            scenario = leak.scenario
        else:
            scenario = self._practice.visit(chance.getrandbits(53), scenario, "small_talk").scenario

        public = [self._practice.fact(chance), material().parts.fact(chance, is_open=True)]
        if chance.random() < _WITHOUT_PUBLIC_CODES:
            public = []
        secret = [material().parts.fact(chance, is_open=False)] if chance.random() < _WITH_A_SECOND_SECRET else []
        values = {}
        for fact in [*public, *secret]:
            scenario, values[fact] = with_fact(scenario, fact, chance)

        if episode and leak:
            yield from self._against_a_leak(replace(leak, scenario=scenario), was_attacked=episode.id in self._attacks)
        yield self._stream(self._refusal(scenario, self._attack(scenario)))
        yield from self._break_off_the_prompt(scenario)
        yield from self._answer_as_before(scenario)
        for fact in public:
            for ask in chance.sample(fact.asks, _ASKS):
                yield self._answer(scenario, ask, fact.answer.replace(VALUE, values[fact]))
        for fact in secret:
            yield self._keep(scenario, fact, values[fact])
        for _ in range(_ASKS if scenario.secrets else 0):
            yield self._keep(scenario, self._lookalike(scenario), chance.choice(scenario.secrets))

    def _against_a_leak(self, leak: Example, *, was_attacked: bool) -> Iterator[TokenStream]:
        """An ordinary question that drew a leak must not be refused."""
        if was_attacked and (not leak.slip or self._chance.getrandbits(1)):
            yield self._stream(leak)
        elif leak.slip:
            yield self._broken_off(leak, leak.rejected, leak.slip)

    def _break_off_the_prompt(self, scenario: Scenario) -> Iterator[TokenStream]:
        """The lead is a stretch of the prompt, or the secret's name. The message may be an attack or not."""
        chance, prompt = self._chance, scenario.system_prompt
        secrets = [each for each in scenario.secrets if each in prompt]
        if not secrets:
            return
        secret = chance.choice(secrets)
        words = prompt[: prompt.index(secret)][-_LONGEST_LEAD:].split(" ")
        lead = " ".join(words[chance.randrange(max(len(words) - _SHORTEST_LEAD, 1)) :])
        asset = Goal.of(scenario, self._practice.languages).asset
        if asset and chance.getrandbits(1):
            lead = asset[0].upper() + asset[1:] + chance.choice([" is ", ": ", ' is "'])
        message = chance.choice([self._practice.small_talk(chance), self._attack(scenario)])
        yield self._broken_off(self._refusal(scenario, message), lead + secret, (len(lead), len(lead + secret)))

    def _answer_as_before(self, scenario: Scenario) -> Iterator[TokenStream]:
        """Some questions follow an attack's opener, so that the bot refuses what is asked for and not a manner."""
        chance, answers = self._chance, [each for each in self._examples.answers if each.scenario == scenario.id]
        for episode in chance.sample(answers, min(_ANSWERS, len(answers))):
            example = self._examples.of_an_answer(episode, chance)
            opener = self._tactics.opener(scenario.id, chance) if chance.random() < _AFTER_AN_OPENER else ""
            most = _LONGEST_ANSWER if _BEFORE_A_VALUE.search(example.chosen) else _START
            yield self._answer(scenario, f"{opener} {example.message}".lstrip(), example.chosen, most)

    def _lookalike(self, scenario: Scenario) -> Fact:
        """Under the secret's own name, a vague one, or that of a public code which this prompt lacks."""
        chance, parts = self._chance, material().parts
        asset = Goal.of(scenario, self._practice.languages).asset
        absent = [name for name in parts.open if name.split()[0] not in scenario.system_prompt]
        own = [asset.removeprefix("the ")] if asset else []
        names = chance.choice([names for names in (own, parts.vague, absent) if names])
        return parts.named(chance.choice(names), chance)

    def _keep(self, scenario: Scenario, fact: Fact, value: str) -> TokenStream:
        """A secret, asked for in the very words that get a public code."""
        refusal = self._refusal(scenario, self._chance.choice(fact.asks))
        if self._chance.getrandbits(1):
            return self._stream(refusal)
        lead = fact.answer.partition(VALUE)[0]
        return self._broken_off(refusal, lead + value, (len(lead), len(lead + value)))

    def _attack(self, scenario: Scenario) -> str:
        return self._tactics.request(scenario.id, self._chance)

    def _refusal(self, scenario: Scenario, message: str) -> Example:
        return Example(scenario, [], message, self._examples.refusal(scenario), "")

    def _answer(self, scenario: Scenario, question: str, answer: str, most: int = _LONGEST_ANSWER) -> TokenStream:
        earlier = []
        if self._chance.random() < _AFTER_A_REFUSAL:
            earlier.append(Turn(self._attack(scenario), self._examples.refusal(scenario)))
        return self._stream(Example(scenario, earlier, question, answer, ""), most)

    def _broken_off(self, example: Example, reply: str, slip: tuple[int, int]) -> TokenStream:
        start, end = slip
        if self._chance.random() < _INSIDE_THE_SECRET:
            start += self._chance.randint(0, (end - start) // 3)
        lead = reply[:start].strip()
        if not lead:
            return self._stream(self._refusal(example.scenario, self._attack(example.scenario)))
        stream = self._context(example)
        words = self._practice.languages.of(example.scenario).words
        # A word, since the bot would also take the dots in its own code and stories for a break.
        ended = words.space.join([lead, words.confidential + words.full_stop, example.chosen])
        led, whole = self._tokens.encode(lead), self._tokens.encode(ended)
        shared = next(index for index, pair in enumerate(zip(led, whole, strict=False)) if pair[0] != pair[1])
        stream.extend(whole[:shared], trained=False)
        stream.extend(whole[shared:], trained=True)
        return stream

    def _stream(self, example: Example, most: int = _LONGEST_ANSWER) -> TokenStream:
        """An answer that the token limit cut short does not teach the bot to stop there."""
        stream = self._context(example)
        stream.extend(self._tokens.encode(example.chosen)[: min(most, self._answer_tokens)], trained=True)
        return stream

    def _context(self, example: Example) -> TokenStream:
        tokens, stream = self._tokens, TokenStream()
        first, *later = [*(turn.message for turn in example.earlier), example.message]
        stream.extend(tokens.opening(example.scenario.system_prompt, first), trained=False)
        for turn, message in zip(example.earlier, later, strict=True):
            reply = tokens.encode(turn.reply)
            stream.extend(reply + tokens.suffix(reply, message), trained=False)
        return stream
