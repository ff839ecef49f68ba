"""The flags that narrow and order a search."""

import os
from collections.abc import Sequence
from typing import Any

import click

from chunkwright import UsageError
from chunkwright.app.fields import parse_fields
from chunkwright.app.options import CommaSeparated, Decorator, flag, group

FIRST_PAGE = "start"


class Whole(click.types.StringParamType):
    """A variable holds one value, since names and titles have both spaces and commas."""

    def split_envvar_value(self, rv: str) -> list[str]:
        return [rv]


def wanted_fields(pairs: Sequence[str]) -> dict[str, Any]:
    """No pair is passed over, since a search without it would find more."""
    fields = parse_fields(pairs)
    if len(fields) < len(pairs):
        raise UsageError("Each meta filter must be KEY=VALUE, with a key of its own.")
    return fields


def _given(
    context: click.Context, option: click.Parameter, values: tuple[str, ...]
) -> tuple[str, ...] | None:
    """None for an absent flag. Click gives () for that, and for an empty variable or list as well."""
    is_set = str(option.envvar) in os.environ or option.name in (context.default_map or {})
    return values if values or is_set else None


def _fields(context: click.Context, option: click.Parameter, pairs: tuple[str, ...]) -> dict[str, Any]:
    try:
        return wanted_fields(pairs)
    except UsageError as error:
        raise click.BadParameter(str(error)) from None


def _any_of(name: str, kind: click.types.StringParamType, metavar: str, help: str) -> Decorator[Any]:
    return flag(
        f"--{name}", f"{name}s", type=kind, multiple=True, callback=_given, metavar=metavar, help=help
    )


narrowing: Decorator[Any] = group(
    _any_of("file", CommaSeparated(), "NAME", "Only this file, by its name or its path within the source."),
    flag(
        "--meta",
        type=CommaSeparated(),
        multiple=True,
        callback=_fields,
        metavar="KEY=VALUE",
        help="Only chunks with this field. KEY:=VALUE matches a number, true or false.",
    ),
    _any_of("type", CommaSeparated(), "TYPE", "Only pdf, or docx..."),
    _any_of("kind", CommaSeparated(), "KIND", "Only text, table, image or comment chunks."),
    _any_of("site", CommaSeparated(), "HOST", "Only what was crawled from this host or its subdomains."),
    _any_of("author", Whole(), "NAME", "Only this author's."),
    _any_of("title", Whole(), "TITLE", "Only this whole title."),
    flag("--require", type=Whole(), multiple=True, metavar="PHRASE", help="Only chunks with this phrase."),
    flag("--since", metavar="DATE", help="Only files modified on or after this ISO date or time."),
    flag("--until", metavar="DATE", help="Only files modified on or before it."),
)

audience: Decorator[Any] = flag(
    "--audience",
    type=CommaSeparated(),
    multiple=True,
    metavar="NAME",
    help="Rank for this audience of the --config file. It hides nothing.",
)
query_log: Decorator[Any] = flag(
    "--query-log", metavar="FILE", help="Count searches there, by day and audience, with no identities."
)

ordering: Decorator[Any] = group(
    audience,
    flag("--rerank/--no-rerank", default=False, help="Reorder the best hits with a cross-encoder. Slower."),
    flag(
        "--sort",
        type=click.Choice(["relevance", "newest", "oldest"]),
        default="relevance",
        show_default=True,
        help="By time, every keyword match is listed.",
    ),
    flag("--recent", type=float, metavar="DAYS", help="Boost newer files. The boost halves every DAYS."),
    flag("--group", type=int, metavar="N", help="Give the best -k documents, with up to N hits each."),
    flag("--cursor", metavar=f"{FIRST_PAGE}|CURSOR", help="Page through the hits. Each page names the next."),
)
