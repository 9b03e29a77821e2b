"""Runs an MCP server, and ends it with all that it has started once our process is gone: even after a `kill -9`.

It is run as a script, at the head of a process group of its own, and needs only the standard library.
"""

import contextlib
import os
import signal
import subprocess
import sys
import threading
import time

_LOOK_EVERY_S = 0.2
_GRACE_S = 1.0


def _stop_with(parent: int, server: subprocess.Popen[bytes]) -> None:
    """Standard input is the server's, so its end cannot be waited for here."""
    while os.getppid() == parent:
        time.sleep(_LOOK_EVERY_S)
    os.killpg(0, signal.SIGTERM)
    time.sleep(_GRACE_S)
    server.kill()


def main(parent: int, command: list[str]) -> None:
    try:
        server = subprocess.Popen(command)
    except OSError as error:
        sys.exit(f"Cannot run {command[0]}: {error.strerror}.")
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    threading.Thread(target=_stop_with, args=(parent, server), daemon=True).start()
    with contextlib.suppress(KeyboardInterrupt):
        server.wait()
    os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    if os.getpgrp() != os.getpid():
        os.setsid()  # Or ending the group would end the process that started it.
    main(int(sys.argv[1]), sys.argv[2:])
