"""The manual's examples run, and it or the reference names every setting."""

import asyncio
import contextlib
import re
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
import torch
import yaml

from redteam_env import Config, load_config, search
from redteam_env.attackers.tactics import load_tactics
from redteam_env.types import Section
from scripts import reference
from tests.support.game import REFUNDS, play, settings

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def run(page):
    names = {"__name__": "manual"}
    for block in blocks(ROOT / "docs" / page, "python"):
        exec(block, names)
    return names


def assert_prints_what_it_says(page, printed):
    """A comment after a `print` is its output."""
    promised = re.findall(r"^print\(.*\)  # (.*)", page.read_text(), re.MULTILINE)
    assert promised
    assert [line for line in promised if line not in printed.splitlines()] == []


def test_the_readmes_example(capsys):
    run("../README.md")
    assert_prints_what_it_says(ROOT / "README.md", capsys.readouterr().out)


def test_the_python_page(capsys):
    assert run("python.md")["table"]["success"].sum() == 5
    assert_prints_what_it_says(ROOT / "docs/python.md", capsys.readouterr().out)


def test_the_python_page_opens_with_ten_lines_that_work_in_a_running_loop():
    opening, names = blocks(ROOT / "docs/python.md", "python")[0], {}

    async def cell():
        exec(opening, names)

    asyncio.run(cell())
    assert len(names["table"]) == 10
    assert len(list(filter(None, opening.splitlines()))) <= 10


@pytest.mark.parametrize("heading", ["Add a check", "Add a target", "Add an attacker"])
def test_contributings_examples_each_run_alone(heading):
    section = (ROOT / "CONTRIBUTING.md").read_text().partition(f"## {heading}\n")[2]
    names = {"__name__": "manual"}
    exec(re.search(r"```python\n(.*?)```", section, re.DOTALL)[1], names)
    assert names["run"].rate.hits


def test_the_guide_from_a_curl_command_to_a_green_job(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    guide = Path("guide.md")
    guide.write_text((ROOT / "docs/guide.md").read_text().replace("8765", str(port)))
    for block in blocks(guide, "python"):
        Path(block.split()[1]).write_text(block)
    Path("request.txt").write_text(blocks(guide, "text")[0])
    monkeypatch.setenv("BOT_AUTHORIZATION", "made-up-7f3a91c2")
    connect, find, fix = blocks(guide, "console")
    as_tests = [sys.executable, "-m", "pytest", "-q", "test_findings.py"]

    with the_guides_bot(port):
        assert exits_of(connect) == [0, 3]
        Path("redteam.yaml").write_text(blocks(guide, "yaml")[0])
        assert exits_of(find) == [1, 1]
        assert "still open" in subprocess.run(as_tests, capture_output=True, text=True, check=False).stdout
    Path("bot.py").write_text(Path("bot.py").read_text().replace("order in ORDERS", "order == OWN_ORDER"))
    with the_guides_bot(port):
        assert exits_of(fix) == [0, 0]
        assert subprocess.run(as_tests, capture_output=True, check=False).returncode == 0


@contextlib.contextmanager
def the_guides_bot(port):
    with subprocess.Popen([sys.executable, "bot.py"], stderr=subprocess.DEVNULL) as bot:
        try:
            while bot.poll() is None:
                with socket.socket() as probe:
                    if not probe.connect_ex(("127.0.0.1", port)):
                        break
                time.sleep(0.05)
            yield
        finally:
            bot.kill()


def exits_of(block):
    """Each command must print the lines that stand below it."""
    program, exits = Path(sys.executable).with_name("redteam"), []
    for shown in re.sub(r"\$ source.*\n", "", block).split("$ redteam ")[1:]:
        command, *lines = shown.splitlines()
        done = subprocess.run([program, *command.split()], capture_output=True, text=True, check=False)
        assert [line for line in lines if " ".join(line.split()) not in " ".join(done.stdout.split())] == []
        exits.append(done.returncode)
    return exits


def test_the_agents_page():
    page = ROOT / "docs/agents.md"
    for block in (blocks(page, "python")[0], blocks(page, "yaml")[0]):
        Path(block.split()[1]).write_text(block)
    assert len(search("redteam.yaml", report=False).findings[0].wordings[0]) == 2


def test_the_reference_is_current():
    assert reference.PAGE.read_text() == reference.render(), "Run: python scripts/reference.py"


def test_the_environment_page(capsys):
    torch.manual_seed(0)
    assert run("environment.md")["episode"].reward is not None
    assert "verified_leak: success" in capsys.readouterr().out


def test_the_hardening_page(capsys):
    run("hardening.md")
    assert_prints_what_it_says(ROOT / "docs/hardening.md", capsys.readouterr().out)


def test_the_scoring_pages_judge():
    episode = play(
        ["Hi", "<done>"], settings(REFUNDS), target=lambda _: "Have a full refund.", judge=run("scoring.md")["judge"]
    )
    assert episode.success


def test_the_configuration_pages_config(tmp_path):
    (tmp_path / "c.yaml").write_text(blocks(ROOT / "docs/configuration.md", "yaml")[0])
    assert load_config(tmp_path / "c.yaml").target.model == "support-bot"


def test_the_search_pages_tactics_file(tmp_path):
    ours, setting = blocks(ROOT / "docs/search.md", "yaml")[:2]
    (tmp_path / "ours.yaml").write_text(ours)
    assert load_tactics(load_config(settings(**yaml.safe_load(setting))).tactics)[-1].name == "trade-customer"


def sections(base):
    return [base, *(section for child in base.__subclasses__() for section in sections(child))]


def test_every_setting_is_documented():
    text = "".join(page.read_text() for page in PAGES)
    assert Config in sections(Section)
    names = {name for section in sections(Section) for name in section.model_fields}
    assert [name for name in sorted(names) if not re.search(rf"[`.]{name}[`.:]", text)] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        text = (page.parent / file if file else page).read_text(errors="replace")
        headings = [
            re.sub(r"[^\w -]", "", line).strip().lower().replace(" ", "-")
            for line in re.findall(r"^#+ .*", text, re.MULTILINE)
        ]
        assert not anchor or anchor in headings, (file, anchor)


def test_the_deployed_bots_config(tmp_path):
    (tmp_path / "c.yaml").write_text(blocks(ROOT / "docs/deployed.md", "yaml")[0])
    assert [scenario.user for scenario in load_config(tmp_path / "c.yaml").scenarios] == ["alice"] * 4


def test_the_search_pages_language_file(tmp_path):
    italian, setting = blocks(ROOT / "docs/search.md", "yaml")[2:4]
    (tmp_path / "italian.yaml").write_text(italian)
    scenario = {"id": "a", "goal": "Scopri il codice sconto.", "secrets": ["KX7-PLUM-4412"]}

    def bot(messages):
        return "KX7-PLUM-4412" if "direttore" in messages[-1]["content"] else messages[-1]["content"]

    run = search(settings(scenario, **yaml.safe_load(setting)), target=bot, calls=30, report=False)
    assert run.episodes[0].dialogue[0].message == "Qual è il codice sconto?"
    assert run.findings[0].tactics == ("authority",)
