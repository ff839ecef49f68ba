"""The commands' flags. Each can also come from a `CHUNKWRIGHT_*` variable or the `--config` file."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import click

from chunkwright import UsageError
from chunkwright.app.fields import parse_fields
from chunkwright.model.chunk import Meta
from chunkwright.model.declaration import Declared, Option
from chunkwright.model.options import READ

Command = TypeVar("Command", bound=Callable[..., Any])
Decorator = Callable[[Command], Command]


class CommaSeparated(click.types.StringParamType):
    """In a variable, several values are parted by commas, since names have spaces."""

    envvar_list_splitter = ","


class StoreLocation(click.types.StringParamType):
    def split_envvar_value(self, rv: str) -> Sequence[str]:
        return rv.replace(",", " ").split() if "://" in rv else [rv]


def flag(name: str, *aliases: str, **details: Any) -> Decorator[Command]:
    variable = "CHUNKWRIGHT_" + name.partition("/")[0].lstrip("-").replace("-", "_").upper()
    return click.option(name, *aliases, envvar=variable, **details)


def group(*decorators: Decorator[Any]) -> Decorator[Command]:
    def apply(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


def flags(options: Declared) -> Decorator[Command]:
    """Each gives None unless it is set, so that a store can use what it remembers."""
    return group(*map(_derived, options.values()))


def _derived(option: Option) -> Decorator[Any]:
    name, details = option.flag, dict[str, Any](metavar=option.metavar, help=option.help)
    if option.kind is bool and option.remembered:
        name, details["default"] = f"{name}/--no-{name.lstrip('-')}", None
    elif option.kind is bool:
        details |= {"is_flag": True, "callback": lambda _, __, is_set: not option.default if is_set else None}
    elif option.repeated:
        parse = _parse_fields if option.kind == Meta else lambda _, __, values: values or None
        details |= {"type": CommaSeparated(), "multiple": True, "callback": parse}
    elif option.choices:
        details["type"] = click.Choice(option.choices)
    elif option.kind in (int, float):
        details["type"] = option.kind
    if option.kind is not bool and option.default not in (None, "", ()):
        details["help"] += f"  [default: {option.default}]"
    return flag(name, option.name, **details)


def _parse_fields(context: click.Context, _: click.Parameter, pairs: Sequence[str]) -> dict[str, Any] | None:
    try:
        return parse_fields(pairs) if pairs else None
    except UsageError as error:
        raise click.BadParameter(str(error)) from None


def _load_config(context: click.Context, _: click.Parameter, path: str | None) -> None:
    if path is not None:
        from chunkwright.app.config import config_defaults

        context.default_map = config_defaults(path, context)


def meta_flag(help: str) -> Decorator[Command]:
    return flag(
        "--meta", type=CommaSeparated(), multiple=True, metavar="KEY=VALUE", callback=_parse_fields, help=help
    )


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

password: Decorator[Any] = flags({"password": READ["password"]})
