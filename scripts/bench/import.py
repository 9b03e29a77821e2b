"""Times `import redteam_env` and `redteam --help` beside `import gymnasium`, each in a new process.

Usage: python -m scripts.bench.import
"""

import statistics
import sys

from scripts.bench.measuring import REDTEAM, cost_of

COMMANDS: dict[str, list[object]] = {
    "import gymnasium": [sys.executable, "-c", "import gymnasium"],
    "import redteam_env": [sys.executable, "-c", "import redteam_env"],
    "redteam --help": [REDTEAM, "--help"],
}

if __name__ == "__main__":
    rounds = [[cost_of(command).seconds for command in COMMANDS.values()] for _ in range(15)]
    medians = [statistics.median(times) for times in zip(*rounds, strict=True)]
    for name, median in zip(COMMANDS, medians, strict=True):
        print(f"{name}: {median * 1e3:.0f} ms, {median / medians[0]:.2f} times")
