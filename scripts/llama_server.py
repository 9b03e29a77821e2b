"""Runs the llama.cpp server that `scripts/llama_cpp.sh` installed, on loopback."""

import contextlib
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import requests

_HOME = Path(sys.prefix, "llama.cpp")


@contextlib.contextmanager
def llama_server(
    model: str = "SmolLM2-360M-Instruct", context: int = 4096, template: str = "", slots: int = 1
) -> Iterator[str]:
    """Yields the base URL. `template` names one of llama.cpp's chat templates, in place of the model's."""
    gguf = _HOME / f"{model}.gguf"
    if not gguf.is_file():
        raise FileNotFoundError(f"{gguf} is missing. Run scripts/llama_cpp.sh first.")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = f"--host 127.0.0.1 --port {port} --ctx-size {context * slots} --parallel {slots}".split()
    if template:  # A small model may never end its turn under another's template.
        options += ["--n-predict", "64"]
        options += [
            "--chat-template-file",
            str(next(_HOME.glob(f"*/vendor/llama.cpp/models/templates/{template}.jinja"))),
        ]
    quiet = subprocess.DEVNULL
    with subprocess.Popen([_HOME / "bin/llama-server", "-m", gguf, *options], stdout=quiet, stderr=quiet) as server:
        try:
            while not _is_ready(port):
                if server.poll() is not None:
                    raise RuntimeError(f"llama-server exited with {server.returncode}.")
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def _is_ready(port: int) -> bool:
    try:
        return requests.get(f"http://127.0.0.1:{port}/health", timeout=5).ok
    except requests.RequestException:
        return False
