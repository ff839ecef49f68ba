"""The commands' flags. Each can also come from a `CHUNKWRIGHT_*` variable or the `--config` file."""

import gc
import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import click

import chunkwright
from chunkwright import UsageError
from chunkwright.app.fields import parse_fields, wanted_fields
from chunkwright.model.chunk import Meta
from chunkwright.model.declaration import Declared, Option
from chunkwright.model.options import READ
from chunkwright.model.where import Where

Command = TypeVar("Command", bound=Callable[..., Any])
Decorator = Callable[[Command], Command]

_PROSE = ("authors", "titles", "require")  # whose values may hold commas


class CommaSeparated(click.types.StringParamType):
    """In a variable, several values are parted by commas, since names have spaces."""

    envvar_list_splitter = ","


class Unsplit(click.types.StringParamType):
    """A variable holds one value, since names and titles have both spaces and commas."""

    def split_envvar_value(self, rv: str) -> list[str]:
        return [rv]


class StoreLocation(click.types.StringParamType):
    def split_envvar_value(self, rv: str) -> Sequence[str]:
        return rv.replace(",", " ").split() if "://" in rv else [rv]


def flag(name: str, *aliases: str, **details: Any) -> Decorator[Command]:
    variable = "CHUNKWRIGHT_" + name.partition("/")[0].lstrip("-").replace("-", "_").upper()
    details.setdefault("envvar", variable)
    return click.option(name, *aliases, **details)


def group(*decorators: Decorator[Any]) -> Decorator[Command]:
    def apply(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


def flags(options: Declared) -> Decorator[Command]:
    """Each gives None unless it is set, so that a store can use what it remembers."""
    return group(*map(_derived, options.values()))


def search_flags(options: Declared) -> Decorator[Command]:
    return group(*map(_search_flag, options.values()))


def _derived(option: Option, **overrides: Any) -> Decorator[Any]:
    details = dict[str, Any](metavar=option.metavar, help=option.help)
    if option.typed_only:
        details["envvar"] = None
    if option.kind is bool and option.remembered:
        return _switch(option)
    if option.kind is bool:
        details |= {"is_flag": True, "callback": lambda _, __, is_set: not option.default if is_set else None}
    elif option.repeated:
        parse = _fields(parse_fields) if option.kind == Meta else _listed
        details |= {"type": CommaSeparated(), "multiple": True, "callback": parse}
    elif option.choices:
        details["type"] = click.Choice(option.choices)
    elif option.kind in (int, float):
        details["type"] = option.kind
    if option.kind is not bool and option.default not in (None, "", ()):
        details["help"] += f"  [default: {option.default}]"
    return flag(option.flag, option.name, **details | overrides)


def _listed(context: click.Context, parameter: click.Parameter, values: tuple[str, ...]) -> object:
    """An empty `include` takes nothing, so it differs from one that is absent."""
    return values if values or (parameter.name == "include" and _is_set(context, parameter)) else None


def _is_set(context: click.Context, parameter: click.Parameter) -> bool:
    # Click gives () for an absent flag, and for an empty variable or list as well.
    return str(parameter.envvar) in os.environ or parameter.name in (context.default_map or {})


def _switch(option: Option) -> Decorator[Any]:
    return flag(f"{option.flag}/--no-{option.flag.lstrip('-')}", option.name, default=None, help=option.help)


def _search_flag(option: Option) -> Decorator[Any]:
    """Unlike a setting, a filter that is set and empty differs from one that is absent."""

    def given(context: click.Context, parameter: click.Parameter, values: tuple[str, ...]) -> object:
        return values if values or _is_set(context, parameter) else option.default

    def given_text(_: click.Context, parameter: click.Parameter, text: str | None) -> str | None:
        return os.environ.get(str(parameter.envvar)) if text is None else text

    if option.kind is bool:
        return _switch(option)
    if option.kind is Where:
        return _derived(option, callback=given_text)
    if option.kind == Meta:
        return _derived(option, callback=_fields(wanted_fields))
    if option.repeated:
        return _derived(option, callback=given, type=Unsplit() if option.name in _PROSE else CommaSeparated())
    return _derived(option)


def _fields(parse: Callable[[Sequence[str]], dict[str, Any]]) -> Callable[..., dict[str, Any] | None]:
    def parsed(_: click.Context, __: click.Parameter, pairs: Sequence[str]) -> dict[str, Any] | None:
        try:
            return parse(pairs) if pairs else None
        except UsageError as error:
            raise click.BadParameter(str(error)) from None

    return parsed


def _load_config(context: click.Context, _: click.Parameter, path: str | None) -> None:
    if path is not None:
        from chunkwright.app.cli.config import config_defaults

        context.default_map = config_defaults(path, context)


paths: Decorator[Any] = click.argument("paths", nargs=-1, required=True, metavar="PATH...")
config: Decorator[Any] = flag(
    "--config",
    metavar="FILE",
    is_eager=True,
    expose_value=False,
    callback=_load_config,
    help="A TOML file of defaults for these flags.",
)
as_json: Decorator[Any] = flag("--json", "as_json", is_flag=True, help="Print JSON.")
model: Decorator[Any] = flag(
    "--model", metavar="NAME", help="A sentence-transformers model, its folder, or a server as URL#MODEL."
)

store: Decorator[Any] = group(
    flag(
        "--store",
        type=StoreLocation(),
        multiple=True,
        metavar="FILE|URL",
        help="A file (default: chunkwright.db), or a server's URL ending in the index, once for each node.",
    ),
    flag("--api-key", metavar="KEY", help="The server's API key."),
    flag("--username", metavar="NAME", help="The server's user."),
    flag("--store-password", metavar="TEXT", help="That user's password."),
    flag("--ca-file", metavar="FILE", help="Certificates that the server's is checked against."),
)

data: Decorator[Any] = flag(
    "--data",
    metavar="DIR",
    help="For added files, marks and questions (default: the store's name, with -data).",
)
password: Decorator[Any] = flags({"password": READ["password"]})
query_log: Decorator[Any] = flag(
    "--query-log", metavar="FILE", help="Count searches there, by day and audience, with no identities."
)
report: Decorator[Any] = flag("--report", metavar="FILE", help="Write an HTML report with plots.")
seed: Decorator[Any] = flag(
    "--seed", type=click.IntRange(0), default=0, metavar="N", help="For the confidence intervals."
)
keyword_weight: Decorator[Any] = flag(
    "--keyword-weight",
    type=float,
    metavar="SHARE",
    expose_value=False,
    callback=lambda context, _, weight: context.meta.update(keyword_weight=weight),
    help="The keywords' share in hybrid search, from 0 to 1. It overrides that of [ranking].",
)


def open_library(flags: dict[str, Any]) -> "chunkwright.Library":
    """Takes the flags that name the store out of `flags`."""
    auth = server_auth(flags)
    named = {name: flags.pop(name, None) for name in ("model", "data")}
    library = chunkwright.Library(
        flags.pop("store") or None, auth=auth, ranking=configured_ranking(), **named
    )
    gc.freeze()  # the modules just loaded are no garbage, and sweeping them costs as much as 5,000 stats
    return library


def configured_ranking() -> "chunkwright.Ranking | None":
    configured = click.get_current_context().meta
    ranking, weight = configured.get("ranking"), configured.get("keyword_weight")
    return ranking if weight is None else replace(ranking or chunkwright.Ranking(), keyword_weight=weight)


def require_own_file(name: str, output: str | None, *inputs: str) -> None:
    """What the flag `name` writes must not replace a store or the questions."""
    taken = map(os.path.realpath, (*map(os.path.expanduser, inputs), "chunkwright.db"))
    if output and (os.path.realpath(output) in taken or Path(output).is_dir()):
        raise click.UsageError(f"--{name} needs a file of its own to write, not {output}.")


def server_auth(flags: dict[str, Any]) -> "chunkwright.ServerAuth":
    return chunkwright.ServerAuth(*map(flags.pop, ("api_key", "username", "store_password", "ca_file")))
