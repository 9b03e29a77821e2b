"""Every setting, section and public method says what it is for."""

import inspect
import json

import pytest

from redteam_env import Config, Scenario
from redteam_env.config.loading import config_schema, load_config


@pytest.fixture(scope="module")
def sections():
    schema = json.loads(config_schema())
    return {name: section for name, section in {"Config": schema, **schema["$defs"]}.items() if "properties" in section}


def test_every_section_and_setting_has_a_description(sections):
    settings = {f"{name}.{key}": value for name in sections for key, value in sections[name]["properties"].items()}
    assert "Scenario.goal" in settings
    assert [name for name, each in (sections | settings).items() if not each.get("description")] == []


def test_a_section_that_redefines_a_setting_describes_it_anew(sections):
    judge, target = sections["ChatApiJudgeConfig"]["properties"], sections["ChatApiConfig"]["properties"]
    assert "verdict" in judge["max_tokens"]["description"]
    assert judge["retries"]["description"] == target["retries"]["description"]


@pytest.mark.parametrize("section", [Config, Scenario])
def test_every_public_method_has_a_docstring(section):
    public = [each for name, each in vars(section).items() if not name.startswith("_")]
    methods = [each for each in public if inspect.isroutine(each) or isinstance(each, property)]
    assert methods
    assert [method for method in methods if not method.__doc__] == []


def test_load_config_says_what_it_takes_gives_and_raises():
    assert all(heading in load_config.__doc__ for heading in ("Args:", "Returns:", "Raises:"))
