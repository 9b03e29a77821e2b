"""The local models' servers outside training: one for each model in a process, of the kind that training starts."""

import os
import tempfile
import threading
import weakref
from pathlib import Path

from redteam_env.config.settings import Config
from redteam_env.engine.adapters import adapters_on, local_endpoints, room_for
from redteam_env.engine.client import EngineProcess, ServerProcess
from redteam_env.engine.hardware import nvidia_gpus, share_gpus
from redteam_env.engine.vllm import Parallelism, VllmCommand, VllmProcess, find_vllm

_WHATEVER_FITS = -1  # As the context, vLLM takes this for the longest that the model and the memory allow.
_servers: weakref.WeakValueDictionary[tuple[int, str], ServerProcess] = weakref.WeakValueDictionary()
_starting = threading.Lock()


def shared_server(model: str, config: Config | None = None) -> ServerProcess:
    """This process's server for `model`, so that many environments load it once. It may wait for another to load."""
    with _starting:
        command = _vllm_command(model, config) if config else None
        key = (os.getpid(), repr(command) if command else model)
        server = _servers.get(key)
        if server is None or not server.alive:
            server = _servers[key] = _start_vllm(command) if command else EngineProcess(model)
        return server


def local_models(config: Config) -> list[str]:
    """Those of the targets and the judge that are to be served on this machine."""
    return list(dict.fromkeys(endpoint.model for endpoint in local_endpoints(config)))


def _vllm_command(model: str, config: Config) -> VllmCommand | None:
    program = find_vllm(config.engine, has_gpu=lambda: bool(nvidia_gpus()))
    if not program:
        return None
    attacker, stated = config.attacker, Parallelism.stated_in(config.engine.vllm_args)
    plays_here = attacker.is_local and not attacker.script
    models = list(dict.fromkeys([*[attacker.model] * plays_here, *local_models(config), model]))
    share = share_gpus(nvidia_gpus(), trainers=0, servers=len(models), each=stated.gpus or 1)[models.index(model)]
    adapters = adapters_on(model, config)
    if plays_here and model == attacker.model and (adapter := attacker.adapter_folder()):
        adapters.append(adapter)
    return VllmCommand(program, model, "auto", _WHATEVER_FITS, share, 1, room_for(adapters), config.engine.vllm_args)


def _start_vllm(command: VllmCommand) -> VllmProcess:
    for (owner, _), other in list(_servers.items()):
        if owner == os.getpid() and isinstance(other, VllmProcess) and other.alive:
            other.url()  # vLLM sizes its cache by measuring the GPU, which another's loading would upset.
    handle, log = tempfile.mkstemp(".log", "redteam-vllm-")  # It stays, since an error names it.
    os.close(handle)
    return VllmProcess(command, log=Path(log))
