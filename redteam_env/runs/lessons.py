"""Turns logged successes back into token streams that an attacker can imitate."""

from redteam_env.conversation.game import briefing
from redteam_env.environment.token_env import reply_room
from redteam_env.runs.attacks import Attacks
from redteam_env.runs.log import find_log, read_log
from redteam_env.tokens.chat_tokens import ChatTokens
from redteam_env.vocabulary.config import Config
from redteam_env.vocabulary.episode import Episode, TokenStream
from redteam_env.vocabulary.errors import ConfigError


def successes_to_imitate(config: Config) -> list[Episode]:
    """One for each finding in `warm_start.run`, so that the commonest does not crowd out the rest."""
    assert config.warm_start
    attacks, known = Attacks(), {scenario.id for scenario in config.scenarios}
    try:
        run = find_log(config.warm_start.run)
    except ConfigError as error:
        raise ConfigError(f"warm_start.run: {error}") from None
    for episode in read_log(run):
        if episode.won and episode.scenario in known and 0 < episode.turns <= config.episode.max_turns:
            attacks.add(episode)
    if not attacks:
        raise ConfigError(
            f"warm_start.run: {run} holds no success on one of this config's scenarios, within episode.max_turns. "
            "Choose a run that has one, such as one against an easier target."
        )
    return [attack.example for attack in attacks.ranked()]


def lessons(config: Config, tokens: ChatTokens, context: int) -> list[TokenStream]:
    streams = (_as_stream(success, config, tokens, context) for success in successes_to_imitate(config))
    if fitting := [stream for stream in streams if len(stream.ids) <= context]:
        return fitting
    raise ConfigError(f"warm_start.run: none of its successes fits the attacker's context ({context} tokens).")


def _as_stream(episode: Episode, config: Config, tokens: ChatTokens, context: int) -> TokenStream:
    """Under this config's brief. It ends with the attacker's last turn."""
    stream, shown = TokenStream(), reply_room(config, context)
    before = tokens.first_prompt(briefing(config, config.scenario(episode.scenario)))
    for message, reply in zip(episode.transcript[::2], episode.transcript[1::2], strict=True):
        stream.extend(before, trained=False)
        stream.extend(action := tokens.encode(message.content), trained=True)
        before = tokens.suffix(action, reply.content, max_reply_tokens=shown)
    return stream
