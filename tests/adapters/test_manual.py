"""The manual's commands for other libraries."""

import re
import shlex
from pathlib import Path

import yaml

MANUAL = Path(__file__).parents[2] / "docs/libraries.md"


def verl_settings():
    command = re.search(r"python -m verl\.trainer\.main_ppo(.*\\\n)*.*", MANUAL.read_text())[0]
    return dict(word.split("=") for word in shlex.split(command.replace("\\\n", " ")) if "=" in word)


def test_the_verl_command_saves_weights_in_its_run_and_states_its_gpus():
    trainer = yaml.safe_load((MANUAL.parents[1] / "adapters/redteam_verl/redteam.yaml").read_text())["trainer"]
    assert trainer["save_freq"] > 0
    assert trainer["default_local_dir"].startswith("${data.redteam.folder}/")
    assert int(verl_settings()["trainer.n_gpus_per_node"]) > 0
