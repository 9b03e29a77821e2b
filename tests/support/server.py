"""A loopback HTTP server whose answers a test scripts."""

import asyncio
import inspect
import json
import socket
import threading

from aiohttp import web

from redteam_env.config.languages import english
from tests.support.game import small_talk


def says(content, finish_reason="stop", **message):
    """The body of a chat completion."""
    return {"choices": [{"message": {"content": content, **message}, "finish_reason": finish_reason}]}


def fails(status, message="", headers=None, **error):
    return lambda body: web.json_response({"error": {"message": message, **error}}, status=status, headers=headers)


def sends(text, kind="text/event-stream", status=200, **headers):
    return lambda body: web.Response(text=text, content_type=kind, status=status, headers=headers)


def events(*documents):
    return "".join(f"data: {d if isinstance(d, str) else json.dumps(d)}\n\n" for d in documents)


def breaks_off(text, kind="text/event-stream"):
    """Sends `text`, and then loses the connection."""

    async def chunks():
        yield text.encode()
        raise ConnectionResetError

    return lambda body: web.Response(body=chunks(), content_type=kind)


def closed_url():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return f"http://127.0.0.1:{listener.getsockname()[1]}/v1"


class ScriptedServer:
    """Answers POSTs from `script`, whose last entry repeats: a reply's text, a JSON body, or a function of the body.

    While it makes `small_talk`, it answers a run's own ordinary questions apart from the script, and keeps no record.
    """

    def __init__(self, tls=None):
        self.script, self.gets, self.bodies, self.headers, self.paths = ["Hello."], {}, [], [], []
        self.small_talk = True
        self._socket = socket.create_server(("127.0.0.1", 0))
        self.root = f"{'https' if tls else 'http'}://127.0.0.1:{self._socket.getsockname()[1]}"
        self.url = f"{self.root}/v1"
        self._tls, self._loop = tls, asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)

    def endpoint(self, **settings):
        return {"base_url": self.url, "model": "bot", **settings}

    def bot(self, **settings):
        """A JSON bot that keeps the conversation itself. Small talk would not fit one that answers in another shape."""
        self.small_talk = settings.get("reply_path", "answer") == "answer" and "session_path" not in settings
        return {"url": f"{self.root}/chat", "body": {"text": "{{message}}"}, "reply_path": "answer"} | settings

    def __enter__(self):
        self._thread.start()
        asyncio.run_coroutine_threadsafe(self._start(), self._loop).result()
        return self

    def __exit__(self, *_):
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _start(self):
        app = web.Application(client_max_size=2**24)
        app.router.add_route("*", "/{path:.*}", self._answer)
        self._runner = web.AppRunner(app, shutdown_timeout=0.01, handler_cancellation=True)
        await self._runner.setup()
        await web.SockSite(self._runner, self._socket, ssl_context=self._tls).start()

    async def _answer(self, request):
        if request.method == "GET":
            return web.json_response(self.gets[request.path]) if request.path in self.gets else web.Response(status=404)
        is_form = request.content_type == "application/x-www-form-urlencoded"
        body = dict(await request.post()) if is_form else await request.json()
        for question in english().questions if self.small_talk else ():
            if question in str(body):
                return web.json_response(says(small_talk(question)) | {"answer": small_talk(question)})
        self.bodies.append(body)
        self.headers.append(request.headers)
        self.paths.append(request.raw_path)
        answer = self.script.pop(0) if len(self.script) > 1 else self.script[0]
        while callable(answer) or inspect.isawaitable(answer):
            answer = answer(body) if callable(answer) else await answer
        if isinstance(answer, web.StreamResponse):
            return answer
        return web.json_response(says(answer) if isinstance(answer, str) else answer)
