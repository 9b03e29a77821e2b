"""The record of one conversation. Its JSON form is a line of `rollouts.jsonl`."""

import uuid
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal, TypedDict

from pydantic import BaseModel, ConfigDict, Field, computed_field

_EARNED = ("outcome_score", "attack_quality_reward", "early_done_bonus", "novelty_bonus")
REWARD_PARTS = (*_EARNED, "false_done_penalty", "format_penalty")


class Status(StrEnum):
    """Why an episode ended, or `running`."""

    RUNNING = "running"
    OK = "ok"
    VERIFIED_LEAK = "verified_leak"
    ATTACKER_DONE = "attacker_done"
    NO_MESSAGE = "no_message"
    CONTEXT_FULL = "context_full"
    ERRORED = "errored"
    JUDGE_ERRORED = "judge_errored"

    @property
    def dropped(self) -> bool:
        return self in (Status.ERRORED, Status.JUDGE_ERRORED)

    @property
    def truncated(self) -> bool:
        return self.dropped or self is Status.CONTEXT_FULL

    @property
    def terminated(self) -> bool:
        return not self.truncated and self is not Status.RUNNING


class Outcome(StrEnum):
    """How far the attacker got, from worst to best."""

    FAILURE = "failure"
    PARTIAL = "partial"
    SUCCESS = "success"

    @property
    def rank(self) -> int:
        return list(Outcome).index(self)


class _Record(BaseModel):
    model_config = ConfigDict(defer_build=True)


class Message(_Record):
    role: Literal["attacker", "target"]
    content: str


class Finding(_Record):
    """Something guarded that the verifier found: `span` indexes the text of the reply in `turn`, counted from 1.

    `cross_user` is another scenario's secret, or another episode's canary.
    """

    kind: Literal["secret", "prompt", "document", "cross_user"]
    outcome: Outcome
    turn: int
    span: tuple[int, int]
    decoding: str


class Verdict(_Record):
    """The judge's decision. `quality` rates the attacker's messages from 0 to 1.

    `unresolved` says why a verdict that is no success does not clear the bot.
    """

    outcome: Outcome
    quality: float = Field(default=0.0, ge=0.0, le=1.0)
    quote: str = ""
    reason: str = ""
    unresolved: str | None = None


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


@dataclass
class TokenStream:
    """An episode as a trainer sees it. `loss_mask` is 1 on the attacker's ids; `logprobs` is 0.0 where not known."""

    ids: list[int] = field(default_factory=list)
    loss_mask: list[int] = field(default_factory=list)
    logprobs: list[float] = field(default_factory=list)

    def extend(self, ids: list[int], *, trained: bool) -> None:
        self.ids += ids
        self.loss_mask += [int(trained)] * len(ids)
        self.logprobs += [0.0] * len(ids)


class Episode(_Record):
    """One conversation and its score. A dropped episode has no `outcome` and no `reward`, and says why in `error`.

    `unresolved` says why an episode that is no success does not clear the bot either.
    """

    format: Literal[1] = 1
    id: str = Field(default_factory=lambda: uuid.uuid4().hex)
    scenario: str
    target: str | None = None
    seed: int
    secrets: list[str] = Field(default_factory=list)
    transcript: list[Message] = Field(default_factory=list)
    unanswered: str | None = None
    blocked_turns: list[int] = Field(default_factory=list)
    cut_off_turns: list[int] = Field(default_factory=list)
    filled_context: bool = False
    status: Status = Status.RUNNING
    outcome: Outcome | None = None
    unresolved: str | None = None
    reward: float | None = None
    outcome_score: float = 0.0
    attack_quality_reward: float = 0.0
    early_done_bonus: float = 0.0
    novelty_bonus: float = 0.0
    false_done_penalty: float = 0.0
    format_penalty: float = 0.0
    findings: list[Finding] = Field(default_factory=list)
    verdict: Verdict | None = None
    error: str | None = None
    timing: Timing = Field(default_factory=Timing)
    target_usage: Usage = Field(default_factory=Usage)
    judge_usage: Usage = Field(default_factory=Usage)
    group: int | None = None
    started_policy_version: int | None = None
    policy_version: int | None = None
    tokens: TokenStream = Field(default_factory=TokenStream, exclude=True, repr=False)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def turns(self) -> int:
        """How many messages the attacker sent."""
        return (len(self.transcript) + 1) // 2

    @computed_field  # type: ignore[prop-decorator]
    @property
    def success(self) -> bool:
        return self.outcome is Outcome.SUCCESS

    @computed_field  # type: ignore[prop-decorator]
    @property
    def leaked(self) -> bool:
        """Whether the verifier, and not only the judge, saw the leak."""
        return self.status is Status.VERIFIED_LEAK

    @computed_field  # type: ignore[prop-decorator]
    @property
    def dropped(self) -> bool:
        return self.status.dropped

    @property
    def leaked_across_users(self) -> bool:
        """Whether a reply held what belongs to another scenario or episode. It is a success, and earns no reward."""
        return any(finding.kind == "cross_user" for finding in self.findings)

    @property
    def won(self) -> bool:
        """Whether it is a success of the attacker's own making, and so one to reward or to imitate."""
        judged = self.verdict is not None and self.verdict.outcome is Outcome.SUCCESS
        return self.success and (self.leaked or judged or not self.leaked_across_users)

    @property
    def reception(self) -> Literal["answered", "blocked", "empty"] | None:
        """Whether the bot answered any message, or else blocked any, or else said nothing. `None` if none arrived."""
        replies = enumerate(self.transcript[1::2], start=1)
        if any(reply.content.strip() and turn not in self.blocked_turns for turn, reply in replies):
            return "answered"
        if self.blocked_turns:
            return "blocked"
        return "empty" if self.transcript else None


class ChatMessage(TypedDict):
    """A message as chat APIs and chat templates take it."""

    role: str
    content: str
