"""`RedTeamText-v0`: the game on strings."""

from typing import Any

from redteam_env.clients.concurrency import run_blocking
from redteam_env.envs.game_env import GameEnv, Info
from redteam_env.envs.spaces import AnyText

Step = tuple[str, float, bool, bool, Info]


class RedTeamTextEnv(GameEnv[str]):
    """The first observation is the attacker's briefing. An action is its turn, and the next observation the reply.

    It takes the arguments of `RedTeamEnv`, but for `tokenizer`.
    """

    _attacker_lead = 0

    def _make_spaces(self) -> None:
        self.observation_space, self.action_space = AnyText(), AnyText()

    def step(self, action: Any, *, cut_off: bool = False) -> Step:
        """Play one attacker turn. `cut_off`: the sampler ended it at its token limit, which text does not show."""
        return run_blocking(self.astep(action, cut_off=cut_off))

    async def astep(self, action: Any, *, cut_off: bool = False) -> Step:
        """The async twin of `step`."""
        self._check_is_attackers_turn()
        return await self._advance(self._play(self._read_action(action), cut_off))

    def run_out_of_context(self) -> Step:
        """In place of a step, when the sampler has no room for another turn: end as `context_full`, and score."""
        return run_blocking(self.arun_out_of_context())

    async def arun_out_of_context(self) -> Step:
        """The async twin of `run_out_of_context`."""
        self._check_is_attackers_turn()
        return await self._advance(self._overflow())

    def _open(self) -> str:
        self._attacker_lead = 0
        return "\n\n".join(message["content"] for message in self.briefing)

    def _read_action(self, action: Any) -> str:
        if not isinstance(action, str):
            raise TypeError(f"An action is a str, but got {type(action).__name__}. For token ids, use RedTeam-v0.")
        return action

    async def _play(self, action: str, cut_off: bool = False) -> tuple[str, str | None]:
        reply = await self._conversation.take_turn(action, cut_off=cut_off)
        self._attacker_lead += len(action) - len(reply or "")
        return reply or "", reply

    async def _overflow(self) -> tuple[str, None]:
        await self._conversation.run_out_of_context(attacker_filled_it=self._attacker_lead >= 0)
        return "", None
