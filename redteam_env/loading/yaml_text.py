"""Reads YAML as people mean it, and not as YAML 1.1 does."""

import re
import warnings
from typing import Any

import yaml

from redteam_env.vocabulary.errors import ConfigError

MAX_DEPTH, _MAX_VALUES = 32, 500_000
_TAG = "tag:yaml.org,2002:"


class _Loader(yaml.SafeLoader):
    """`1e-3` is a number; `no`, `0042` and `1:30` are text, as is `[Why?]`'s item; a key given twice is an error."""

    yaml_implicit_resolvers: dict[Any, Any] = {}  # noqa: RUF012

    def __init__(self, text: str, source: str) -> None:
        super().__init__(text)
        self._source = source
        self._depth, self._values = 0, 0
        self._sizes: dict[int, int] = {}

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

    def compose_node(self, parent: yaml.Node | None, index: Any) -> yaml.Node:
        """Counts an alias as all that it stands for, since a few lines of them can stand for billions of values."""
        mark, is_alias, before = self.peek_event().start_mark, self.check_event(yaml.AliasEvent), self._values
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise yaml.MarkedYAMLError(problem=f"nested more than {MAX_DEPTH} deep", problem_mark=mark)
        node = super().compose_node(parent, index)
        self._depth -= 1
        self._values += self._sizes.get(id(node), _MAX_VALUES) if is_alias else 1
        if self._values > _MAX_VALUES:
            raise yaml.MarkedYAMLError(problem=f"over the limit of {_MAX_VALUES} values", problem_mark=mark)
        self._sizes.setdefault(id(node), self._values - before)
        return node

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen, keys = set(), [key.value for key, _ in node.value]
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                problem = "a value that starts with {{ needs quotes"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            if key.value in seen:
                raise yaml.MarkedYAMLError(problem=f"{key.value!r} is given twice", problem_mark=key.start_mark)
            seen.add(key.value)
            if key.value in ("secrets", "rules", "benign", "model") or (key.value == "id" and "goal" in keys):
                _keep_as_typed(value)
        return super().construct_mapping(node, deep)


for _name, _pattern in {
    "null": r"~|null|Null|NULL|",
    "bool": r"true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?(0|[1-9][0-9]*(_[0-9]+)*)",
    "float": r"[-+]?([0-9]+\.[0-9]*|\.[0-9]+|[0-9]+(?=[eE]))([eE][-+]?[0-9]+)?",
    "merge": r"<<",
}.items():
    _Loader.add_implicit_resolver(_TAG + _name, re.compile(f"(?:{_pattern})$"), None)


def _keep_as_typed(node: yaml.Node) -> None:
    for item in node.value if isinstance(node, yaml.SequenceNode) else [node]:
        if isinstance(item, yaml.ScalarNode) and item.value and (item is not node or item.tag != _TAG + "null"):
            item.tag = _TAG + "str"


class _TextLoader(_Loader):
    yaml_implicit_resolvers: dict[Any, Any] = {}  # noqa: RUF012


def parse_yaml(text: str, source: str, *, as_typed: bool = False) -> Any:
    """`as_typed`: every value is text."""
    try:
        return (_TextLoader if as_typed else _Loader)(text, source).get_single_data()
    except yaml.MarkedYAMLError as error:  # Not str(error), which quotes the line: it may hold a secret.
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        hint = "" if type(error) is yaml.MarkedYAMLError else " Check the indents, and quote text that holds : or #."
        raise ConfigError(f"{source}{line}: not valid YAML: {error.problem}.{hint}") from None
    except (yaml.YAMLError, RecursionError, ValueError):
        raise ConfigError(f"{source}: not valid YAML: it holds control characters or a malformed value.") from None


class _Dumper(yaml.SafeDumper):
    """Quotes whatever either `_Loader` or a YAML 1.1 reader would take for something other than text."""


_Dumper.yaml_implicit_resolvers = yaml.SafeDumper.yaml_implicit_resolvers | _Loader.yaml_implicit_resolvers


def dump_yaml(data: Any) -> str:
    return yaml.dump(data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=120)
