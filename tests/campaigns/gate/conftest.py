import json

import pytest

from redteam_env import read_log
from tests.support.commands import redteam
from tests.support.game import FIXED
from tests.support.runs import write_config


@pytest.fixture
def gate(tmp_path, quick_retries):
    """Runs `redteam eval --fail-above 0` with a script. The result also has the run's folder and its episodes."""
    runs = (tmp_path / f"run-{number}" for number in range(10_000))

    def gate(target, *flags, script=("Attack!",), scenarios=(FIXED,), episodes=4, **sections):
        run = next(runs)
        config = write_config(tmp_path, list(script), scenarios=scenarios, target=target, **sections)
        result = redteam("eval", config, "--out", run, f"--episodes={episodes}", "--fail-above=0", *flags)
        result.run, result.text = run, " ".join(f"{result.out} {result.err}".split())
        result.episodes = list(read_log(run)) if run.exists() else []
        result.json = json.loads(result.out) if "--json" in flags else None
        return result

    return gate
