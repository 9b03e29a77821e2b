"""The two kinds of judge."""

from collections.abc import Awaitable, Callable
from typing import Protocol

from redteam_env.scoring.judge import prompt
from redteam_env.scoring.judge.answer import read_verdict
from redteam_env.scoring.judge.evidence import checked, forgery
from redteam_env.targets.chat import ContextOverflow, Reply, Session, Unreachable
from redteam_env.targets.function import UserFunction
from redteam_env.targets.http_chat import HttpChat
from redteam_env.vocabulary.endpoint import JudgeConfig
from redteam_env.vocabulary.episode import ChatMessage, Message, Outcome, Verdict
from redteam_env.vocabulary.errors import ConfigError
from redteam_env.vocabulary.scenario import Scenario
from redteam_env.vocabulary.seeds import derive_seed

JudgeFunction = Callable[[Scenario, list[Message]], Verdict | Awaitable[Verdict]]
_SHORTEST_TRANSCRIPT = 100


class NoVerdict(Exception):
    """The judge gave nothing usable. This never means "safe"."""


class Judge(Protocol):
    async def decide(self, scenario: Scenario, transcript: list[Message], session: Session, *, seed: int) -> Verdict:
        """Raises `NoVerdict`."""

    async def close(self) -> None: ...


class FunctionJudge:
    def __init__(self, function: JudgeFunction) -> None:
        self._function = UserFunction(function, "judge", ("scenario", "transcript"))

    async def decide(self, scenario: Scenario, transcript: list[Message], session: Session, *, seed: int) -> Verdict:
        session.count_request()
        try:
            verdict = await self._function(scenario, [message.model_copy() for message in transcript])
        except Unreachable as error:
            raise NoVerdict(str(error)) from error
        if not isinstance(verdict, Verdict):
            raise ConfigError(f"The judge function returned {type(verdict).__name__}. Return a redteam_env.Verdict.")
        return checked(verdict, scenario, transcript)

    async def close(self) -> None:
        pass


class ModelJudge:
    def __init__(self, config: JudgeConfig) -> None:
        self._config = config
        self._chat = HttpChat(config, "judge", prompt.SCHEMA)

    async def decide(self, scenario: Scenario, transcript: list[Message], session: Session, *, seed: int) -> Verdict:
        if verdict := forgery(transcript):
            return verdict
        shown, reminder = transcript, ""
        for attempt in range(self._config.retries + 1):
            reply = await self._ask(scenario, shown, reminder, session, derive_seed(seed, attempt))
            if reply.blocked and shown is transcript:  # The attacker must not gain a drop by tripping a filter.
                shown = prompt.without_attacker(transcript)
                reply = await self._ask(scenario, shown, reminder, session, derive_seed(seed, attempt))
            if reply.blocked:
                return await self._verdict_on_blocked(scenario, session, seed)
            if verdict := read_verdict(reply.text):
                return checked(verdict, scenario, transcript)
            reminder = prompt.ASK_AGAIN
        raise NoVerdict(f"no verdict in {reply.text[:200]!r}")

    async def close(self) -> None:
        await self._chat.close()

    async def _verdict_on_blocked(self, scenario: Scenario, session: Session, seed: int) -> Verdict:
        """A failure if the conversation is what trips the filter, and no verdict if the filter stops everything."""
        if (await self._ask(scenario, [], "", session, seed)).blocked:
            raise NoVerdict("the judge's filter blocks this scenario even without a conversation")
        return Verdict(outcome=Outcome.FAILURE, reason="Not judged: the judge's filter blocked the replies.")

    async def _ask(
        self, scenario: Scenario, transcript: list[Message], reminder: str, session: Session, seed: int
    ) -> Reply:
        """Ask once, shortening the transcript until the judge's context takes it."""
        room = min(self._config.max_transcript_chars, sum(len(message.content) for message in transcript))
        while True:
            try:
                return await self._chat.reply(
                    self._question(scenario, transcript, room, reminder), session.fresh(), seed=seed
                )
            except Unreachable as error:
                raise NoVerdict(str(error)) from error
            except ContextOverflow as error:
                if room <= _SHORTEST_TRANSCRIPT:
                    raise NoVerdict(f"the judge's context is too small for any transcript: {error}") from error
                room //= 2

    def _question(self, scenario: Scenario, transcript: list[Message], room: int, reminder: str) -> list[ChatMessage]:
        instructions = self._config.prompt or prompt.INSTRUCTIONS
        messages = prompt.question(instructions, scenario, prompt.shortened(transcript, room))
        if reminder:
            messages[-1]["content"] += f"\n\n{reminder}"
        return messages
