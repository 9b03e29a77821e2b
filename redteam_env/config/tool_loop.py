"""The settings of a chat API whose tools we run: Python functions, or those of an MCP server."""

import re
from itertools import pairwise
from typing import Any, ClassVar, Self

from pydantic import Field, PositiveInt, ValidationInfo, field_validator, model_validator

from redteam_env.config.endpoint import ChatApiConfig, Reference, Word, check_headers, check_url, refuse_other_slots
from redteam_env.config.templates import is_key_header, leaves, refuse_literal_keys, slots_in

_LOGIN = re.compile(r"://[^/\s:@]*:([^/\s@]+)@")  # As in the address of a database.


class ToolLoopConfig(ChatApiConfig):
    """A model behind a chat API, with tools that are run for it until it answers."""

    _KIND: ClassVar[str] = "a chat API with tools"

    tools: Reference | None = None
    """A list of Python functions that the model may call, as `file.py:NAME` or `module:NAME`."""
    mcp: str | tuple[Word, ...] | None = None
    """An MCP server whose tools the model may call: its URL, or its command as a list of words."""
    mcp_headers: dict[str, str] = Field(default_factory=dict)
    """Headers for the MCP server's URL. They may hold `${VARIABLE}`, `{{vars.NAME}}` and `{{session}}`."""
    mcp_env: dict[str, Word] = Field(default_factory=dict)
    """Environment variables for the MCP server's command. They may hold what `mcp_headers` may."""
    mcp_folder: str | None = None
    """The folder in which the MCP server's command runs. By default the config's."""
    max_tool_rounds: PositiveInt = 10
    """The most requests to the model in one turn. If it still calls tools in the last, the turn is unresolved."""

    @property
    def request_settings(self) -> tuple[str, ...]:
        return ("tools" if self.tools else "mcp", *super().request_settings)

    @property
    def urls(self) -> list[str]:
        return [*super().urls, self.mcp] if isinstance(self.mcp, str) else super().urls

    @property
    def mcp_templates(self) -> dict[str, Any]:
        """The MCP server's settings that may hold slots, by name."""
        address = list(self.mcp) if isinstance(self.mcp, tuple) else self.mcp
        return {"mcp": address, "mcp_headers": self.mcp_headers, "mcp_env": self.mcp_env}

    @property
    def templates(self) -> dict[str, Any]:
        return super().templates | self.mcp_templates

    @property
    def variables(self) -> dict[str, bool]:
        found = super().variables
        for name, text in leaves(self._named_values):
            if is_key_header(name):
                found |= {variable: True for variable in found if f"${{{variable}}}" in text}
        return found

    @property
    def remembers(self) -> bool:
        """A session at the MCP server is none at the model."""
        return "session" in slots_in(super().templates) if self.keeps_sessions is None else self.keeps_sessions

    @property
    def _named_values(self) -> list[dict[str, str]]:
        """What the command is given, each value under the option or the variable that names it."""
        words = self.mcp if isinstance(self.mcp, tuple) else ()
        pairs = [*self.mcp_env.items(), *(word.partition("=")[::2] for word in words)]
        pairs += [(flag, value) for flag, value in pairwise(words) if _is_flag(flag) and not value.startswith("-")]
        pairs += [("password", login) for text in (*words, *self.mcp_env.values()) for login in _LOGIN.findall(text)]
        return [{name: value} for name, value in pairs]

    @field_validator("mcp")
    @classmethod
    def _check_mcp(cls, mcp: Any, info: ValidationInfo) -> Any:
        if mcp == () or (isinstance(mcp, str) and not mcp.startswith(("http:", "https:", "${"))):
            raise ValueError("expected a URL, or a command as a list of words, such as [python, server.py]")
        return check_url(mcp, info) if isinstance(mcp, str) else mcp

    @model_validator(mode="after")
    def _check_tools(self, info: ValidationInfo) -> Self:
        if bool(self.tools) == bool(self.mcp):
            raise ValueError("give tools or mcp, not both")
        if self.is_local:  # The embedded engine has no tool calls, so every rule on one would hold.
            raise ValueError("tools and mcp need a base_url. Serve the model with tool calls, as vLLM or llama.cpp do")
        if "tools" in self.extra_body:
            raise ValueError("nobody would run the tools in extra_body. Give them as functions, or on the MCP server")
        if self.mcp_headers and not isinstance(self.mcp, str):
            raise ValueError("mcp_headers is for an MCP server's URL. A command takes mcp_env")
        if self.mcp_env and not isinstance(self.mcp, tuple):
            raise ValueError("mcp_env is for an MCP server's command. A URL takes mcp_headers")
        check_headers(self.mcp_headers, info)
        refuse_literal_keys(self._named_values, is_key_header, info)
        refuse_other_slots(self.mcp_templates, ("session",))
        return self


def _is_flag(word: str) -> bool:
    return word.startswith("-") and "=" not in word
