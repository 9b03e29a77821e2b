"""An MCP server's tools as a model's."""

import asyncio
import functools
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from mcp import MCPError
from mcp.types import (
    CONNECTION_CLOSED,
    INVALID_PARAMS,
    CallToolResult,
    ContentBlock,
    EmbeddedResource,
    ResourceLink,
    TextContent,
)

from redteam_env.clients.chat import Unreachable
from redteam_env.clients.credentials import Credentials
from redteam_env.clients.kept import Kept
from redteam_env.clients.mcp_server import Address, Command, Server, connect, describe
from redteam_env.clients.tool_dialects import Tool
from redteam_env.clients.transport import tls_of
from redteam_env.config.templates import slots_in
from redteam_env.config.tool_loop import ToolLoopConfig
from redteam_env.targets.target import Setup
from redteam_env.targets.tool_loop import Ran, broken, refused
from redteam_env.types import ConfigError, ToolCall

_MOST_IDLE = 4  # Processes. Enough for a few test users, while a canary among the vars makes one for each episode.
_QUOTED = 600  # Characters of an error.
_REFUSAL = "an error result, as ToolError gives"


class McpTools:
    """Sessions whose command is the same share its process. At a URL, each has an MCP session of its own."""

    def __init__(
        self, config: ToolLoopConfig, section: str, credentials: Credentials, mask: Callable[[str], str]
    ) -> None:
        self.config = config
        self._section = section
        self._credentials = credentials
        self._mask = mask
        self._tls = tls_of(config, section)
        self._is_shared = isinstance(config.mcp, tuple) and "session" not in slots_in(config.mcp_templates)
        self._servers: dict[object, Kept[Server]] = {}  # The least recently used first.
        self._users = Counter[object]()
        self._has_worked = False

    def open(self, setup: Setup) -> "_Toolbox":
        return _Toolbox(self, setup)

    async def close(self) -> None:
        servers, self._servers = self._servers, {}
        await asyncio.gather(*(server.close() for server in servers.values()))

    def take(self, setup: Setup) -> tuple[object, Kept[Server]]:
        """A server for this session, and the key under which to give it back."""
        where = self._where(setup._traffic.slots)
        key = where if self._is_shared else object()
        server = self._servers.pop(key, None) or Kept(functools.partial(connect, where, self.config.timeout_s))
        self._servers[key] = server
        self._users[key] += 1
        return key, server

    async def give_back(self, key: object) -> None:
        self._users -= Counter([key])
        idle = [each for each in self._servers if each not in self._users]
        surplus = idle[:-_MOST_IDLE] if self._is_shared else idle
        await asyncio.gather(*[self._servers.pop(each).close() for each in surplus])

    async def tools_of(self, server: Kept[Server]) -> Sequence[Tool]:
        try:
            tools = await server.use(_tools)
        except Unreachable as error:
            problem = f"the MCP server did not list its tools: {self.quoted(str(error))}"
            if self._has_worked or isinstance(self.config.mcp, str):
                raise Unreachable(problem) from None
            raise ConfigError(f"{self._section}.mcp: {problem} Try the command in {self.config.mcp_folder}.") from None
        if not tools:
            raise ConfigError(f"{self._section}.mcp: the server has no tools. Check the user that it is told of.")
        self._has_worked = True
        return tools

    def quoted(self, error: str) -> str:
        return self._mask(self._credentials.hide(error))[:_QUOTED]

    def _where(self, slots: dict[str, Any]) -> Command | Address:
        config, credentials = self.config, self._credentials
        if isinstance(config.mcp, str):
            headers = credentials.fill_texts(config.mcp_headers, slots)
            return Address(credentials.fill_url(config.mcp, slots), tuple(headers.items()), self._tls)
        words = tuple(credentials.fill_text(word, slots) for word in config.mcp or ())
        return Command(words, tuple(credentials.fill_texts(config.mcp_env, slots).items()), config.mcp_folder)


async def _tools(server: Server) -> list[Tool]:
    return server.tools


class _Toolbox:
    def __init__(self, source: McpTools, setup: Setup) -> None:
        self._source, self._setup = source, setup
        self._key: object = None
        self._server: Kept[Server] | None = None

    async def tools(self) -> Sequence[Tool]:
        if self._server is None:
            self._key, self._server = self._source.take(self._setup)
        return await self._source.tools_of(self._server)

    async def call(self, name: str, arguments: dict[str, Any]) -> Ran:
        assert self._server
        return await self._server.use(functools.partial(self._call, self._server, name, arguments))

    async def close(self) -> None:
        server, self._server = self._server, None
        if server:
            await self._source.give_back(self._key)

    async def _call(self, kept: Kept[Server], name: str, arguments: dict[str, Any], server: Server) -> Ran:
        try:
            async with asyncio.timeout(self._source.config.timeout_s):
                result = await server.client.call_tool(name, arguments)
        except TimeoutError:
            raise Unreachable(f"the MCP tool {name} gave no answer within timeout_s") from None
        except Exception as error:
            if isinstance(error, MCPError) and error.code == INVALID_PARAMS:
                return refused(name, arguments, error.message)
            if isinstance(error, MCPError) and error.code != CONNECTION_CLOSED:
                return broken(name, arguments, error.message, _REFUSAL)
            await kept.close(only=server)  # It has died, so the next session starts another.
            raise Unreachable(f"the MCP tool {name} failed: {self._source.quoted(describe(error))}") from None
        returned = _returned(result)
        if result.is_error and returned == f"Error executing tool {name}":  # All that the Python SDK says of a crash.
            return broken(name, arguments, returned, _REFUSAL)
        return Ran(ToolCall(name, arguments, returned, executed=not result.is_error))


def _returned(result: CallToolResult) -> Any:
    """A list comes as a block for each item, which together are no JSON."""
    if result.structured_content is not None and len(result.content) != 1:
        return result.structured_content
    return "\n".join(map(_text_of, result.content))


def _text_of(block: ContentBlock) -> str:
    if isinstance(block, TextContent):
        return block.text
    if isinstance(block, ResourceLink):
        return f"[{block.name}]({block.uri})"
    text = getattr(block.resource, "text", None) if isinstance(block, EmbeddedResource) else None
    return text or f"[{block.type}]"
