"""Writes docs/reference.md from the code: `python -m scripts.reference`."""

import asyncio
import dataclasses
import inspect
import re
import textwrap
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from types import FunctionType
from typing import Any

import click

import chunkwright
from chunkwright.app.cli import program
from chunkwright.app.mcp.server import make_server
from chunkwright.app.web.application import make_application
from chunkwright.app.web.dependencies import Service
from chunkwright.app.web.guards import Access

PAGE = Path(__file__).parents[1] / "docs" / "reference.md"
WIDTH = 118

TEMPLATE = """\
# Reference

`python -m scripts.reference` writes this page from the code.

## Commands

Each command also takes some of the [shared flags](#shared-flags). Results go to standard output, and problems
to standard error. The exit code is 0 when all is done, 1 when some files failed or are partial, 2 for wrong
usage or an unusable store or model, and 130 after Ctrl-C.

{commands}

## Shared flags

{shared}

## HTTP routes

`/openapi.json` describes every parameter and answer.

{routes}

## MCP tools

{tools}

## Python

`**options` are the flags of the matching command, as in `max_tokens=300`, and `help()` lists them. These
have other names:
{keywords}

### Functions

{functions}

### Library

`AsyncLibrary` has the same calls, which are awaited.

{library}

### Types

{types}

### Errors

{errors}
"""


def reference() -> str:
    public = {name: getattr(chunkwright, name) for name in chunkwright.__all__}
    classes = [each for name, each in public.items() if inspect.isclass(each) and "Library" not in name]
    errors = [each for each in classes if issubclass(each, Exception)]
    functions = [_function(each) for each in public.values() if inspect.isfunction(each)]
    library = chunkwright.Library()  # its store is never opened
    return TEMPLATE.format(
        commands="\n\n".join(_commands()),
        shared="\n\n".join(_shared_flags()),
        routes=_list(_routes(library)),
        tools=_list(_tools(library)),
        keywords=textwrap.fill(_renamed_keywords(), WIDTH, break_on_hyphens=False),
        functions=_list([*functions, "`__version__`"]),
        library=_list(map(_function, [chunkwright.Library, *_methods(chunkwright.Library)])),
        types=_list(_type(each) for each in classes if each not in errors),
        errors=_list(_entry(each.__name__, each.__doc__) for each in errors),
    )


def _flags(command: click.Command) -> Iterator[str]:
    for parameter in command.params:
        if isinstance(parameter, click.Option) and (
            record := parameter.get_help_record(click.Context(command))
        ):
            usage, help = record
            yield _entry(
                usage.replace(" / ", "/"), f"{help} [repeatable]" if parameter.multiple else help, whole=True
            )


def _commands_by_flag() -> dict[str, tuple[str, ...]]:
    takers: dict[str, tuple[str, ...]] = defaultdict(tuple)
    for name, command in sorted(program.commands.items()):
        for flag in _flags(command):
            takers[flag] += (name,)
    return takers


def _commands() -> Iterator[str]:
    takers = _commands_by_flag()
    for name, command in sorted(program.commands.items()):
        arguments = command.collect_usage_pieces(click.Context(command))[1:]
        yield f"### {' '.join([name, *(f'`{each}`' for each in arguments)])}"
        yield inspect.cleandoc(command.help or "")
        if own := [flag for flag in _flags(command) if len(takers[flag]) == 1]:
            yield _list(own)


def _shared_flags() -> Iterator[str]:
    groups = defaultdict(list)
    for flag, names in _commands_by_flag().items():
        if len(names) > 1:
            groups[names].append(flag)
    for names in sorted(groups, key=len, reverse=True):
        others = sorted(program.commands.keys() - set(names))
        if len(others) < len(names):
            yield f"For every command{f' but {_names(others)}' if others else ''}:"
        else:
            yield f"For {_names(names)}:"
        yield _list(groups[names])


def _renamed_keywords() -> str:
    renamed = {
        f"`{each.name}` for `{each.opts[0]}`": None
        for name, command in program.commands.items()
        if hasattr(chunkwright.Library, name)
        for each in command.params
        if each.name in inspect.signature(getattr(chunkwright.Library, name)).parameters
        if each.opts[0].lstrip("-").replace("-", "_") != each.name
    }
    return ", ".join(renamed) + "."


def _routes(library: chunkwright.Library) -> Iterator[str]:
    schema = make_application(Service(library, Path(), max_upload=1), Access()).openapi()
    for path, methods in schema["paths"].items():
        for method, route in methods.items():
            sentences = [route.get("description") or f"{route['summary'].capitalize()}."]
            if query := [each["name"] for each in route.get("parameters", ()) if each["in"] == "query"]:
                sentences.append(f"Query: {', '.join(query)}.")
            for content in route.get("requestBody", {}).get("content", {}).values():
                body = schema["components"]["schemas"][content["schema"]["$ref"].rpartition("/")[2]]
                sentences.append(f"Body: {', '.join(body['properties'])}.")
            yield _entry(f"{method.upper()} {path}", " ".join(sentences), whole=True)


def _tools(library: chunkwright.Library) -> Iterator[str]:
    for tool in asyncio.run(make_server(library).list_tools()):
        yield _entry(f"{tool.name}({', '.join(tool.input_schema['properties'])})", tool.description)


def _function(function: Callable[..., Any]) -> str:
    return _entry(_call(function) + _returned(function), function.__doc__)


def _call(function: Callable[..., Any]) -> str:
    """As it is written, since `inspect.signature` would spell out every declared option."""
    written = function.__init__ if inspect.isclass(function) else getattr(function, "__func__", function)
    if not inspect.isfunction(written):
        return function.__name__
    bare = FunctionType(written.__code__, {}, argdefs=written.__defaults__, closure=written.__closure__)
    bare.__kwdefaults__ = written.__kwdefaults__
    parameters = [
        each for each in inspect.signature(bare).parameters.values() if each.name not in ("self", "cls")
    ]
    # A default that is a function would print its address.
    return function.__name__ + re.sub(r"<function .*? at \w+>", "...", str(inspect.Signature(parameters)))


def _returned(function: Callable[..., Any]) -> str:
    kind = inspect.get_annotations(function).get("return")
    if "ndarray" in str(kind).lower():  # NumPy's releases spell it differently
        return " -> ndarray"
    return " -> " + re.sub(r"(\w+\.)+|'", "", inspect.formatannotation(kind)) if kind else ""


def _methods(kind: type) -> list[Callable[..., Any]]:
    own = (base for base in kind.__mro__ if base.__module__.startswith("chunkwright"))
    names = dict.fromkeys(name for base in own for name in vars(base) if not name.startswith("_"))
    members = (getattr(kind, name) for name in names)
    return [each for each in members if inspect.isfunction(each) or inspect.ismethod(each)]


def _type(kind: type) -> str:
    if dataclasses.is_dataclass(kind):
        fields = [each.name for each in dataclasses.fields(kind)]
    else:
        fields = list(getattr(kind, "_fields", inspect.get_annotations(kind)))
    fields += [name for name, member in vars(kind).items() if isinstance(member, property)]
    members = [*(name for name in fields if not name.startswith("_")), *map(_call, _methods(kind))]
    return f"`{kind.__name__ if fields else _call(kind)}`: {', '.join(members)}"


def _entry(code: str, text: str | None, *, whole: bool = False) -> str:
    """A docstring gives only its first sentence."""
    text = " ".join((text or "").partition("\n\n")[0].split())
    if not whole:
        text = re.split(r"(?<=\.) (?=[A-Z`])", text)[0]
    return f"`{code}`: {text}" if text else f"`{code}`"


def _names(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _list(entries: Iterable[str]) -> str:
    return "\n".join(
        textwrap.fill(each, WIDTH, initial_indent="- ", subsequent_indent="  ", break_on_hyphens=False)
        for each in entries
    )


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
