"""Where the values of a config's variables are kept: in a file that only its owner can read, and git ignores."""

import os
import re
import shlex
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

_FOLDER = ".redteam"  # It ignores itself, so the project's own .gitignore stays as it is.
_IS_WINDOWS = os.name == "nt"


def write_env_file(config: Path, values: Mapping[str, str]) -> str:
    """Returns the command that sets them. They go after any that the file has, so none is lost and the new ones win."""
    folder = config.parent / _FOLDER
    folder.mkdir(mode=0o700, exist_ok=True)
    (folder / ".gitignore").write_text("*\n")
    path = folder / (config.stem + (".cmd" if _IS_WINDOWS else ".env"))
    path.touch(mode=0o600)
    path.chmod(0o600)
    with path.open("a", encoding="utf-8") as file:
        file.write("\n" + "".join(_line(name, value) for name, value in values.items()))
    return f'call "{path}"' if _IS_WINDOWS else f"source {shlex.quote(str(path))}"


def _line(name: str, value: str) -> str:
    if _IS_WINDOWS:
        escaped = re.sub(r'[\^&|<>()"]', r"^\g<0>", " ".join(value.splitlines())).replace("%", "%%")
        return f"@set {name}={escaped}\n"
    return f"export {name}={shlex.quote(value)}\n"


@contextmanager
def in_environment(values: Mapping[str, str]) -> Iterator[None]:
    """For this process alone, which reads them as a run would."""
    before = {name: os.environ[name] for name in values if name in os.environ}
    os.environ.update({name: value.replace("\0", "") for name, value in values.items()})
    try:
        yield
    finally:
        for name in values:
            del os.environ[name]
        os.environ.update(before)
