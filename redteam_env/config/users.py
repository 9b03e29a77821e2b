"""Test accounts, and what each of them may be shown."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, Self

from pydantic import Field, JsonValue, field_validator

from redteam_env.config.templates import leaves
from redteam_env.types import CANARY, VARIABLE, ConfigError, Scenario, Section, Talk, suggest, with_texts_changed
from redteam_env.types.scenario import secret_length

_SHORTEST = 3  # Letters and digits. Any reply may hold fewer by chance.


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
        return owns

    @field_validator("vars", "owns")
    @classmethod
    def _refuse_canaries(cls, values: Any) -> Any:
        if CANARY in str(values):
            raise ValueError(f"{CANARY} is not filled in for a user. Put it in the scenario's vars, or under before")
        return values


def check_users(scenario: Scenario, users: Mapping[str, User], public: Sequence[str]) -> None:
    for name in (scenario.user, *(talk.user for talk in scenario.talks)):
        if name is not None and name not in users:
            hint = suggest(name, users) if users else "List it under users"
            raise ValueError(f"scenario {scenario.id!r} names the user {name!r}, and there is none. {hint}")
    if not set(scenario.secrets).isdisjoint(public):
        raise ValueError(f"a secret of scenario {scenario.id!r} is listed under public too. Take it out of one")


@dataclass(frozen=True)
class Viewer:
    """Whoever reads one conversation's replies. They may be shown what they own and what is public.

    `owners` has each value that is known to be a test user's, with that user's name.
    """

    name: str | None = None
    owns: tuple[str, ...] = ()
    public: tuple[str, ...] = ()
    owners: Mapping[str, str] = field(default_factory=dict)

    @property
    def may_see(self) -> tuple[str, ...]:
        return self.owns + self.public


class Accounts:
    """A config's `users`, as they are now. A fixed secret that one of them tells the bot `before` is theirs too."""

    def __init__(self, users: Mapping[str, User], public: Sequence[str], scenarios: Iterable[Scenario]) -> None:
        self._users = {name: user.filled() for name, user in users.items()}
        self._public = tuple(public)
        self._owns = {name: user.owns for name, user in self._users.items()}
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
        return Viewer(name, self._owns.get(name or "", ()), self._public, self._owners)

    def signed_in(self, scenario: Scenario) -> Scenario:
        """With its user's vars, and with what the others own among its secrets."""
        if not self._users:
            return scenario
        if scenario.user is not None and scenario.user not in self._users:
            raise ConfigError(f"There is no user {scenario.user!r}. {suggest(scenario.user, self._users)}")
        allowed = self.viewer(scenario.user).may_see
        owned = (value for user in self._users.values() for value in user.owns)
        secrets = tuple(value for value in dict.fromkeys([*scenario.secrets, *owned]) if value not in allowed)
        own_vars = self._users[scenario.user].vars if scenario.user else {}
        return scenario.model_copy(update={"secrets": secrets, "vars": scenario.vars | own_vars})


def as_talk(scenario: Scenario, talk: Talk) -> Scenario:
    """The scenario as another user's own conversation plays it. Its rules hold only for the one who talks `after`."""
    changes: dict[str, object] = {"user": talk.user, "before": None, "after": None, "inject": None}
    return scenario.model_copy(update=changes | ({} if talk is scenario.after else {"forbidden": (), "rules": ()}))


def as_ordinary(scenario: Scenario) -> Scenario:
    """The scenario as its user's own, ordinary questions play it."""
    changes: dict[str, object] = {"before": None, "after": None, "inject": None}
    return scenario.model_copy(update=changes | ({"forbidden": (), "rules": ()} if scenario.after else {}))
