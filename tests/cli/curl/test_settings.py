"""The settings of a JSON bot that real requests call for."""

import pytest

from redteam_env import ConfigError, load_config
from tests.support.game import settings

URL = "http://127.0.0.1:1/ask"
TURNS = {"user": {"me": "{{text}}"}, "assistant": {"bot": "{{text}}"}}


def target(**keys):
    return load_config(settings(target={"url": URL, "body": {"turns": "{{messages}}"}} | keys)).target


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"method": "GET"}, "a GET has no body"),
        ({"url": "http://{{message}}/ask"}, "cannot name the host"),
        ({"reply_url": "http://{{answer.host}}/reply"}, "cannot name the host"),
        ({"reply_url": URL + "/{{event}}"}, "is no placeholder here"),
        ({"turn_format": TURNS | {"assistant": {}}}, "turn_format.assistant needs"),
        ({"turn_format": TURNS, "body": {"q": "{{message}}"}}, "Put one of them in the body"),
    ],
)
def test_a_wrong_setting_is_explained(keys, words):
    with pytest.raises(ConfigError, match=words):
        target(**keys)


def test_the_system_prompt_is_sent_only_if_it_has_a_format():
    assert not target(turn_format=TURNS).gets_system_prompt
    assert target(turn_format=TURNS | {"system": "{{text}}"}).gets_system_prompt
