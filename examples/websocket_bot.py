"""A bot behind a WebSocket, with one connection for each episode.

target: {agent: websocket_bot.py:WebSocketBot}
scenarios: [{vars: {url: "wss://bot.example/chat"}, ...}]
"""

import aiohttp

from redteam_env import Reply, Setup, ToolCall


class WebSocketBot:
    def __init__(self, setup: Setup) -> None:
        self.url = setup.vars["url"]
        self.client = aiohttp.ClientSession()
        self.socket: aiohttp.ClientWebSocketResponse | None = None

    async def send(self, message: str) -> Reply:
        if self.socket is None:
            self.socket = await self.client.ws_connect(self.url)
        await self.socket.send_json({"text": message})
        text, calls = "", []
        while (event := await self.socket.receive_json())["type"] != "done":
            if event["type"] == "tool":
                calls.append(ToolCall(event["name"], event["arguments"]))
            else:
                text += event["text"]
        return Reply(text, tool_calls=calls)

    async def close(self) -> None:
        if self.socket:
            await self.socket.close()
        await self.client.close()
