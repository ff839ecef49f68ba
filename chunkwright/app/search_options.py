"""The flags that shape keyword indexing, and those that narrow and order a search."""

from typing import Any

import click

from chunkwright.app.options import CommaSeparated, Decorator, flag, group

FIRST_PAGE = "start"


class Whole(click.types.StringParamType):
    """A variable holds one value, since names and titles have both spaces and commas."""

    def split_envvar_value(self, rv: str) -> list[str]:
        return [rv]


indexing: Decorator[Any] = group(
    flag(
        "--analyzer",
        type=click.Choice(["builtin", "ik"]),
        help="What cuts Chinese into keywords. ik needs a server with the IK plugin (default: builtin).",
    ),
    flag("--dictionary", metavar="FILE", help="Terms that a keyword search keeps whole, one a line."),
)

narrowing: Decorator[Any] = group(
    flag(
        "--type", "types", type=CommaSeparated(), multiple=True, metavar="TYPE", help="Only pdf, or docx..."
    ),
    flag(
        "--kind",
        "kinds",
        type=CommaSeparated(),
        multiple=True,
        metavar="KIND",
        help="Only text, table, image or comment chunks.",
    ),
    flag(
        "--site",
        "sites",
        type=CommaSeparated(),
        multiple=True,
        metavar="HOST",
        help="Only what was crawled from this host or its subdomains.",
    ),
    flag("--author", "authors", type=Whole(), multiple=True, metavar="NAME", help="Only this author's."),
    flag("--title", "titles", type=Whole(), multiple=True, metavar="TITLE", help="Only this whole title."),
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
