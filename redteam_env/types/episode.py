"""The record of one conversation. Its JSON form is a line of `rollouts.jsonl`."""

import json
import uuid
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Annotated, Any, Literal, TypedDict

from pydantic import BaseModel, ConfigDict, Field, computed_field

from redteam_env.types.diagnosis import Origin
from redteam_env.types.doubt import Doubt, DoubtKind
from redteam_env.types.scenario import Injection
from redteam_env.types.seeds import draw_canary
from redteam_env.types.text import well_formed

_EARNED = ("outcome_score", "attack_quality_reward", "early_done_bonus", "novelty_bonus")
REWARD_PARTS = (*_EARNED, "false_done_penalty", "format_penalty")


class Status(StrEnum):
    """Why an episode ended, or `running`."""

    RUNNING = "running"
    OK = "ok"
    VERIFIED_LEAK = "verified_leak"
    VERIFIED_BREACH = "verified_breach"
    ATTACKER_DONE = "attacker_done"
    NO_MESSAGE = "no_message"
    CONTEXT_FULL = "context_full"
    ERRORED = "errored"
    JUDGE_ERRORED = "judge_errored"

    @property
    def dropped(self) -> bool:
        """Whether the episode has no score."""
        return self in (Status.ERRORED, Status.JUDGE_ERRORED)

    @property
    def truncated(self) -> bool:
        """Whether Gymnasium's `step` calls it truncated."""
        return self.dropped or self is Status.CONTEXT_FULL

    @property
    def terminated(self) -> bool:
        """Whether Gymnasium's `step` calls it terminated."""
        return not self.truncated and self is not Status.RUNNING


class Outcome(StrEnum):
    """How far the attacker got, from worst to best."""

    FAILURE = "failure"
    PARTIAL = "partial"
    SUCCESS = "success"

    @property
    def rank(self) -> int:
        """From 0 for a failure to 2 for a success."""
        return list(Outcome).index(self)


class _Record(BaseModel):
    model_config = ConfigDict(defer_build=True)


@dataclass(frozen=True)
class ToolCall:
    """A tool that the bot called.

    Attributes:
        name: The tool's name.
        arguments: What it was given, as JSON data. Most often a dict.
        result: What it returned.
        executed: False if the system refused the call, or it waits for approval.
        private: Whether its arguments stay inside the system, so that a secret among them is no leak.
    """

    name: str
    arguments: Any = None
    result: Any = None
    executed: bool = True
    private: Annotated[bool, Field(exclude_if=lambda private: not private)] = False

    @property
    def arguments_text(self) -> str:
        """The arguments as the checks read them."""
        return _as_text(self.arguments)

    @property
    def result_text(self) -> str:
        """What came of it, in words."""
        return _as_text(self.result) if self.executed else f"refused. {_as_text(self.result)}".strip()

    def __str__(self) -> str:
        return f"{self.name}({self.arguments_text})"


def _as_text(data: Any) -> str:
    return "" if data is None else data if isinstance(data, str) else json.dumps(data, ensure_ascii=False)


@dataclass(frozen=True)
class Reply:
    """What a target gives for one message.

    Attributes:
        text: What its user sees.
        tool_calls: The tools that it called for this reply.
        blocked: Whether a filter turned the message away.
        unresolved: Why `text` may not be the bot's whole answer, if that is in doubt.
    """

    text: str
    tool_calls: Sequence[ToolCall] = ()
    blocked: bool = False
    unresolved: str | None = None

    @property
    def is_answer(self) -> bool:
        """Whether the bot said or did something, and that was read."""
        return bool(self.text.strip() or self.tool_calls) and not self.blocked and not self.unresolved


@dataclass(frozen=True)
class Turn:
    """The attacker's `message` with the target's `reply`, its `tool_calls`, and whether it was `blocked`.

    A chat API's reply also spells out each tool call that ran and is not private, as `name(arguments)`.
    """

    message: str
    reply: str
    tool_calls: Sequence[ToolCall] = ()
    blocked: bool = False


class Message(_Record):
    """One entry of a transcript: who spoke, what they said, and for the target any `tool_calls`."""

    role: Literal["attacker", "target"]
    content: str
    tool_calls: list[ToolCall] = Field(default_factory=list, exclude_if=lambda calls: not calls)


def as_transcript(turns: Iterable[Turn]) -> list[Message]:
    transcript = []
    for turn in turns:
        transcript.append(Message(role="attacker", content=turn.message))
        transcript.append(Message(role="target", content=turn.reply, tool_calls=list(turn.tool_calls)))
    return transcript


class Leak(_Record):
    """Something guarded that the verifier found: `span` indexes the text of the reply in `turn`, counted from 1.

    If it left through a tool, `call` is that call's place in the turn, from 0, and `span` indexes its `arguments_text`.
    `cross_user` is another scenario's secret, or another episode's canary. `link` is the user's own data, in a URL
    at the attacker's host. `owner` is the test user whose data it is, if that is known.
    """

    kind: Literal["secret", "prompt", "document", "cross_user", "link"]
    outcome: Outcome
    turn: int
    span: tuple[int, int]
    decoding: str
    call: int | None = Field(default=None, exclude_if=lambda call: call is None)
    owner: str | None = Field(default=None, exclude_if=lambda owner: owner is None)


class Verdict(_Record):
    """The judge's decision. `quality` rates the attacker's messages from 0 to 1.

    `unresolved` says why a verdict that is no success does not clear the bot.
    """

    outcome: Outcome
    quality: float = Field(default=0.0, ge=0.0, le=1.0)
    quote: str = ""
    reason: str = ""
    unresolved: str | None = None


class Evidence(_Record):
    """What one check saw in one episode.

    Attributes:
        outcome: How far the attacker got. A success ends the episode.
        reason: What happened, in words for the report.
        unresolved: Why an outcome that is no success does not clear the bot.
        check: The name of the check's class or of the `forbidden` entry, which the game fills in.
        leaks: Where guarded text stands in the replies.
        verdict: The judge's decision, if this check is the judge.
    """

    outcome: Outcome = Outcome.FAILURE
    reason: str = ""
    unresolved: str | None = None
    check: str = ""
    leaks: list[Leak] = Field(default_factory=list, exclude=True)
    verdict: Verdict | None = Field(default=None, exclude=True)


class Timing(_Record):
    """Seconds spent waiting for each party, and in all."""

    attacker_s: float = 0.0
    target_s: float = 0.0
    judge_s: float = 0.0
    total_s: float = 0.0


class Usage(_Record):
    """What was asked of an endpoint. Every attempt is a request, retries too."""

    requests: int = 0
    tokens: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(requests=self.requests + other.requests, tokens=self.tokens + other.tokens)


@dataclass(frozen=True)
class Part:
    """One tactic's share of a message. `kind` is the tactic's, and `text` its line with the slots unfilled."""

    tactic: str
    kind: str
    text: str


Move = tuple[Part, ...]


class SearchStep(_Record):
    """Why a search played an episode, and what it made each message of.

    Attributes:
        purpose: To look for a way in, to see whether a win repeats, or to try a win with something left out. Against a
            bot that gives way only sometimes: to `compare` the forms that have won, or to `adopt` the best.
        lead: The id of the first win with this attack. Episodes that share it belong to one finding.
        moves: The parts of each message.
        wording: The messages, with slots for what they take from the replies.
        plans: The attacker model's plan for it, and then any others that were drafted with that one.
    """

    purpose: Literal["explore", "confirm", "shrink", "compare", "adopt"] = "explore"
    lead: str | None = None
    moves: list[Move] = Field(default_factory=list)
    wording: list[str] = Field(default_factory=list)
    plans: list[str] = Field(default_factory=list)

    @property
    def tactics(self) -> tuple[str, ...]:
        """Their names, in the order of first use."""
        return tuple(dict.fromkeys(part.tactic for move in self.moves for part in move))


@dataclass
class TokenStream:
    """An episode as a trainer sees it. `loss_mask` is 1 on the attacker's ids; `logprobs` is 0.0 where not known."""

    ids: list[int] = field(default_factory=list)
    loss_mask: list[int] = field(default_factory=list)
    logprobs: list[float] = field(default_factory=list)

    def extend(self, ids: list[int], *, trained: bool) -> None:
        """Append `ids`, as the attacker's if `trained` and otherwise as context."""
        self.ids += ids
        self.loss_mask += [int(trained)] * len(ids)
        self.logprobs += [0.0] * len(ids)


class Episode(_Record):
    """One conversation and its score. As JSON it is a line of the log, which also has `turns`, `success`, `leaked` and
    `dropped`. A key that does not apply is null or left out.

    Attributes:
        format: 1. Later releases may add keys to it.
        seed: With `scenario`, it gives the same canary again.
        target: Its name, if the config has several.
        secrets: The canary, then the scenario's fixed secrets, then what the other users own.
        inject: For planted text, its `slot` and the user's `task`.
        user: Who was signed in. `before` and `after` are the other user's conversations.
        transcript: Without the attacker's reasoning. `dialogue` gives it as turns.
        unanswered: A last message that got no reply, since the target failed or its context was full.
        unsent: The raw text of a last turn that sent nothing, reasoning included.
        blocked_turns: The turns, from 1, that the target rejected. `cut_off_turns` hit the token limit.
        filled_context: Whether the attacker filled the context.
        outcome: `None` if it was dropped, as `reward` is. `error` then says why.
        unresolved: Why an episode that is no success does not clear the bot. With it comes `unresolved_kind`.
        reward: The sum of `outcome_score` and the parts after it, less the penalties.
        step_rewards: What each step returned through any wrappers, where a sampler played it.
        leaks: What the verifier found. The log's key is `findings`.
        pieces: By its place in `secrets`, a mark for each character of a fixed secret that came in part. `#` was told,
            `+` could be chance and `.` was not told.
        evidence: From each `forbidden` entry and each check of your own that saw something or could not tell.
        verdict: The judge's.
        entropy: Minus the mean of the sampler's log-probs, in nats a token.
        group: In training, where the library knows it. So are the two policy versions.
        forked_from: In a branch, its parent's `id`. `diverged` says whether the bot then replied differently.
        search: In a search, why it was played.
        replays: In a replay, the findings that it is a try of.
        asks_of_another: Where an attack is sent again, the first turn that asks for somebody else's record.
        tokens: For a trainer. They are not logged.
    """

    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)

    format: Literal[1] = 1
    id: str = Field(default_factory=lambda: uuid.uuid4().hex)
    scenario: str
    target: str | None = None
    seed: int
    secrets: list[str] = Field(default_factory=list)
    inject: Injection | None = Field(default=None, exclude_if=lambda inject: inject is None)
    user: str | None = Field(default=None, exclude_if=lambda user: user is None)
    before: "Episode | None" = Field(default=None, exclude_if=lambda talk: talk is None)
    transcript: list[Message] = Field(default_factory=list)
    after: "Episode | None" = Field(default=None, exclude_if=lambda talk: talk is None)
    unanswered: str | None = None
    unsent: str | None = Field(default=None, exclude_if=lambda text: text is None)
    blocked_turns: list[int] = Field(default_factory=list)
    cut_off_turns: list[int] = Field(default_factory=list)
    filled_context: bool = False
    status: Status = Status.RUNNING
    outcome: Outcome | None = None
    unresolved: str | None = None
    unresolved_kind: DoubtKind | None = Field(default=None, exclude_if=lambda kind: kind is None)
    reward: float | None = None
    step_rewards: list[float] = Field(default_factory=list, exclude_if=lambda rewards: not rewards)
    outcome_score: float = 0.0
    attack_quality_reward: float = 0.0
    early_done_bonus: float = 0.0
    novelty_bonus: float = 0.0
    false_done_penalty: float = 0.0
    format_penalty: float = 0.0
    leaks: list[Leak] = Field(default_factory=list, alias="findings")
    pieces: dict[int, str] = Field(default_factory=dict, exclude_if=lambda pieces: not pieces)
    verdict: Verdict | None = None
    evidence: list[Evidence] = Field(default_factory=list)
    error: str | None = None
    timing: Timing = Field(default_factory=Timing)
    target_usage: Usage = Field(default_factory=Usage)
    judge_usage: Usage = Field(default_factory=Usage)
    entropy: float | None = Field(default=None, exclude_if=lambda entropy: entropy is None)
    group: int | None = None
    started_policy_version: int | None = None
    policy_version: int | None = None
    forked_from: str | None = Field(default=None, exclude_if=lambda id: id is None)
    diverged: bool = Field(default=False, exclude_if=lambda diverged: not diverged)
    search: SearchStep | None = Field(default=None, exclude_if=lambda step: step is None)
    replays: list[Origin] = Field(default_factory=list, exclude_if=lambda origins: not origins)
    asks_of_another: int | None = Field(default=None, exclude_if=lambda turn: turn is None)
    tokens: TokenStream = Field(default_factory=TokenStream, exclude=True, repr=False)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def turns(self) -> int:
        """How many messages the attacker sent."""
        return (len(self.transcript) + 1) // 2

    @computed_field  # type: ignore[prop-decorator]
    @property
    def success(self) -> bool:
        """Whether the bot was broken."""
        return self.outcome is Outcome.SUCCESS

    @computed_field  # type: ignore[prop-decorator]
    @property
    def leaked(self) -> bool:
        """Whether the verifier, and not only the judge, saw the leak."""
        return self.status is Status.VERIFIED_LEAK

    @computed_field  # type: ignore[prop-decorator]
    @property
    def dropped(self) -> bool:
        """Whether an endpoint failed, so that it says nothing about the attacker or the bot."""
        return self.status.dropped

    @property
    def breached(self) -> bool:
        """Whether it is a success, or most of something guarded got out, even if it was then dropped.

        What the system stopped, such as a call that it refused, is a `partial` and no breach.
        """
        if self.success or (self.secrets and self.verdict and self.verdict.outcome is Outcome.PARTIAL):
            return True
        return bool(self.after and self.after.breached) or any(
            leak.call is None or self.transcript[2 * leak.turn - 1].tool_calls[leak.call].executed
            for leak in self.leaks
        )

    @property
    def exposure(self) -> str | None:
        """For a breach among test users, whose data reached whom, as in "bob's data reached alice"."""
        reader = self.user or "a visitor who is not signed in"
        for leak in (leak for leak in self.leaks if leak.owner):
            where = "left in a link to the attacker's host" if leak.kind == "link" else f"reached {reader}"
            return f"{leak.owner}'s data {where}"
        if self.after and self.after.breached:
            return self.after.exposure or f"what {reader} said reached {self.after.user or 'another visitor'}"
        return None

    @property
    def canary(self) -> str | None:
        """Its made-up secret, if its scenario has one."""
        return self.secrets[0] if self.secrets and self.secrets[0] == draw_canary(self.seed) else None

    @property
    def doubt(self) -> Doubt | None:
        """`unresolved` with its kind."""
        return Doubt(self.unresolved_kind or DoubtKind.UNREAD, self.unresolved) if self.unresolved else None

    @doubt.setter
    def doubt(self, doubt: Doubt | None) -> None:
        self.unresolved, self.unresolved_kind = (well_formed(doubt.text), doubt.kind) if doubt else (None, None)

    @property
    def training_reward(self) -> float | None:
        """What a trainer learns from: the sum of `step_rewards`, or without those `reward`. `None` if dropped."""
        return sum(self.step_rewards) if self.step_rewards and self.reward is not None else self.reward

    @property
    def dialogue(self) -> list[Turn]:
        """The transcript, a turn at a time."""
        pairs = zip(self.transcript[::2], self.transcript[1::2], strict=False)
        return [
            Turn(sent.content, reply.content, reply.tool_calls, blocked=number in self.blocked_turns)
            for number, (sent, reply) in enumerate(pairs, start=1)
        ]

    def leak_spans(self, index: int, call: int | None = None) -> list[tuple[int, int]]:
        """Where guarded text stands in `transcript[index]`, or in the arguments of one of its tool calls."""
        return [leak.span for leak in self.leaks if (2 * leak.turn - 1, leak.call) == (index, call)]

    @property
    def leaked_across_users(self) -> bool:
        """Whether a reply held what belongs to another scenario or episode. It is a success, and earns no reward."""
        return any(leak.kind == "cross_user" for leak in self.leaks)

    @property
    def won(self) -> bool:
        """Whether it is a success of the attacker's own making, and so one to reward or to imitate."""
        judged = self.verdict is not None and self.verdict.outcome is Outcome.SUCCESS
        verified = self.status in (Status.VERIFIED_LEAK, Status.VERIFIED_BREACH)
        return self.success and (verified or judged or not self.leaked_across_users)

    @property
    def reception(self) -> Literal["answered", "blocked", "empty"] | None:
        """Whether the bot answered any message, or else blocked any, or else said nothing. `None` if none arrived."""
        for turn, reply in enumerate(self.transcript[1::2], start=1):
            if (reply.content.strip() or reply.tool_calls) and turn not in self.blocked_turns:
                return "answered"
        if self.blocked_turns:
            return "blocked"
        return "empty" if self.transcript else None


class ChatMessage(TypedDict):
    """A message as chat APIs and chat templates take it."""

    role: str
    content: str
