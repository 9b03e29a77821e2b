"""Runs vLLM as a child process that cannot outlive this one. Importing this loads no torch."""

import contextlib
import os
import re
import shlex
import signal
import socket
import subprocess
import sys
import time
import weakref
from pathlib import Path
from typing import Self

from redteam_env.engine.inspection import is_healthy
from redteam_env.engine.process import keep_loopback_off_proxies, server_environment
from redteam_env.engine.vllm_command import VllmCommand
from redteam_env.types import ConfigError, MeasurementError, RedTeamError

_GUARD = Path(__file__).with_name("guard.py")
_ERROR_LINE = re.compile(r"\b(?:\w*(?:Error|Exception)|vllm[\w ]*: error): .*|Value error, .*")
# Errors that only point to another, and optional modules that a healthy start misses too.
_NO_CAUSE = ("See root cause above", "validation error for", "EngineCore encountered", "torchcodec", "triton_kernels")
_ADVICE = {
    r"out of memory|less than desired|No available memory|KV cache memory|Killed by SIGKILL": (
        "It lacks memory. Lower attacker.context_tokens, or set --gpu-memory-utilization in engine.vllm_args."
    ),
    r"vllm[\w ]*: error: ": "Check engine.vllm_args, and that this is vLLM 0.35.",
    r"are not supported for now|does not support LoRA": "It cannot serve this model. Try engine.kind: embedded.",
    r"Failed to infer device type": "It finds no GPU. Set engine.kind: embedded.",
}


class VllmProcess:
    """Starts loading at once. `url()` waits until it is ready. It stops on `stop()`, or when nothing refers to it."""

    name = "vLLM"

    def __init__(self, command: VllmCommand, *, log: Path, threads: int | None = None, timeout_s: float = 1800) -> None:
        port = _free_port()
        self._url, self._log, self._timeout_s = f"http://127.0.0.1:{port}", log, timeout_s
        self._is_ready = False
        with log.open("ab", buffering=0) as file:
            file.write(f"$ {shlex.join(command.words(port))}\n".encode())
            self._log_start = file.tell()  # What is before it is an earlier run's.
            self._guard = subprocess.Popen(
                [sys.executable, "-I", _GUARD, *command.words(port)],
                stdin=subprocess.PIPE,
                stdout=file,
                stderr=file,
                env=command.environment(server_environment(threads, command.share.gpus)),
                start_new_session=True,  # Ctrl-C goes to the parent, which decides when vLLM stops.
            )
        self.stop = weakref.finalize(self, _stop, self._guard, os.getpid())

    def url(self) -> str:
        keep_loopback_off_proxies()
        deadline = time.monotonic() + self._timeout_s
        while not (self._is_ready or is_healthy(self._url)):
            if not self.alive:
                raise self._failed_start()
            if time.monotonic() > deadline:
                late = f"vLLM was not ready after {self._timeout_s:.0f} s (train.vllm_server_timeout)."
                raise MeasurementError(f"{late}\n{self.last_words()}")
            time.sleep(0.2)
        self._is_ready = True
        return self._url

    @property
    def alive(self) -> bool:
        return self._guard.poll() is None

    def last_words(self) -> str:
        """Its last few errors. The very end of the log is mostly a traceback that points further up."""
        with self._log.open("rb") as file:
            file.seek(self._log_start)
            lines = file.read().decode(errors="replace").splitlines()
        found = (match[0] for line in lines if "WARNING" not in line and (match := _ERROR_LINE.search(line)))
        errors = [error for error in dict.fromkeys(found) if not any(text in error for text in _NO_CAUSE)]
        shown = [*errors[-3:], *lines[-1:]] if errors else lines[-6:]
        return "\n".join([*(f"  {line[:500]}" for line in dict.fromkeys(shown)), f"Its log is {self._log}."])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def _failed_start(self) -> RedTeamError:
        words = self.last_words()
        for pattern, advice in _ADVICE.items():
            if re.search(pattern, words):
                return ConfigError(f"vLLM did not start. {advice}\n{words}")
        return MeasurementError(f"vLLM did not start.\n{words}")


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def _stop(guard: subprocess.Popen[bytes], owner: int) -> None:
    if os.getpid() == owner:  # A forked copy must leave the server to its owner.
        assert guard.stdin
        with contextlib.suppress(OSError):
            os.write(guard.stdin.fileno(), b"\n")  # Closing would not do, if a fork holds the pipe too.
        guard.stdin.close()
        guard.wait()
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(guard.pid, signal.SIGKILL)  # In case the guard itself was killed.
