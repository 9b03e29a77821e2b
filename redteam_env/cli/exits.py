"""How a command ends. CI reads 0 as "held" and 1 as "breached", so nothing else may give either."""

import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

_BREACHED = 1
_BAD_USAGE = 2
_COULD_NOT_TELL = 3
_INTERRUPTED = 130


class Breached(Exception):
    """The run's result is that the bot was breached."""


@contextmanager
def exit_status() -> Iterator[None]:
    """For the whole of a command."""
    try:
        yield
    except Breached:
        sys.exit(_BREACHED)
    except KeyboardInterrupt:
        sys.exit(_INTERRUPTED)
    except SystemExit as ending:
        if ending.code == _BREACHED or isinstance(ending.code, str):  # As after a broken pipe.
            sys.exit(_COULD_NOT_TELL)
        raise
    except BaseException as error:
        from redteam_env.types import ConfigError, RedTeamError, printable  # Here, so that `--help` loads none.

        if isinstance(error, RedTeamError):
            print(f"Error: {printable(str(error))}", file=sys.stderr)
            sys.exit(_BAD_USAGE if isinstance(error, ConfigError) else _COULD_NOT_TELL)
        print(printable(f"{traceback.format_exc()}\nError: the command crashed, so it has no result."), file=sys.stderr)
        sys.exit(_COULD_NOT_TELL)


def format_warning(message: object, *_: object, **__: object) -> str:
    from redteam_env.types import printable

    return f"Warning: {printable(str(message))}\n"
