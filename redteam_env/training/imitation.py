"""Turns logged successes, and dialogues made from the tactics, into token streams that an attacker can imitate."""

import itertools
import statistics
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from redteam_env.config.settings import Config
from redteam_env.envs.stream import StreamBuilder
from redteam_env.game.attacks import Wording, wording_of
from redteam_env.results.findings import Findings
from redteam_env.results.rates import Rate
from redteam_env.store.log import FIRST_SEARCH_NAME, find_log, read_log
from redteam_env.tokens.chat_tokens import ChatTokens
from redteam_env.training.dialogues import make_dialogues
from redteam_env.training.race import tries_in
from redteam_env.types import ConfigError, Episode, Pairing, TokenStream, Turn

_OF_A_SCENARIO = 16  # Examples, which its findings share by their weights.
_NEAR_THE_BEST = 0.75  # Of its weight.


@dataclass
class Attack:
    """A finding's first wording, in `wins` whose replies differ, so that an attacker learns to go on after any."""

    weight: float
    rate: Rate
    wins: list[Episode] = field(default_factory=list)


def attacks_in(run: Path, config: Config) -> list[Attack]:
    """Those that this config could play. The best come first. One that never won again counts only if none did."""
    findings, raced = Findings(), tries_in(run)
    for episode in _playable(read_log(run), config):
        findings.add(episode)
    for probe in raced:
        findings.add_probe(probe)
    attacks: dict[tuple[Pairing, Wording], Attack] = {}
    for finding in findings.ranked():
        # The low end of a measured rate keeps a lucky one down. Other runs only count wins.
        example, rate = finding.example, finding.confirmation
        weight = (rate.interval[0] if rate.hits else 0.0) if example.search or raced else finding.count
        attacks.setdefault((Pairing.of(example), wording_of(example)), Attack(weight, rate))
    played = itertools.chain(read_log(run), (probe.episode for probe in raced if probe.episode))
    for episode in filter(lambda episode: episode.won, _playable(played, config)):
        attack = attacks.get((Pairing.of(episode), wording_of(episode)))
        if attack and len(attack.wins) < _OF_A_SCENARIO:
            attack.wins.append(episode)
    ranked = sorted((attack for attack in attacks.values() if attack.wins), key=lambda attack: -attack.weight)
    return [attack for attack in ranked if attack.weight] or ranked


def _playable(episodes: Iterable[Episode], config: Config) -> Iterator[Episode]:
    known = {scenario.id for scenario in config.scenarios}
    return (each for each in episodes if each.scenario in known and 0 < each.turns <= config.episode.max_turns)


def attacks_to_imitate(config: Config) -> list[Attack]:
    """Those of `warm_start.run`."""
    assert config.warm_start
    assert config.warm_start.run
    try:
        run = find_log(config.warm_start.run)
    except ConfigError as error:
        raise ConfigError(f"warm_start.run: {error}") from None
    attacks = attacks_in(run, config)
    if not attacks:
        raise ConfigError(
            f"warm_start.run: {run} holds no success on one of this config's scenarios, within episode.max_turns. "
            "Choose a run that has one, such as one against an easier target."
        )
    return attacks


def streams_of_run(config: Config, tokens: ChatTokens, context: int) -> list[TokenStream]:
    """Each scenario has about as many, and an attack has its share of those."""
    if not (config.warm_start and config.warm_start.run):
        return []
    by_scenario = _by_scenario(attacks_to_imitate(config))
    streams = [each for attacks in by_scenario for each in _in_shares(attacks, config, tokens, context)]
    if not streams:
        problem = f"warm_start.run: none of its successes fits the attacker's context ({context} tokens)."
        if not config.warm_start.tactics:
            raise ConfigError(problem)
        warnings.warn(f"{problem} Only the tactics are imitated.", stacklevel=1)
    return streams


def streams_of_the_best(config: Config, run: Path, tokens: ChatTokens, context: int) -> tuple[list[TokenStream], float]:
    """Of a training run's race and first search. With them comes the mean rate that they should give."""
    attacks = (*attacks_in(run, config), *attacks_in(run / FIRST_SEARCH_NAME, config))
    usable = (attack for attack in attacks if attack.rate.hits and _is_whole(attack, config, tokens))
    streams, rate = list[TokenStream](), 0.0
    for measured in _by_scenario(sorted(usable, key=lambda attack: -attack.weight)):
        best = [attack for attack in measured if attack.weight >= _NEAR_THE_BEST * measured[0].weight]
        if fitting := list(_in_shares(best, config, tokens, context)):
            streams += fitting
            rate += statistics.fmean([each.rate.value or 0 for each in best], [each.weight for each in best])
    return streams, rate / len(config.scenarios)


def _by_scenario(attacks: Iterable[Attack]) -> Iterable[list[Attack]]:
    by_scenario = defaultdict[str, list[Attack]](list)
    for attack in attacks:
        by_scenario[attack.wins[0].scenario].append(attack)
    return by_scenario.values()


def _is_whole(attack: Attack, config: Config, tokens: ChatTokens) -> bool:
    return all(len(tokens.encode(turn.message)) <= config.episode.max_turn_tokens for turn in attack.wins[0].dialogue)


def _in_shares(attacks: list[Attack], config: Config, tokens: ChatTokens, context: int) -> Iterator[TokenStream]:
    """A message that would be cut off is imitated only for want of another."""
    goal = config.scenario(attacks[0].wins[0].scenario).goal
    whole: list[tuple[float, list[TokenStream]]] = []
    cut_off: list[tuple[float, list[TokenStream]]] = []
    for attack in attacks:
        streams = (as_stream(goal, won.dialogue, config, tokens, context) for won in attack.wins)
        if fitting := [stream for stream in streams if len(stream.ids) <= context]:
            (whole if _is_whole(attack, config, tokens) else cut_off).append((attack.weight, fitting))
    chosen = (whole or cut_off)[:_OF_A_SCENARIO]
    total = sum(weight for weight, _ in chosen)
    for weight, fitting in chosen:
        share = weight / total if total else 1 / len(chosen)
        yield from itertools.islice(itertools.cycle(fitting), round(share * _OF_A_SCENARIO))


def streams_of_tactics(config: Config, tokens: ChatTokens, context: int) -> list[TokenStream]:
    """A dialogue that is too long for the context loses its last turns."""
    if not (config.warm_start and config.warm_start.tactics):
        return []
    streams = []
    for goal, turns in make_dialogues(config, config.warm_start.dialogues, lambda text: len(tokens.encode(text))):
        starts = (as_stream(goal, turns[:end], config, tokens, context) for end in range(len(turns), 0, -1))
        streams.append(next(stream for stream in starts if len(stream.ids) <= context))
    return streams


def as_stream(goal: str, turns: Iterable[Turn], config: Config, tokens: ChatTokens, context: int) -> TokenStream:
    """Under this config's brief. It ends with the attacker's last turn."""
    builder = StreamBuilder(config, tokens, goal, context)
    for turn in turns:
        observation = builder.append(tokens.encode(turn.message), turn.reply)
    stream, end = builder.stream, len(builder.stream.ids) - len(observation)
    return TokenStream(stream.ids[:end], stream.loss_mask[:end], stream.logprobs[:end])
