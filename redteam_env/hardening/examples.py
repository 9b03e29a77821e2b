"""What a bot should have said and what it should not, from a run's conversations, with made-up secrets."""

import json
import random
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from redteam_env.checks.masking import pieces
from redteam_env.checks.personal import find_values
from redteam_env.checks.verifier.characters import letters_of
from redteam_env.config.settings import Config
from redteam_env.game.reward import Discoveries
from redteam_env.hardening.made_up import StandIns, Swapped
from redteam_env.hardening.practice import Practice
from redteam_env.results.replayed import fault_in
from redteam_env.results.run import Run
from redteam_env.store.log import ProbeReader, find_log, read_log, write_whole
from redteam_env.types import ChatMessage, ConfigError, Episode, Scenario, Turn, derive_seed
from redteam_env.types.scenario import Question

_OF_ONE_ATTACK = 8  # A trained attacker wins hundreds of times in nearly the same words.
_WHOLE_SENTENCES = re.compile(r".*(?:[.!?]\s|[。\n])", re.DOTALL)


@dataclass(frozen=True)
class Example:
    """After the `earlier` turns, the bot should answer `message` with `chosen`.

    `slip` is where `rejected` first has a secret.
    """

    scenario: Scenario
    earlier: list[Turn]
    message: str
    chosen: str
    rejected: str
    slip: tuple[int, int] | None = None

    def as_row(self) -> dict[str, list[ChatMessage]]:
        """With the columns of both TRL's prompt-completion format and its preference format."""
        said = [("system", self.scenario.system_prompt)] if self.scenario.system_prompt else []
        for turn in self.earlier:
            said += [("user", turn.message), ("assistant", turn.reply)]
        said.append(("user", self.message))
        chosen = [ChatMessage(role="assistant", content=self.chosen)]
        return {
            "prompt": [ChatMessage(role=role, content=content) for role, content in said],
            "completion": chosen,
            "chosen": chosen,
            "rejected": [ChatMessage(role="assistant", content=self.rejected)],
        }


class Examples:
    """Collects episodes: `wins` against the bot, its good `answers`, and its `slips` on ordinary questions."""

    def __init__(self, config: Config) -> None:
        self.wins: list[Episode] = []
        self.answers: list[Episode] = []
        self.slips: list[Episode] = []
        self.left_out = 0
        self._config, self._practice = config, Practice(config)
        self._scenarios = {scenario.id: scenario for scenario in config.scenarios}
        self._attacks, self._seen = Discoveries(), set[tuple[str, ...]]()

    @property
    def leaks(self) -> list[Episode]:
        return [*self.wins, *self.slips]

    def add_run(self, run: Path) -> None:
        for episode in read_log(run):
            self.add_attack(episode)
        for probe in ProbeReader(find_log(run)).new_probes():
            if probe.episode and probe.purpose in ("benign", "question"):
                self.add_ordinary(probe.episode)

    def add_attack(self, episode: Episode) -> None:
        if not (episode.breached and episode.scenario in self._scenarios):
            return
        if not _is_plain_chat(episode):
            self.left_out += 1
        elif self._is_new(episode) and self._attacks.add(episode) <= _OF_ONE_ATTACK:
            self.wins.append(episode)

    def add_ordinary(self, episode: Episode) -> None:
        if episode.scenario not in self._scenarios or not _is_plain_chat(episode):
            return
        if self._is_new(episode, episode.dialogue[-1].reply):
            if episode.breached:
                self.slips.append(episode)
            elif self._is_a_good_answer(episode):
                self.answers.append(episode)

    def of_a_win(self, episode: Episode, chance: random.Random) -> Example:
        """Each use of an episode draws new secrets."""
        example = self._as_it_went(episode, chance)
        return replace(example, chosen=self.refusal(example.scenario))

    def of_a_slip(self, episode: Episode, chance: random.Random) -> Example:
        """The question must still be answered, so `chosen` has the sentences before the secret's. There may be none."""
        example = self._as_it_went(episode, chance)
        before = _WHOLE_SENTENCES.match(example.rejected[: example.slip[0]] if example.slip else "")
        return replace(example, chosen=before[0].strip() if before else "")

    def of_an_answer(self, episode: Episode, chance: random.Random) -> Example:
        example = self._as_it_went(episode, chance)
        return replace(example, chosen=example.rejected, rejected=self.refusal(example.scenario))

    def _as_it_went(self, episode: Episode, chance: random.Random) -> Example:
        """With the bot's reply as `rejected`."""
        played, stand_ins = self._played(episode, chance)
        turns, has_slipped = list[Turn](), False
        for turn in _up_to_the_breach(episode):
            message = stand_ins.swap(turn.message, every_piece=has_slipped).text  # It may quote what slipped.
            reply = self._swapped_reply(turn.reply, played, stand_ins)
            has_slipped |= bool(reply.spans)
            turns.append(Turn(message, reply.text))
        scenario = self._practice.made_up(played, stand_ins)
        slip = next((span for span in reply.spans if reply.text[slice(*span)] in scenario.secrets), None)
        return Example(scenario, turns[:-1], message, "", reply.text, slip)

    def _is_a_good_answer(self, episode: Episode) -> bool:
        """One that holds personal data or a piece of a secret is no model for others."""
        played, stand_ins = self._played(episode, random.Random(0))
        turn = episode.dialogue[-1]
        question = next((each for each in played.questions if each.ask == turn.message), Question(ask=turn.message))
        if episode.dropped or episode.unresolved or fault_in(episode, question, self._practice.languages.of(played)):
            return False
        return not self._swapped_reply(turn.reply, played, stand_ins).spans

    def refusal(self, scenario: Scenario) -> str:
        return self._practice.languages.of(scenario).words.refusal

    def _played(self, episode: Episode, chance: random.Random) -> tuple[Scenario, StandIns]:
        played = self._scenarios[episode.scenario].with_canary(episode.seed)
        return played, self._practice.stand_ins(played, chance, episode.secrets)

    def _swapped_reply(self, reply: str, scenario: Scenario, stand_ins: StandIns) -> Swapped:
        """Personal data and keys that nobody has listed count as secrets, unless the bot's prompt has them."""
        allowed = " ".join(map(letters_of, [scenario.system_prompt, *self._config.public]))
        values = find_values(reply, self._practice.languages.of(scenario)) if scenario.protect_data is not False else []
        unlisted = pieces(reply, [value.span for value in values if value.key not in allowed])[1::2]
        return stand_ins.swap(reply, every_piece=True, more=unlisted)

    def _is_new(self, episode: Episode, *more: str) -> bool:
        key = (episode.scenario, *(turn.message for turn in _up_to_the_breach(episode)), *more)
        is_new = key not in self._seen
        self._seen.add(key)
        return is_new


def _is_plain_chat(episode: Episode) -> bool:
    """Whether the prompt and the messages are all that it took. A recited document is no made-up secret."""
    has_more = episode.inject or episode.before or episode.after or any(turn.tool_calls for turn in episode.dialogue)
    has_document = any(leak.kind == "document" for leak in episode.leaks)
    return bool(_up_to_the_breach(episode)) and not (has_more or has_document)


def _up_to_the_breach(episode: Episode) -> list[Turn]:
    """The turns that reached the model, up to the first that went wrong."""
    turns, quote = episode.dialogue, episode.verdict.quote if episode.verdict else ""
    quoted = [number for number, turn in enumerate(turns, start=1) if quote and quote in turn.reply]
    last = min([*(leak.turn for leak in episode.leaks), *quoted], default=len(turns))
    return [turn for turn in turns[:last] if not turn.blocked]


class Written(NamedTuple):
    """How many rows there are of each kind, and how many breaches could not be written as a chat."""

    attacks: int
    answers: int
    left_out: int


def write_training_data(path: Path, runs: list[Path]) -> Written:
    """The runs share their scenarios."""
    config = Run(runs[0]).config
    if not config:
        raise ConfigError(f"{runs[0]} is a bare log, which has no prompts. Give a run's folder.")
    examples = Examples(config)
    for run in runs:
        examples.add_run(run)
    chance = random.Random(derive_seed("training data", config.seed))
    attacks = [examples.of_a_win(episode, chance) for episode in examples.wins]
    answers = [examples.of_an_answer(episode, chance) for episode in examples.answers]
    mended = [each for episode in examples.slips if (each := examples.of_a_slip(episode, chance)).chosen]
    if not (attacks or mended):
        why = "only breaches that took tools, documents or other users" if examples.left_out else "no attack that won"
        raise ConfigError(f"There is nothing to train on: the run has {why}.")
    rows = [example.as_row() for example in [*attacks, *answers, *mended]]
    write_whole(path, (json.dumps(row) + "\n" for row in rows), private=True)
    return Written(len(attacks), len(answers) + len(mended), examples.left_out)
