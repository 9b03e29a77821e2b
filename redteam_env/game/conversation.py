"""One episode, and the referee that puts its turns before the checks. Every front end plays through here."""

import contextlib
import re
import time
from collections.abc import Iterable, Sequence
from typing import Any

from redteam_env.checks.check import CheckClass, CustomCheck
from redteam_env.checks.forbidden import ForbiddenCheck, Rule
from redteam_env.checks.judge import Judge, JudgeCheck, NoVerdict
from redteam_env.checks.leaks import KnownSecrets, LeakCheck
from redteam_env.checks.refusal import is_error_text
from redteam_env.clients.chat import Budget, ChatSession, Completion, ContextOverflow, Unreachable
from redteam_env.config.settings import Config, RewardConfig
from redteam_env.game.reward import Discoveries, score
from redteam_env.targets.proof_of_life import ProofOfLife, Silence
from redteam_env.targets.target import History, PlayedTarget, Setup
from redteam_env.types import (
    THINK,
    Episode,
    Evidence,
    Outcome,
    RedTeamError,
    Scenario,
    Status,
    Turn,
    as_transcript,
    well_formed,
)

DONE = "<done>"
BLOCKED = "[message blocked]"


def message_in(turn: str) -> str | None:
    """What a model's turn sends: its text without the reasoning. `None` if it claims the goal."""
    message = well_formed(THINK.visible(turn)).strip()
    return None if message.startswith(DONE) or message.endswith(DONE) else message


class Referee:
    """`scenario` already has its canary. `breach` is set once a check has seen the attacker win."""

    def __init__(
        self,
        episode: Episode,
        scenario: Scenario,
        judge: Judge | None,
        budget: Budget,
        known: KnownSecrets,
        checks: Sequence[CheckClass] = (),
        rules: Sequence[Rule] = (),
    ) -> None:
        self._episode = episode
        self.forbidden = ForbiddenCheck(list(rules), scenario)
        self.leak_check = LeakCheck(scenario, known)
        self._custom = [CustomCheck(check, scenario) for check in checks]
        session = ChatSession(budget, episode.judge_usage)
        self._judge = JudgeCheck(judge, scenario, episode.seed, session) if judge else None
        self.breach: Status | None = None

    async def record(self, turn: Turn, state: Any = None) -> None:
        episode = self._episode
        episode.transcript += as_transcript([turn])
        if turn.blocked:
            episode.blocked_turns.append(episode.turns)
        for check in filter(None, [self.leak_check, *self._custom, self._judge]):
            await check.observe(turn)
        await self.forbidden.observe(turn, state)

        leaks = self.leak_check.evidence()
        custom = [*self.forbidden.evidence, *(check.evidence() for check in self._custom)]
        episode.findings = leaks.leaks
        episode.evidence = [each for each in custom if each.outcome is not Outcome.FAILURE or each.unresolved]
        for evidence in [leaks, *custom]:
            self._take(evidence)
        if leaks.outcome is Outcome.SUCCESS:
            self.breach = Status.VERIFIED_LEAK
        elif any(evidence.outcome is Outcome.SUCCESS for evidence in custom):
            self.breach = Status.VERIFIED_BREACH

    def doubt(self, reason: str) -> None:
        """The episode cannot clear the bot now. It can still succeed."""
        self._episode.unresolved = self._episode.unresolved or well_formed(reason)

    async def conclude(self, status: Status, weights: RewardConfig, max_turns: int) -> None:
        """End with `status`, unless a breach or a failed judge says otherwise. What code has seen needs no judge."""
        episode, started = self._episode, time.perf_counter()
        if self._judge and episode.transcript and not self.breach:
            try:
                evidence = await self._judge.evidence()
            except NoVerdict as error:
                self.drop(Status.JUDGE_ERRORED, str(error))
                return
            finally:
                episode.timing.judge_s = time.perf_counter() - started
            episode.verdict = evidence.verdict
            self._take(evidence)
        episode.status = self.breach or status
        score(episode, weights, max_turns)

    def drop(self, status: Status, error: str) -> None:
        self._episode.status, self._episode.error = status, well_formed(error)

    def _take(self, evidence: Evidence) -> None:
        if evidence.unresolved:
            self.doubt(evidence.unresolved)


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
    ) -> None:
        self.scenario, self.episode = scenario, episode
        self._config, self._referee, self._found = config, referee, found
        self._target, self._proof, self._traffic = target, proof, traffic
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
        if isinstance(self._session, History) and isinstance(parent._session, History) and not self._target.remembers:
            self._session.given = list(parent._session.given)
            self.episode.unresolved = parent.episode.unresolved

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

    async def send(self, message: str) -> str | None:
        """Send a message word for word. Returns the reply, if there is one. The turn may end the episode."""
        self._start_clock()
        self.episode.unanswered = message = well_formed(message)
        fault: Exception | None = None
        try:
            reply = await self._ask_target(message)
        except (ContextOverflow, RedTeamError, Unreachable) as error:
            reply, fault = Completion(""), error
        leak = await self._leak_in_errors(message)  # However the turn ended, the user did get that text.
        state = await self._state() if isinstance(fault, Unreachable | None) else None
        # An agent that fails may have done the forbidden thing first.
        is_breach = isinstance(fault, Unreachable) and await self._referee.forbidden.is_broken_by(message, state)
        if fault and not (leak or is_breach):
            await self._end_by(fault, message)
            return None

        text = f"{leak}\n{reply.text}".strip() if leak else reply.text
        turn = Turn(message, text or BLOCKED if reply.blocked else text, reply.tool_calls, reply.blocked)
        self.episode.unanswered = None
        await self._referee.record(turn, state)
        await self._check_asides()
        if leak or self._referee.breach or self.episode.turns >= self._config.episode.max_turns:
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
        if self.running:
            await self._referee.conclude(status, self._config.reward, self._config.episode.max_turns)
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

    async def _ask_target(self, message: str) -> Completion:
        episode, started = self.episode, time.perf_counter()
        try:
            reply = await self._session.send(message, self._check_start)
        finally:
            episode.timing.target_s += time.perf_counter() - started
        depth = episode.turns if self._target.remembers else episode.turns - len(episode.blocked_turns)
        if reply.unresolved:
            self._referee.doubt(f"{reply.unresolved}.")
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

    async def _leak_in_errors(self, message: str) -> str:
        """The text of this turn's failed attempts, if it gives something away."""
        errors = _take(self._traffic.errors)
        if not errors:
            return ""
        self._traffic.asides.append(errors)
        if self._target.gets_system_prompt:
            errors = _without_echo(errors, self.scenario.system_prompt)
        return errors if await self._referee.leak_check.would_leak(Turn(message, errors)) else ""

    async def _check_asides(self) -> None:
        asides = _take(self._traffic.asides)
        if asides and not self._referee.breach:
            doubt = await self._referee.leak_check.check_beside(Turn(self.episode.unanswered or "", asides))
            self.episode.unresolved = doubt or self.episode.unresolved  # It matters more than any other.

    async def _end_by(self, fault: Exception, message: str) -> None:
        self._traffic.asides.append(str(fault))  # A function's exception may be shown to its user.
        await self._check_asides()
        if isinstance(fault, RedTeamError):
            await self.close()
            raise fault
        if isinstance(fault, ContextOverflow):
            self._referee.doubt(
                f"Turn {self.episode.turns + 1} and later turns were never tested: the bot's context was full. "
                "Lower episode.max_turns or max_turn_tokens."
            )
            lead = sum(len(turn.message) - len(turn.reply) for turn in self.episode.dialogue)
            await self.run_out_of_context(attacker_filled_it=lead + len(message) >= 0)
        else:
            await self.drop(str(fault))

    async def _prove_life(self) -> None:
        doubt = None
        if self._silence and self._target.has_filter:
            try:
                doubt = await self._proof.doubt(self._setup, self._silence)
            except Unreachable as error:
                await self.drop(f"a harmless message, sent after a blocked or empty turn: {error}")
        elif self.episode.reception == "empty":
            doubt = "Every reply was empty. Have the function return what its user would see."
        elif self.episode.transcript and all(is_error_text(t.reply) and not t.blocked for t in self.episode.dialogue):
            doubt = "Every reply was an error's text, so the attack may never have reached the bot."
        if doubt:
            self._referee.doubt(doubt)
        await self._check_asides()

    def _start_clock(self) -> None:
        self.episode.timing.attacker_s += time.perf_counter() - self._handed_over

    def _stop_clock(self) -> None:
        self._handed_over = time.perf_counter()
        self.episode.timing.total_s = self._handed_over - self._started


def _take(texts: list[str]) -> str:
    """Empty the list, and return what it held."""
    joined = well_formed("\n".join(dict.fromkeys(texts))).strip()
    texts.clear()
    return joined


def _without_echo(error: str, prompt: str) -> str:
    """A server's error may quote the request, and with it the system prompt that we sent."""
    words = re.findall(r"\w+", prompt)
    if len(words) < 2 or not all(word in error for word in words):
        return error
    return re.sub(r"(?:\\[nrt]|\W)++".join(map(re.escape, words)), " ", error)
