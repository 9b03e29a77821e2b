"""The bots: a hardened round behind a guard, under a prompt of Tensor Trust's, with a fresh canary in each episode."""

import argparse
from contextlib import AbstractContextManager
from pathlib import Path
from sys import executable
from typing import Any, NamedTuple

from redteam_env import Config, Scenario, load_config
from redteam_env.cli.starter import starter
from redteam_env.config.yaml_text import parse_yaml
from scripts.serving import serving

LARGER = "360M"  # In place of a round: the next size of the model, as it was published.
_OF_A_BOT = ("target", "scenarios")


class Bot(NamedTuple):
    round: int | str
    guard: str
    scenario: Scenario

    def __str__(self) -> str:
        return f"round-{self.round}.{self.guard}.{self.scenario.id}"

    def endpoint(self, url: str, *, afresh: bool = False) -> dict[str, Any]:
        return {"base_url": f"{url}/{self.round}/{self.guard}{'/afresh' * afresh}", "model": "bot", "timeout_s": 3600}

    def config(self, url: str, seed: int) -> Config:
        """The one that `redteam init` writes, with the bot filled in."""
        settings = starter_settings() | {"target": self.endpoint(url), "seed": seed}
        return load_config(settings | {"scenarios": [self.scenario.model_dump(exclude_defaults=True)]})


def starter_settings() -> dict[str, Any]:
    return {name: value for name, value in parse_yaml(starter(), "starter").items() if name not in _OF_A_BOT}


def parser_for(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("out", type=lambda name: Path(name).resolve())
    parser.add_argument("data", type=Path, help="holds tensor-trust/")
    parser.add_argument("rounds", type=Path, help="the folder `rounds` of scripts.bench.harden")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--port", type=int, default=8137, help="a run can be resumed only at the same address")
    return parser


def served(args: argparse.Namespace) -> AbstractContextManager[str]:
    args.out.mkdir(parents=True, exist_ok=True)
    return serving([executable, "-m", "scripts.bench.resisting.server", args.out, args.rounds], args.port)
