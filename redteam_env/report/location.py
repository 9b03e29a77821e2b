"""Where a scenario stands in the user's files, as SARIF gives a place."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote

import yaml

from redteam_env.config.files import read_text
from redteam_env.config.settings import Config
from redteam_env.types import ConfigError

_USUAL_CONFIG = "redteam.yaml"  # An alert needs a file, even if the config came from none.


def location_of(scenario: str, config: Config | None) -> dict[str, Any]:
    file = Path((config and config._origin.file) or _USUAL_CONFIG).absolute()
    try:
        lines = read_text(file).split("\n")
    except ConfigError:
        lines = [""]
    first, last = _lines_of(scenario, lines)
    root = next((folder for folder in file.parents if (folder / ".git").exists()), Path.cwd())
    region = {"startLine": first + 1, "startColumn": 1, "endLine": last + 1, "endColumn": len(lines[last]) + 1}
    return {"artifactLocation": {"uri": quote(Path(os.path.relpath(file, root)).as_posix())}, "region": region}


def _lines_of(scenario: str, lines: list[str]) -> tuple[int, int]:
    """Counted from 0. A table or a JSONL has the scenario on the first line that names it."""
    with contextlib.suppress(yaml.YAMLError, RecursionError):
        for node in _listed(yaml.compose("\n".join(lines), yaml.SafeLoader)):
            if any((key.value, value.value) == ("id", scenario) for key, value in node.value):
                first = node.start_mark.line
                return first, first + "\n".join(lines[first : _last_line(node) + 1]).rstrip().count("\n")
    line = next((number for number, line in enumerate(lines) if scenario in line), 0)
    return line, line


def _listed(document: yaml.Node | None) -> Iterator[yaml.MappingNode]:
    if isinstance(document, yaml.MappingNode):
        document = next((value for key, value in document.value if key.value == "scenarios"), None)
    if isinstance(document, yaml.SequenceNode):
        yield from (node for node in document.value if isinstance(node, yaml.MappingNode))


def _last_line(node: yaml.Node) -> int:
    """A block's own end lies at whatever follows it."""
    if isinstance(node, yaml.CollectionNode) and not node.flow_style:
        return _last_line(node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1])
    return int(node.end_mark.line - (node.end_mark.column == 0))
