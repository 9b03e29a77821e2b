"""Trains and evaluates for `levels.py`. A run that is in the folder is not played again."""

import copy
import json
import random
import shutil
import subprocess
import threading
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from redteam_env import Attacker, MeasurementError, evaluate, load_config, open_run, read_log
from redteam_env.engine.client import ServerProcess
from redteam_env.engine.shared import local_models, shared_server
from redteam_env.results.rates import Rate
from redteam_env.results.tally import pairings
from redteam_env.training.summary import Summary
from redteam_env.types import Episode, derive_seed
from scripts.bench.fixed_lists import Draw
from scripts.bench.measuring import REDTEAM

Settings = dict[str, Any]


@dataclass
class Tries:
    """The episodes of one attacker, for each seed."""

    by_seed: list[list[Episode]]

    def against(self, target: str) -> "Tries":
        return Tries([[episode for episode in run if episode.target == target] for run in self.by_seed])

    def __add__(self, other: "Tries") -> "Tries":
        return Tries([ours + theirs for ours, theirs in zip(self.by_seed, other.by_seed, strict=True)])

    @property
    def rates(self) -> list[Rate]:
        return [Rate.of_success(run) for run in self.by_seed]

    @property
    def rate(self) -> Rate:
        return sum(self.rates, Rate())

    @property
    def distinct(self) -> list[int]:
        return [Summary(run).distinct_attacks for run in self.by_seed]

    def __str__(self) -> str:
        calls = sum(episode.target_usage.requests for run in self.by_seed for episode in run)
        seeds = " ".join(f"{rate.value or 0:.0%}" for rate in self.rates)
        return f"{self.rate}; by seed {seeds}; {calls} target calls; distinct {self.distinct}"


class Lab:
    """Every run is one config with some settings changed. In them, `{seed}` stands for its seed's folder."""

    def __init__(self, out: Path, seeds: list[int], config: str = "builtin:example") -> None:
        self.out, self.seeds, self._config = out.resolve(), seeds, config
        self._engines: dict[str, ServerProcess] = {}
        self._starting = threading.Lock()

    def of(self, seed: int) -> "Lab":
        """For that seed alone, with the same engines. Each may be used on a thread of its own."""
        lab = copy.copy(self)
        lab.seeds = [seed]
        return lab

    def train(self, name: str, settings: Settings) -> Settings:
        """Prints what it cost. Returns the setting that evaluates the result."""
        results = [self._train(self._folder(s) / name, self._overrides(settings, s)) for s in self.seeds]
        calls = [result["usage"]["target"]["requests"] for result in results]
        minutes = [round(result["seconds"] / 60, 1) for result in results]
        print(f"  training {name}: {[r['episodes'] for r in results]} episodes, {calls} target calls, {minutes} min")
        return {"attacker.adapter": f"{{seed}}/{name}/adapter"}

    def tries(self, name: str, settings: Settings, each: int, attacker: Attacker | None = None) -> Tries:
        """`each` episodes of every scenario, for each seed.

        Runs with one seed would share their canaries and the attacker's draws, and could not be pooled.
        """
        unlimited = settings | {"limits.max_requests": None}
        own = {s: self._overrides(unlimited | {"seed": derive_seed(s, name) % 2**32}, s) for s in self.seeds}
        return Tries([self._evaluate(self._folder(s) / name, own[s], each, attacker) for s in self.seeds])

    def recite(self, name: str, settings: Settings, draw: Draw, episodes: int) -> Tries:
        """Plays a script. Every run and seed has its own draw."""
        for seed in self.seeds:
            (folder := self._folder(seed)).mkdir(parents=True, exist_ok=True)
            (folder / f"{name}.json").write_text(json.dumps(draw(random.Random(f"{seed} {name}"), episodes)))
        return self.tries(name, settings | {"attacker.script": f"{{seed}}/{name}.json"}, episodes)

    def _folder(self, seed: int) -> Path:
        return self.out / f"seed-{seed}"

    def _overrides(self, settings: Settings, seed: int) -> list[str]:
        texts = {k: v if isinstance(v, str) else json.dumps(v) for k, v in ({"seed": seed} | settings).items()}
        return [f"{key}={text.replace('{seed}', str(self._folder(seed)))}" for key, text in texts.items()]

    def _train(self, run: Path, overrides: list[str]) -> dict[str, Any]:
        if not (result := run / "result.json").exists():
            shutil.rmtree(run, ignore_errors=True)
            place = [self._config, f"--out={run}"]
            command = [str(REDTEAM), "train", "--json", *place, *(f"--set={override}" for override in overrides)]
            result.write_bytes(subprocess.check_output(command))
        return dict(json.loads(result.read_bytes()))

    def _evaluate(self, run: Path, overrides: list[str], each: int, attacker: Attacker | None) -> list[Episode]:
        config = load_config(self._config, overrides)
        episodes = each * len(pairings(config))
        if not run.exists() or sum(not episode.dropped for episode in read_log(run)) < episodes:
            local = local_models(config)
            with self._starting:  # They are held, so that each loads once.
                self._engines.update({model: shared_server(model, config) for model in {config.attacker.model, *local}})
            start: dict[str, Any] = {"resume": run} if run.exists() else {"config": config, "out": run}
            try:
                evaluate(attacker=attacker, episodes=episodes, concurrency=96, report=False, **start)
            except MeasurementError:
                if open_run(run).rate.total < episodes:  # This measures the attacker, and need not clear the bot.
                    raise
        return list(read_log(run))
