"""Writes the command that starts vLLM for one model. Importing this loads no torch."""

import argparse
import os
import shutil
import sysconfig
from collections.abc import Sequence
from dataclasses import dataclass

from redteam_env.config.settings import EngineConfig
from redteam_env.engine.gpus import Share
from redteam_env.engine.requirements import ServerRequirements
from redteam_env.types import ConfigError

_MEMORY_BESIDE_WEIGHT_TRANSFER = 0.85  # vLLM would leave no room for the buffers.
_FOR_ANOTHER_SERVER = {"VLLM_API_KEY", "VLLM_ALLOW_RUNTIME_LORA_UPDATING", "VLLM_SERVER_DEV_MODE"}


def find_vllm(engine: EngineConfig, *, has_gpu: bool) -> str | None:
    """The program to start, or `None` for the embedded engine."""
    if engine.kind == "embedded":
        return None
    if engine.vllm_command:
        if found := shutil.which(os.path.expanduser(engine.vllm_command)):
            return os.path.abspath(found)
        raise ConfigError(f"engine.vllm_command: there is no program {engine.vllm_command!r}. Give the path of `vllm`.")
    installed = shutil.which("vllm", path=sysconfig.get_path("scripts"))
    if engine.kind == "vllm" and not installed:
        raise ConfigError(
            "engine.kind is vllm, which is missing. Install redteam-env[vllm], or set engine.vllm_command."
        )
    return installed if has_gpu or engine.kind == "vllm" else None


@dataclass(frozen=True)
class Parallelism:
    """The sizes that a user's own flags state. `gpus` is `None` if they state none."""

    gpus: int | None
    replicas: int

    @classmethod
    def stated_in(cls, args: Sequence[str]) -> "Parallelism":
        parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
        for kind in ("tensor", "pipeline", "data"):
            parser.add_argument(
                f"--{kind}-parallel-size", f"--{kind}_parallel_size", f"-{kind[0]}p", dest=kind, type=int
            )
        try:
            sizes = parser.parse_known_args(args)[0]
        except argparse.ArgumentError as error:
            raise ConfigError(f"engine.vllm_args: {error}.") from None
        gpus = (sizes.tensor or 1) * (sizes.pipeline or 1) * (sizes.data or 1)
        return cls(gpus if any(vars(sizes).values()) else None, sizes.data or 1)


@dataclass(frozen=True)
class VllmCommand:
    """`needs` is given for the attacker's server only. `extra_args` come last, so they win."""

    program: str
    model: str
    dtype: str
    max_model_len: int
    share: Share = Share()  # noqa: RUF009  # It is frozen.
    tensor_parallel_size: int = 1
    needs: ServerRequirements | None = None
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
        takes_whole_weights = self.needs and self.needs.lora_rank is None
        if memory := self.share.memory or (takes_whole_weights and _MEMORY_BESIDE_WEIGHT_TRANSFER):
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
        return [requirement.option for requirement in self.needs.requirements()] if self.needs else []
