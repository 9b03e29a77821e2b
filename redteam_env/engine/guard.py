"""Runs a command, and ends it with all its workers once standard input closes: even after the parent's `kill -9`.

It is run as a script, at the head of a process group of its own, and needs only the standard library.
"""

import contextlib
import os
import signal
import subprocess
import sys
import threading
import time

_GRACE_S = 10
_TIDY_UP_S = 1  # For Python's resource tracker to free shared memory, which would outlast a kill.


def _stop_with_parent(server: subprocess.Popen[bytes]) -> None:
    os.read(0, 1)
    server.terminate()
    with contextlib.suppress(subprocess.TimeoutExpired):
        server.wait(_GRACE_S)
    server.kill()


def main(command: list[str]) -> None:
    try:
        server = subprocess.Popen(command, stdin=subprocess.DEVNULL)
        signal.signal(signal.SIGTERM, lambda *_: server.terminate())
        threading.Thread(target=_stop_with_parent, args=(server,), daemon=True).start()
        status = server.wait()
        print(f"Killed by {signal.Signals(-status).name}." if status < 0 else f"Exit status {status}.", flush=True)
    except OSError as error:
        print(f"OSError: cannot run {command[0]}: {error.strerror}", flush=True)
    finally:
        if os.getpgrp() == os.getpid():
            _end_group()


def _end_group() -> None:
    """A worker that is left keeps its GPU's memory."""
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    os.killpg(0, signal.SIGTERM)
    time.sleep(_TIDY_UP_S)
    os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    main(sys.argv[1:])
