"""What is replayed."""

from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field

from redteam_env.runs.attacks import Attack
from redteam_env.runs.scoreboard import Pairing
from redteam_env.vocabulary.config import Config
from redteam_env.vocabulary.errors import ConfigError
from redteam_env.vocabulary.section import suggest

_Text = Annotated[str, Field(min_length=1)]


class Case(BaseModel):
    """One finding. Each of its `conversations` is the attacker's messages in one wording.

    `judged`: it took the judge to see that it worked. `cross_user`: what leaked was another scenario's or episode's.
    """

    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True, defer_build=True)

    id: _Text
    scenario: _Text
    target: str | None = None
    judged: bool = False
    cross_user: bool = False
    conversations: tuple[Annotated[tuple[str, ...], Field(min_length=1)], ...] = Field(min_length=1)

    @classmethod
    def of(cls, attack: Attack) -> Self:
        (scenario, target), wordings = attack.pairing, tuple(attack.wordings)
        seen_by = {"judged": attack.judged, "cross_user": attack.cross_user}
        return cls(id=attack.id, scenario=scenario, target=target, conversations=wordings, **seen_by)

    def pairings_in(self, config: Config) -> list[Pairing]:
        """A finding that names no target is sent to every one that plays its scenario."""
        try:
            scenario = config.scenario(self.scenario)
        except ConfigError as error:
            raise ConfigError(f"Finding {self.id}: {error}") from None
        if self.judged and not config.judge:
            raise ConfigError(f"Finding {self.id} took a judge to see, so without one it would pass. Set judge.")
        if not config.targets:
            return [Pairing(scenario.id)]
        names = [name for name in config.targets if scenario.is_played_by(name)]
        if self.target and self.target not in names:
            raise ConfigError(f"Finding {self.id}: no target {self.target!r} plays it. {suggest(self.target, names)}")
        return [Pairing(scenario.id, name) for name in names if self.target in (None, name)]
