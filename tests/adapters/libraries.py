"""Has each library play the cases. TRL does so in this process, and the others in their venvs."""

import json
import os
import subprocess
import sys
from pathlib import Path
from unittest import mock

import psutil
import yaml

from redteam_env.types import derive_seed
from tests.adapters.cases import CASES, GROUP_SIZE, TURN_TOKENS
from tests.support.commands import is_gone, wait_until

_DRIVERS = Path(__file__).with_name("drivers")
# This process has already fetched the model's files. The venvs are compiled as they are imported.
_ENVIRONMENT = {"HF_HUB_OFFLINE": "1", "PYTHONDONTWRITEBYTECODE": ""}


def play_with_trl(config, folder, server, attacker, tokenizer):
    from tests.adapters.trl.harness import Harness, sampled

    harness = Harness(server, tokenizer, folder)
    server.script = [lambda body: sampled(attacker.sample(body["prompt"], body["max_tokens"])[0], body)]
    # TRL's adapter mixes the group into its seeds. Without that, they are the others' seeds.
    with mock.patch("redteam_env.training.run.derive_seed", lambda *parts: derive_seed(*parts[:2], parts[-1])):
        harness.run(config, groups=len(CASES), num_generations=GROUP_SIZE, max_completion_length=TURN_TOKENS)
    columns = {"ids": "input_ids", "mask": "completion_mask", "logprobs": "old_log_probs"}
    rows = [
        {k: getattr(row, v).tolist() for k, v in columns.items()} | {"advantage": row.advantage} for row in harness.rows
    ]
    return {"rows": rows}


def play_in_venv(library, config, folder, server):
    python = Path(sys.prefix, "libraries", library, "bin", "python")
    assert python.exists(), f"There is no venv for {library}. Run scripts/libraries.sh."
    work = folder.parent
    (work / "redteam.yaml").write_text(yaml.safe_dump(config))
    arguments = [work / "redteam.yaml", folder, server.url, GROUP_SIZE, work / "result.json"]
    with (work / "output.txt").open("w") as output:
        process = psutil.Popen(
            [python, _DRIVERS / f"drive_{library}.py", *map(str, arguments)],
            cwd=work,
            env=os.environ | _ENVIRONMENT,
            stdout=output,
            stderr=subprocess.STDOUT,
        )
    try:
        assert process.wait(timeout=480) == 0, (work / "output.txt").read_text()[-6000:]
    finally:
        if process.poll() is None:
            for started in [*process.children(recursive=True), process]:
                started.kill()
            wait_until(lambda: is_gone(process))
    return json.loads((work / "result.json").read_text())
