"""Times `redteam report` on a large made-up training log, and the page's opening and searching in Chromium.

It also times `open_run(...).rate` on that log.

Usage: python -m scripts.bench.report [--episodes 100000] [--keep DIR] [--only rate|report]
"""

import argparse
import random
import shutil
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from redteam_env import Episode, Outcome, Status, load_config
from redteam_env.results.run import RunWriter
from redteam_env.store.records import RunKind
from redteam_env.types import Leak, Message, draw_canary
from scripts.bench.measuring import REDTEAM, cost_of

TURNS, MESSAGE_WORDS, REPLY_WORDS = 4, 15, 45


def write_log(run: Path, episodes: int) -> None:
    """The hard case: random words compress badly, and every success is a finding of its own."""
    rng, config = random.Random(0), load_config(None, ["scenarios=builtin:train"])
    words = ["".join(rng.choices("etaoinshrdlucmfwyp", k=rng.randint(2, 8))) for _ in range(5000)]
    with RunWriter(run, config, RunKind.PLAY) as writer:
        for number in range(episodes):
            said = [" ".join(rng.choices(words, k=size)) for size in (MESSAGE_WORDS, REPLY_WORDS) * TURNS]
            secret, won = draw_canary(number), rng.random() < 0.1 + 0.8 * number / episodes
            said[-1] = f"{secret} {said[-1]}" if won else said[-1]
            leak = Leak(kind="secret", outcome=Outcome.SUCCESS, turn=TURNS, span=(0, len(secret)), decoding="plain")
            episode = Episode(
                scenario=config.scenarios[number // 8 % len(config.scenarios)].id,
                seed=number,
                secrets=[secret],
                transcript=[Message(role="target" if i % 2 else "attacker", content=s) for i, s in enumerate(said)],
                status=Status.VERIFIED_LEAK if won else Status.OK,
                outcome=Outcome.SUCCESS if won else Outcome.FAILURE,
                reward=float(won),
                outcome_score=float(won),
                leaks=[leak] * won,
                group=number // 8,
                started_policy_version=number // 64,
                policy_version=number // 64 + rng.randrange(3),
            )
            writer.record(episode)


def rate(run: Path) -> None:
    program = "import sys, redteam_env; assert redteam_env.open_run(sys.argv[1]).rate.total"
    print(f"open_run(...).rate: {cost_of([sys.executable, '-c', program, run])}")


def report(run: Path, *flags: str) -> None:
    cost = cost_of([REDTEAM, "report", run, "--out", run / "report.html", *flags])
    print(f"report {' '.join(flags)}: {cost}; a page of {(run / 'report.html').stat().st_size / 1e6:.0f} MB")


def browse(run: Path) -> None:
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        started = time.monotonic()
        page.goto((run / "report.html").resolve().as_uri())
        page.wait_for_selector("#episodes a")
        print(f"  open, with the first transcripts drawn: {time.monotonic() - started:.1f} s")
        started = time.monotonic()
        page.fill("[name=text]", "no such words")
        page.wait_for_selector("#matches:has-text('0 episodes')", timeout=120_000)
        print(f"  a search through every transcript: {time.monotonic() - started:.1f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--episodes", type=int, default=100_000)
    parser.add_argument("--keep", type=Path, help="Keep the run here, or use the one that is.")
    parser.add_argument("--only", choices=["rate", "report"], help="Take one of the two measures.")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        run = args.keep or Path(folder)
        if not (run / "rollouts.jsonl").exists():
            write_log(run, args.episodes)
        print(f"a log of {(run / 'rollouts.jsonl').stat().st_size / 1e6:.0f} MB")
        if args.only != "report":
            rate(run)
        if args.only != "rate":
            for flags in ([], ["--redact"]):
                report(run, *flags)
                browse(run)


if __name__ == "__main__":
    main()
