"""The commands' flags. Each can also come from a `CHUNKWRIGHT_*` variable or the `--config` file."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import click

from chunkwright import UsageError
from chunkwright.app.fields import parse_fields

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

limits: Decorator[Any] = group(
    flag("--timeout", type=float, metavar="SECONDS", help="For a file without progress (default: 900)."),
    flag("--max-memory", type=int, metavar="MB", help="For a worker process (default: 8000)."),
)
password: Decorator[Any] = flag("--password", metavar="TEXT", help="Opens encrypted PDF files.")

reading: Decorator[Any] = group(
    flag("--jobs", type=int, metavar="N", help="Worker processes (default: one for each core)."),
    limits,
    flag(
        "--ocr",
        type=click.Choice(["auto", "images", "force", "off"]),
        help="What OCR reads: the pages that need it (auto, the default), pictures too, every page, or none.",
    ),
    flag(
        "--ocr-lang",
        metavar="NAMES",
        help="Tesseract's languages, as in deu+eng (default: Chinese, English).",
    ),
    flag(
        "--ocr-engine",
        type=click.Choice(["tesseract", "rapidocr"]),
        help="Default: Tesseract where it is installed.",
    ),
    flag("--images", metavar="DIR", help="Save the pictures there, under their placeholders' names."),
    flag(
        "--tables",
        type=click.Choice(["builtin", "camelot"]),
        help="What reads the cells of a PDF's tables (default: builtin).",
    ),
    password,
    flag(
        "--encoding", metavar="NAME", help="Of text files that state none, such as gbk (default: detected)."
    ),
)

chunking: Decorator[Any] = group(
    flag("--source", metavar="NAME", help="Names the folder, so that it stays the same source if it moves."),
    meta_flag("A field of your own for every chunk. KEY:=VALUE gives a number, true or false."),
    model,
    flag("--tokenizer", metavar="NAME|chars", help="Counts tokens (default: the model's own)."),
    flag("--max-tokens", type=int, metavar="N", help="The most that a chunk may have (default: 400)."),
    flag("--overlap", type=int, metavar="N", help="Tokens repeated from the chunk before (default: 0)."),
    flag("--comments/--no-comments", default=None, help="Make comments searchable, as chunks of their own."),
)
