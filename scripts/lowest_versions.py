"""Prints pip constraints for the oldest versions that the train and wandb extras allow."""

import re
import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parent.parent / "pyproject.toml").read_text("utf-8"))["project"]
extras = project["optional-dependencies"]
requirements = " ".join([*project["dependencies"], *extras["train"], *extras["wandb"]])
for name, version in dict(re.findall(r"([\w-]+)>=([\d.]+)", requirements)).items():
    print(f"{name}=={version}")
