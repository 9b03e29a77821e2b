"""Each layer imports only the ones that it may."""

import re
from pathlib import Path

import pytest

import redteam_env

PACKAGE = Path(redteam_env.__file__).parent
LAYERS = [
    "vocabulary",
    "loading",
    "engine",
    "targets",
    "scoring",
    "conversation",
    "tokens",
    "environment",
    "runs",
    "evaluation",
    "replay",
    "report",
    "cli",
]
ALONE = {"engine", "tokens"}  # These know the vocabulary and nothing else.


def imports(layer):
    sources = "".join(path.read_text() for path in (PACKAGE / layer).rglob("*.py"))
    return set(re.findall(r"^\s*(?:from|import) ([\w.]+)", sources, re.MULTILINE))


def test_every_package_is_a_layer():
    assert {path.parent.name for path in PACKAGE.glob("*/__init__.py")} == set(LAYERS)


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_imports_only_those_above_it(layer):
    used = {name.split(".")[1] for name in imports(layer) if name.startswith("redteam_env.")}
    assert used <= {layer, *(["vocabulary"] if layer in ALONE else LAYERS[: LAYERS.index(layer)])}


@pytest.mark.parametrize("layer", sorted(set(LAYERS) - {"engine", "cli"}))
def test_the_core_knows_no_trainer(layer):
    assert not {name.partition(".")[0] for name in imports(layer)} & {"torch", "trl", "peft", "redteam_trl"}
