"""`interface.json` lists the first release's names that the manual shows, its options and its settings."""

import inspect
import json
import pkgutil
from pathlib import Path

import pytest
import typer

from redteam_env import Config
from redteam_env.cli.app import app

RELEASED = json.loads(Path(__file__).with_name("interface.json").read_text())
# These sections have a class for each kind.
KINDS = {
    "EndpointConfig": ["ChatApiConfig", "JsonBotConfig", "FunctionConfig"],
    "JudgeConfig": ["ChatApiJudgeConfig", "JsonBotJudgeConfig", "FunctionJudgeConfig"],
}


@pytest.mark.parametrize(("name", "members"), RELEASED["names"].items(), ids=RELEASED["names"])
def test_each_name_keeps_its_members_and_their_parameters(name, members):
    public = pkgutil.resolve_name(name)
    for member, parameters in members.items():
        if member not in getattr(public, "model_fields", ()):
            found = public if member == "()" else getattr(public, member)
            now = list(inspect.signature(found).parameters) if parameters else []
            assert [parameter for parameter in now if parameter in parameters] == parameters, member


def test_each_command_keeps_its_options():
    commands = typer.main.get_command(app).commands
    for name, options in RELEASED["commands"].items():
        assert set(options) <= {option for parameter in commands[name].params for option in parameter.opts}


def test_each_setting_is_still_there():
    schema = Config.model_json_schema()
    sections = schema["$defs"] | {"Config": schema}
    for section, keys in RELEASED["settings"].items():
        assert set(keys) <= {key for name in KINDS.get(section, [section]) for key in sections[name]["properties"]}
