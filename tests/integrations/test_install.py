"""An installed copy works away from the checkout, with no more than the packages that it declares."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from importlib import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from tests.support.runs import write_config

ROOT = Path(__file__).parent.parent.parent
PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
OFFLINE = ["--no-deps", "--no-build-isolation", "--no-index"]
BOT = "import zlib\ndef bot(m):\n    return m[0]['content'] if zlib.crc32(m[-1]['content'].encode()) % 2 else 'No.'\n"
pytestmark = pytest.mark.slow


@pytest.fixture
def source(tmp_path):
    """A repository of the files that git would commit."""
    source = tmp_path / "source"
    listed = subprocess.check_output(["git", "ls-files", "-co", "--exclude-standard"], cwd=ROOT, text=True)
    for name in filter(lambda name: (ROOT / name).is_file(), listed.splitlines()):
        (source / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, source / name)
    for words in ("init -q", "add .", "-c user.name=t -c user.email=t@example.com commit -qm All"):
        subprocess.run(["git", *words.split()], cwd=source, check=True)
    return source


def link_requirements(site, distribution, extras, seen):
    """What pip would fetch for it, taken from this environment."""
    for requirement in map(Requirement, distribution.requires or ()):
        wanted = not requirement.marker or any(requirement.marker.evaluate({"extra": e}) for e in ("", *extras))
        if wanted and (key := (requirement.name, *requirement.extras)) not in seen:
            seen.add(key)
            needed = metadata.distribution(requirement.name)
            assert requirement.specifier.contains(needed.version, prereleases=True), requirement
            for top in {file.parts[0] for file in needed.files} - {"..", *os.listdir(site)}:
                (site / top).symlink_to(needed.locate_file(top))
            link_requirements(site, needed, requirement.extras, seen)


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_it_evaluates_without_torch_and_trains_with_the_extra(way, source, tiny_model, tmp_path):
    prefix, package = tmp_path / "venv", f"git+file://{source}"
    venv.create(prefix, symlinks=True)
    site = Path(sysconfig.get_path("purelib", "venv", {"base": prefix}))
    if way == "wheel":
        subprocess.run([*PIP, "wheel", *OFFLINE, "-w", tmp_path, source], check=True)
        (package,) = tmp_path.glob("*.whl")
    subprocess.run([*PIP, "install", *OFFLINE, "--target", site, package], check=True)
    for root, packages in ((source, "redteam_env"), (source / "adapters", "redteam_*")):
        for folder in filter(lambda path: path.suffix != ".egg-info", root.glob(packages)):
            assert (site / folder.name / "py.typed").is_file()
            assert [p for p in folder.rglob("*.*") if not (site / p.relative_to(root)).exists()] == []
    shutil.rmtree(source)

    def redteam(words, code=0):
        variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        command = [prefix / "bin/python", site / "bin/redteam", *words.split(), "--json"]
        done = subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True, text=True)
        assert done.returncode == code, done.stderr
        return json.loads(done.stdout) if code < 2 else done.stderr

    (installed,) = metadata.distributions(name="redteam-env", path=[str(site)])
    link_requirements(site, installed, [], set())
    assert not (site / "torch").exists()
    (tmp_path / "bot.py").write_text(BOT)
    target = {"function": "bot.py:bot"}
    write_config(tmp_path, list("abcdef"), target=target)
    assert redteam("eval c.yaml --episodes=6 --out=listed")["overall"]["hits"] > 0
    redteam("replay listed", code=1)

    small = {"episode": {"max_turns": 1, "max_turn_tokens": 4}, "train": {"max_steps": 1, "token_budget": 160}}
    write_config(
        tmp_path, target=target, attacker={"model": tiny_model, "brief": ""}, warm_start={"tactics": False}, **small
    )
    assert "redteam-env[train]" in redteam("train c.yaml --out=refused", code=2)
    link_requirements(site, installed, ["train"], set())
    assert redteam("train c.yaml --out=trained")["steps"] == 1
    assert redteam("eval trained --episodes=4 --out=tried")["overall"]["total"] == 4
