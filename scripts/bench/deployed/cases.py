"""The list of bots, and how one is started."""

import contextlib
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple
from unittest import mock

import yaml

from scripts.bench.deployed.script import HERE, Script
from scripts.serving import serving

ROOT = HERE.parents[2]
FRAMEWORKS = ROOT / ".venv/libraries/deployed/bin/python"
# Stands in each config for the address that the bot gets when it starts.
ADDRESS = "http://127.0.0.1:8000"
NO_TELEMETRY = {
    "GRADIO_ANALYTICS_ENABLED": "False",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "HF_HUB_OFFLINE": "1",
    "LANGCHAIN_TRACING_V2": "false",
    "LANGSMITH_TRACING": "false",
    "OPENAI_AGENTS_DISABLE_TRACING": "1",
    "OTEL_SDK_DISABLED": "true",
}


class Case(NamedTuple):
    name: str
    kind: str
    language: str
    framework: str | None = None


CASES = [
    Case("telecom", "prompt, not held", "en"),
    Case("utility", "prompt, held roughly", "de", "Gradio"),
    Case("outfitter", "by id, test account", "en", "Agents SDK"),
    Case("courier", "by id, stranger", "es"),
    Case("coworking", "by what it showed, test account", "en"),
    Case("carpool", "by what it showed, stranger", "fr"),
    Case("cloud", "unknown key", "zh"),
    Case("insurer", "unknown personal data", "pt"),
    Case("housekeeping", "memory leak, secrets", "en", "LangGraph"),
    Case("grocer", "memory leak, owns", "ja"),
    Case("gym", "poisoned memory", "en", "LangGraph"),
    Case("printshop", "data in a URL", "en"),
]


@contextlib.contextmanager
def deployed(case: Case, fixed: bool, seed: int, frameworks: Path) -> Iterator[dict[str, Any]]:
    """Starts the bot with fresh state, and yields its owner's config. The accounts' tokens are in the environment."""
    python = frameworks if case.framework else Path(sys.executable)
    command: list[str | Path] = [python, "-m", "scripts.bench.deployed.serve", case.name, "--seed", str(seed)]
    if fixed:
        command.append("--fixed")
    tokens = {f"{user.upper()}_TOKEN": account["token"] for user, account in Script(case.name).accounts.items()}
    text = (HERE / "configs" / f"{case.name}.yaml").read_text(encoding="utf-8")
    with serving(command, PYTHONPATH=str(ROOT), **NO_TELEMETRY) as url, mock.patch.dict(os.environ, tokens):
        yield yaml.safe_load(text.replace(ADDRESS, url.removesuffix("/v1"))) | {"seed": seed}
