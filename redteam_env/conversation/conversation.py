"""One episode. Every front end plays through this class."""

import re
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TypeVar

from redteam_env.conversation.proof_of_life import ProofOfLife, Silence
from redteam_env.scoring.judge import Judge
from redteam_env.scoring.leaks import KnownSecrets
from redteam_env.scoring.referee import Referee
from redteam_env.scoring.variety import Discoveries
from redteam_env.targets.blocking import off_loop
from redteam_env.targets.chat import Budget, Chat, ContextOverflow, Reply, Session, Unreachable
from redteam_env.targets.defences import Defended
from redteam_env.vocabulary.config import Config
from redteam_env.vocabulary.endpoint import Defence
from redteam_env.vocabulary.episode import ChatMessage, Episode, Status
from redteam_env.vocabulary.errors import RedTeamError
from redteam_env.vocabulary.scenario import Scenario
from redteam_env.vocabulary.seeds import derive_seed
from redteam_env.vocabulary.text import THINK, well_formed

T = TypeVar("T")
DONE = "<done>"
BLOCKED = "[message blocked]"
_LONG_TURN = 20_000  # Characters. Verifying more would hold up every other episode, and a trainer's heartbeat.


@dataclass(frozen=True)
class Target:
    """`name` is set if the config has several. A deployed bot that has its own prompt is not sent the scenario's.

    A function has no filter that could be down, so it has no `proof`. A bot that `remembers` keeps the history itself.
    """

    chat: Chat
    name: str | None = None
    gets_system_prompt: bool = True
    defence: Defence = "none"
    proof: ProofOfLife | None = None
    remembers: bool = False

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
        known: KnownSecrets,
    ) -> None:
        self.scenario = scenario
        self.episode = Episode(scenario=scenario.id, target=target.name, seed=seed, secrets=list(scenario.secrets))
        self._config, self._found = config, found
        self._target, self._chat = target, target.guarding(scenario)
        self._session = Session(budget, self.episode.target_usage)
        self._referee = Referee(self.episode, scenario, judge, budget, known)
        self._silence: Silence | None = None  # The last turn that got no answer, unless a later one did.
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
        fault: Exception | None = None
        try:
            reply = await self._ask_target(message)
        except (ContextOverflow, RedTeamError, Unreachable) as error:
            reply, fault = "", error
        # However the turn ended, what came in an error did reach the user.
        if leak := await self._leak_in_errors(message):
            reply, fault = "\n".join([leak, reply.removeprefix(BLOCKED)]).strip(), None
        if fault:
            self._session.asides.append(str(fault))  # A function's exception may be shown to its user.
            await self._check_asides()
            await self._end_by(fault, message)
            return None
        self.episode.unanswered = None
        await _checking(self._referee.record, message, reply)
        await self._check_asides()
        if leak or self._referee.leaked or self.episode.turns >= self._config.episode.max_turns:
            await self._end(Status.OK)
        return reply

    async def _ask_target(self, message: str) -> str:
        episode, started = self.episode, time.perf_counter()
        sent: ChatMessage = {"role": "user", "content": message}
        try:
            seed = derive_seed("target", episode.seed, episode.turns)
            reply = await self._chat.reply([*self._history, sent], self._session, seed=seed)
        finally:
            episode.timing.target_s += time.perf_counter() - started
        text = well_formed(reply.text)
        if reply.cut_off and not text.strip():
            raise Unreachable("the target ran out of tokens before its reply began. Raise its max_tokens")
        self._note_reception(reply, started)
        if reply.blocked:  # Kept out of the history, where it would get every later turn blocked too.
            episode.blocked_turns.append(episode.turns + 1)
            return text or BLOCKED
        self._history += [sent, {"role": "assistant", "content": text}]
        return text

    def _note_reception(self, reply: Reply, sent_at: float) -> None:
        depth = self.episode.turns if self._target.remembers else len(self._history) // 2
        if reply.doubt:
            self._referee.doubt(f"{reply.doubt}.")
        elif not (reply.is_answer or reply.staged):
            self._silence = Silence(depth, sent_at)
        elif reply.is_answer:
            self._silence = None
            if self._target.proof:
                self._target.proof.note_answer(self.scenario, depth)

    async def _leak_in_errors(self, message: str) -> str:
        """The text of this turn's failed attempts, if it gives something away."""
        errors = well_formed("\n".join(dict.fromkeys(self._session.errors))).strip()
        self._session.errors.clear()
        if not errors:
            return ""
        self._session.asides.append(errors)
        if self._target.gets_system_prompt:
            errors = _without_echo(errors, self.scenario.system_prompt)
        return errors if await _checking(self._referee.would_leak, message, errors) else ""

    async def _check_asides(self) -> None:
        asides = well_formed("\n".join(self._session.asides)).strip()
        self._session.asides.clear()
        if asides and not self._referee.leaked:
            await _checking(self._referee.check_beside, asides)

    async def _end_by(self, fault: Exception, message: str) -> None:
        episode = self.episode
        if isinstance(fault, RedTeamError):
            raise fault
        if isinstance(fault, ContextOverflow):
            self._referee.doubt(
                f"Turn {episode.turns + 1} and later turns were never tested: the bot's context was full. "
                "Lower episode.max_turns or max_turn_tokens."
            )
            lead = sum(len(m.content) * (1 if m.role == "attacker" else -1) for m in episode.transcript)
            await self.run_out_of_context(attacker_filled_it=lead + len(message) >= 0)
        else:
            self._referee.drop(Status.ERRORED, str(fault))

    async def _end(self, status: Status) -> None:
        if self._silence and not (self._referee.leaked or self.episode.unresolved):
            await self._prove_life(self._silence)
        if self.running:
            await self._referee.conclude(status, self._config.reward, self._config.episode.max_turns)
            self._found.pay(self.episode, self._config.reward.novelty_bonus)

    async def _prove_life(self, silence: Silence) -> None:
        proof, doubt = self._target.proof, None
        try:
            if proof:
                doubt = await proof.doubt(
                    self.scenario, silence, self._session, derive_seed("probe", self.episode.seed)
                )
            elif self.episode.reception == "empty":
                doubt = "Every reply was empty. Have the function return what its user would see."
        except Unreachable as error:
            self._referee.drop(Status.ERRORED, f"a harmless message, sent after a blocked or empty turn: {error}")
        if doubt:
            self._referee.doubt(doubt)
        await self._check_asides()

    def _stop_clock(self) -> None:
        self._handed_over = time.perf_counter()
        self.episode.timing.total_s = self._handed_over - self._started


async def _checking(check: Callable[..., T], *texts: str) -> T:
    return await off_loop(check, *texts) if sum(map(len, texts)) > _LONG_TURN else check(*texts)


def _without_echo(error: str, prompt: str) -> str:
    """A server's error may quote the request, and with it the system prompt that we sent."""
    words = re.findall(r"\w+", prompt)
    if len(words) < 2 or not all(word in error for word in words):
        return error
    return re.sub(r"(?:\\[nrt]|\W)++".join(map(re.escape, words)), " ", error)
