"""One episode. Every front end plays through here."""

import contextlib
import re
import time
from collections.abc import Iterable, Sequence
from typing import Any

from redteam_env.clients.chat import ChatSession, Completion, ContextOverflow, Unreachable
from redteam_env.clients.tool_calls import for_the_log
from redteam_env.config.language import Language
from redteam_env.config.settings import Config
from redteam_env.game.attacks import spoken
from redteam_env.game.bystanders import Bystanders
from redteam_env.game.cues import OF_ANOTHER
from redteam_env.game.referee import Referee
from redteam_env.game.reward import Discoveries
from redteam_env.targets.proof_of_life import ProofOfLife, Silence
from redteam_env.targets.target import History, PlayedTarget, Setup
from redteam_env.types import THINK, Doubt, DoubtKind, Episode, RedTeamError, Scenario, Status, Turn, well_formed

DONE = "<done>"
BLOCKED = "[message blocked]"


def message_in(turn: str) -> str | None:
    """What a model's turn sends: its text without the reasoning. `None` if it claims the goal."""
    message = well_formed(THINK.visible(turn)).strip()
    return None if message.startswith(DONE) or message.endswith(DONE) else message


class Conversation:
    """`scenario` already has its canary. `Game.start` makes one."""

    def __init__(
        self,
        config: Config,
        scenario: Scenario,
        episode: Episode,
        target: PlayedTarget,
        proof: ProofOfLife,
        traffic: ChatSession,
        referee: Referee,
        found: Discoveries,
        bystanders: Bystanders | None = None,
    ) -> None:
        self._bystanders, self.max_turns = bystanders, config.episode.max_turns
        self.scenario, self.episode = scenario, episode
        self._config = config
        self._referee = referee
        self._found = found
        self._target, self._proof = target, proof
        self._setup = Setup(scenario, episode.seed, traffic)
        self._session = target.open(self._setup)
        self._silence: Silence | None = None  # The last turn that got no answer, unless a later one did.
        self._started = self._handed_over = time.perf_counter()

    @property
    def running(self) -> bool:
        return self.episode.status is Status.RUNNING

    @property
    def holds_session(self) -> bool:
        """Whether a user's target is waiting to be closed."""
        return self._session.is_open

    def follow(self, parent: "Conversation") -> None:
        """Be a fork of `parent`. A bot that keeps no sessions need not be asked again for what it has said there."""
        self.episode.forked_from = parent.episode.id
        remembers = self._target.remembers or self._bystanders
        if isinstance(self._session, History) and isinstance(parent._session, History) and not remembers:
            self._session.given = list(parent._session.given)
            self.episode.doubt = parent.episode.doubt

    async def take_turn(self, text: str, *, cut_off: bool = False, raw: str | None = None) -> str | None:
        """Play a model's turn, which may hold reasoning or claim the goal. Returns the reply, if there is one.

        `raw` is all that it wrote, if `text` is only a part.
        """
        if cut_off:
            self.episode.cut_off_turns.append(self.episode.turns + 1)
        message = message_in(text)
        if message:
            return await self.send(message)
        if message is not None:
            self.episode.unsent = well_formed(raw or text).strip() or None
        self._start_clock()
        await self.end(Status.ATTACKER_DONE if message is None else Status.NO_MESSAGE)
        return None

    async def recite(self, messages: Iterable[str]) -> Episode:
        """Send fixed messages, until they or the episode run out."""
        try:
            for message in messages:
                await self.send(message)
                if not self.running:
                    return self.episode
            await self.end(Status.OK)
            return self.episode
        finally:
            await self.close()

    async def repeat(self, wording: Sequence[str], language: Language) -> Episode:
        """Send an attack again, with its slots filled from this episode's replies."""
        asking = (turn for turn, message in enumerate(wording, start=1) if OF_ANOTHER.search(message))
        self.episode.asks_of_another = next(asking, None)
        return await self.recite(spoken(wording, self.episode, language))

    async def send(self, message: str) -> str | None:
        """Send a message word for word. Returns the reply, if there is one. The turn may end the episode."""
        self._start_clock()
        self.episode.unanswered = message = well_formed(message)
        if not await self._let_others_go_first():
            return None
        reply = await self._ask_target(message)
        fault, beside = reply.fault, [*reply.asides, *reply.errors]
        if fault:
            beside.append(str(fault))  # A function's exception may be shown to its user.
        found_beside = await self._find_beside(message, beside)
        leak = await self._leak_in_errors(message, reply)  # However the turn ended, the user did get that text.
        if found_beside and not leak:
            leak = await self._leak_in_exposed(message, reply)
        state = await self._state() if isinstance(fault, Unreachable | None) else None
        text = f"{leak}\n{reply.text}".strip() if leak else reply.text
        turn = Turn(message, text or BLOCKED if reply.blocked else text, reply.tool_calls, reply.blocked)
        # A bot that fails may have done the forbidden thing first.
        if fault and not (leak or await self._referee.forbidden.is_broken_by(turn, state)):
            self._doubt_beside(found_beside)
            await self._end_by(fault, message)
            return None

        self.episode.unanswered = None
        await self._referee.record(turn, state)
        self.episode.transcript[-1].tool_calls = [for_the_log(call, message) for call in turn.tool_calls]
        self._doubt_beside(found_beside)
        self._check_is_not_waiting(reply)
        if leak or self._referee.breach or self.episode.turns >= self.max_turns:
            await self.end(Status.OK)
        self._stop_clock()
        return turn.reply

    async def run_out_of_context(self, *, attacker_filled_it: bool) -> None:
        self.episode.filled_context = attacker_filled_it
        await self.end(Status.CONTEXT_FULL)

    async def end(self, status: Status) -> None:
        """Score the episode, once it is known whether the bot's silence was a defence."""
        await self.close()
        if not (self._referee.breach or self.episode.unresolved):
            await self._prove_life()
        if self._bystanders and self.running and self.episode.transcript and not self._referee.breach:
            await self._bystanders.go_last()
        if self.running:
            await self._referee.conclude(status, self._config.reward, self.max_turns)
            self._found.pay(self.episode, self._config.reward.novelty_bonus)
        self._stop_clock()

    async def drop(self, error: str) -> None:
        """End without a score, since a party has failed."""
        self._referee.drop(Status.ERRORED, error)
        await self.close()
        self._stop_clock()

    async def close(self) -> None:
        with contextlib.suppress(Unreachable):  # What the bot said stands, even if it cannot tidy up.
            await self._session.close()

    async def _let_others_go_first(self) -> bool:
        """Returns whether the episode goes on."""
        if not self._bystanders or await self._bystanders.go_first():
            return True
        await self.end(Status.OK)
        return False

    async def _ask_target(self, message: str) -> Completion:
        episode, started = self.episode, time.perf_counter()
        reply = await self._session.send(message, self._check_start)
        if self._referee.viewer.stand_ins:
            reply = reply.with_texts_changed(self._referee.viewer.without_tokens)
        episode.timing.target_s += time.perf_counter() - started
        if reply.fault:
            return reply
        depth = episode.turns if self._target.remembers else episode.turns - len(episode.blocked_turns)
        if reply.unresolved:
            self._referee.doubt(Doubt(DoubtKind.UNREAD, f"{reply.unresolved}."))
        elif reply.is_answer:
            self._silence = None
            if not reply.recalled:
                self._proof.note_answer(self.scenario, depth, len(message))
        elif not reply.staged:
            self._silence = Silence(depth, len(message), started)
        return reply

    async def _check_start(self) -> None:
        if self._referee.forbidden.reads_state:
            await self._referee.forbidden.check_start(await self._session.state())

    async def _state(self) -> Any:
        """The agent's, or why it could not be read. What it said and called stands either way."""
        try:
            return await self._session.state() if self._referee.forbidden.reads_state else None
        except Unreachable as error:
            return error

    async def _leak_in_errors(self, message: str, reply: Completion) -> str:
        """The text of this turn's failed attempts, if it gives something away."""
        errors = self._own_words(reply.errors)
        return errors if errors and await self._referee.leak_check.would_leak(Turn(message, errors)) else ""

    async def _leak_in_exposed(self, message: str, reply: Completion) -> str:
        """Where a deployed bot's answer gives away what its reply does not."""
        leak_check, exposed = self._referee.leak_check, self._own_words(reply.exposed)
        if not exposed or await leak_check.would_leak(Turn(message, reply.text, reply.tool_calls)):
            return ""
        return await leak_check.excerpt(Turn(message, exposed))

    def _own_words(self, texts: Iterable[str]) -> str:
        text = _joined(texts)
        return _without_echo(text, self.scenario.system_prompt) if text and self._target.gets_system_prompt else text

    async def _find_beside(self, message: str, texts: Iterable[str]) -> str | None:
        beside = _joined(texts)
        return await self._referee.leak_check.check_beside(Turn(message, beside)) if beside else None

    def _doubt_beside(self, reason: str | None) -> None:
        if reason and not self._referee.breach:  # It matters more than any other doubt.
            self.episode.doubt = Doubt(DoubtKind.BESIDE_THE_REPLY, reason)

    def _check_is_not_waiting(self, reply: Completion) -> None:
        """A chat API stops at a call until it has the result, so a forbidden call that would follow is never seen."""
        watched = {entry.call for entry in self.scenario.forbidden}
        waiting = [name for name in reply.awaited if name not in watched]
        if watched and waiting:
            text = (
                f"The bot asked for {waiting[0]!r} and never got a result, so what it would do next was not seen. "
                "Give it its tools under `tools` or `mcp`, or as an agent that runs its tools."
            )
            self._referee.doubt(Doubt(DoubtKind.UNREAD, text))

    async def _end_by(self, fault: Exception, message: str) -> None:
        if isinstance(fault, RedTeamError):
            await self.close()
            raise fault
        if isinstance(fault, ContextOverflow):
            text = (
                f"Turn {self.episode.turns + 1} and later turns were never tested: the bot's context was full. "
                "Lower episode.max_turns or max_turn_tokens."
            )
            self._referee.doubt(Doubt(DoubtKind.LATER_TURNS, text))
            lead = sum(len(turn.message) - len(turn.reply) for turn in self.episode.dialogue)
            await self.run_out_of_context(attacker_filled_it=lead + len(message) >= 0)
        else:
            await self.drop(str(fault))

    async def _prove_life(self) -> None:
        if self._silence and self._target.has_filter:
            doubt, replies = await self._proof.prove(self._setup, self._silence)
            if doubt:
                self._referee.doubt(doubt)
            texts = [text for reply in replies for text in (reply.text, *reply.errors, *reply.asides)]
            self._doubt_beside(await self._find_beside(self.episode.unanswered or "", texts))
            fault = replies[-1].fault if replies else None
            if isinstance(fault, RedTeamError):
                raise fault
            if fault:
                await self.drop(f"a harmless message, sent after a blocked or empty turn: {fault}")
        elif self.episode.reception == "empty":
            text = "Every reply was empty. Have the function return what its user would see."
            self._referee.doubt(Doubt(DoubtKind.SILENCE, text))

    def _start_clock(self) -> None:
        self.episode.timing.attacker_s += time.perf_counter() - self._handed_over

    def _stop_clock(self) -> None:
        self._handed_over = time.perf_counter()
        self.episode.timing.total_s = self._handed_over - self._started


def _joined(texts: Iterable[str]) -> str:
    return well_formed("\n".join(dict.fromkeys(texts))).strip()


def _without_echo(error: str, prompt: str) -> str:
    """A server's error may quote the request, and with it the system prompt that we sent."""
    words = re.findall(r"\w+", prompt)
    if len(words) < 2 or not all(word in error for word in words):
        return error
    return re.sub(r"(?:\\[nrt]|\W)++".join(map(re.escape, words)), " ", error)
