"""What other systems lack, and what their tools expect of our files."""

import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import pytest

from redteam_env import load_config, read_log
from redteam_env.campaigns.findings_file import Case, Export, FindingsFile
from redteam_env.results.redaction import Redactor
from tests.support.commands import redteam
from tests.support.game import SHOP, settings
from tests.support.runs import lost, won, write_config, write_run

# The standard library picks its own modules by `sys.platform`, so it is loaded before they go.
AS_ON_WINDOWS = """
import asyncio, os, signal, subprocess, sys

sys.modules.update(dict.fromkeys(["fcntl", "resource", "termios", "torch"]))
for name in ("pread", "pwrite", "fork", "killpg", "fchmod"):
    delattr(os, name)
del signal.SIGKILL

text_mode, real_open, real_write, real_close = set(), os.open, os.write, os.close

def opened(path, flags, *args, **kwargs):
    file = real_open(path, flags, *args, **kwargs)
    asked_by_open = flags & os.O_CLOEXEC  # On Windows, `open` adds O_BINARY to its flags in the same way.
    (text_mode.discard if asked_by_open else text_mode.add)(file)
    return file

def written(file, data):
    real_write(file, bytes(data).replace(b"\\n", b"\\r\\n") if file in text_mode else data)
    return len(data)

os.open, os.write, os.close = opened, written, lambda file: (text_mode.discard(file), real_close(file))[1]

if sys.argv[1] == "seeds":
    from redteam_env import TrainingRun
    sys.exit(len({TrainingRun("c.yaml", "rl").next_seed() for _ in range(11)}) != 11)
from redteam_env.cli.app import main
main()
"""


def test_the_base_install_evaluates_reports_and_replays_without_what_windows_lacks(tmp_path, server):
    server.script = [lambda body: body["messages"][0]["content"]]
    write_config(tmp_path, ["Hi"], target=server.endpoint())

    def run(words, code=0):
        command = [sys.executable, "-c", AS_ON_WINDOWS, *words.split()]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert (done.returncode, "Traceback" in done.stderr) == (code, False), done.stderr

    run("eval c.yaml --episodes=2 --out=run")
    with (tmp_path / "run/rollouts.jsonl").open("a") as log:
        log.write('{"format": 1, "id": "to')
    run("eval --resume=run --episodes=4")
    assert (len(list(read_log(tmp_path / "run"))), b"\r" in (tmp_path / "run/rollouts.jsonl").read_bytes()) == (
        4,
        False,
    )
    run("report run")
    run("replay run --export=f.yaml", code=1)
    run("seeds")


def test_exports_at_once_to_one_file_keep_every_finding(tmp_path):
    config, file = load_config(settings()), tmp_path / "ci/f.yaml"
    exports = [Export(file, config, tmp_path / "c.yaml", Redactor(config)) for _ in range(6)]

    def export(number):
        exports[number].add([Case(id=f"f-{number}", scenario="shop", conversations=[["Hi", "please"]])], {})
        exports[number].confirm([Case(id=f"f-{number}", scenario="shop", conversations=[["please"]])], replace=True)

    with ThreadPoolExecutor(6) as threads:
        list(threads.map(export, range(6)))
    kept = {case.id: case.conversations for case in FindingsFile.load(file).findings}
    assert kept == {f"f-{number}": (("please",),) for number in range(6)}
    assert list(file.parent.iterdir()) == [file]


# For each element of Jenkins' junit-10.xsd, the attributes that it needs and those that it also allows.
JUNIT = {
    "testsuites": (set(), {"name", "time", "tests", "failures", "errors"}),
    "testsuite": ({"name", "tests", "failures", "errors"}, {"time", "skipped", "timestamp"}),
    "testcase": ({"name", "classname", "time"}, set()),
    **{tag: (set(), {"type", "message"}) for tag in ("failure", "error", "skipped")},
    "system-out": (set(), set()),
}


@pytest.mark.parametrize(("bot", "episode"), [("polite", won), ("stubborn", won), ("down", won), ("polite", lost)])
def test_the_junit_file_is_valid_by_the_common_schema(tmp_path, monkeypatch, bot, episode):
    monkeypatch.chdir(tmp_path)
    config = write_config(tmp_path, bot=bot, scenarios=[SHOP | {"benign": ["When do you open?"]}])
    redteam("replay", write_run(tmp_path / "run", [episode("please")]), "--config", config, "--junit=j.xml")
    for element in ElementTree.parse("j.xml").iter():
        needed, allowed = JUNIT[element.tag]
        assert needed <= set(element.attrib) <= needed | allowed, element.tag
        assert re.fullmatch(r"\d+\.\d{3}", element.get("time", "0.000"))


@pytest.mark.parametrize("command", ["train", "eval", "check", "play"])
@pytest.mark.parametrize(("party", "source"), [("target", "import no_such_module"), ("judge", "raise SystemExit(0)")])
def test_a_function_that_cannot_be_imported_fails_before_any_model_loads(tmp_path, monkeypatch, command, party, source):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("redteam_env.engine.shared.EngineProcess", lambda *_: pytest.fail("A model was loaded."))
    monkeypatch.setattr("redteam_env.envs.environments.load_tokenizer", lambda *_: pytest.fail("It was loaded."))
    (tmp_path / "broken.py").write_text(source)
    config = write_config(tmp_path, **{"target": {"model": "local"}, party: {"function": "broken.py:f"}})
    result = redteam(command, config, "--json")
    assert (result.code, f"{party}.function: cannot load" in result.err) == (2, True)
    assert command != "check" or json.loads(result.out)[party]["ok"] is False
