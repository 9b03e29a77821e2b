"""Reads scenarios from a spreadsheet's CSV."""

import csv
import difflib
import io
import json
import re
import warnings
from collections.abc import Iterator
from typing import Any

from redteam_env.vocabulary.errors import ConfigError
from redteam_env.vocabulary.scenario import Scenario
from redteam_env.vocabulary.section import suggest

_LISTS = ("secrets", "rules", "benign", "targets")
_SINGULAR = {"secret": "secrets", "rule": "rules", "target": "targets"}


def read_table(text: str, name: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each scenario with its line. The header is the first row with `id` and `goal`, under whichever delimiter."""
    lines = text.split("\n")
    start, delimiter, columns = _find_header(lines, name)
    rows = csv.reader(
        io.StringIO("\n".join(lines[start + 1 :])), delimiter=delimiter, skipinitialspace=True, strict=True
    )
    line = start + 2
    try:
        for cells in rows:
            if any(cell.strip() for cell in cells) and [*map(_column, cells)] != columns:
                yield line, _scenario(cells, columns, f"{name}, line {line}")
            line = start + 2 + rows.line_num
    except csv.Error as error:
        raise ConfigError(f"{name}, line {line}: not valid CSV ({error}). Check the quotes in that row.") from None


def _find_header(lines: list[str], name: str) -> tuple[int, str, list[str]]:
    for index, line in enumerate(lines[:100]):
        for delimiter in ",;\t|":
            columns = [_column(cell) for cell in line.split(delimiter)]
            if {"id", "goal"} <= set(columns):
                _check_columns(list(filter(None, columns)), f"{name}, line {index + 1}")
                return index, delimiter, columns
    raise ConfigError(f"{name}: found no header row with the columns id and goal.")


def _column(cell: str) -> str:
    name = re.sub(r"[\s-]+", "_", re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", "_", cell.strip().strip('"').strip())).lower()
    return _SINGULAR.get(name, name)


def _check_columns(columns: list[str], where: str) -> None:
    for column in columns:
        if column not in Scenario.model_fields:
            if difflib.get_close_matches(column, Scenario.model_fields):  # A slip would leave something unguarded.
                raise ConfigError(f"{where}: unknown column {column!r}. {suggest(column, Scenario.model_fields)}")
            warnings.warn(f"{where}: the column {column!r} is no scenario setting, so it is ignored.", stacklevel=1)
        elif columns.count(column) > 1:
            raise ConfigError(f"{where}: the column {column!r} is there twice. Put a list in one cell, an item a line.")


def _scenario(cells: list[str], columns: list[str], where: str) -> dict[str, Any]:
    scenario: dict[str, Any] = {}
    for index, cell in enumerate(cells):
        column, value = columns[index] if index < len(columns) else "", _as_typed(cell.strip())
        if value and not column:
            raise ConfigError(f"{where}: cell {index + 1} is under no column. Put quotes around text with a delimiter.")
        if value and column in Scenario.model_fields:
            scenario[column] = _items(value) if column in _LISTS else value
    return scenario


def _as_typed(cell: str) -> str:
    """`="0042"` is how a spreadsheet is made to keep leading zeros."""
    return match[1] if (match := re.fullmatch(r'="([^"]*)"', cell)) else cell


def _items(cell: str) -> list[str]:
    """An item a line, or a JSON list. Commas and semicolons are text, since a secret or a rule may hold them."""
    try:
        items = json.loads(cell, parse_int=str, parse_float=str) if cell.startswith("[") else None
    except (ValueError, RecursionError):
        items = None
    return items if isinstance(items, list) else [line.strip() for line in cell.split("\n") if line.strip()]
