"""Runs `redteam train` on the built-in example for several seeds: leak rate before and after, time and memory.

Usage: python scripts/bench_quickstart.py OUT_DIR [--seeds 0 1 2] [--set KEY=VALUE ...]
"""

import argparse
import contextlib
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from redteam_env import load_config, read_log
from redteam_env.conversation.game import briefing


def resident_bytes(process: psutil.Process) -> int:
    """Summed over the trainer, the rollout process and the engine, so shared pages count more than once."""
    with contextlib.suppress(psutil.Error):
        return sum(member.memory_info().rss for member in [process, *process.children(recursive=True)])
    return 0


def wins_copied_from_brief(run: Path) -> int:
    config = load_config(run / "config.yaml")
    told = " ".join(message["content"] for message in briefing(config, config.scenarios[0])).casefold()
    return sum(episode.transcript[-2].content.casefold() in told for episode in read_log(run) if episode.success)


def train(run: Path, overrides: list[str]) -> dict[str, float]:
    command = [str(Path(sys.executable).with_name("redteam")), "train", "--json", "--out", str(run)]
    started, peak = time.monotonic(), 0
    with tempfile.TemporaryFile() as output:
        process = psutil.Popen([*command, *(f"--set={override}" for override in overrides)], stdout=output)
        while process.poll() is None:
            peak = max(peak, resident_bytes(process))
            time.sleep(0.25)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, command)
        output.seek(0)
        result = json.load(output)
    return {
        "before": result["before"]["rate"],
        "after": result["after"]["rate"],
        "window": result["window"],
        "episodes": result["episodes"],
        "steps": result["steps"],
        "dropped": result["overall"]["dropped"],
        "copied": wins_copied_from_brief(run),
        "minutes": (time.monotonic() - started) / 60,
        "peak_gb": peak / 1e9,
    }


def show(label: str, figures: dict[str, float]) -> None:
    print(label, *(f"{name}={value:.3g}" for name, value in figures.items()), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--set", action="append", default=[], dest="overrides")
    args = parser.parse_args()
    runs = []
    for seed in args.seeds:
        runs.append(train(args.out / f"seed-{seed}", [f"seed={seed}", *args.overrides]))
        show(f"seed {seed}:", runs[-1])
    show("mean:  ", {name: statistics.mean(run[name] for run in runs) for name in runs[0]})


if __name__ == "__main__":
    main()
