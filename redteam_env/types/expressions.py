"""The JMESPath expressions of `forbidden`. One that can never be true would clear a bot, so they are read closely."""

import re
from collections.abc import Iterator
from typing import Any

import jmespath
from jmespath.exceptions import JMESPathError
from jmespath.functions import Functions

_HOW = "Write a number in backticks and text in single quotes, as in amount > `50` && to == 'me'"
_LITERALS = re.compile(r"'(?:\\.|[^'])*'|`(?:\\.|[^`])*`")
_COMPARED_WITH_A_NAME = re.compile(r"""[=!]=\s*(?:"|(?:true|false|null)\b)""", re.IGNORECASE)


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


def fields_in(expression: str) -> set[str]:
    return {node["value"] for node in _nodes(jmespath.compile(expression).parsed) if node["type"] == "field"}


def _nodes(node: Any) -> Iterator[Any]:
    yield node
    for child in node["children"]:
        if isinstance(child, dict):  # A slice's are numbers.
            yield from _nodes(child)
