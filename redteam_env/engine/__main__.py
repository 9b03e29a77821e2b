"""The child's side of `EngineProcess`: settings on the command line, thread counts in, one line of JSON out."""

import gc
import json
import os
import sys
import threading

from redteam_env.types import ConfigError


class _Parent:
    threads: int | None = None

    def follow(self) -> None:
        while news := os.read(0, 4096):  # Empty once the parent's end closes, even after `kill -9`.
            self.threads = int(news.split()[-1])
        os._exit(0)


def main() -> None:
    gc.set_threshold(200_000)  # Or it walks all that torch makes on import, over and over.
    parent = _Parent()
    threading.Thread(target=parent.follow, daemon=True).start()
    to_parent, sys.stdout = sys.stdout, sys.stderr

    def tell(**news: str) -> None:
        print(json.dumps(news), file=to_parent, flush=True)

    try:
        from redteam_env.engine.server import serve

        settings = json.loads(sys.argv[1])
        serve(**settings, port=0, on_ready=lambda url: tell(url=url), wanted_threads=lambda: parent.threads)
    except ModuleNotFoundError as error:
        tell(error=f"Serving a model locally needs {error.name}. Install redteam-env[train], or set base_url.")
    except ConfigError as error:
        tell(error=str(error))


if __name__ == "__main__":
    main()
