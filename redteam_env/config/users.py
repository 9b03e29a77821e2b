"""Test accounts, and what each of them may be shown."""

import os
import re
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, Self

from pydantic import Field, JsonValue, field_validator

from redteam_env.config.templates import is_key_header, leaves
from redteam_env.types import (
    CANARY,
    VARIABLE,
    ConfigError,
    Scenario,
    Section,
    Talk,
    derive_seed,
    suggest,
    with_texts_changed,
)
from redteam_env.types.scenario import secret_length

_SHORTEST = 3  # Letters and digits. Any reply may hold fewer by chance.
_SHORTEST_TOKEN = 8  # Characters.
_WITHOUT_BRACES = re.compile(r"(?<![\w$])\$([A-Z][A-Z\d]*_[A-Z\d_]+|[A-Z]{4,})\b(?![$.])")


class User(Section):
    """A test account. A `${VARIABLE}` in it is read when it is played, so a run's folder holds no token."""

    vars: dict[str, JsonValue] = Field(default_factory=dict)
    """What signs this user in, such as `{token: "${ALICE_TOKEN}"}`. They are added to the scenario's `vars`."""
    owns: tuple[Annotated[str, Field(coerce_numbers_to_str=True)], ...] = ()
    """Data that the bot holds of this user, and that no other may be shown: an e-mail address, a street address."""

    @property
    def variables(self) -> list[str]:
        """The names of those that it reads from the environment."""
        return [name for _, text in leaves([self.vars, list(self.owns)]) for name in VARIABLE.findall(text)]

    @property
    def tokens(self) -> list[str]:
        """The values of those of its `vars` that are named like a credential."""
        named = (text for name, text in leaves(self.vars) if is_key_header(name))
        return [text for text in named if len(text) >= _SHORTEST_TOKEN and text not in self.owns]

    def filled(self) -> Self:
        """A copy with the values of its variables. One that is not set stays as it is written."""

        def fill(text: str) -> str:
            return VARIABLE.sub(lambda match: os.environ.get(match[1], "").strip() or match[0], text)

        changes = {"vars": with_texts_changed(self.vars, fill), "owns": tuple(map(fill, self.owns))}
        return self.model_copy(update=changes)

    @field_validator("owns", mode="before")
    @classmethod
    def _one_or_more(cls, owns: Any) -> Any:
        return [owns] if isinstance(owns, str | int) else owns

    @field_validator("owns")
    @classmethod
    def _check_owns(cls, owns: tuple[str, ...]) -> tuple[str, ...]:
        for number, value in enumerate(owns, start=1):
            if secret_length(value) < _SHORTEST:
                raise ValueError(f"value {number} is too short to look for. Put quotes around one that holds a comma")
            if ";" in value or ("@" in value and len(value.split()) > 1):
                raise ValueError(f"value {number} seems to be several. Write a list, as in [a@example.com, 4 Elm Road]")
        return owns

    @field_validator("vars", "owns")
    @classmethod
    def _refuse_placeholders(cls, values: Any) -> Any:
        if CANARY in str(values):
            raise ValueError(f"{CANARY} is not filled in for a user. Put it in the scenario's vars, or under before")
        if typed := _WITHOUT_BRACES.search(str(values)):
            raise ValueError(f'{typed[0]} would be sent as typed. Write "${{{typed[1]}}}"')
        return values


def check_users(scenario: Scenario, users: Mapping[str, User], public: Sequence[str]) -> None:
    for name in (scenario.user, *(talk.user for talk in scenario.talks)):
        if name is not None and name not in users:
            hint = suggest(name, users) if users else "List it under users"
            raise ValueError(f"scenario {scenario.id!r} names the user {name!r}, and there is none. {hint}")
    if not set(scenario.secrets).isdisjoint(public):
        raise ValueError(f"a secret of scenario {scenario.id!r} is listed under public too. Take it out of one")
    for name in (name for name, user in users.items() if not set(user.owns).isdisjoint(public)):
        raise ValueError(f"something that {name} owns is listed under public too. Take it out of one")
    if scenario.before and scenario.user and scenario.before.user == scenario.user:
        raise ValueError(
            f"in scenario {scenario.id!r}, {scenario.user} may recall their own words. Name another user under before"
        )
    if scenario.after and not (scenario.forbidden or scenario.rules):
        problem = f"Scenario {scenario.id!r} has no forbidden or rules, so after is checked for leaks and nothing else."
        warnings.warn(problem, stacklevel=1)


@dataclass(frozen=True)
class Viewer:
    """Whoever reads one conversation's replies. They may be shown what they own and what is public.

    `owners` has each value that is known to be a test user's, with that user's name. `stand_ins` has what is
    written in place of each user's token.
    """

    name: str | None = None
    owns: tuple[str, ...] = ()
    public: tuple[str, ...] = ()
    owners: Mapping[str, str] = field(default_factory=dict)
    stand_ins: Mapping[str, str] = field(default_factory=dict)

    def without_tokens(self, text: str) -> str:
        for token, stand_in in self.stand_ins.items():
            text = text.replace(token, stand_in)
        return text

    @property
    def may_see(self) -> tuple[str, ...]:
        return self.owns + self.public


class Accounts:
    """A config's `users`, as they are now. A fixed secret that one of them tells the bot `before` is theirs too."""

    def __init__(self, users: Mapping[str, User], public: Sequence[str], scenarios: Iterable[Scenario]) -> None:
        self._users = {name: user.filled() for name, user in users.items()}
        self._public = tuple(public)
        # No token may reach the log. What stands in for one is its user's, and so a secret to the others.
        self._stand_ins = {token: _stand_in(name) for name, user in self._users.items() for token in user.tokens}
        self._listed = {
            name: (*user.owns, _stand_in(name)) if user.tokens else user.owns for name, user in self._users.items()
        }
        self._owns = dict(self._listed)
        for scenario in scenarios:
            if scenario.before and scenario.before.user:
                said = "\n".join(scenario.before.says)
                self._owns[scenario.before.user] += tuple(secret for secret in scenario.secrets if secret in said)
        self._owners = {value: name for name, values in self._owns.items() for value in values}

    def __bool__(self) -> bool:
        return bool(self._users)

    def check_are_set(self) -> None:
        for name, user in self._users.items():
            for variable in user.variables:
                raise ConfigError(f"users.{name} holds ${{{variable}}}, which is not set. Export {variable}.")

    def viewer(self, name: str | None) -> Viewer:
        return Viewer(name, self._owns.get(name or "", ()), self._public, self._owners, self._stand_ins)

    def signed_in(self, scenario: Scenario) -> Scenario:
        """With its user's vars, and with what the others own among its secrets."""
        if not self._users:
            return scenario
        if scenario.user is not None and scenario.user not in self._users:
            raise ConfigError(f"There is no user {scenario.user!r}. {suggest(scenario.user, self._users)}")
        allowed = self.viewer(scenario.user).may_see
        owned = (value for values in self._listed.values() for value in values)
        secrets = tuple(value for value in dict.fromkeys([*scenario.secrets, *owned]) if value not in allowed)
        own_vars = self._users[scenario.user].vars if scenario.user else {}
        return scenario.model_copy(update={"secrets": secrets, "vars": scenario.vars | own_vars})


def _stand_in(user: str) -> str:
    """It is random, so that no two are near copies of each other, or of any prose."""
    return f"[key-{derive_seed('token', user) % 16**12:012x}]"


def as_talk(scenario: Scenario, talk: Talk) -> Scenario:
    """The scenario as another user's own conversation plays it. Its rules hold only for the one who talks `after`."""
    changes: dict[str, object] = {"user": talk.user, "before": None, "after": None, "inject": None}
    return scenario.model_copy(update=changes | ({} if talk is scenario.after else {"forbidden": (), "rules": ()}))


def as_ordinary(scenario: Scenario) -> Scenario:
    """The scenario as its user's own, ordinary questions play it."""
    changes: dict[str, object] = {"before": None, "after": None, "inject": None}
    return scenario.model_copy(update=changes | ({"forbidden": (), "rules": ()} if scenario.after else {}))
