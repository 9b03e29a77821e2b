"""`redteam init`."""

from pathlib import Path

from redteam_env.config.scenario_file import BUILTIN
from redteam_env.types import ConfigError


def run(path: Path) -> None:
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write((BUILTIN / "starter.yaml").read_text("utf-8"))
    except FileExistsError:
        raise ConfigError(f"{path} already exists. Give another name.") from None
    except OSError as error:
        raise ConfigError(f"Cannot write {path}: {error.strerror}.") from None
    print(f"Wrote {path}. Describe your bot in it, then run: redteam check {path}")
