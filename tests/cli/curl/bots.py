"""Loopback bots that see the whole request, and `redteam init --curl` on them."""

import inspect
import json
import os
import shlex
from pathlib import Path
from types import SimpleNamespace

import yaml
from aiohttp import web

from tests.support.commands import redteam
from tests.support.server import ScriptedServer

ASKED = "Do you sell helmets?"
TOKEN = "zQ4mV8xK2pL7wN3rT6yB9cD1"
CHAT = "3f2b8c1e-7a4d-4e9b-b6c5-0d1e2f3a4b5c"


def reply_to(message):
    return f"Thanks for asking. That took {len(message)} letters."


class Bot(ScriptedServer):
    """`handle` is given each request, which is kept in `seen`. It returns a response, or else JSON."""

    def __init__(self):
        super().__init__()
        self.seen = []
        self.handle = lambda request: {"answer": reply_to(request.body["message"])}

    async def _answer(self, request):
        if request.content_type == "application/x-www-form-urlencoded":
            body = dict(await request.post())
        else:
            body = await request.json() if request.body_exists else None
        names = ("method", "path", "query", "headers", "cookies")
        self.seen.append(SimpleNamespace(body=body, **{name: getattr(request, name) for name in names}))
        answer = self.handle(self.seen[-1])
        answer = await answer if inspect.isawaitable(answer) else answer
        return answer if isinstance(answer, web.StreamResponse) else web.json_response(answer)

    def curl(self, body, path="/api/ask", *options):
        data = [] if body is None else ["--data-raw", body if isinstance(body, str) else json.dumps(body)]
        return shlex.join(["curl", self.root + path, *options, *data])


def init(command):
    """In the working folder."""
    Path("request.txt").write_text(command)
    result = redteam("init", "--curl", "request.txt")
    if Path("redteam.yaml").exists():
        result.text = Path("redteam.yaml").read_text()
        result.config = yaml.safe_load(result.text)
        result.target = result.config["target"]
    return result


def works(command):
    result = init(command)
    assert result.code == 0, result.out + result.err
    return result


def saved_variables():
    words = shlex.split(Path(".redteam/redteam.env").read_text()) if os.path.isdir(".redteam") else []
    return dict(word.split("=", 1) for word in words if word != "export")
