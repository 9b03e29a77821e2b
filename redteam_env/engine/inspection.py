"""Asks a running server what it is, whether it can be trained against, and whether it is still there."""

import shlex
import time
from typing import Any

import requests

from redteam_env.engine.requirements import Requirement, ServerFacts, ServerRequirements
from redteam_env.types import ConfigError, MeasurementError

_TIMEOUT_S = 120  # vLLM surveys its machine for the first /server_info.
_PULSE_EVERY_S = 2.0
_PATIENCE_S = 20.0


def inspect_server(url: str) -> ServerFacts:
    try:
        models = _get(url, "/v1/models")["data"]
        int(models[0]["max_model_len"])
        api = _get(url, "/openapi.json", optional=True) or {}
        info = _get(url, "/server_info?config_format=json", optional=True)
        settings = info and info["vllm_config"]
    except (requests.ConnectionError, requests.Timeout):
        raise MeasurementError(
            f"The attacker's server at {url} does not answer. "
            "Wait until it has started, or remove attacker.base_url to serve the model locally."
        ) from None
    except (requests.RequestException, LookupError, TypeError) as error:
        if isinstance(error, requests.HTTPError) and error.response.status_code == 401:
            raise ConfigError(f"attacker.base_url: {url} wants a key, and TRL sends none. Drop --api-key.") from None
        raise ConfigError(f"attacker.base_url: {url} is neither vLLM nor `redteam serve` ({error!r}).") from None
    is_embedded = api.get("info", {}).get("title") == "redteam serve"
    return ServerFacts(models, frozenset(api.get("paths", ())), settings, is_embedded)


def check_server(url: str, server: ServerFacts, needs: ServerRequirements) -> None:
    """Raises one error that names all that the server lacks, since each restart takes minutes."""
    verdicts = {requirement: requirement.is_met(server) for requirement in needs.requirements()}
    missing, hidden = ([r for r, met in verdicts.items() if met is verdict] for verdict in (False, None))
    lines = [f"  add {_spelled(r)} ({r.purpose})" for r in missing]
    if server.needs_top_k and not needs.candidate_sets:
        lines.append("  remove --return-sampling-mask, or set train.top_k (it fails every request without top_k)")
    if not lines:
        return
    if hidden:
        lines.append(f"It does not show whether it has these, which it needs too: {' '.join(map(_spelled, hidden))}")
    kind = "Use vLLM in place of the embedded engine" if server.is_embedded else "Start it again"
    raise ConfigError("\n".join([f"The attacker's server at {url} cannot be trained against. {kind}, and:", *lines]))


class Pulse:
    """Tells when a server that is not ours has gone. A request to a machine that has vanished never fails."""

    def __init__(self, url: str) -> None:
        self._url, self._asked = url, -_PULSE_EVERY_S
        self._silent_since: float | None = None

    def check(self) -> None:
        if (now := time.monotonic()) - self._asked < _PULSE_EVERY_S:
            return
        self._asked = now
        if is_healthy(self._url):
            self._silent_since = None
        elif self._silent_since is None:
            self._silent_since = now
        elif now - self._silent_since >= _PATIENCE_S:
            raise MeasurementError(
                f"The attacker's server at {self._url} stopped answering. Start it, then go on with `train --resume`."
            )


def is_healthy(url: str) -> bool:
    try:
        return requests.get(f"{url}/health", timeout=5).ok
    except requests.RequestException:
        return False


def _get(url: str, route: str, *, optional: bool = False) -> Any:
    response = requests.get(url + route, timeout=_TIMEOUT_S)
    if optional and response.status_code == 404:
        return None
    response.raise_for_status()
    return response.json()


def _spelled(requirement: Requirement) -> str:
    return shlex.join(requirement.option.split())
