"""Where a chat API's model is: at its `base_url`, or on a server that is started here. It may have an adapter."""

import threading

from redteam_env.clients.concurrency import off_loop
from redteam_env.config.endpoint import ChatApiConfig, adapter_folder
from redteam_env.config.settings import Config
from redteam_env.engine.adapters import LoadedAdapter
from redteam_env.engine.client import ServerProcess
from redteam_env.engine.shared import shared_server


class ModelServer:
    """Nothing is started or loaded before the first `url()`. `run` is the whole config, which chooses the engine."""

    def __init__(self, config: ChatApiConfig, section: str, run: Config | None) -> None:
        self._config = config
        self._section = section
        self._run = run
        self._folder = adapter_folder(config.adapter, f"{section}.adapter") if config.adapter else None
        self._ready_at = None if self._folder else config.base_url
        self._starting = threading.Lock()
        self._engine: ServerProcess | None = None
        self.adapter: LoadedAdapter | None = None

    async def url(self) -> str:
        """Up to and including `/v1`, once the model can answer there."""
        return self._ready_at or await off_loop(self._start)

    async def close(self) -> None:
        if self.adapter:
            await off_loop(self.adapter.unload)
        self._engine = self.adapter = None
        self._ready_at = None if self._folder else self._config.base_url

    def _start(self) -> str:
        with self._starting:
            if not self._ready_at:
                url = self._config.base_url
                if url is None:
                    self._engine = self._engine or shared_server(self._config.model, self._run)
                    url = f"{self._engine.url()}/v1"
                if self._folder:
                    self.adapter = LoadedAdapter(url.removesuffix("/v1"), self._folder, self._section)
                self._ready_at = url
            return self._ready_at
