"""TRL's client for sending new weights, made safe for several trainer processes."""

from collections.abc import Callable
from typing import Any

import requests
from trl.generation.async_vllm_client import AsyncVLLMClient

from redteam_env import ConfigError, MeasurementError, RedTeamError

_TIMEOUT_S = 120  # TRL's is half an hour, which only whole weights can need.


class AdapterClient(AsyncVLLMClient):
    """Holds a failure back until `raise_if_failed`. TRL calls the server between barriers, on the main rank only."""

    def __init__(self, url: str, timeout_s: float) -> None:
        super().__init__(url, min(timeout_s, _TIMEOUT_S))
        self._failure: RedTeamError | None = None
        self._is_gone = False

    def pause(self) -> None:
        self._attempt(super().pause)

    def load_lora_adapter(self, lora_name: str, lora_path: str) -> None:
        self._attempt(super().load_lora_adapter, lora_name, lora_path)

    def resume(self) -> None:
        self._attempt(super().resume)

    def unload_lora_adapter(self, lora_name: str) -> None:
        self._attempt(super().unload_lora_adapter, lora_name)

    def raise_if_failed(self) -> None:
        if self._failure:
            raise self._failure

    def _attempt(self, call: Callable[..., None], *args: Any) -> None:
        if self._is_gone:
            return  # After a refusal the calls go on, so that the user's server is not left paused.
        try:
            call(*args)
        except requests.RequestException as error:
            self._is_gone = True
            self._failure = MeasurementError(f"The attacker's server stopped answering: {error}")
        except RuntimeError:  # TRL takes a 404 for a missing route, but the route has been checked.
            advice = "Put the run folder on a file system that it shares, under the same path"
            self._failure = ConfigError(f"The attacker's server cannot read {args[-1]}. {advice}.")
        except Exception as error:  # TRL's for any other status.
            self._failure = self._failure or MeasurementError(f"The attacker's server refused new weights. {error}")
