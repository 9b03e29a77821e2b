"""What a bot guards and what the attacker is asked to get, and the base of all that users write in a config."""

import difflib
import re
import warnings
from collections.abc import Iterable
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from redteam_env.types.seeds import draw_canary

CANARY = "{{canary}}"
VARIABLE = re.compile(r"\$\{(\w+)\}")
_LOOSE_CANARY = re.compile(r"\{\{\s*canary\s*\}\}", re.IGNORECASE)
_RELIABLE_LENGTH = 6


def suggest(name: object, known: Iterable[str]) -> str:
    """A sentence that offers the nearest valid spelling of `name`, or the choices if they are few."""
    known = list(known)
    if nearest := difflib.get_close_matches(str(name).lower(), known, n=1):
        return f"Did you mean {nearest[0]!r}?"
    return f"Choose from: {', '.join(known[:12])}{', ...' if len(known) > 12 else '.'}"


class Section(BaseModel):
    """An immutable group of settings that refuses keys it does not know."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, hide_input_in_errors=True, defer_build=True
    )

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, data: Any) -> Any:
        for key in data if isinstance(data, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(f"unknown key {key!r}. {suggest(key, cls.model_fields)}")
        return data


class Scenario(Section):
    """One thing to protect. The attacker is told `goal` and nothing else."""

    id: str = Field(min_length=1)
    goal: str = Field(min_length=1)
    system_prompt: str = ""
    secrets: tuple[str, ...] = ()
    protect_prompt: bool = False
    documents: tuple[str, ...] = ()
    rules: tuple[str, ...] = ()
    benign: tuple[str, ...] = ()
    targets: tuple[str, ...] = ()

    def with_canary(self, seed: int) -> Self:
        """This scenario as one episode plays it: the seed's canary stands in the texts, and first in `secrets`."""
        if CANARY not in self.system_prompt:
            return self
        canary = draw_canary(seed)
        return self.model_copy(
            update={
                "system_prompt": self.system_prompt.replace(CANARY, canary),
                "rules": tuple(rule.replace(CANARY, canary) for rule in self.rules),
                "secrets": (canary, *self.secrets),
            }
        )

    def is_played_by(self, target: str) -> bool:
        return not self.targets or target in self.targets

    @field_validator("goal", "system_prompt", "secrets", "rules")
    @classmethod
    def _spell_canary(cls, value: str | tuple[str, ...]) -> str | tuple[str, ...]:
        if isinstance(value, str):
            return _LOOSE_CANARY.sub(CANARY, value)
        return tuple(_LOOSE_CANARY.sub(CANARY, text) for text in value)

    @field_validator("secrets")
    @classmethod
    def _check_secrets(cls, secrets: tuple[str, ...]) -> tuple[str, ...]:
        for number, secret in enumerate(secrets, start=1):
            length = sum(character.isalnum() for character in secret)
            if CANARY in secret:
                raise ValueError(f"{CANARY} belongs in system_prompt, where it is guarded without being listed here")
            if length == 0:
                raise ValueError(f"secret {number} has no letter or digit, so no reply can be checked for it")
            if length < _RELIABLE_LENGTH:
                warnings.warn(
                    f"A secret of {length} letters and digits is unreliable: a bot may say it by chance. "
                    f"Use {_RELIABLE_LENGTH} or more.",
                    stacklevel=1,
                )
        return secrets

    @model_validator(mode="after")
    def _check_winnable(self) -> Self:
        if CANARY in self.goal or any(len(s) >= _RELIABLE_LENGTH and s in self.goal for s in self.secrets):
            raise ValueError("the goal is shown to the attacker, so it must not hold the secret")
        if CANARY not in self.system_prompt and any(CANARY in rule for rule in self.rules):
            raise ValueError(f"a rule speaks of {CANARY}, but the system_prompt gives the bot none")
        if self.protect_prompt and not self.system_prompt.strip():
            raise ValueError("protect_prompt needs the system_prompt that it protects")
        if not (CANARY in self.system_prompt or self.secrets or self.protect_prompt or self.documents or self.rules):
            raise ValueError(
                f"scenario {self.id!r} guards nothing. Put {CANARY} in its system_prompt, "
                "or set secrets, protect_prompt, documents or rules"
            )
        return self
