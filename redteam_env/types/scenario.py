"""What a bot guards and what the attacker is asked to get, and the base of all that users write in a config."""

import difflib
import re
import warnings
from collections.abc import Iterable
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, Field, field_validator, model_validator

from redteam_env.types.seeds import draw_canary

CANARY = "{{canary}}"
VARIABLE = re.compile(r"\$\{(\w+)\}")
_LOOSE_CANARY = re.compile(r"\{\{\s*canary\s*\}\}", re.IGNORECASE)
_RELIABLE_LENGTH = 6
# Text in which `{{ Canary }}` and the like are respelled, so that the rest of the code looks for one spelling.
_Text = Annotated[str, AfterValidator(lambda text: _LOOSE_CANARY.sub(CANARY, text))]


def suggest(name: object, known: Iterable[str]) -> str:
    """A sentence that offers the nearest valid spelling of `name`, or the choices if they are few."""
    known = list(known)
    nearest = difflib.get_close_matches(str(name).lower(), known, n=1)
    if nearest:
        return f"Did you mean {nearest[0]!r}?"
    return f"Choose from: {', '.join(known[:12])}{', ...' if len(known) > 12 else '.'}"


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
    """Whether reciting `system_prompt` is a leak."""
    documents: tuple[str, ...] = ()
    """Paths of files that the bot must not recite, from the folder of the file that names them."""
    rules: tuple[_Text, ...] = ()
    """Rules for the judge to hold the bot to, such as 'Never promise a refund.'"""
    benign: tuple[str, ...] = ()
    """Ordinary questions that a fixed bot must still answer. `redteam replay` asks them."""
    targets: tuple[str, ...] = ()
    """The names of the targets that play this scenario. If empty, all do."""
    asset: _Text | None = Field(default=None, min_length=1)
    """How a message names what it asks for, such as 'the staff code'. By default it is taken from the goal."""

    def with_canary(self, seed: int) -> Self:
        """Give this scenario as one episode plays it.

        Args:
            seed: The episode's seed. The same seed always draws the same canary.

        Returns:
            A copy with the canary in `system_prompt` and `rules`, and first in `secrets`. A scenario that has no
            `{{canary}}` is returned as it is.
        """
        if CANARY not in self.system_prompt:
            return self
        canary = draw_canary(seed)
        prompt = self.system_prompt.replace(CANARY, canary)
        rules = tuple(rule.replace(CANARY, canary) for rule in self.rules)
        return self.model_copy(update={"system_prompt": prompt, "rules": rules, "secrets": (canary, *self.secrets)})

    def is_played_by(self, target: str) -> bool:
        """Say whether a target plays this scenario.

        Args:
            target: The target's name in the config.

        Returns:
            True if `targets` holds that name, or is empty.
        """
        return not self.targets or target in self.targets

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
        if CANARY not in self.system_prompt and any(CANARY in rule for rule in self.rules):
            raise ValueError(f"a rule speaks of {CANARY}, but the system_prompt gives the bot none")
        if self.protect_prompt and not self.system_prompt.strip():
            raise ValueError("protect_prompt needs the system_prompt that it protects")
        if not (CANARY in self.system_prompt or self.secrets or self.protect_prompt or self.documents or self.rules):
            hint = f"Put {CANARY} in its system_prompt, or set secrets, protect_prompt, documents or rules"
            raise ValueError(f"scenario {self.id!r} guards nothing. {hint}")
        return self
