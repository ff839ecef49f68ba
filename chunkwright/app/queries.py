"""The command `queries`."""

from typing import Any

import click

import chunkwright
from chunkwright.app import options
from chunkwright.app.running import open_library
from chunkwright.app.terminal import one_line, print_json, say


@click.command()
@click.argument("report", type=click.Choice(["popular", "unanswered", "terms"]), default="popular")
@options.flag("--query-log", required=True, metavar="FILE", help="The log that searches were counted in.")
@options.flag("--audience", metavar="NAME", help="Only this audience's searches.")
@options.flag("--days", type=int, default=30, show_default=True, metavar="N", help="Up to and with today.")
@options.flag("--count", "-n", type=int, default=20, show_default=True, metavar="N", help="How many lines.")
@options.as_json
@options.store
@options.config
def queries(report: str, query_log: str, as_json: bool, **flags: Any) -> None:
    """List popular searches, those that found nothing, or terms for the dictionary."""
    log = chunkwright.QueryLog(query_log, create=False)
    period = {name: flags.pop(name) for name in ("audience", "days", "count")}
    if report == "terms":
        with open_library(flags) as library:
            lines = log.terms(library, **period)
    else:
        lines = (log.popular if report == "popular" else log.unanswered)(**period)
    if not lines:
        say("There are none in that period.")
    for line in lines:
        if as_json:
            print_json(line._asdict())
        else:  # terms stand alone, as a dictionary needs them
            print(one_line(line.text if report == "terms" else f"{line.searches:7,}  {line.text}"))
