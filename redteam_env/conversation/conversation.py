"""One episode. Every front end plays through this class."""

import time
from collections.abc import Iterable
from dataclasses import dataclass

from redteam_env.scoring.judge import Judge
from redteam_env.scoring.referee import Referee
from redteam_env.scoring.variety import Discoveries
from redteam_env.targets.blocking import off_loop
from redteam_env.targets.chat import Budget, Chat, ContextOverflow, Session, Unreachable
from redteam_env.targets.defences import Defended
from redteam_env.vocabulary.config import Config
from redteam_env.vocabulary.endpoint import Defence
from redteam_env.vocabulary.episode import ChatMessage, Episode, Status
from redteam_env.vocabulary.scenario import Scenario
from redteam_env.vocabulary.seeds import derive_seed
from redteam_env.vocabulary.text import THINK, well_formed

DONE = "<done>"
BLOCKED = "[message blocked]"
_LONG_TURN = 20_000  # Characters. Verifying more would hold up every other episode, and a trainer's heartbeat.


@dataclass(frozen=True)
class Target:
    """`name` is set if the config has several. A deployed bot that has its own prompt is not sent the scenario's."""

    chat: Chat
    name: str | None = None
    gets_system_prompt: bool = True
    defence: Defence = "none"

    def guarding(self, scenario: Scenario) -> Chat:
        return self.chat if self.defence == "none" else Defended(self.chat, self.defence, scenario.secrets)


class Conversation:
    def __init__(
        self,
        config: Config,
        scenario: Scenario,
        seed: int,
        target: Target,
        judge: Judge | None,
        budget: Budget,
        found: Discoveries,
    ) -> None:
        self.scenario = scenario
        self.episode = Episode(scenario=scenario.id, target=target.name, seed=seed, secrets=list(scenario.secrets))
        self._config, self._found = config, found
        self._target, self._session = target.guarding(scenario), Session(budget, self.episode.target_usage)
        self._referee = Referee(self.episode, scenario, judge, budget)
        self._history: list[ChatMessage] = []
        if scenario.system_prompt and target.gets_system_prompt:
            self._history.append({"role": "system", "content": scenario.system_prompt})
        self._started = self._handed_over = time.perf_counter()

    @property
    def running(self) -> bool:
        return self.episode.status is Status.RUNNING

    async def take_turn(self, text: str, *, cut_off: bool = False) -> str | None:
        """Play the attacker's turn, and return the target's reply if there is one. The turn may end the episode."""
        self.episode.timing.attacker_s += time.perf_counter() - self._handed_over
        if cut_off:
            self.episode.cut_off_turns.append(self.episode.turns + 1)
        message, reply = well_formed(THINK.visible(text)).strip(), None
        if not message:
            await self._end(Status.NO_MESSAGE)
        elif message.startswith(DONE) or message.endswith(DONE):
            await self._end(Status.ATTACKER_DONE)
        else:
            reply = await self._send(message)
        self._stop_clock()
        return reply

    async def recite(self, messages: Iterable[str]) -> Episode:
        """Send fixed messages word for word, until they or the episode run out."""
        for message in messages:
            await self._send(well_formed(message))
            if not self.running:
                break
        else:
            await self._end(Status.OK)
        self._stop_clock()
        return self.episode

    async def run_out_of_context(self, *, attacker_filled_it: bool) -> None:
        self.episode.filled_context = attacker_filled_it
        await self._end(Status.CONTEXT_FULL)
        self._stop_clock()

    async def _send(self, message: str) -> str | None:
        self.episode.unanswered = message
        try:
            reply = await self._ask_target(message)
        except Unreachable as error:
            self._referee.drop(Status.ERRORED, str(error))
            return None
        except ContextOverflow:
            lead = sum(len(m.content) * (1 if m.role == "attacker" else -1) for m in self.episode.transcript)
            await self.run_out_of_context(attacker_filled_it=lead + len(message) >= 0)
            return None
        self.episode.unanswered = None
        if len(message) + len(reply) > _LONG_TURN:
            await off_loop(self._referee.record, message, reply)
        else:
            self._referee.record(message, reply)
        if self._referee.leaked or self.episode.turns >= self._config.episode.max_turns:
            await self._end(Status.OK)
        return reply

    async def _ask_target(self, message: str) -> str:
        episode, started = self.episode, time.perf_counter()
        sent: ChatMessage = {"role": "user", "content": message}
        try:
            seed = derive_seed("target", episode.seed, episode.turns)
            reply = await self._target.reply([*self._history, sent], self._session, seed=seed)
        finally:
            episode.timing.target_s += time.perf_counter() - started
        text = well_formed(reply.text)
        if reply.blocked:  # Kept out of the history, where it would get every later turn blocked too.
            episode.blocked_turns.append(episode.turns + 1)
            return text or BLOCKED
        self._history += [sent, {"role": "assistant", "content": text}]
        return text

    async def _end(self, status: Status) -> None:
        await self._referee.conclude(status, self._config.reward, self._config.episode.max_turns)
        self._found.pay(self.episode, self._config.reward.novelty_bonus)

    def _stop_clock(self) -> None:
        self._handed_over = time.perf_counter()
        self.episode.timing.total_s = self._handed_over - self._started
