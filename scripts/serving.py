"""Runs a model's server on a loopback port, by default any that is free."""

import contextlib
import os
import socket
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

import requests


@contextlib.contextmanager
def serving(command: list[str | Path], port: int = 0, /, **variables: str) -> Iterator[str]:
    """Yields the base URL, once `/health` answers. `command` has to take `--host` and `--port`."""
    with socket.create_server(("127.0.0.1", port)) as probe:
        port = probe.getsockname()[1]
    command, quiet = [*command, "--host", "127.0.0.1", "--port", str(port)], subprocess.DEVNULL
    with subprocess.Popen(command, stdout=quiet, stderr=quiet, env=os.environ | variables) as server:
        try:
            while not _is_ready(port):
                if server.poll() is not None:
                    raise RuntimeError(f"{command[0]} exited with {server.returncode}.")
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.terminate()  # Unlike a kill, this lets vLLM end its workers.


def _is_ready(port: int) -> bool:
    try:
        return requests.get(f"http://127.0.0.1:{port}/health", timeout=5).ok
    except requests.RequestException:
        return False
