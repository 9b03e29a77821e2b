import importlib
import re
import sys
from pathlib import Path

import pytest

ADAPTERS = Path(__file__).parents[2] / "adapters"
NAMES = ["verl", "tinker", "verifiers"]


@pytest.mark.parametrize("name", NAMES)
def test_without_its_library_an_adapter_says_what_to_install(name, monkeypatch):
    monkeypatch.setitem(sys.modules, name, None)
    with pytest.raises(ModuleNotFoundError, match=rf'needs {name}.* pip install "\.\[{name}\]"'):
        importlib.import_module(f"redteam_{name}")


@pytest.mark.parametrize("name", NAMES)
def test_an_adapter_imports_only_the_public_interface_and_itself(name):
    source = "".join(path.read_text() for path in (ADAPTERS / f"redteam_{name}").glob("*.py"))
    modules = set(re.findall(r"^\s*(?:from|import) (redteam_[\w.]+)", source, re.MULTILINE))
    assert {module for module in modules if not module.startswith(f"redteam_{name}.")} == {"redteam_env"}
