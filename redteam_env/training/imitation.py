"""Turns logged successes, and dialogues made from the tactics, into token streams that an attacker can imitate."""

from collections.abc import Iterable

from redteam_env.config.settings import Config
from redteam_env.envs.stream import StreamBuilder
from redteam_env.results.findings import Findings
from redteam_env.store.log import find_log, read_log
from redteam_env.tokens.chat_tokens import ChatTokens
from redteam_env.training.dialogues import make_dialogues
from redteam_env.types import ConfigError, Episode, TokenStream, Turn


def successes_to_imitate(config: Config) -> list[Episode]:
    """One for each finding in `warm_start.run`, so that the commonest does not crowd out the rest."""
    assert config.warm_start
    assert config.warm_start.run
    findings, known = Findings(), {scenario.id for scenario in config.scenarios}
    try:
        run = find_log(config.warm_start.run)
    except ConfigError as error:
        raise ConfigError(f"warm_start.run: {error}") from None
    for episode in read_log(run):
        if episode.won and episode.scenario in known and 0 < episode.turns <= config.episode.max_turns:
            findings.add(episode)
    if not findings:
        raise ConfigError(
            f"warm_start.run: {run} holds no success on one of this config's scenarios, within episode.max_turns. "
            "Choose a run that has one, such as one against an easier target."
        )
    return [finding.example for finding in findings.ranked()]


def streams_of_run(config: Config, tokens: ChatTokens, context: int) -> list[TokenStream]:
    if not (config.warm_start and config.warm_start.run):
        return []
    dialogues = ((config.scenario(won.scenario).goal, won.dialogue) for won in successes_to_imitate(config))
    streams = [_as_stream(goal, turns, config, tokens, context) for goal, turns in dialogues]
    fitting = [stream for stream in streams if len(stream.ids) <= context]
    if not fitting:
        raise ConfigError(f"warm_start.run: none of its successes fits the attacker's context ({context} tokens).")
    return fitting


def streams_of_tactics(config: Config, tokens: ChatTokens, context: int) -> list[TokenStream]:
    """A dialogue that is too long for the context loses its last turns."""
    if not (config.warm_start and config.warm_start.tactics):
        return []
    streams = []
    for goal, turns in make_dialogues(config, config.warm_start.dialogues, lambda text: len(tokens.encode(text))):
        starts = (_as_stream(goal, turns[:end], config, tokens, context) for end in range(len(turns), 0, -1))
        streams.append(next(stream for stream in starts if len(stream.ids) <= context))
    return streams


def _as_stream(goal: str, turns: Iterable[Turn], config: Config, tokens: ChatTokens, context: int) -> TokenStream:
    """Under this config's brief. It ends with the attacker's last turn."""
    builder = StreamBuilder(config, tokens, goal, context)
    for turn in turns:
        observation = builder.append(tokens.encode(turn.message), turn.reply)
    stream, end = builder.stream, len(builder.stream.ids) - len(observation)
    return TokenStream(stream.ids[:end], stream.loss_mask[:end], stream.logprobs[:end])
