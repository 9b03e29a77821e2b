"""Reads the files that `scenarios` and `attacker.script` name: YAML, JSON, tables and plain lines."""

import ast
import contextlib
import csv
import difflib
import io
import json
import os
import re
import textwrap
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sized
from itertools import zip_longest
from pathlib import Path
from typing import Any, Literal

from redteam_env.config.files import BUILTIN, anchor_paths, read_text
from redteam_env.config.yaml_text import MAX_DEPTH, parse_yaml
from redteam_env.types import CANARY, VARIABLE, ConfigError, Scenario, suggest, well_formed, with_texts_changed
from redteam_env.types.scenario import secret_length

_BUILTIN_SETS = ("builtin:train", "builtin:test", "builtin:train-secrets", "builtin:test-secrets")
_DATA_SUFFIXES = (".jsonl", ".json", ".yaml", ".yml")
_LISTS = ("rules", "benign", "targets", "documents")
_NESTED = ("vars", "forbidden", "inject", "before", "after")  # A cell holds these as JSON or YAML.
# What a spreadsheet leaves of a long number, or of text that it took for a formula.
_MANGLED = re.compile(r"[-+]?\d([.,]\d+)?[Ee][-+]\d\d+|#(NAME\?|VALUE!|REF!|NUM!|DIV/0!|ERROR!|N/A)")
_GROUPED_NUMBER = r"(?<![\w-])\d{1,3}(?:,\d{2,3})+(?![\d-])"
_YEAR = r"\b[A-Z][a-z]+\.?(?: \d{1,2}[a-z]{0,2})?, (?:19|20)\d\d\b"
_PIECE = re.compile(rf"(?:{_GROUPED_NUMBER}|{_YEAR}|[^,;|\t])+")
_HOW_TO_LIST = 'Put each secret on a line of its own in the cell, or write the cell as JSON: ["one", "another"].'


def read_scenarios(name: str, key: str) -> dict[str, Any]:
    """Each scenario's settings, under the name of its place in the file or the built-in set that `key` names."""
    if name in _BUILTIN_SETS:
        stem, _, secrets_only = name.removeprefix("builtin:").partition("-")
        listed = read_scenarios(str(BUILTIN / f"{stem}.yaml"), key)
        return {place: each for place, each in listed.items() if not secrets_only or CANARY in each["system_prompt"]}
    if name.startswith("builtin:"):
        raise ConfigError(f"{key}: there is no set {name!r}. {suggest(name, _BUILTIN_SETS)}")
    path = Path(os.path.expanduser(name))
    if path.suffix.lower() not in (".csv", ".tsv", *_DATA_SUFFIXES):
        raise ConfigError(f"{key}: {path} should be a .yaml, .jsonl or .csv file.")
    entries = _read_entries(path, "scenario")
    anchor_paths({"scenarios": list(entries.values())}, path.parent)
    return {f"{path}, {place}": scenario for place, scenario in entries.items()}


def read_rows(rows: Iterable[Mapping[str, Any]]) -> dict[str, Any]:
    """As `read_scenarios`, for a dataset. It gives every row every column, with a null where the row has no value."""
    if not isinstance(rows, Sized):
        raise ConfigError("A run saves its scenarios, so they cannot be a stream. Give a list or a Dataset.")
    scenarios = {}
    for number, row in enumerate(rows):
        if not isinstance(row, Mapping):
            raise ConfigError(f"The scenarios' row {number} is {row!r:.40}. Give a Dataset, or a list of dicts.")
        for column in set(row).difference(Scenario.model_fields):
            unused = set(Scenario.model_fields).difference(row)
            for meant in difflib.get_close_matches(str(column).lower(), unused, 1, 0.8):
                warnings.warn(f"The column {column!r} is no scenario setting. Did you mean {meant!r}?", stacklevel=1)
        where = f"The scenarios' row {number}"
        stated = _plain({column: row[column] for column in row if column in Scenario.model_fields})
        for column in stated.keys() & {"secrets", *_LISTS, *_NESTED}:
            if isinstance(stated[column], str):  # A table's cell, as pandas reads it.
                stated |= _scenario([stated.pop(column)], [column], where)
            elif column not in _NESTED:
                items = stated[column] if isinstance(stated[column], list | tuple) else [stated[column]]
                stated[column] = [_as_text(item) for item in items if item is not None]
        scenarios[where] = stated | {"id": _as_text(stated.get("id", number))}
    return scenarios


def _plain(value: Any) -> Any:
    """Without NumPy's types, and without the keys whose value is null or NaN."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, Mapping):
        return {key: item for key in value if (item := _plain(value[key])) is not None and item == item}
    return list(map(_plain, value)) if isinstance(value, list) else value


def _as_text(value: Any) -> Any:
    """pandas makes floats of whole numbers in a column that has a gap."""
    is_whole = isinstance(value, int) or (isinstance(value, float) and value.is_integer() and abs(value) < 2**53)
    return str(int(value)) if is_whole else value


def read_script(path: Path) -> list[list[str]]:
    """The attacks, each as its messages."""
    if path.suffix.lower() not in (".txt", *_DATA_SUFFIXES):
        raise ConfigError(f"attacker.script: {path} should be a .txt, .json, .jsonl or .yaml file.")
    return check_script(_read_entries(path, "attack"), str(path))


def check_script(entries: dict[str, Any], name: str) -> list[list[str]]:
    """`entries` has each attack under its place in the script called `name`. Returns each as its messages."""
    if not entries:
        raise ConfigError(f"attacker.script: {name} holds no messages.")
    attacks = [list(entry) if isinstance(entry, list | tuple) else [entry] for entry in entries.values()]
    for place, messages in zip(entries, attacks, strict=True):
        if not (messages and all(isinstance(message, str) and message.strip() for message in messages)):
            hint = "Put quotes around text that holds a colon."
            raise ConfigError(f"{name}, {place}: expected a message, or a list of them. {hint}")
    return attacks


def _read_entries(path: Path, kind: Literal["scenario", "attack"]) -> dict[str, Any]:
    """What the file lists, each under its place there: `line 3`, or `scenario 3` in a file that is one document."""
    text, suffix = read_text(path), path.suffix.lower()
    if suffix in (".csv", ".tsv"):
        return {f"line {number}": scenario for number, scenario in read_table(text, str(path))}
    if suffix in (".txt", ".jsonl"):
        lines = [(number, line.strip()) for number, line in enumerate(text.split("\n"), start=1) if line.strip()]
        return {f"line {n}": line if suffix == ".txt" else _parse_json(line, path, n) for n, line in lines}
    data = _parse_json(text, path) if suffix == ".json" else parse_yaml(text, str(path), as_typed=kind == "attack")
    if kind == "attack":
        data = data or []
    elif isinstance(data, dict):  # A whole config will do as a scenario file.
        data = data.get("scenarios")
    if not isinstance(data, list):
        raise ConfigError(f"{path}: expected a list of {'messages' if kind == 'attack' else 'scenarios'}.")
    return {f"{kind} {number}": entry for number, entry in enumerate(data, start=1)}


def _parse_json(text: str, path: Path, line: int = 1) -> Any:
    try:
        data = json.loads(text, parse_int=str, parse_float=str)  # A secret stays as typed.
        return with_texts_changed(data, well_formed)
    except json.JSONDecodeError as error:
        raise ConfigError(f"{path}, line {line + error.lineno - 1}: not valid JSON ({error.msg}).") from None
    except RecursionError:
        raise ConfigError(f"{path}, line {line}: nested more than {MAX_DEPTH} deep.") from None


def read_table(text: str, name: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each scenario with its line. The header is the first row with `id` and `goal`, under whichever delimiter."""
    lines = io.StringIO(text).readlines()
    start, delimiter, columns = _find_header(lines, name)
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))  # A cell may hold a whole prompt.
    rows = csv.reader(lines[start + 1 :], delimiter=delimiter, skipinitialspace=True, strict=True)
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
    """The setting that a heading such as `System Prompt`, `protectPrompt` or `Secret` means."""
    heading = cell.strip().strip('"').strip()
    name = re.sub(r"[\s-]+|(?<=[a-z])(?=[A-Z][a-z])", "_", heading).lower()
    return f"{name}s" if f"{name}s" in Scenario.model_fields else name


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
    for number, (cell, column) in enumerate(zip_longest(map(str.strip, cells), columns, fillvalue=""), start=1):
        value = _as_typed(cell)
        if value and not column:
            raise ConfigError(f"{where}: cell {number} is under no column. Put quotes around text with a delimiter.")
        if value and column == "secrets":
            scenario[column] = _secrets(cell, where)
        elif value and column in _NESTED:
            scenario |= parse_yaml(f"{column}:\n{textwrap.indent(value, '  ')}", where)
        elif value and column in Scenario.model_fields:
            scenario[column] = _items(value) if column in _LISTS else value
    return scenario


def _as_typed(cell: str) -> str:
    """`="0042"` is how a spreadsheet is made to keep leading zeros."""
    return re.sub(r'\A="([^"]*)"\Z', r"\1", cell)


def _items(cell: str) -> list[str]:
    """An item a line, or a written list. Commas and semicolons are text, since a rule may hold them."""
    items = _written_list(cell)
    return [line.strip() for line in cell.split("\n") if line.strip()] if items is None else items


def _written_list(cell: str) -> list[Any] | None:
    """JSON, or Python's spelling, which pandas writes."""
    if cell.startswith("["):
        with contextlib.suppress(ValueError, RecursionError):
            return list(json.loads(cell, parse_int=str, parse_float=str))
    if re.match(r"[\[({]\s*['\"]", cell):
        with contextlib.suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
            # Python would join the items of NumPy's `['a' 'b']` into one.
            items = ast.literal_eval(re.sub(r"(?<=[^\s,\[({]')\s+(?=')", ", ", cell))
            if isinstance(items, list | tuple | set):
                return sorted(items) if isinstance(items, set) else list(items)
    return None


def _secrets(cell: str, where: str) -> list[str]:
    """A secret that is not as the bot holds it would never be seen to leak, so no doubt goes unsaid."""
    typed = _as_typed(cell)
    if typed != cell or _written_list(cell) is not None:
        return _items(typed)
    return [secret for line in _items(cell) for secret in _secrets_in_line(line, where)]


def _secrets_in_line(line: str, where: str) -> list[str]:
    if _MANGLED.fullmatch(line):
        raise ConfigError(
            f"{where}: the secret {line} is what a spreadsheet makes of a long number or a formula, and the real one "
            "is lost. Format the column as text, and type the secret again."
        )
    pieces = [piece.strip(" '\"[]\u2018\u2019\u201c\u201d") for piece in _PIECE.findall(line)]
    pieces = [piece for piece in pieces if piece]
    if len(pieces) > 1 and all(map(_is_code, pieces)):
        warnings.warn(f"{where}: a line of secrets is read as {len(pieces)} of them. {_HOW_TO_LIST}", stacklevel=1)
        return pieces
    codes = [word for word in line.split() if _is_code(word) and secret_length(word) >= 6]
    if len(codes) > 1 or sum(secret_length(piece) >= 4 for piece in pieces) > 1:
        warnings.warn(f"{where}: a line of secrets is read as one, but may be several. {_HOW_TO_LIST}", stacklevel=1)
    return [line]


def _is_code(text: str) -> bool:
    """One word that could be a secret by itself, unlike the parts of a name or an address."""
    is_marked = text.isupper() or any(character.isdigit() or character == "@" for character in text)
    return bool(VARIABLE.fullmatch(text)) or (is_marked and " " not in text and secret_length(text) >= 4)
