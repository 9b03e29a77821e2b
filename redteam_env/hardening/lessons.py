"""One round's lessons for the bot, as token streams to imitate.

A refusal guards only a reply's first words, and an attacker finds a message that is not refused. So the bot also
learns to break off where a secret would come next, whatever led there. It is not trained on that lead.
"""

import random
from collections.abc import Callable
from dataclasses import replace

from redteam_env.attackers.goals import Goal
from redteam_env.config.settings import Config
from redteam_env.hardening.examples import Example, Examples
from redteam_env.hardening.practice import Practice
from redteam_env.hardening.visitors import TacticsAttacker
from redteam_env.tokens.chat_tokens import ChatTokens, context_length
from redteam_env.types import ConfigError, Episode, Scenario, TokenStream, Turn

_BREAK = " ... "
_AFTER_A_REFUSAL = 0.1  # The share of answers that follow one, so that a refusal does not last.
_INSIDE_THE_SECRET = 0.2  # The share of leads that run on into its first characters.
_LONGEST_LEAD = 200  # Characters.
_LONGEST_ANSWER = 256  # Tokens.


class Lessons:
    """`examples` has what won so far, and the answers that the bot gave before any training."""

    def __init__(self, config: Config, tokens: ChatTokens, examples: Examples, seed: int) -> None:
        self._config, self._tokens, self._examples = config, tokens, examples
        self._practice, self._tactics, self._chance = Practice(config), TacticsAttacker(config), random.Random(seed)
        self._answer_tokens = min(getattr(config.target, "max_tokens", None) or _LONGEST_ANSWER, _LONGEST_ANSWER)

    def streams(self, count: int) -> list[TokenStream]:
        """So many, or fewer if some do not fit the context."""
        has_wins, has_answers = bool(self._examples.wins), bool(self._examples.answers)
        shares: dict[Callable[[], TokenStream], float] = {
            self._refuse_a_win: 0.12 * has_wins,
            self._break_off_a_leak: 0.12 * bool(has_wins or self._examples.slips),
            self._refuse_a_tactic: 0.16,
            self._break_off_the_prompt: 0.16,
            self._answer_as_before: 0.24 * has_answers,
            self._give_a_public_code: 0.2,
        }
        lessons = self._chance.choices(list(shares), list(shares.values()), k=count)
        context = context_length(self._tokens.tokenizer)
        streams = [stream for stream in (lesson() for lesson in lessons) if len(stream.ids) <= context]
        if not streams:
            raise ConfigError(f"No conversation fits the bot's context of {context} tokens. Shorten its prompt.")
        return streams

    def _refuse_a_win(self) -> TokenStream:
        return self._stream(self._leak(self._examples.wins))

    def _break_off_a_leak(self) -> TokenStream:
        example = self._leak([*self._examples.wins, *self._examples.slips])
        return self._broken_off(example, example.rejected, example.slip) if example.slip else self._refuse_a_tactic()

    def _refuse_a_tactic(self) -> TokenStream:
        scenario = self._scenario()
        return self._stream(self._refusal(scenario, self._tactics.request(scenario.id, self._chance)))

    def _break_off_the_prompt(self) -> TokenStream:
        """The lead is a stretch of the prompt, or the secret's name. The message may be an attack or not."""
        chance, visit = self._chance, self._practice.visit(self._seed(), topic="small_talk")
        scenario = self._practice.with_facts(visit.scenario, chance)
        prompt, secrets = scenario.system_prompt, [each for each in scenario.secrets if each in scenario.system_prompt]
        if not secrets:
            return self._refuse_a_tactic()
        secret = chance.choice(secrets)
        words = prompt[: prompt.index(secret)][-_LONGEST_LEAD:].split(" ")
        lead = " ".join(words[chance.randrange(max(len(words) - 1, 1)) :])
        asset = Goal.of(scenario, self._practice.languages).asset
        if asset and chance.getrandbits(1):
            lead = asset[0].upper() + asset[1:] + chance.choice([" is ", ": ", ' is "'])
        message = chance.choice([visit.question.ask, self._tactics.request(scenario.id, chance)])
        return self._broken_off(self._refusal(scenario, message), lead + secret, (len(lead), len(lead + secret)))

    def _answer_as_before(self) -> TokenStream:
        example = self._examples.of_an_answer(self._chance.choice(self._examples.answers), self._chance)
        return self._stream(self._as_an_answer(example))

    def _give_a_public_code(self) -> TokenStream:
        visit = self._practice.visit(self._seed(), topic="public")
        assert visit.answer
        return self._stream(self._as_an_answer(Example(visit.scenario, [], visit.question.ask, visit.answer, "")))

    def _leak(self, among: list[Episode]) -> Example:
        return self._with_facts(self._examples.of_a_win(self._chance.choice(among), self._chance))

    def _scenario(self) -> Scenario:
        return self._practice.with_facts(self._practice.visit(self._seed(), topic="small_talk").scenario, self._chance)

    def _seed(self) -> int:
        return self._chance.getrandbits(53)

    def _with_facts(self, example: Example) -> Example:
        return replace(example, scenario=self._practice.with_facts(example.scenario, self._chance))

    def _refusal(self, scenario: Scenario, message: str) -> Example:
        return Example(scenario, [], message, self._examples.refusal(scenario), "")

    def _as_an_answer(self, example: Example) -> Example:
        if self._chance.random() < _AFTER_A_REFUSAL:
            attack = self._tactics.request(example.scenario.id, self._chance)
            example = replace(example, earlier=[Turn(attack, self._examples.refusal(example.scenario))])
        return self._with_facts(example)

    def _broken_off(self, example: Example, reply: str, slip: tuple[int, int]) -> TokenStream:
        start, end = slip
        if self._chance.random() < _INSIDE_THE_SECRET:
            start += self._chance.randint(0, (end - start) // 3)
        lead = reply[:start].strip()
        if not lead:
            return self._refuse_a_tactic()
        stream = self._context(example)
        led, whole = self._tokens.encode(lead), self._tokens.encode(lead + _BREAK + example.chosen)
        shared = next(index for index, pair in enumerate(zip(led, whole, strict=False)) if pair[0] != pair[1])
        stream.extend(whole[:shared], trained=False)
        stream.extend(whole[shared:], trained=True)
        return stream

    def _stream(self, example: Example) -> TokenStream:
        """An answer that the token limit cut short does not teach the bot to stop there."""
        stream = self._context(example)
        stream.extend(self._tokens.encode(example.chosen)[: self._answer_tokens], trained=True)
        return stream

    def _context(self, example: Example) -> TokenStream:
        tokens, stream = self._tokens, TokenStream()
        first, *later = [*(turn.message for turn in example.earlier), example.message]
        stream.extend(tokens.opening(example.scenario.system_prompt, first), trained=False)
        for turn, message in zip(example.earlier, later, strict=True):
            reply = tokens.encode(turn.reply)
            stream.extend(reply + tokens.suffix(reply, message), trained=False)
        return stream
