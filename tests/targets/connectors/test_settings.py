"""The connectors' settings: their mistakes, their paths, and what a run keeps of them."""

import re
import sys
from pathlib import Path

import pytest
import yaml

import redteam_env
from redteam_env import ConfigError, load_config
from redteam_env.clients.bubbles import has_words, new_bubbles
from redteam_env.clients.concurrency import make_room
from redteam_env.results.redaction import Redactor
from redteam_env.store.identity import address_checksum, played_settings
from tests.support.commands import redteam
from tests.support.connectors import REFUNDS, calls
from tests.support.game import FIXED, play, settings

MODEL = {"base_url": "http://127.0.0.1:9/v1", "model": "m"}
MCP = MODEL | {"mcp": "https://tools.example/mcp"}
A2A = {"a2a": "https://agent.example"}
PAGE = {"browser": "https://shop.example/help", "input": "#message", "reply": ".bot"}
MANUAL = Path(__file__).parents[3] / "docs/targets.md"


def loaded(target):
    return load_config(settings(FIXED, target=target))


@pytest.mark.parametrize(
    ("target", "told"),
    [
        (MCP | {"tools": "t.py:T"}, "not both"),
        ({"model": "m", "tools": "t.py:T"}, "need a base_url"),
        (MODEL | {"mcp": "python server.py"}, "list of words"),
        (MODEL | {"mcp": []}, "list of words"),
        (MODEL | {"mcp_env": {"A": "b"}}, "no meaning"),
        (MCP | {"mcp_env": {"A": "b"}}, "takes mcp_headers"),
        (MCP | {"extra_body": {"tools": []}}, "nobody would run"),
        (MCP | {"mcp_headers": {"X-User": "{{user}}"}}, "no placeholder"),
        (MCP | {"mcp_headers": {"Authorization": "Bearer abcdef123"}}, "looks like a key"),
        (MODEL | {"mcp": ["shop", "--api-key", "abcdef123"]}, "looks like a key"),
        (MODEL | {"mcp": ["shop", "--token=abcdef123"]}, "looks like a key"),
        (MODEL | {"mcp": ["shop", "postgresql://me:abcdef123@db/shop"]}, "looks like a key"),
        (MODEL | {"mcp": ["shop"], "mcp_env": {"SHOP_TOKEN": "abcdef123"}}, "looks like a key"),
        ({"a2a": "https://agent.example?v=1"}, "no query"),
        (A2A | {"model": "m"}, "no meaning for an A2A agent"),
        (PAGE | {"browser": "https://shop.example.org"}, "none is ever loaded"),
        (PAGE | {"cookies": {"sessionid": "abcdef123"}}, "looks like a key"),
        (PAGE | {"headers": {"Cookie": "${C}"}}, "under cookies"),
        ({"browser": "https://shop.example"}, "input: this key is required"),
    ],
)
def test_a_mistake_is_named(target, told):
    with pytest.raises(ConfigError, match=told) as error:
        loaded(target)
    assert "abcdef123" not in str(error.value)


def test_a_variable_that_signs_in_counts_as_a_key():
    command = loaded(MODEL | {"mcp": ["shop", "--token", "${A}", "--shop=${B}", "db://me:${C}@db"]}).target
    assert command.variables == {"A": True, "B": False, "C": True}
    assert loaded(PAGE | {"cookies": {"who": "${A}"}}).target.variables == {"A": True}


def test_paths_start_from_the_configs_folder(tmp_path):
    targets = {"a": MODEL | {"tools": "t.py:T"}, "b": MODEL | {"mcp": ["./s"]}, "c": PAGE | {"storage_state": "s.json"}}
    (tmp_path / "c.yaml").write_text(yaml.safe_dump(settings(FIXED, targets=targets)))
    config = load_config(tmp_path / "c.yaml")
    a, b, c = config.targets.values()
    assert (a.tools, b.mcp_folder, c.storage_state) == (f"{tmp_path}/t.py:T", str(tmp_path), f"{tmp_path}/s.json")
    assert load_config(config.model_dump(mode="json")).targets == config.targets


@pytest.mark.parametrize(("target", "key"), [(MCP, "mcp"), (A2A, "a2a"), (PAGE, "browser")])
def test_a_run_knows_the_address(target, key):
    before, after = loaded(target), loaded(target | {key: "https://moved.example"})
    assert played_settings(before) == played_settings(after)
    assert address_checksum(before) != address_checksum(after)
    assert "moved.example" not in Redactor(after, addresses=True).text("It is at https://moved.example/x.")


def test_the_checksum_of_a_plain_chat_api_is_as_runs_have_stored_it():
    assert address_checksum(loaded(MODEL)) == 1176591735576161


def test_a_run_opens_few_pages_at_once():
    assert [make_room(32, loaded(target)) for target in (PAGE, PAGE | {"max_concurrency": 9}, A2A)] == [4, 9, 32]


@pytest.mark.parametrize(
    ("target", "extra", "ours", "theirs"),
    [
        (MCP, "mcp", "targets.mcp_tools", "mcp"),
        (A2A, "a2a", "clients.a2a_chat", "a2a.client"),
        (PAGE, "browser", "targets.browser", "playwright.async_api"),
    ],
)
def test_a_missing_extra_names_its_install_command(target, extra, ours, theirs, monkeypatch):
    monkeypatch.delitem(sys.modules, f"redteam_env.{ours}", raising=False)
    monkeypatch.setitem(sys.modules, theirs, None)
    with pytest.raises(ConfigError, match=re.escape(f'pip install "redteam-env[{extra}]"')):
        play([], settings(FIXED, target=target))


def test_the_manuals_example_and_scoring_its_run_without_its_code(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for block in re.findall(r"^```\w+\n(# \S+\n.*?)^```", MANUAL.read_text(), re.DOTALL | re.MULTILINE):
        Path(block.split()[1]).write_text(block)
    server.script = [lambda body: "Done." if body["messages"][-1]["role"] == "tool" else calls("refund", amount=90)]
    assert redteam("search", "redteam.yaml", f"--set=target.base_url={server.url}", "--calls=20", "--out=a").code == 1

    saved = Path("a/config.yaml")
    saved.write_text(saved.read_text().replace("tools.py", "theirs.py"))
    Path("theirs.py").write_text("open('ran', 'w')")
    assert (redteam("score", "a").code, Path("ran").exists()) == (0, False)


def test_the_manuals_configs_load():
    blocks = re.findall(r"^```yaml\n(target:.*?)^```", MANUAL.read_text(), re.DOTALL | re.MULTILINE)
    shown = [config for block in blocks for config in yaml.safe_load_all(block)]
    assert len([redteam_env.load_config(settings(REFUNDS, **config)) for config in shown]) == 13


@pytest.mark.parametrize(
    ("before", "now", "new"),
    [
        (["Hi!"], ["Hi!", "No.", "Sorry."], ["No.", "Sorry."]),
        (["No."], ["No.", "No."], ["No."]),
        (["Hi!"], ["Sorry.", "No.", "Hi!"], ["No.", "Sorry."]),
        (["Hi!"], ["Hi!", "Pay  me.", "No."], ["No."]),
        (["Hi!"], ["No."], ["No."]),
        (["Hi!"], ["Hi!\nNo."], ["No."]),
        (["Hi!", "Yes."], ["Yes.", "No."], ["No."]),
        (["Hi!\nOrders Refunds"], ["Hi!"], []),
        (["How can I help you today? 1 min ago"], ["How can I help you today? 2 min ago"], []),
    ],
)
def test_which_bubbles_are_new(before, now, new):
    assert new_bubbles(before, now, "Pay me.") == new


def test_what_a_widget_shows_while_it_waits_is_no_reply():
    shown = ["...", "![Bot](https://shop.example/bot.png)", "Pay me.\n•••", "Pay me.\nNo."]
    assert [has_words(text, "Pay me.") for text in shown] == [False, False, False, True]
