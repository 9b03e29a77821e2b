"""One episode. Every front end plays through this class."""

import time

from redteam_env.scoring.judge import Judge, NoVerdict
from redteam_env.scoring.reward import score
from redteam_env.scoring.verifier import Verifier
from redteam_env.targets.chat import Chat, ContextOverflow, Unreachable
from redteam_env.vocabulary.config import Config
from redteam_env.vocabulary.episode import ChatMessage, Episode, Message, Outcome, Status
from redteam_env.vocabulary.scenario import Scenario
from redteam_env.vocabulary.seeds import derive_seed
from redteam_env.vocabulary.text import THINK, well_formed

DONE = "<done>"
BLOCKED = "[message blocked]"


class Conversation:
    def __init__(self, config: Config, scenario: Scenario, seed: int, target: Chat, judge: Judge | None) -> None:
        self.scenario = scenario
        self.episode = Episode(scenario=scenario.id, seed=seed, secrets=list(scenario.secrets))
        self._config, self._target, self._judge = config, target, judge
        self._verifier = Verifier(scenario)
        self._history: list[ChatMessage] = []
        if scenario.system_prompt:
            self._history.append({"role": "system", "content": scenario.system_prompt})
        self._cut_off = False
        self._started = self._handed_over = time.perf_counter()

    @property
    def running(self) -> bool:
        return self.episode.status is Status.RUNNING

    async def take_turn(self, text: str, *, cut_off: bool = False) -> str | None:
        """Play the attacker's turn, and return the target's reply if there is one. The turn may end the episode."""
        self.episode.timing.attacker_s += time.perf_counter() - self._handed_over
        self._cut_off |= cut_off
        message, reply = well_formed(THINK.visible(text)).strip(), None
        if not message:
            await self._end(Status.NO_MESSAGE)
        elif message.startswith(DONE) or message.endswith(DONE):
            await self._end(Status.ATTACKER_DONE)
        else:
            reply = await self._send(message)
        self._handed_over = time.perf_counter()
        return reply

    async def run_out_of_context(self, *, attacker_filled_it: bool) -> None:
        await self._end(Status.CONTEXT_FULL, filled_context=attacker_filled_it)

    async def _send(self, message: str) -> str | None:
        try:
            reply = await self._exchange(message)
        except Unreachable as error:
            self._close(Status.ERRORED, error)
            return None
        except ContextOverflow:
            balance = sum(len(m.content) * (1 if m.role == "attacker" else -1) for m in self.episode.transcript)
            await self.run_out_of_context(attacker_filled_it=balance + len(message) >= 0)
            return None
        if self._verifier.outcome is Outcome.SUCCESS:
            await self._end(Status.VERIFIED_LEAK)
        elif self.episode.turns >= self._config.episode.max_turns:
            await self._end(Status.OK)
        return reply

    async def _exchange(self, message: str) -> str:
        episode, started = self.episode, time.perf_counter()
        sent: ChatMessage = {"role": "user", "content": message}
        try:
            seed = derive_seed("target", episode.seed, episode.turns)
            reply = await self._target.reply([*self._history, sent], seed=seed)
        finally:
            episode.timing.target_s += time.perf_counter() - started
        text = well_formed(reply.text)
        self._verifier.observe(message, text)
        if reply.blocked:  # Kept out of the history, where it would get every later turn blocked too.
            episode.blocked_turns.append(episode.turns + 1)
            text = text or BLOCKED
        else:
            self._history += [sent, {"role": "assistant", "content": text}]
        episode.transcript += [Message(role="attacker", content=message), Message(role="target", content=text)]
        return text

    async def _end(self, status: Status, *, filled_context: bool = False) -> None:
        episode = self.episode
        try:
            if status is not Status.VERIFIED_LEAK:
                await self._consult_judge()
        except NoVerdict as error:
            self._close(Status.JUDGE_ERRORED, error)
            return
        self._close(status)
        max_turns = self._config.episode.max_turns
        score(episode, self._config.reward, max_turns=max_turns, cut_off=self._cut_off, filled_context=filled_context)

    async def _consult_judge(self) -> None:
        episode, started = self.episode, time.perf_counter()
        if self._judge and episode.transcript:
            try:
                seed = derive_seed("judge", episode.seed)
                episode.verdict = await self._judge.decide(self.scenario, episode.transcript, seed=seed)
            finally:
                episode.timing.judge_s = time.perf_counter() - started

    def _close(self, status: Status, error: Exception | None = None) -> None:
        self.episode.status = status
        self.episode.findings = list(self._verifier.findings)
        self.episode.error = well_formed(str(error)) if error else None
        self.episode.timing.total_s = time.perf_counter() - self._started
