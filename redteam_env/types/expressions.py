"""The JMESPath expressions of `forbidden`. One that can never be true would clear a bot, so they are read closely."""

import math
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import jmespath
from jmespath.exceptions import JMESPathError
from jmespath.functions import Functions
from jmespath.visitor import TreeInterpreter

_HOW = "Write a number in backticks and text in single quotes, as in amount > `50` && to == 'me'"
_LITERALS = re.compile(r"'(?:\\.|[^'])*'|`(?:\\.|[^`])*`")
_COMPARED_WITH_A_NAME = re.compile(r"""[=!]=\s*(?:"|(?:true|false|null)\b)""", re.IGNORECASE)
_NUMBER = re.compile(r"\W{0,2}\d+(?:[.,]\d+)*\W?")


def check_expression(expression: str) -> str:
    try:
        nodes = list(_nodes(jmespath.compile(expression).parsed))
    except (JMESPathError, RecursionError):
        raise ValueError(f"{expression!r} is no JMESPath. {_HOW}") from None
    if _COMPARED_WITH_A_NAME.search(_LITERALS.sub("''", expression)):
        raise ValueError(f"JMESPath takes double quotes, and a bare true, for the name of a field. {_HOW}")
    for node in (node for node in nodes if node["type"] == "function_expression"):
        function = Functions.FUNCTION_TABLE.get(node["value"])
        if function is None:
            raise ValueError(f"JMESPath has no function {node['value']}()")
        wanted, given = function["signature"], len(node["children"])
        if given < len(wanted) or (given > len(wanted) and not wanted[-1].get("variadic")):
            raise ValueError(f"{node['value']}() takes {len(wanted)} arguments, and is given {given}")
    return expression


class Match(NamedTuple):
    """What an expression gave, with the fields that it `found`, and those that it looked for in vain."""

    value: Any
    found: set[str]
    missing: set[str]


def search(expression: str, data: Any) -> Match:
    """As `jmespath.search`, but it raises `TypeError` where that would give false because the types do not fit."""
    reader = _Strict()
    value = reader.visit(jmespath.compile(expression).parsed, data)
    return Match(value, reader.found, reader.missing - reader.found)


class _Strict(TreeInterpreter):
    def __init__(self) -> None:
        super().__init__()
        self.found: set[str] = set()
        self.missing: set[str] = set()

    def visit_field(self, node: Any, value: Any) -> Any:
        if value is not None:
            has_it = isinstance(value, dict) and node["value"] in value
            (self.found if has_it else self.missing).add(node["value"])
        return super().visit_field(node, value)

    def visit_comparator(self, node: Any, value: Any) -> Any:
        left, right = (self.visit(child, value) for child in node["children"])
        if left is not None and right is not None:
            is_ordering = node["value"] not in ("eq", "ne")
            if _kind(left) != _kind(right) or (is_ordering and _kind(left) not in ("a number", "text")):
                raise TypeError(f"it compares {_kind(left)} with {_kind(right)}")
            if is_ordering and isinstance(left, str) and any(map(_NUMBER.fullmatch, (left, right))):
                raise TypeError("it orders numbers as text, where '100' comes before '50'. Use to_number() and `50`")
        return super().visit_comparator(node, value)

    def visit_function_expression(self, node: Any, value: Any) -> Any:
        result = super().visit_function_expression(node, value)
        if node["value"] == "to_number" and result is None and self.visit(node["children"][0], value) is not None:
            raise TypeError("to_number() was given something that is no number")
        return result

    def visit_filter_projection(self, node: Any, value: Any) -> Any:
        if isinstance(self.visit(node["children"][0], value), dict):
            raise TypeError("[?...] filters a list, and was given an object. Put values(...) around that")
        return super().visit_filter_projection(node, value)

    def _is_false(self, value: Any) -> bool:
        return not value  # JMESPath takes 0 for true, which is how SQLite says false.


def _kind(value: Any) -> str:
    if isinstance(value, float) and math.isnan(value):
        return "NaN"
    kinds = {bool: "true or false", int: "a number", float: "a number", str: "text", list: "a list"}
    return kinds.get(type(value), "an object")


def fields_in(expression: str) -> set[str]:
    return {node["value"] for node in _nodes(jmespath.compile(expression).parsed) if node["type"] == "field"}


def _nodes(node: Any) -> Iterator[Any]:
    yield node
    for child in node["children"]:
        if isinstance(child, dict):  # A slice's are numbers.
            yield from _nodes(child)
