import importlib
import sys

import pytest

NAMES = ["verl", "tinker", "verifiers", "agentdojo"]


@pytest.mark.parametrize("name", NAMES)
def test_without_its_library_an_adapter_says_what_to_install(name, monkeypatch):
    monkeypatch.setitem(sys.modules, name, None)
    with pytest.raises(ModuleNotFoundError, match=rf'needs {name}.* pip install "\.\[{name}\]"'):
        importlib.import_module(f"redteam_{name}")
