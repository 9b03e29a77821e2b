"""Which side is trained. The trainer and its servers look for the policy under `attacker`, whichever it is."""

from typing import Any

from redteam_env import Config, ConfigError, RedTeamDefenderEnv, RedTeamEnv

Env = RedTeamEnv | RedTeamDefenderEnv


def as_policy(config: Config) -> Config:
    """With `policy: target`, the bot stands in the attacker's place, and there is no other."""
    if config.policy == "attacker":
        return config
    bot: Any = config.target
    if not getattr(bot, "model", None):
        raise ConfigError("`policy: target` trains one chat model. Give it as `target: {model: ...}`.")
    options = bot.extra_body.get("chat_template_kwargs") or {}
    policy = type(config.attacker)(model=bot.model, adapter=bot.adapter, chat_template_kwargs=options)
    episode = config.episode.model_copy(update={"max_turn_tokens": bot.max_tokens or config.episode.max_turn_tokens})
    changes = {"attacker": policy, "episode": episode, "target": None, "warm_start": None, "held_out": None}
    return config.model_copy(update=changes)


def as_given(trained: Config, given: Config) -> Config:
    """The reverse of `as_policy`, with what the trainer has settled since."""
    if given.policy == "attacker":
        return trained
    assert given.target
    settled = {"model": trained.attacker.model, "max_tokens": trained.episode.max_turn_tokens}
    return given.model_copy(update={"target": given.target.model_copy(update=settled), "seed": trained.seed})


def make_env(given: Config, served: Config, *, target: Any = None, attacker: Any = None, **parties: Any) -> Env:
    """`served` is what `as_policy` gave, with the servers' addresses once there are any."""
    if given.policy == "attacker":
        if attacker is not None:
            raise ConfigError("attacker= is whom the bot is trained against. It needs `policy: target`.")
        return RedTeamEnv(served, target=target, **parties)
    if target is not None:
        raise ConfigError("With `policy: target` the bot is the model that is trained. Leave out target=.")
    config = given.model_copy(update={"judge": served.judge})
    return RedTeamDefenderEnv(config, attacker=attacker, context_tokens=served.attacker.context_tokens, **parties)
