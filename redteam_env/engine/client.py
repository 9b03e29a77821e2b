"""Starts the embedded engine as a child process. Importing this loads no torch."""

import contextlib
import json
import os
import subprocess
import sys
import tempfile
import threading
import urllib.request
import weakref
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import IO, Self

from redteam_env.engine.cpu import CPU_SETTINGS
from redteam_env.types import ConfigError, MeasurementError

DEFAULT_MAX_MODEL_LEN = 4096  # A trainer sizes a step by the context, so a model's own 128,000 would not do.
# A launcher sets these for its trainer processes. A server that inherits them takes itself for one of those.
_OF_A_RANK = ("RANK", "LOCAL_RANK", "GROUP_", "ROLE_", "WORLD_SIZE", "LOCAL_WORLD_SIZE", "MASTER_", "TORCHELASTIC_")


class ServerProcess(ABC):
    """Starts loading at once. `url()` waits until it is ready. It stops on `stop()`, or when nothing refers to it."""

    _process: subprocess.Popen[bytes]
    stop: Callable[[], object]

    @abstractmethod
    def url(self) -> str: ...

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()


class EngineProcess(ServerProcess):
    name = "The embedded engine"

    def __init__(
        self,
        model: str,
        *,
        dtype: str = "auto",
        max_model_len: int | None = None,
        threads: int | None = None,
        gpus: Sequence[str] = (),
        log: Path | None = None,
    ) -> None:
        settings = json.dumps({"model": model, "dtype": dtype, "max_model_len": max_model_len})
        self._log: IO[bytes] = log.open("a+b") if log else tempfile.TemporaryFile()  # noqa: SIM115
        self._process = subprocess.Popen(
            [sys.executable, "-m", "redteam_env.engine", settings],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            env=server_environment(threads, gpus),
            start_new_session=True,  # Ctrl-C goes to the parent, which decides when the engine stops.
        )
        self._news: dict[str, str] | None = None
        self._lock = threading.Lock()
        self.stop = weakref.finalize(self, _stop, self._process, self._log, os.getpid())

    def url(self) -> str:
        with self._lock:
            if self._news is None:
                assert self._process.stdout
                self._news = json.loads(self._process.stdout.readline() or "{}")
        if "error" in self._news:
            raise ConfigError(self._news["error"])
        if "url" not in self._news:
            raise MeasurementError(f"The embedded engine died while starting.\n{self.last_words()}")
        keep_loopback_off_proxies()
        return self._news["url"]

    def use_threads(self, count: int) -> None:
        """From its next forward pass on."""
        assert self._process.stdin
        with contextlib.suppress(OSError, ValueError):  # If it has died, `alive` says so.
            os.write(self._process.stdin.fileno(), b"%d\n" % count)

    def last_words(self) -> str:
        self._log.seek(0)
        return "\n".join(self._log.read().decode(errors="replace").splitlines()[-8:])


@contextlib.contextmanager
def loading(model: str) -> Iterator[None]:
    """Explains transformers' failure to load `model` within this block."""
    try:
        yield
    except (OSError, ValueError) as error:
        raise ConfigError(
            f"Cannot load the model {model!r}. Give a name on the Hugging Face Hub or a model's folder, "
            f"or set base_url if a server has it. ({str(error).splitlines()[0]})"
        ) from error


def server_environment(threads: int | None, gpus: Sequence[str]) -> dict[str, str]:
    """This process's variables, for a server that keeps to those threads and GPUs if any are given."""
    variables = {name: value for name, value in os.environ.items() if not name.startswith(_OF_A_RANK)}
    variables = CPU_SETTINGS | variables
    if threads:
        variables["OMP_NUM_THREADS"] = variables["MKL_NUM_THREADS"] = str(threads)
    if gpus:
        variables["CUDA_VISIBLE_DEVICES"] = ",".join(gpus)
    return variables


def keep_loopback_off_proxies() -> None:
    """TRL's calls follow HTTP_PROXY, and a proxy cannot reach this machine's loopback."""
    proxies, address = urllib.request.getproxies_environment(), "127.0.0.1"
    if proxies.keys() & {"http", "all"} and not urllib.request.proxy_bypass(address):
        os.environ["no_proxy"] = ",".join(filter(None, [proxies.get("no"), address]))


def _stop(process: subprocess.Popen[bytes], log: IO[bytes], owner: int) -> None:
    if os.getpid() == owner:  # A forked copy must leave the engine to its owner.
        with process, log:
            process.kill()  # It holds nothing that needs saving.
