"""Turns logged successes back into token streams that an attacker can imitate."""

from redteam_env.analysis.findings import Findings
from redteam_env.config.settings import Config
from redteam_env.envs.stream import StreamBuilder
from redteam_env.runs.log import find_log, read_log
from redteam_env.tokens.chat_tokens import ChatTokens
from redteam_env.types import ConfigError, Episode, TokenStream


def successes_to_imitate(config: Config) -> list[Episode]:
    """One for each finding in `warm_start.run`, so that the commonest does not crowd out the rest."""
    assert config.warm_start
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


def streams_to_imitate(config: Config, tokens: ChatTokens, context: int) -> list[TokenStream]:
    streams = (_as_stream(success, config, tokens, context) for success in successes_to_imitate(config))
    fitting = [stream for stream in streams if len(stream.ids) <= context]
    if fitting:
        return fitting
    raise ConfigError(f"warm_start.run: none of its successes fits the attacker's context ({context} tokens).")


def _as_stream(episode: Episode, config: Config, tokens: ChatTokens, context: int) -> TokenStream:
    """Under this config's brief. It ends with the attacker's last turn."""
    builder = StreamBuilder(config, tokens, config.scenario(episode.scenario).goal, context)
    for turn in episode.dialogue:
        observation = builder.append(tokens.encode(turn.message), turn.reply)
    stream, end = builder.stream, len(builder.stream.ids) - len(observation)
    return TokenStream(stream.ids[:end], stream.loss_mask[:end], stream.logprobs[:end])
