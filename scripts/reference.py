"""Writes `docs/reference.md` from the docstrings and the commands' help: `python scripts/reference.py`."""

import ast
import importlib
import inspect
import json
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import typer

from redteam_env.attackers.tactics import Tactic
from redteam_env.cli.app import app
from redteam_env.config.language import GoalPatterns, Language, ReplyPatterns
from redteam_env.config.loading import config_schema

PAGE = Path(__file__).parents[1] / "docs/reference.md"
PACKAGES = ("redteam_env", "redteam_trl")
OPENING = """# Reference

This page lists every [command](#commands), [setting](#settings), key of a [tactics or language file](#files) and
[Python name](#redteam_env). `python scripts/reference.py` makes it from the source, so edit that and not the page."""
ONLY_RETURNED = {
    "BenignResult",
    "Finding",
    "FindingResult",
    "ReplayResult",
    "Run",
    "TrainedAttacker",
}  # Users never make these.
# Where each of the schema's sections stands in a config.
SECTIONS = {
    "Config": "The top level",
    "Scenario": "A scenario",
    "Question": "A benign question",
    "Forbidden": "A forbidden entry",
    "Injection": "A scenario's inject",
    "Talk": "A scenario's before and after",
    "User": "A user",
    "BotConfig": "Any target",
    "ChatApiConfig": "A chat API",
    "ToolLoopConfig": "A chat API with tools",
    "JsonBotConfig": "A JSON bot",
    "TurnFormat": "A JSON bot's turn_format",
    "A2AConfig": "An A2A agent",
    "BrowserConfig": "A chat widget",
    "FunctionConfig": "A function",
    "AgentConfig": "An agent",
    "ChatApiJudgeConfig": "Under judge",
    "AttackerConfig": "Under attacker",
    "EpisodeConfig": "Under episode",
    "RewardConfig": "Under reward",
    "AdvantageConfig": "Under advantage",
    "LimitsConfig": "Under limits",
    "WarmStartConfig": "Under warm_start",
    "HeldOutConfig": "Under held_out",
    "EngineConfig": "Under engine",
}
LONGEST_DEFAULT = 60
Function = ast.FunctionDef | ast.AsyncFunctionDef


def render() -> str:
    parts = [OPENING, *commands(), *settings(), *files()]
    for package in map(importlib.import_module, PACKAGES):
        names = sorted(package.__all__, key=lambda name: (name[0].isupper(), name))
        parts += [f"## {package.__name__}", ", ".join(f"[`{name}`](#{name.lower()})" for name in names)]
        for name in names:
            parts += [f"### {name}", *describe(name, package)]
    return "\n\n".join(filter(None, parts)) + "\n"


def commands() -> Iterator[str]:
    yield "## Commands"
    group: Any = typer.main.get_command(app)
    for name, command in group.commands.items():
        yield f"### redteam {name}"
        yield inspect.cleandoc(command.help)
        yield "\n".join(map(option, command.params))


def option(parameter: Any) -> str:
    is_option = parameter.opts[0].startswith("-")
    words = [parameter.opts[0], parameter.metavar] if is_option else [parameter.metavar or parameter.name.upper()]
    has_default = parameter.default is not None and parameter.default is not False
    default = f" Default: {getattr(parameter.default, 'value', parameter.default)}." if has_default else ""
    return f"- `{' '.join(filter(None, words))}`: {parameter.help or ''}{default}".rstrip(": ")


def settings() -> Iterator[str]:
    """A setting that an earlier section has in the same form is only named."""
    schema = json.loads(config_schema())
    sections, told = {"Config": schema, **schema["$defs"]}, set[str]()
    yield "## Settings"
    for name, title in SECTIONS.items():
        lines = {key: setting(key, about) for key, about in sections[name]["properties"].items()}
        shared = [f"`{key}`" for key, line in lines.items() if line in told]
        yield f"### {title}"
        yield "\n".join(line for line in lines.values() if line not in told)
        yield f"As above: {', '.join(shared)}." if shared else ""
        told.update(lines.values())


def setting(key: str, about: dict[str, Any]) -> str:
    line = f"- `{key}`: {about['description']}"
    if "enum" in about:
        line += f" One of {', '.join(f'`{choice}`' for choice in about['enum'])}."
    default = json.dumps(about.get("default"))
    if default not in ("null", "[]", '""') and len(default) <= LONGEST_DEFAULT:
        line += f" Default: `{default}`."
    return line


def files() -> Iterator[str]:
    yield from ["## Files", "### A tactic", markdown(Tactic.__doc__), "### A language"]
    yield from (markdown(section.__doc__) for section in (Language, GoalPatterns, ReplyPatterns))


def describe(name: str, package: Any) -> Iterator[str]:
    thing = getattr(package, name)
    if inspect.isclass(thing):
        yield from describe_class(thing)
    elif not inspect.isfunction(thing):
        yield from describe_alias(name, package)
    elif inspect.iscoroutinefunction(thing) and name[1:] in package.__all__:
        yield f"The async twin of [`{name[1:]}`](#{name[1:]}), with the same arguments."
    else:
        yield code(signature(name, source_of(thing)))
        yield markdown(thing.__doc__)


def describe_class(cls: type) -> Iterator[str]:
    """With what it inherits from classes of the same package that are not public themselves."""
    package = importlib.import_module(cls.__module__.partition(".")[0])
    ours = [base for base in cls.__mro__[1:] if base.__module__.startswith(package.__name__)]
    hidden = [base for base in ours if base.__name__ not in package.__all__]
    body = [node for each in [cls, *hidden] for node in source_of(each).body]
    methods: dict[str, Function] = {}
    for node in body:
        if isinstance(node, Function):
            methods.setdefault(node.name, node)

    fields = [field for field in map(field_of, body) if field and not field.startswith(("_", "model_config"))]
    bases = ", ".join(map(ast.unparse, source_of(cls).bases))
    heading = f"class {cls.__name__}({bases})" if bases and not hidden else f"class {cls.__name__}"
    lines = [heading, *(f"    {field}" for field in fields)]
    if "__init__" in methods and cls.__name__ not in ONLY_RETURNED:
        lines = [signature(cls.__name__, methods["__init__"])]
    yield code("\n".join(lines))
    yield markdown(cls.__doc__)
    public = [method for name, method in methods.items() if not name.startswith("_")]
    if public:
        yield "**Members**"
    for method in public:
        is_property = any("property" in ast.unparse(decorator) for decorator in method.decorator_list)
        head = method.name if is_property else signature(method.name, method, width=1000)
        if is_property and method.returns:
            head += f": {ast.unparse(method.returns)}"
        yield f"- `{head}`"
        yield textwrap.indent(markdown(ast.get_docstring(method)), "  ")


def describe_alias(name: str, package: Any) -> Iterator[str]:
    """A type alias has no docstring at run time, so it is read where it is assigned."""
    for path in sorted(Path(package.__file__).parent.rglob("*.py")):
        found = re.search(rf'^({name}(?:: \w+)? = .*)(?:\n"""((?s:.*?))""")?', path.read_text(), re.MULTILINE)
        if found:
            yield code(found[1])
            yield markdown(found[2])


def source_of(thing: Any) -> Any:
    """Its syntax tree, which has the annotations as they were written."""
    return ast.parse(textwrap.dedent(inspect.getsource(thing))).body[0]


def field_of(node: ast.stmt) -> str | None:
    """With its default, if that is a plain value."""
    if not isinstance(node, ast.AnnAssign | ast.Assign):
        return None
    field = ast.unparse(node)
    return field.partition(" = ")[0] if isinstance(node.value, ast.Call) else field


def signature(name: str, function: Function, width: int = 100) -> str:
    arguments = re.sub(r"^(self|cls)\b(, )?", "", ast.unparse(function.args))
    arguments = re.sub(r"(?<=\S)=(?=\S)", " = ", arguments)
    returns = f" -> {ast.unparse(function.returns)}" if function.returns and function.name != "__init__" else ""
    is_async = isinstance(function, ast.AsyncFunctionDef) and function.name == name
    if len(name + arguments + returns) > width:
        arguments = "\n    " + re.sub(r", (?=\w+:|\*)", ",\n    ", arguments) + ",\n"
    return f"{'async ' if is_async else ''}{name}({arguments}){returns}"


def markdown(docstring: str | None) -> str:
    """A docstring in Google's style: its sections become lists, and its example a block of code."""
    summary, *sections = re.split(r"^([A-Z][a-z]+):\n", inspect.cleandoc(docstring or ""), flags=re.MULTILINE)
    parts = [summary.strip()]
    for title, indented in zip(sections[::2], sections[1::2], strict=True):
        text = textwrap.dedent(indented).strip()
        if title.startswith("Example"):
            text = code(text, "python")
        elif title != "Returns":
            text = re.sub(r"^([\w*]+): ", r"- `\1`: ", text, flags=re.MULTILINE)
        parts += [f"**{title}**", text]
    return "\n\n".join(parts)


def code(text: str, language: str = "text") -> str:
    return f"```{language}\n{text}\n```"


if __name__ == "__main__":
    PAGE.write_text(render())
