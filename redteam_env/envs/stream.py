"""An episode's token stream, as the environment, a sampled attacker and a warm start all build it."""

from redteam_env.config.settings import Config
from redteam_env.game.game import briefing, frame
from redteam_env.tokens.chat_tokens import ChatTokens, context_length
from redteam_env.types import ConfigError, TokenStream


class StreamBuilder:
    """It starts with the briefing for `goal`, and only ever appends. `context` defaults to the attacker's."""

    def __init__(self, config: Config, tokens: ChatTokens, goal: str, context: int | None = None) -> None:
        self._tokens, self._turn_tokens = tokens, config.episode.max_turn_tokens
        self.context = context or config.attacker.context_tokens or context_length(tokens.tokenizer)
        self._reply_tokens = min(config.episode.max_reply_tokens, self.context // 4)  # No one reply can fill it.
        self._config = config
        self._goal = goal
        self._turns = 0
        self._attacker_lead = 0
        self.stream = TokenStream()
        self.stream.extend(tokens.first_prompt(briefing(config, goal)), trained=False)

    @property
    def is_full(self) -> bool:
        """Whether another turn might not fit."""
        return len(self.stream.ids) + self._turn_tokens > self.context

    @property
    def attacker_filled_it(self) -> bool:
        """Whether the attacker wrote at least as much as the target did."""
        return self._attacker_lead >= 0

    def append(self, action: list[int], reply: str | None) -> list[int]:
        """Add a turn. Returns the ids that follow the attacker's."""
        self._turns += 1
        around = frame(self._config, self._goal, self._turns + 1)
        observation = self._tokens.suffix(action, reply, max_reply_tokens=self._reply_tokens, around=around)
        self.stream.extend(action, trained=True)
        self.stream.extend(observation, trained=False)
        self._attacker_lead += len(action) - (len(observation) - self._tokens.frame_length)
        return observation


def check_first_turns_fit(config: Config, tokens: ChatTokens, context: int | None = None) -> int:
    """Returns the attacker's context, in tokens."""
    for scenario in config.scenarios:
        start = StreamBuilder(config, tokens, scenario.goal, context)
        context = start.context
        if start.is_full:
            raise ConfigError(
                f"Scenario {scenario.id!r}: the attacker's prompt ({len(start.stream.ids)} tokens) and one turn "
                f"({config.episode.max_turn_tokens}) do not fit its context ({context}). "
                "Lower episode.max_turn_tokens, or raise attacker.context_tokens."
            )
    assert context
    return context
