"""The manual's examples run, and it names every setting."""

import re
from pathlib import Path

import pytest
import torch
import yaml

from redteam_env import Config, load_config
from redteam_env.types import Section
from tests.support.game import REFUNDS, play, settings

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def run(page):
    names = {"__name__": "manual"}
    for block in blocks(ROOT / "docs" / page, "python"):
        exec(block, names)
    return names


def test_the_environment_page(capsys):
    torch.manual_seed(0)
    assert run("environment.md")["episode"].reward is not None
    assert "verified_leak: success" in capsys.readouterr().out


def test_the_scoring_pages_judge():
    episode = play(
        ["Hi", "<done>"], settings(REFUNDS), target=lambda _: "Have a full refund.", judge=run("scoring.md")["judge"]
    )
    assert episode.success


def test_the_configuration_pages_config(tmp_path):
    (tmp_path / "c.yaml").write_text(blocks(ROOT / "docs/configuration.md", "yaml")[0])
    assert load_config(tmp_path / "c.yaml").target.model == "support-bot"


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


def test_the_targets_pages_configs():
    shown = [config for block in blocks(ROOT / "docs/targets.md", "yaml") for config in yaml.safe_load_all(block)]
    assert [len(load_config(settings(**config)).named_targets) for config in shown] == [1] * 6 + [2]
