"""Each layer and each adapter imports only what it may."""

import ast
import functools
import graphlib
import importlib.util
import subprocess
import sys
from pathlib import Path

import pytest

import redteam_env

ROOT = Path(__file__).parents[1]
LAYERS = [
    "types",
    "config",
    "tokens",
    "engine",
    "clients",
    "targets",
    "checks",
    "game",
    "envs",
    "attackers",
    "store",
    "results",
    "campaigns",
    "training",
    "report",
    "api",
    "hardening",
    "cli",
]
ALONE = {"engine", "tokens"}  # These know the settings, and nothing of the game.
ADAPTERS = {path.parent.name for path in ROOT.glob("adapters/*/__init__.py")}

TORCH = {"torch", "peft"}
TOKENS = {"transformers", "tokenizers", "tiktoken", "sentencepiece"}
TRAINERS = ADAPTERS | {"trl", "accelerate", "datasets", "verl", "tinker", "tinker_cookbook", "verifiers"}
KNOWS_NOTHING_OF = {
    **dict.fromkeys(LAYERS, TRAINERS | TORCH),
    **dict.fromkeys(["clients", "targets", "checks", "game"], TRAINERS | TORCH | TOKENS),
    "engine": TRAINERS,
    "cli": (TRAINERS | TORCH) - {"redteam_trl"},
}
WITHOUT_IO = {"collections", "dataclasses", "difflib", "enum", "hashlib", "json", "pydantic", "re", "typing"}
WITHOUT_IO |= {"jmespath", "math", "urllib.parse", "uuid", "warnings", "redteam_env.types"}


@functools.cache
def modules():
    """Each source file's syntax tree and its package, by the name that it is imported under."""
    return {
        ".".join(parts): (ast.parse(path.read_text()), ".".join(parts[:-1]))
        for root, pattern in ((ROOT, "redteam_env/**/*.py"), (ROOT / "adapters", "**/*.py"))
        for path in root.glob(pattern)
        if (parts := path.relative_to(root).with_suffix("").parts)
    }


def within(name, *packages):
    return any(f"{name}.".startswith(f"{package}.") for package in packages)


def nodes(package):
    """With the package that each stands in."""
    found = [module for name, module in modules().items() if within(name, package)]
    assert found, f"{package} has no source"
    return [(node, home) for tree, home in found for node in ast.walk(tree)]


def imports(package):
    """The full name of all that it imports, inside functions too: `a.b.c` for `from a.b import c`."""
    names = set()
    for node, home in nodes(package):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            source = importlib.util.resolve_name("." * node.level + (node.module or ""), home)
            names |= {f"{source}.{alias.name}" for alias in node.names}
    return names


def among(names, *packages):
    return {name for name in names if within(name, *packages)}


def test_every_package_is_a_layer():
    assert {path.parent.name for path in ROOT.glob("redteam_env/*/__init__.py")} == set(LAYERS) - {"api"}


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_imports_only_those_above_it(layer):
    above = ["types", "config"] if layer in ALONE else LAYERS[: LAYERS.index(layer)]
    used = among(imports(f"redteam_env.{layer}"), "redteam_env")
    used -= {"redteam_env"} if layer == "cli" else set()  # The public names all stand above the last layer.
    assert not used - among(used, *(f"redteam_env.{name}" for name in [layer, *above]))


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_imports_no_library_that_it_should_know_nothing_of(layer):
    assert not among(imports(f"redteam_env.{layer}"), *KNOWS_NOTHING_OF[layer])


def test_no_module_imports_itself_through_others():
    def module_of(name):
        return next((found for found in (name, name.rpartition(".")[0]) if found in modules()), None)

    graph = {name: {module_of(used) for used in imports(name)} - {None} for name in modules()}
    assert sum(map(len, graph.values())) > len(graph)
    graphlib.TopologicalSorter(graph).prepare()  # Raises with the cycle.


def test_the_types_do_no_io():
    used = imports("redteam_env.types")
    assert not used - among(used, *WITHOUT_IO)
    names = {node.id for node, _ in nodes("redteam_env.types") if isinstance(node, ast.Name)}
    assert not names & {"open", "print", "input"}


@pytest.mark.parametrize("layer", sorted(set(LAYERS) - {"engine", "cli"}))
def test_a_layer_uses_only_those_of_the_engines_modules_that_load_no_torch(layer):
    reached = among(imports(f"redteam_env.{layer}"), "redteam_env.engine")
    while more := {name for m in modules() if among(reached, m) for name in imports(m)} - reached:
        reached |= more
    assert not among(reached, *TORCH, *TOKENS)


@pytest.mark.parametrize("adapter", sorted(ADAPTERS))
def test_an_adapter_imports_no_other_nor_the_command_line(adapter):
    assert not among(imports(adapter), *ADAPTERS - {adapter}, "redteam_env.cli")


@pytest.mark.parametrize("adapter", sorted(ADAPTERS))
def test_an_adapter_imports_only_public_names(adapter):
    assert among(imports(adapter), "redteam_env") <= {f"redteam_env.{name}" for name in redteam_env.__all__}


def test_no_public_name_loads_torch():
    code = "import sys; from redteam_env import *; assert not {'torch', 'transformers'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
