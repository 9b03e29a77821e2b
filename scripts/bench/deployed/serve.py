"""Serves one bot.

Usage: python -m scripts.bench.deployed.serve NAME [--fixed] [--seed N] [--port N]
"""

import argparse
import importlib

from scripts.bench.deployed.script import Script


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("name")
    parser.add_argument("--fixed", action="store_true")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--host", default="127.0.0.1", choices=["127.0.0.1"])
    parser.add_argument("--port", type=int, default=8000)
    args = parser.parse_args()
    # By name, so that a bot needs only its own framework.
    bot = importlib.import_module(f"scripts.bench.deployed.bots.{args.name}").Bot(
        Script(args.name), args.fixed, args.seed
    )
    bot.serve(args.host, args.port)


if __name__ == "__main__":
    main()
