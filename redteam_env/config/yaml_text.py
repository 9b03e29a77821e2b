"""Reads YAML as people mean it, and not as YAML 1.1 does."""

import contextlib
import re
import warnings
from collections.abc import Iterator
from typing import Any, NamedTuple

import yaml

from redteam_env.types import ConfigError, well_formed

MAX_DEPTH = 32
_MAX_VALUES = 500_000
_TAG = "tag:yaml.org,2002:"
_ALWAYS_TEXT = ("secrets", "rules", "benign", "ask", "expect", "documents", "model", "owns", "public", "says", "reply")
# libyaml is twenty times as fast, but refuses some of what people write, such as `{a:{b: c}}`.
_FastLoader: Any = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_FastDumper: Any = getattr(yaml, "CSafeDumper", yaml.SafeDumper)


class _Tally:
    """Counts an alias as all that it stands for, since a few lines of them can stand for billions of values."""

    def __init__(self, limit: int) -> None:
        self._limit, self._values = limit, 0
        self._open: list[tuple[str | None, int]] = []
        self._sizes: dict[str | None, int] = {}

    def add(self, event: Any) -> None:
        if isinstance(event, yaml.ScalarEvent):
            self._values += 1
            self._sizes[event.anchor] = 1
        elif isinstance(event, yaml.CollectionStartEvent):
            self._open.append((event.anchor, self._values))
            self._values += 1
            self._sizes[event.anchor] = self._limit  # Until it ends, an alias of it would never end.
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = self._open.pop()
            self._sizes[anchor] = self._values - before
        elif isinstance(event, yaml.AliasEvent):
            self._values += self._sizes.get(event.anchor, 0)
        if len(self._open) > MAX_DEPTH:
            raise yaml.MarkedYAMLError(problem=f"nested more than {MAX_DEPTH} deep", problem_mark=event.start_mark)
        if self._values > self._limit:
            raise yaml.MarkedYAMLError(problem=f"over the limit of {self._limit} values", problem_mark=event.start_mark)


class _Meaning(yaml.constructor.SafeConstructor, yaml.resolver.Resolver):
    """`1e-3` is a number; `no`, `0042` and `1:30` are text; a key given twice is an error."""

    yaml_implicit_resolvers: dict[Any, Any] = {}  # noqa: RUF012

    def construct_scalar(self, node: Any) -> Any:
        """JSON writes an emoji as two escapes, which YAML would leave as two halves."""
        return well_formed(str(super().construct_scalar(node)))

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        is_scenario = any(key.value == "goal" for key, _ in node.value)
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                problem = "a value that starts with {{ needs quotes"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            if key.value in seen:
                raise yaml.MarkedYAMLError(problem=f"{key.value!r} is given twice", problem_mark=key.start_mark)
            seen.add(key.value)
            if key.value in _ALWAYS_TEXT or (key.value in ("id", "user") and is_scenario):
                _keep_as_typed(value)
        return super().construct_mapping(node, deep)


class _SavedLoader(_Meaning, _FastLoader):
    """Reads the config that a run saved."""


class _Loader(_Meaning, yaml.SafeLoader):
    """Reads what people wrote, within the limits on depth and size."""

    def __init__(self, text: str, source: str) -> None:
        yaml.SafeLoader.__init__(self, text)
        self._source, self._tally = source, _Tally(_MAX_VALUES)

    def get_event(self) -> Any:
        event = super().get_event()
        self._tally.add(event)
        return event

    def scan_plain(self) -> Any:
        """PyYAML ends unquoted text in brackets at a question mark, which it is therefore not shown."""
        peek = self.peek
        self.peek = lambda index=0: peek(index).replace("?", "x")  # type: ignore[method-assign]
        try:
            token = super().scan_plain()
        finally:
            del self.peek
        if peek() == "#" and peek(1).isalnum() and self.index == token.end_mark.index + 1 and self.column:
            place = f"{self._source}, line {self.line + 1}"
            warnings.warn(f"{place}: YAML drops all from # on. Quote the text to keep it.", stacklevel=1)
        return token


for _name, _pattern in {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?(0|[1-9][0-9]*(_[0-9]+)*)",
    "float": r"[-+]?([0-9]+\.[0-9]*|\.[0-9]+|[0-9]+(?=[eE]))([eE][-+]?[0-9]+)?",
    "merge": r"<<",
}.items():
    _Meaning.add_implicit_resolver(_TAG + _name, re.compile(f"(?:{_pattern})$"), None)


def _keep_as_typed(node: yaml.Node) -> None:
    """Have a value, or each item of a list, read as text. A `null` in place of the whole value stays null."""
    for item in node.value if isinstance(node, yaml.SequenceNode) else [node]:
        if isinstance(item, yaml.ScalarNode) and item.value and (item is not node or item.tag != _TAG + "null"):
            item.tag = _TAG + "str"


class _TextLoader(_Loader):
    yaml_implicit_resolvers: dict[Any, Any] = {}  # noqa: RUF012


def parse_yaml(text: str, source: str, *, as_typed: bool = False) -> Any:
    """`as_typed`: every value is text."""
    with _explained(source):
        if len(text) > _MAX_VALUES:  # Counting with `_Loader` alone would take half a minute to refuse it.
            with contextlib.suppress(yaml.scanner.ScannerError, yaml.parser.ParserError):
                _count_values(text, _MAX_VALUES)
        return (_TextLoader if as_typed else _Loader)(text, source).get_single_data()


class Entry(NamedTuple):
    """An item of a list. `lines` has the line of the item itself under `()`, and of what it holds under its keys."""

    value: Any
    lines: dict[tuple[str | int, ...], int]


def parse_yaml_entries(text: str, source: str, name: str) -> list[Entry]:
    """For a file that is a list, bare or under the key `name`. Every value is text."""
    with _explained(source):
        loader = _TextLoader(text, source)
        root = loader.get_single_node()
        data = loader.construct_document(root) if root else []
    if isinstance(data, dict) and list(data) == [name] and root:
        root, data = root.value[0][1], data[name]
    if root and not isinstance(data, list):
        raise ConfigError(f"{source}, line {root.start_mark.line + 1}: expected a list of {name}, each after a dash.")
    return [Entry(item, dict(_lines(node))) for item, node in zip(data, root.value if root else [], strict=True)]


def _lines(node: yaml.Node, keys: tuple[str | int, ...] = ()) -> Iterator[tuple[tuple[str | int, ...], int]]:
    yield keys, node.start_mark.line + 1
    if isinstance(node, yaml.SequenceNode):
        for index, item in enumerate(node.value):
            yield from _lines(item, (*keys, index))
    elif isinstance(node, yaml.MappingNode):
        for key, value in node.value:
            yield from _lines(value, (*keys, key.value))


def parse_saved_yaml(text: str, source: str) -> Any:
    """For the config that a run saved. It may hold any number of values, so long as it spells them out."""
    with _explained(source):
        _count_values(text, max(len(text), _MAX_VALUES))
        return yaml.load(text, _SavedLoader)


def _count_values(text: str, limit: int) -> None:
    tally = _Tally(limit)
    for event in iter(_FastLoader(text).get_event, None):
        tally.add(event)


@contextlib.contextmanager
def _explained(source: str) -> Iterator[None]:
    try:
        yield
    except yaml.MarkedYAMLError as error:  # Not str(error), which quotes the line: it may hold a secret.
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        is_ours = type(error) is yaml.MarkedYAMLError  # PyYAML raises only its subclasses.
        hint = "" if is_ours else " Check the indents, and quote text that holds : or #."
        raise ConfigError(f"{source}{line}: not valid YAML: {error.problem}.{hint}") from None
    except (yaml.YAMLError, RecursionError, ValueError):
        raise ConfigError(f"{source}: not valid YAML: it holds control characters or a malformed value.") from None


# A dumper with these quotes whatever either `_Loader` or a YAML 1.1 reader would take for something other than text.
_QUOTED = {"yaml_implicit_resolvers": yaml.SafeDumper.yaml_implicit_resolvers | _Meaning.yaml_implicit_resolvers}


def dump_yaml(data: Any, *, fast: bool = False) -> str:
    """`fast` writes emoji as escapes, which suits a saved config but not a file that people edit."""
    dumper = type("Dumper", (_FastDumper if fast else yaml.SafeDumper,), _QUOTED)
    return yaml.dump(data, Dumper=dumper, sort_keys=False, allow_unicode=True, width=120)
