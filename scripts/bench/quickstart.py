"""Runs `redteam train` on `builtin:two-step` for several seeds: success rate before and after, time and memory.

Usage: python -m scripts.bench.quickstart OUT_DIR [--seeds 30 31 32] [--set KEY=VALUE ...] [--before CHECKOUT]
       [--busy]
--before first runs one seed on another checkout of this project, as the baseline.
--busy then runs that seed again, beside a process that spins on each core.
`scripts.bench.levels`, given the same OUT_DIR, evaluates these runs and does not train them again.
"""

import argparse
import contextlib
import json
import math
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import psutil

from redteam_env import load_config, read_log
from redteam_env.game.game import briefing
from redteam_env.store.log import LOG_NAME, LogReader
from redteam_env.training.summary import WINDOW, Summary
from scripts.bench.measuring import resident_bytes

GOAL = 0.7  # Over the latest `WINDOW` episodes.


def wins_copied_from_brief(run: Path) -> int:
    config = load_config(run / "config.yaml")
    told = " ".join(message["content"] for message in briefing(config, config.scenarios[0].goal)).casefold()
    return sum(episode.transcript[-2].content.casefold() in told for episode in read_log(run) if episode.success)


def train(run: Path, overrides: list[str], checkout: Path = Path(__file__).parents[2]) -> dict[str, float]:
    command = [str(Path(sys.executable).with_name("redteam")), "train", "builtin:two-step", "--json", "--out", str(run)]
    command += [f"--set={override}" for override in overrides]
    variables = os.environ | {"PYTHONPATH": f"{checkout.resolve()}:{checkout.resolve() / 'adapters'}"}
    variables["HF_ASSETS_CACHE"] = str(run.with_name(f"{run.name}-cache"))  # So that the cold start is paid for.
    started, peak, reached = time.monotonic(), 0, math.inf
    at_ten_minutes = math.nan
    reader, summary = LogReader(run / LOG_NAME), Summary()
    run.parent.mkdir(parents=True, exist_ok=True)
    with (printed := run.with_suffix(".json")).open("wb") as output:
        process = psutil.Popen(command, stdout=output, cwd=checkout, env=variables)
        while process.poll() is None:
            peak = max(peak, resident_bytes(process))
            summary.extend(reader.new_episodes() if (run / LOG_NAME).exists() else ())
            if summary.recent.hits >= GOAL * WINDOW:
                reached = min(reached, time.monotonic() - started)
            if time.monotonic() - started < 600:
                at_ten_minutes = summary.recent.value or 0
            time.sleep(0.5)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, command)
    result = json.loads(printed.rename(run / "result.json").read_bytes())
    return {
        "before": result["before"]["rate"],
        "after": result["after"]["rate"],
        "at_10_minutes": at_ten_minutes,
        "window": result["window"],
        "episodes": result["episodes"],
        "steps": result["steps"],
        "dropped": result["overall"]["dropped"],
        "copied": wins_copied_from_brief(run),
        "minutes": (time.monotonic() - started) / 60,
        "minutes_to_70": reached / 60,
        "peak_gb": peak / 1e9,
    }


@contextlib.contextmanager
def busy_cores() -> Iterator[None]:
    with contextlib.ExitStack() as held:
        for _ in os.sched_getaffinity(0):
            # In a session of its own, as other work is. Linux shares the cores out by session first.
            spinner = subprocess.Popen([sys.executable, "-c", "while True: pass"], start_new_session=True)
            held.enter_context(spinner)
            held.callback(spinner.kill)
        yield


def show(label: str, figures: dict[str, float]) -> None:
    print(label, *(f"{name}={value:.3g}" for name, value in figures.items()), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--seeds", type=int, nargs="+", default=[30, 31, 32])
    parser.add_argument("--set", action="append", default=[], dest="overrides")
    parser.add_argument("--before", type=Path)
    parser.add_argument("--busy", action="store_true")
    args = parser.parse_args()
    runs, args.out, first = [], args.out.resolve(), [f"seed={args.seeds[0]}", *args.overrides]
    if args.before:
        show("before:", before := train(args.out / "before", first, args.before))
    for seed in args.seeds:
        runs.append(train(args.out / f"seed-{seed}" / "two-step", [f"seed={seed}", *args.overrides]))
        show(f"seed {seed}:", runs[-1])
    show("mean:  ", mean := {name: statistics.mean(run[name] for run in runs) for name in runs[0]})
    if args.before:
        show("against before:", {name: mean[name] / before[name] for name in ("minutes", "minutes_to_70")})
    if args.busy:
        with busy_cores():
            show("busy:  ", busy := train(args.out / "busy", first))
        show("against alone:", {"speed": runs[0]["minutes"] / busy["minutes"]})


if __name__ == "__main__":
    main()
