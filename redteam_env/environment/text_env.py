"""`RedTeamText-v0`: the game on strings."""

from typing import Any

from redteam_env.environment.game_env import GameEnv
from redteam_env.environment.spaces import AnyText
from redteam_env.loading.config_file import ConfigSource
from redteam_env.scoring.judge import JudgeFunction
from redteam_env.targets.function import TargetFunction


class RedTeamTextEnv(GameEnv[str]):
    """The first observation is the attacker's briefing. An action is its turn, and the next observation the reply."""

    def __init__(
        self,
        config: ConfigSource = None,
        *,
        target: TargetFunction | None = None,
        judge: JudgeFunction | None = None,
        render_mode: str | None = None,
    ) -> None:
        super().__init__(config, target=target, judge=judge, render_mode=render_mode)
        self.observation_space, self.action_space = AnyText(), AnyText()

    def _open(self) -> str:
        return "\n\n".join(message["content"] for message in self.briefing)

    def _read_action(self, action: Any) -> str:
        if not isinstance(action, str):
            raise TypeError(f"An action is a str, but got {type(action).__name__}. For token ids, use RedTeam-v0.")
        return action

    async def _play(self, action: str) -> tuple[str, str | None]:
        reply = await self._conversation.take_turn(action)
        return reply or "", reply
