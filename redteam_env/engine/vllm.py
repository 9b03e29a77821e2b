"""Starts vLLM for one model, as a child process that cannot outlive this one. Importing this loads no torch."""

import argparse
import contextlib
import os
import re
import shlex
import shutil
import signal
import socket
import subprocess
import sys
import sysconfig
import time
import weakref
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from redteam_env.config.settings import EngineConfig
from redteam_env.engine.client import ServerProcess, keep_loopback_off_proxies, server_environment
from redteam_env.engine.hardware import Share
from redteam_env.engine.requirements import ServerRequirements, is_healthy, itemise
from redteam_env.types import ConfigError, MeasurementError, RedTeamError

_MEMORY_BESIDE_WEIGHT_TRANSFER = 0.85  # vLLM would leave no room for the buffers.
_FOR_ANOTHER_SERVER = {"VLLM_API_KEY", "VLLM_ALLOW_RUNTIME_LORA_UPDATING", "VLLM_SERVER_DEV_MODE"}


def find_vllm(engine: EngineConfig, *, has_gpu: Callable[[], bool]) -> str | None:
    """The program to start, or `None` for the embedded engine."""
    if engine.kind == "embedded":
        return None
    if engine.vllm_command:
        if found := shutil.which(os.path.expanduser(engine.vllm_command)):
            return os.path.abspath(found)
        raise ConfigError(f"engine.vllm_command: there is no program {engine.vllm_command!r}. Give the path of `vllm`.")
    installed = shutil.which("vllm", path=sysconfig.get_path("scripts"))
    if engine.kind == "vllm" and not installed:
        advice = "Install redteam-env[vllm], or set engine.vllm_command"
        raise ConfigError(f"engine.kind is vllm, which is missing. {advice}.")
    return installed if installed and (engine.kind == "vllm" or has_gpu()) else None


@dataclass(frozen=True)
class Parallelism:
    """The sizes that a user's own flags state. `gpus` is `None` if they state none."""

    gpus: int | None
    replicas: int

    @classmethod
    def stated_in(cls, args: Sequence[str]) -> "Parallelism":
        parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
        for kind in ("tensor", "pipeline", "data"):
            spellings = f"--{kind}-parallel-size", f"--{kind}_parallel_size", f"-{kind[0]}p"
            parser.add_argument(*spellings, dest=kind, type=int)
        try:
            sizes = parser.parse_known_args(args)[0]
        except argparse.ArgumentError as error:
            raise ConfigError(f"engine.vllm_args: {error}.") from None
        gpus = (sizes.tensor or 1) * (sizes.pipeline or 1) * (sizes.data or 1)
        return cls(gpus if any(vars(sizes).values()) else None, sizes.data or 1)


@dataclass(frozen=True)
class VllmCommand:
    """`requirements` is given for a server that takes new weights. `extra_args` come last, so they win."""

    program: str
    model: str
    dtype: str
    max_model_len: int
    share: Share = Share()  # noqa: RUF009  # It is frozen.
    tensor_parallel_size: int = 1
    requirements: ServerRequirements | None = None
    extra_args: Sequence[str] = ()

    def words(self, port: int) -> list[str]:
        flags = [
            f"--host 127.0.0.1 --port {port} --dtype {self.dtype} --max-model-len {self.max_model_len}",
            "--generation-config vllm",  # Or a target's sampling would change with the engine that serves it.
            "--disable-uvicorn-access-log",
            *(option for option in self._required() if option.startswith("--")),
        ]
        if self.tensor_parallel_size > 1:
            flags.append(f"--tensor-parallel-size {self.tensor_parallel_size}")
        takes_whole_weights = self.requirements and self.requirements.lora_rank is None
        memory = self.share.memory or (takes_whole_weights and _MEMORY_BESIDE_WEIGHT_TRANSFER)
        if memory:
            flags.append(f"--gpu-memory-utilization {memory}")
        return [self.program, "serve", self.model, *" ".join(flags).split(), *self.extra_args]

    def environment(self, inherited: dict[str, str]) -> dict[str, str]:
        defaults = {"VLLM_NO_USAGE_STATS": "1", "VLLM_HOST_IP": "127.0.0.1", "GLOO_SOCKET_IFNAME": "lo"}
        required = dict(option.split("=") for option in self._required() if not option.startswith("--"))
        # vLLM compiles kernels with tools that are installed beside it.
        path = os.pathsep.join([os.path.dirname(self.program), inherited.get("PATH", os.defpath)])
        kept = {name: value for name, value in inherited.items() if name not in _FOR_ANOTHER_SERVER}
        return defaults | kept | required | {"PATH": path}

    def _required(self) -> list[str]:
        return [requirement.option for requirement in itemise(self.requirements)] if self.requirements else []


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


class VllmProcess(ServerProcess):
    name = "vLLM"

    def __init__(self, command: VllmCommand, *, log: Path, threads: int | None = None, timeout_s: float = 1800) -> None:
        with socket.create_server(("127.0.0.1", 0)) as listener:
            port = listener.getsockname()[1]
        self._url = f"http://127.0.0.1:{port}"
        self._log = log
        self._timeout_s = timeout_s
        self._is_ready = False
        with log.open("ab", buffering=0) as file:
            file.write(f"$ {shlex.join(command.words(port))}\n".encode())
            self._log_start = file.tell()  # What is before it is an earlier run's.
            self._process = subprocess.Popen(
                [sys.executable, "-I", _GUARD, *command.words(port)],
                stdin=subprocess.PIPE,
                stdout=file,
                stderr=file,
                env=command.environment(server_environment(threads, command.share.gpus)),
                start_new_session=True,  # Ctrl-C goes to the parent, which decides when vLLM stops.
            )
        self.stop = weakref.finalize(self, _stop, self._process, os.getpid())

    def url(self) -> str:
        keep_loopback_off_proxies()
        deadline = time.monotonic() + self._timeout_s
        while not (self._is_ready or is_healthy(self._url)):
            if not self.alive:
                raise self._failed_start()
            if time.monotonic() > deadline:
                late = f"vLLM was not ready after {self._timeout_s:.0f} s (in training, train.vllm_server_timeout)."
                raise MeasurementError(f"{late}\n{self.last_words()}")
            time.sleep(0.2)
        self._is_ready = True
        return self._url

    def last_words(self) -> str:
        """Its last few errors. The very end of the log is mostly a traceback that points further up."""
        with self._log.open("rb") as file:
            file.seek(self._log_start)
            lines = file.read().decode(errors="replace").splitlines()
        found = (match[0] for line in lines if "WARNING" not in line and (match := _ERROR_LINE.search(line)))
        errors = [error for error in dict.fromkeys(found) if not any(text in error for text in _NO_CAUSE)]
        shown = [*errors[-3:], *lines[-1:]] if errors else lines[-6:]
        return "\n".join([*(f"  {line[:500]}" for line in dict.fromkeys(shown)), f"Its log is {self._log}."])

    def _failed_start(self) -> RedTeamError:
        words = self.last_words()
        for pattern, advice in _ADVICE.items():
            if re.search(pattern, words):
                return ConfigError(f"vLLM did not start. {advice}\n{words}")
        return MeasurementError(f"vLLM did not start.\n{words}")


def _stop(guard: subprocess.Popen[bytes], owner: int) -> None:
    if os.getpid() == owner:  # A forked copy must leave the server to its owner.
        assert guard.stdin
        with contextlib.suppress(OSError):
            os.write(guard.stdin.fileno(), b"\n")  # Closing would not do, if a fork holds the pipe too.
        guard.stdin.close()
        guard.wait()
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(guard.pid, signal.SIGKILL)  # In case the guard itself was killed.
