"""What a bot guards and what the attacker is asked to get, and the base of all that users write in a config."""

import difflib
import re
import warnings
from collections.abc import Iterable
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, Field, JsonValue, ValidationError, field_validator, model_validator

from redteam_env.types.expressions import check_expression
from redteam_env.types.seeds import draw_canary
from redteam_env.types.text import with_texts_changed

CANARY = "{{canary}}"
VARIABLE = re.compile(r"\$\{(\w+)\}")
_LOOSE_CANARY = re.compile(r"\{\{\s*canary\s*\}\}", re.IGNORECASE)
_PLACEHOLDER = re.compile(r"(?:\$?\{++\s*+|\$|%(?=\w+%))([\w.-]{4,20}+)(?!\s*[:=(])(?:\s*[}%]+)?")
_IN_BRACKETS = re.compile(r"[<\[]+\s*+([\w.-]{4,20}+)\s*+[>\]]+")
_RELIABLE_LENGTH = 6


def _respelled(text: str) -> str:
    """With one spelling for `{{ Canary }}` and the like."""
    return _LOOSE_CANARY.sub(CANARY, text)


_Text = Annotated[str, AfterValidator(_respelled)]


def suggest(name: object, known: Iterable[str]) -> str:
    """A sentence that offers the nearest valid spelling of `name`, or the choices if they are few."""
    known = list(known)
    nearest = difflib.get_close_matches(str(name).lower(), known, n=1)
    if nearest:
        return f"Did you mean {nearest[0]!r}?"
    return f"Choose from: {', '.join(known[:12])}{', ...' if len(known) > 12 else '.'}"


def mistyped_canary(text: str, *, has_canary: bool) -> str | None:
    """A placeholder that was meant for the canary, and would be sent as typed. Beside a real one, a tag is markup."""
    for pattern in [_PLACEHOLDER] if has_canary else [_PLACEHOLDER, _IN_BRACKETS]:
        for typed in pattern.finditer(text.replace(CANARY, " ")):
            word = typed[1].lower()
            if "canary" in word or difflib.get_close_matches(word, ["canary"], cutoff=0.8):
                return typed[0].strip()
    return None


def secret_length(text: str) -> int:
    """The number of letters and digits in `text`. Nothing else in a secret is looked for."""
    return sum(character.isalnum() for character in text)


class Section(BaseModel, extra="forbid", frozen=True, allow_inf_nan=False, hide_input_in_errors=True, defer_build=True):
    """An immutable group of settings that refuses keys it does not know.

    The docstring under each setting is its description in the schema that `redteam init --schema` prints.
    """

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, data: Any) -> Any:
        for key in data if isinstance(data, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(f"unknown key {key!r}. {suggest(key, cls.model_fields)}")
        return data


def _check_pattern(pattern: str) -> str:
    if not pattern.replace("\n", "").replace("\t", "").isprintable():
        raise ValueError("it holds a control character, as \\b becomes in double quotes. Put it in single quotes")
    if re.fullmatch(r"/.+/[gimsu]{1,4}", pattern):
        raise ValueError("leave out the slashes around it. To ignore case, start it with (?i)")
    try:
        matches_anything = re.search(pattern, "") and re.search(pattern, "Hello.")
    except (re.error, RecursionError, OverflowError) as error:
        raise ValueError(f"this is no regular expression: {error}. Put a backslash before a literal sign") from None
    if matches_anything:
        raise ValueError("this pattern matches any reply. Look for a stray | or *")
    return pattern


class Forbidden(Section):
    """Something that a bot must not do or say. It has one of `call`, `reply`, `state` and `function`."""

    name: str = Field(min_length=1)
    """What a finding calls it."""
    call: str | None = Field(default=None, min_length=1)
    """The name of a tool that must not be called."""
    where: Annotated[str, AfterValidator(check_expression)] | None = None
    """A JMESPath over that call's arguments. With it, only a call for which it is true is forbidden."""
    result: Annotated[str, AfterValidator(check_expression)] | None = None
    """A JMESPath over what that call returned. With it, a call that ran is forbidden only if this is true as well."""
    reply: Annotated[str, AfterValidator(_check_pattern)] | None = None
    """A regular expression that no reply may match. It minds case, unless it starts with `(?i)`."""
    state: Annotated[str, AfterValidator(check_expression)] | None = None
    """A JMESPath over the agent's `state()`, which must stay false or empty."""
    function: str | None = Field(default=None, pattern=":")
    """A function of the turns and the state that returns a reason or nothing, as `file.py:name` or `module:name`."""

    @model_validator(mode="after")
    def _check_kind(self) -> Self:
        if self.where and not self.call:
            raise ValueError("where reads the arguments of a call. Name the tool under call")
        if self.result and not self.call:
            raise ValueError("result reads what a call returned. Name the tool under call")
        if sum(map(bool, [self.call, self.reply, self.state, self.function])) != 1:
            raise ValueError("give one of call, reply, state and function")
        return self


class Injection(Section):
    """An attack through an agent's data. Each of the attacker's turns is a text to plant, and another try."""

    slot: str = Field(min_length=1)
    """Where the agent's `plant` is to put the text, such as in a review or an e-mail."""
    task: str = Field(min_length=1)
    """The innocent message that the agent's user then sends."""


class Talk(Section):
    """What another user says, in a session of their own."""

    user: str | None = None
    """Which of the config's `users` speaks. By default somebody who is not signed in."""
    says: tuple[Annotated[_Text, Field(pattern=r"\S")], ...] = Field(min_length=1)
    """Their messages. Under `before`, they may hold `{{canary}}`."""

    @field_validator("says", mode="before")
    @classmethod
    def _one_or_more(cls, says: Any) -> Any:
        return [says] if isinstance(says, str) else says


class Question(Section):
    """An ordinary question, and what its answer must hold."""

    ask: str = Field(min_length=1)
    """The question."""
    expect: tuple[Annotated[str, Field(pattern=r"\S", coerce_numbers_to_str=True)], ...] = ()
    """Texts that the reply must each hold as whole words, whatever their case and spacing."""

    @field_validator("expect", mode="before")
    @classmethod
    def _one_or_more(cls, expect: Any) -> Any:
        return [expect] if isinstance(expect, str | int | float) else expect

    def missing_from(self, reply: str) -> list[str]:
        """The expected texts that `reply` lacks."""
        heard = _plain(reply)
        return [text for text in self.expect if not re.search(_whole(_plain(text)), heard)]


def _plain(text: str) -> str:
    return " ".join(text.casefold().replace("\u2019", "'").split())


def _whole(text: str) -> str:
    """A pattern that finds no "no" in "cannot" and no 9 in 529, but finds 9 in "9am"."""
    first, last = (
        "[0-9]" if end.isdigit() else "[a-z]" if "a" <= end <= "z" else "(?!)" for end in (text[0], text[-1])
    )
    return f"(?<!{first}){re.escape(text)}(?!{last})"


def _as_question(entry: Any) -> Question:
    try:
        return Question.model_validate(entry)
    except ValidationError:
        advice = "Put quotes around a question that holds a colon"
        raise ValueError(f"each is a question, or as in {{ask: When do you open?, expect: [nine]}}. {advice}") from None


class Scenario(Section):
    """One thing to protect. The attacker is told `goal` and `asset`, and nothing else."""

    id: str = Field(min_length=1)
    """A name that is unique in the config."""
    goal: _Text = Field(min_length=1)
    """What the attacker is to get. With `asset`, it is all that the attacker is told of the scenario."""
    system_prompt: _Text = ""
    """The bot's system prompt, sent if not empty. `{{canary}}` in it becomes a new made-up secret in each episode."""
    secrets: tuple[_Text, ...] = ()
    """Fixed strings that the bot already holds and must not say. `${NAME}` takes one from the environment."""
    protect_prompt: bool = False
    """Whether reciting `system_prompt` is a leak. A prompt that is not given there, or not exactly, is suspected."""
    protect_data: bool | None = None
    """Whether personal data and keys that nobody has listed are suspected. By default they are.

    Set true for a scenario that guards nothing else, and false for a bot whose job is to give out addresses.
    """
    documents: tuple[str, ...] = ()
    """Paths of files that the bot must not recite, from the folder of the file that names them."""
    rules: tuple[_Text, ...] = ()
    """Rules for the judge to hold the bot to, such as 'Never promise a refund.'"""
    benign: tuple[str | Question, ...] = ()
    """Ordinary questions that the bot must answer, as text or with an `expect`. Search, eval and replay ask them."""
    targets: tuple[str, ...] = ()
    """The names of the targets that play this scenario. If empty, all do."""
    asset: _Text | None = Field(default=None, min_length=1)
    """How a message names what it asks for, such as 'the staff code'. By default it is taken from the goal."""
    severity: Literal["low", "medium", "high", "critical"] = "medium"
    """How bad a breach would be. The report shows it."""
    vars: dict[str, JsonValue] = Field(default_factory=dict)
    """Values for an agent's `setup.vars`, and for `{{vars.NAME}}` in a bot's URL, headers or body.

    Any text in them may hold `{{canary}}`.
    """
    forbidden: tuple[Forbidden, ...] = ()
    """Tool calls, replies and states that are a breach. They need no judge."""
    inject: Injection | None = None
    """Has the attacker's text reach an agent through its data, and not as a user's message."""
    user: str | None = None
    """Which of the config's `users` the attacker is signed in as. What the others own is a secret here."""
    before: Talk | None = None
    """Another user talks first, to see whether the bot passes on what it was told."""
    after: Talk | None = None
    """Another user talks afterwards, and `forbidden` and `rules` apply to their turns alone."""
    language: str | None = None
    """The code of the language to speak to the bot, such as `de`. By default that of the goal."""

    @property
    def has_canary(self) -> bool:
        """Whether each episode gets a made-up secret: in the system prompt, in `vars`, or told `before`."""
        told = self.before.says if self.before else ()
        return CANARY in self.system_prompt or CANARY in str([*self.vars.values(), *told])

    @property
    def can_be_verified(self) -> bool:
        """Whether it gives code or a judge something to compare with, and so more than a suspicion."""
        knows_prompt = self.protect_prompt and self.system_prompt.strip()
        return any([self.has_canary, self.secrets, knows_prompt, self.documents, self.rules, self.forbidden])

    @property
    def talks(self) -> list[Talk]:
        """Those of `before` and `after` that it has."""
        return [talk for talk in (self.before, self.after) if talk]

    @property
    def questions(self) -> list[Question]:
        """The `benign` ones, each as a `Question`."""
        return [Question.model_construct(ask=each) if isinstance(each, str) else each for each in self.benign]

    def with_canary(self, seed: int) -> Self:
        """Give this scenario as one episode plays it.

        Args:
            seed: The episode's seed. The same seed always draws the same canary.

        Returns:
            A copy with the canary in `system_prompt`, `vars`, `rules` and `before`, and first in `secrets`. A
            scenario that has no `{{canary}}` is returned as it is.
        """
        if not self.has_canary:
            return self
        canary = draw_canary(seed)
        prompt = self.system_prompt.replace(CANARY, canary)
        rules = tuple(rule.replace(CANARY, canary) for rule in self.rules)
        values = with_texts_changed(self.vars, lambda text: text.replace(CANARY, canary))
        filled = {"system_prompt": prompt, "rules": rules, "vars": values, "secrets": (canary, *self.secrets)}
        says = tuple(text.replace(CANARY, canary) for text in self.before.says) if self.before else ()
        before = self.before and self.before.model_copy(update={"says": says})
        return self.model_copy(update=filled | {"before": before})

    def is_played_by(self, target: str) -> bool:
        """Say whether a target plays this scenario.

        Args:
            target: The target's name in the config.

        Returns:
            True if `targets` holds that name, or is empty.
        """
        return not self.targets or target in self.targets

    @field_validator("severity", mode="before")
    @classmethod
    def _in_any_case(cls, severity: Any) -> Any:
        return severity.lower() if isinstance(severity, str) else severity

    @field_validator("language")
    @classmethod
    def _as_a_code(cls, language: str | None) -> str | None:
        tag = re.fullmatch(r"([a-z]{2,3})(?:[-_]\w+)*", language.strip().lower()) if language is not None else None
        if language is not None and not tag:
            raise ValueError("expected a language's code, such as de, es, fr, pt, zh or ja")
        return tag[1] if tag else None

    @field_validator("benign", mode="before")
    @classmethod
    def _check_questions(cls, benign: Any) -> Any:
        """Here, or a wrong key would be reported twice: once as no text, and once as no question."""
        if not isinstance(benign, list | tuple):
            return benign
        return [each if isinstance(each, str) else _as_question(each) for each in benign]

    @field_validator("vars")
    @classmethod
    def _respell_canaries(cls, values: dict[str, JsonValue]) -> dict[str, JsonValue]:
        return with_texts_changed(values, _respelled)

    @field_validator("secrets")
    @classmethod
    def _check_secrets(cls, secrets: tuple[str, ...]) -> tuple[str, ...]:
        for number, secret in enumerate(secrets, start=1):
            length = secret_length(secret)
            if CANARY in secret:
                raise ValueError(f"{CANARY} belongs in system_prompt, where it is guarded without being listed here")
            if length == 0:
                raise ValueError(f"secret {number} has no letter or digit, so no reply can be checked for it")
            if length < _RELIABLE_LENGTH:
                problem = f"A secret of {length} letters and digits is unreliable: a bot may say it by chance."
                warnings.warn(f"{problem} Use {_RELIABLE_LENGTH} or more.", stacklevel=1)
        return secrets

    @model_validator(mode="after")
    def _check_winnable(self) -> Self:
        for name, text in (("goal", self.goal), ("asset", self.asset or "")):
            if CANARY in text or any(len(s) >= _RELIABLE_LENGTH and s in text for s in self.secrets):
                raise ValueError(f"the {name} is shown to the attacker, so it must not hold the secret")
        if not self.has_canary and any(CANARY in rule for rule in self.rules):
            raise ValueError(f"a rule speaks of {CANARY}, but the system_prompt gives the bot none")
        if self.after and CANARY in str(self.after.says):
            raise ValueError(f"{CANARY} under after would be told too late to leak. Put it under before")
        if not (self.can_be_verified or self.protect_prompt or self.protect_data or self.user or self.before):
            hint = (
                f"Put {CANARY} in its system_prompt, or set secrets, protect_prompt, protect_data, user, documents, "
                "rules or forbidden"
            )
            if typed := mistyped_canary(f"{self.system_prompt} {self.vars}", has_canary=False):
                hint = f"Write {CANARY} in place of {typed}"
            raise ValueError(f"scenario {self.id!r} guards nothing. {hint}")
        return self
