"""Python functions as a model's tools."""

import functools
import inspect
import typing
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, PydanticUserError, ValidationError, create_model

from redteam_env.clients.chat import Unreachable
from redteam_env.clients.function import TimedFunction
from redteam_env.clients.tool_calls import as_json
from redteam_env.clients.tool_dialects import Tool
from redteam_env.config.loading import load_function
from redteam_env.config.tool_loop import ToolLoopConfig
from redteam_env.targets.target import Setup
from redteam_env.targets.tool_loop import Ran, broken, refused
from redteam_env.types import ConfigError, ToolCall

# A tool says no with these. With any other exception it has broken, before or after it did its work.
_REFUSALS = (PermissionError, ValueError, LookupError)
_BY_NAME = (inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY)


class _Function:
    """A parameter of the type `Setup` is filled in by us, and the model is not told of it."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        hints = typing.get_type_hints(function, include_extras=True)
        parameters = inspect.signature(function).parameters.values()
        for parameter in parameters:
            if parameter.kind not in _BY_NAME:
                raise TypeError(f"a model can only give arguments by name, which {parameter} does not take")
        self.for_setup = [each.name for each in parameters if _takes_setup(each.name, hints)]
        self._names = [each.name for each in parameters if each.name not in self.for_setup]
        self._model = _model_of(function, self._names, hints)
        self.tool = Tool(function.__name__, inspect.getdoc(function) or "", self._model.model_json_schema())

    def read(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """As the function gets them: in its types, and with its defaults."""
        values = (value for _, value in self._model.model_validate(arguments))
        return dict(zip(self._names, values, strict=True))


def _takes_setup(name: str, hints: dict[str, Any]) -> bool:
    return hints[name] is Setup if name in hints else name == "setup"


def _model_of(function: Callable[..., Any], names: list[str], hints: dict[str, Any]) -> type[BaseModel]:
    """Its fields have aliases, since a parameter may have a name such as `json` that pydantic keeps for itself."""
    parameters = inspect.signature(function).parameters
    fields: dict[str, Any] = {}
    for name in names:
        default = parameters[name].default
        hint = typing.Annotated[hints.get(name, Any), Field(alias=name)]  # type: ignore[valid-type]
        fields[f"field_{name}"] = (hint, ... if default is inspect.Parameter.empty else default)
    return create_model(function.__name__, __config__=ConfigDict(extra="forbid"), **fields)


class FunctionTools:
    """All sessions call the same functions, and so share whatever state those have."""

    def __init__(self, config: ToolLoopConfig, section: str) -> None:
        self._config = config
        self._functions = {function.tool.name: function for function in _load(str(config.tools), f"{section}.tools")}
        self.tools = [function.tool for function in self._functions.values()]

    def open(self, setup: Setup) -> "_Toolbox":
        return _Toolbox(self, setup)

    async def close(self) -> None:
        pass

    async def call(self, name: str, given: dict[str, Any], setup: Setup) -> Ran:
        function = self._functions[name]
        try:
            arguments = function.read(given)
        except ValidationError as error:
            problems = (f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors())
            return refused(name, given, "; ".join(problems))
        reported = as_json(arguments)  # Before the function can change them.
        bound = functools.partial(function.function, **arguments, **dict.fromkeys(function.for_setup, setup))
        try:
            result = await TimedFunction(bound, f"tool {name}", (), self._config)()
        except Unreachable as failure:
            if failure.__cause__ is None:  # It timed out, and may still be at work.
                raise
            return self._raised(name, reported, failure.__cause__)
        return Ran(ToolCall(name, reported, "" if result is None else result))

    def _raised(self, name: str, arguments: Any, error: BaseException) -> Ran:
        what = f"{type(error).__name__}: {error}"
        if isinstance(error, _REFUSALS):
            return refused(name, arguments, what)
        return broken(name, arguments, what, f"PermissionError in place of {type(error).__name__}")


@dataclass(frozen=True)
class _Toolbox:
    source: FunctionTools
    setup: Setup

    async def tools(self) -> Sequence[Tool]:
        return self.source.tools

    async def call(self, name: str, arguments: dict[str, Any]) -> Ran:
        return await self.source.call(name, arguments, self.setup)

    async def close(self) -> None:
        pass


def _load(reference: str, setting: str) -> list[_Function]:
    listed: Any = load_function(reference, setting)
    if not (isinstance(listed, list | tuple) and listed and all(map(inspect.isroutine, listed))):
        raise ConfigError(f"{setting}: {reference} must be a list of plain functions, as in TOOLS = [refund].")
    for name, count in Counter(function.__name__ for function in listed).items():
        if count > 1 or not name.isidentifier():
            raise ConfigError(f"{setting}: each tool needs a name of its own, which {name} is not.")
    return [_described(function, setting) for function in listed]


def _described(function: Callable[..., Any], setting: str) -> _Function:
    try:
        return _Function(function)
    except (NameError, PydanticUserError, TypeError) as error:
        problem = str(error).splitlines()[0].partition(". ")[0]
        advice = "Give it named parameters, of types that JSON can hold."
        raise ConfigError(f"{setting}: {function.__name__} cannot be a tool: {problem}. {advice}") from None
