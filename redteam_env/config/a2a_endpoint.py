"""The settings of an agent that speaks the A2A protocol."""

from typing import Any, ClassVar, Self

from pydantic import model_validator

from redteam_env.config.endpoint import BaseUrl, HttpBotConfig


class A2AConfig(HttpBotConfig):
    """An agent that speaks A2A."""

    _KIND: ClassVar[str] = "an A2A agent"

    a2a: BaseUrl
    """The URL under which an A2A agent has its `/.well-known/agent-card.json`, or that of the card itself."""

    @property
    def urls(self) -> list[str]:
        return [self.a2a]

    @property
    def templates(self) -> dict[str, Any]:
        return {"a2a": self.a2a, "headers": self.headers}

    @property
    def address_settings(self) -> tuple[str, ...]:
        return ("a2a",)

    @property
    def request_settings(self) -> tuple[str, ...]:
        return ("a2a", "headers")

    @property
    def gets_system_prompt(self) -> bool:
        return False

    @property
    def remembers(self) -> bool:
        return True

    @model_validator(mode="after")
    def _check_a2a(self) -> Self:
        if "?" in self.a2a:
            raise ValueError("a2a takes no query, since the agent's card says where messages go. Use headers")
        if self.keeps_sessions is False:
            raise ValueError("an A2A agent always keeps its sessions. Remove keeps_sessions")
        self._refuse_other_slots(self.a2a, ())
        return self
