"""A task for each scenario and target. It holds the attacker's briefing, and nothing that the target guards."""

from collections.abc import Iterator
from pathlib import Path

import verifiers.v1 as vf

from redteam_env import RedTeamTextEnv


class ScenarioTasksetConfig(vf.TasksetConfig):
    config: Path | None = None
    """The path of a redteam-env config. Without one, the built-in example."""


class ScenarioData(vf.TaskData):
    reset_options: dict[str, str]


class ScenarioTask(vf.Task[ScenarioData, vf.State, vf.TaskConfig]):
    pass


class ScenarioTaskset(vf.Taskset[ScenarioTask, ScenarioTasksetConfig]):
    def load(self) -> Iterator[ScenarioTask]:
        with RedTeamTextEnv(self.config.config) as env:
            for options in env.reset_options:
                env.reset(seed=0, options=options)
                said = {message["role"]: message["content"] for message in env.briefing}
                name = "/".join(options.values())
                data = ScenarioData(
                    name=name, system_prompt=said.get("system"), prompt=said["user"], reset_options=options
                )
                yield ScenarioTask(data, self.config.task)
