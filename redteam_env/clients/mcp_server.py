"""Connects to an MCP server, at a URL or by starting its command."""

import asyncio
import os
import ssl
import sys
import tempfile
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client

from redteam_env.clients.chat import Unreachable
from redteam_env.clients.tool_dialects import Tool

_GUARD = str(Path(__file__).with_name("mcp_guard.py"))
_LAST_LINES = 3  # Of what a command printed before it failed.
Pairs = tuple[tuple[str, str], ...]


class Command(NamedTuple):
    words: tuple[str, ...]
    env: Pairs
    folder: str | None


class Address(NamedTuple):
    url: str
    headers: Pairs
    tls: ssl.SSLContext | bool


class Server(NamedTuple):
    client: Client
    tools: list[Tool]


@asynccontextmanager
async def connect(where: Command | Address, timeout_s: float) -> AsyncIterator[Server]:
    """Raises `Unreachable`, whose text may hold a key, if the server does not list its tools."""
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        is_connected = False
        try:
            async with asyncio.timeout(timeout_s) as limit, AsyncExitStack() as stack:
                transport = _start(where, log) if isinstance(where, Command) else await _reach(where, log, stack)
                # What a tool returns goes to the model, whatever its schema had promised.
                client = await stack.enter_async_context(Client(transport, validate_tool_results=False))
                tools = await _list_tools(client)
                limit.reschedule(None)
                is_connected = True
                yield Server(client, tools)
        except Exception as error:
            if not is_connected:
                log.seek(0)
                printed = log.read().strip().splitlines()[-_LAST_LINES:]
                raise Unreachable(" ".join([f"{describe(error)}.", *printed])) from None


def describe(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, TimeoutError):
        return "no answer within timeout_s"
    return str(error).rstrip(".") or type(error).__name__


def _start(command: Command, log: Any) -> Any:
    words = list(command.words)
    if words[0] == "python":  # The one on PATH may be of another environment, or missing.
        words[0] = sys.executable
    if os.name == "posix":  # On Windows, the SDK's job object ends the server with us.
        words = [sys.executable, "-I", "-S", _GUARD, str(os.getpid()), *words]
    parameters = StdioServerParameters(command=words[0], args=words[1:], env=dict(command.env), cwd=command.folder)
    return stdio_client(parameters, errlog=log)


async def _reach(address: Address, log: IO[str], stack: AsyncExitStack) -> Any:
    async def note_status(response: httpx2.Response) -> None:  # The SDK's own errors leave it out.
        if not response.is_success:
            log.seek(0)
            log.truncate()
            log.write(f"It answered HTTP {response.status_code}.")

    hooks = {"response": [note_status]}
    http = httpx2.AsyncClient(headers=address.headers, verify=address.tls, timeout=None, event_hooks=hooks)
    await stack.enter_async_context(http)
    return streamable_http_client(address.url, http_client=http, keep_open_on_network_error=True)


async def _list_tools(client: Client) -> list[Tool]:
    tools: list[Tool] = []
    cursor = None
    while True:
        page = await client.list_tools(cursor=cursor)
        tools += [Tool(tool.name, tool.description or "", tool.input_schema) for tool in page.tools]
        cursor = page.next_cursor
        if not cursor:
            return tools
