"""Finds the Python function that a config names."""

import importlib
import importlib.util
import sys
from collections.abc import Callable
from functools import cache, reduce
from pathlib import Path
from types import ModuleType
from typing import Any

from redteam_env.vocabulary.config import Config
from redteam_env.vocabulary.errors import ConfigError


def named_functions(config: Config) -> dict[str, str]:
    """The reference of each function target and function judge, by the name of its section."""
    sections = {"target": config.target, **{f"targets.{name}": target for name, target in config.targets.items()}}
    sections["judge"] = config.judge
    return {name: section.function for name, section in sections.items() if section and section.function}


def load_function(reference: str, setting: str) -> Callable[..., Any]:
    """`reference` is `file.py:name` or `module:name`."""
    where, _, name = reference.rpartition(":")
    try:
        module = _run_file(Path(where).resolve()) if where.endswith(".py") else importlib.import_module(where)
        function: Any = reduce(getattr, name.split("."), module)
    except (Exception, SystemExit) as error:  # A script that exits as it loads must not end the command with its 0.
        raise ConfigError(f"{setting}: cannot load {reference}: {type(error).__name__}: {error}") from error
    return function


@cache
def _run_file(path: Path) -> ModuleType:
    sys.path.append(str(path.parent))  # So that it can import the files beside it.
    spec = importlib.util.spec_from_file_location(f"redteam_user_{len(sys.modules)}_{path.stem}", path)
    assert spec is not None
    assert spec.loader is not None
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
