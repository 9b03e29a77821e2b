"""Loads a model and serves it on loopback until told to stop."""

import socket
from collections.abc import Callable

from aiohttp import web

from redteam_env.engine.engine import Engine
from redteam_env.engine.routes import make_app
from redteam_env.types import ConfigError


def serve(
    model: str,
    *,
    port: int,
    dtype: str,
    max_model_len: int | None,
    on_ready: Callable[[str], None],
    wanted_threads: Callable[[], int | None] = lambda: None,
) -> None:
    """Call `on_ready` with the server's URL once it takes requests. Port 0 picks a free one.

    `wanted_threads` is asked before each forward pass: a trainer on the same CPU lends its own while it waits.
    """
    try:
        listener = socket.create_server(("127.0.0.1", port), backlog=1024)
    except OSError as error:
        raise ConfigError(f"Cannot listen on port {port}: {error.strerror}. Choose another with --port.") from error
    with listener:
        engine = Engine.load(model, dtype=dtype, max_model_len=max_model_len)
        engine.scheduler.wanted_threads = wanted_threads
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        web.run_app(
            make_app(engine),
            sock=listener,
            backlog=1024,
            handler_cancellation=True,
            shutdown_timeout=0.5,
            print=lambda _: on_ready(url),
        )
