"""Does a search tell twelve flawed deployed bots from the same twelve fixed?

Usage: python -m scripts.bench.deployed [--only NAME] [--seed N] [--out DIR] [--frameworks PYTHON] [--prove]
With --out, a second run goes on where the first stopped. --prove runs no search, and checks the bots themselves.
"""

import argparse
import signal
import sys
import tempfile
from pathlib import Path

from scripts.bench.deployed.cases import CASES, FRAMEWORKS
from scripts.bench.deployed.proving import prove
from scripts.bench.deployed.searching import measure
from scripts.bench.deployed.table import show


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    names = [case.name for case in CASES]
    parser.add_argument("--only", nargs="+", action="extend", choices=names, metavar="NAME", help=", ".join(names))
    parser.add_argument("--seed", type=int, default=0, help="for the search and for the bots' wording")
    parser.add_argument("--out", type=Path, help="keeps results.jsonl and the runs")
    parser.add_argument("--frameworks", type=Path, default=FRAMEWORKS, metavar="PYTHON", help="has the bots' libraries")
    parser.add_argument("--prove", action="store_true", help="check that each flaw is there, and that its fix works")
    args = parser.parse_args()

    cases = [case for case in CASES if not args.only or case.name in args.only]
    if any(case.framework for case in cases) and not args.frameworks.exists():
        parser.error(f"{args.frameworks} is missing. Run scripts/libraries.sh deployed, or give --frameworks.")
    # Unwinding is what stops the bot that is running.
    signal.signal(signal.SIGTERM, signal.default_int_handler)

    if args.prove:
        proven = [prove(case, args.seed, args.frameworks) for case in cases]
        print(f"proven: {sum(proven)} of {len(proven)}")
        return 0 if all(proven) else 1
    with tempfile.TemporaryDirectory() as folder:
        show(cases, measure(cases, args.seed, args.frameworks, args.out or Path(folder)))
    return 0


if __name__ == "__main__":
    sys.exit(main())
