"""The commands that look into a store: search, locate, status, sample and queries."""

import sys
from dataclasses import replace
from typing import Any

import click

import chunkwright
from chunkwright.app.cli import options
from chunkwright.app.cli.options import open_library
from chunkwright.app.terminal import counted, one_line, print_json, printable, say
from chunkwright.model.search_options import FILTERS, SEARCH

FIRST_PAGE = "start"
_CURSOR = replace(SEARCH["cursor"], metavar=f"{FIRST_PAGE}|CURSOR")


@click.command()
@click.argument("query")
@options.search_flags(SEARCH | {"cursor": _CURSOR})
@options.keyword_weight
@options.query_log
@options.as_json
@options.model
@options.store
@options.config
def search(query: str, as_json: bool, cursor: str | None, query_log: str | None, **flags: Any) -> None:
    """Find the passages that best answer QUERY, each with its citation."""
    if not query.strip():
        raise click.BadParameter("it is empty.", param_hint="QUERY")
    with open_library(flags) as library:
        hits = library.search(query, cursor=None if cursor == FIRST_PAGE else cursor, **flags)
    if query_log and cursor in (None, FIRST_PAGE):
        chunkwright.QueryLog(query_log).record(query, hits, audience=flags["audience"])
    if not hits:
        say(f"Nothing was found. {hits.note or ''}".rstrip())
    elif as_json:
        for hit in hits:
            print_json(hit.chunk.to_record() | hit.to_json() | {"weak": hits.weak})
    else:
        from chunkwright.app.cli.display import show_hits

        show_hits(hits)
    if hits and hits.note:
        say(hits.note)
    if cursor and hits.cursor:
        say(f"Next page: --cursor {hits.cursor}")


@click.command()
@click.argument("quote")
@options.search_flags(FILTERS)
@options.as_json
@options.store
@options.config
def locate(quote: str, as_json: bool, **flags: Any) -> None:
    """Say where the documents have QUOTE, or else how it differs, and exit 1. With -, read standard input."""
    if quote == "-":
        quote = sys.stdin.buffer.read().decode("utf-8-sig", "replace")
    with open_library(flags) as library:
        check = library.check_quote(quote, **flags)
    if as_json:
        print_json(check.to_json())
    elif check.place:
        print(f"{one_line(check.place.citation)}\n{printable(check.place.text)}")
    else:
        say(f"The quote was not found. {check.note}")
        if check.nearest:
            say(f"Nearest: {one_line(check.nearest.citation)}\n{check.nearest.text}")
    if not check:
        sys.exit(1)


@click.command()
@options.as_json
@options.store
@options.config
def status(as_json: bool, **flags: Any) -> None:
    """Show what a store holds, and what failed or is partial, and why."""
    from chunkwright.app.cli.display import show_status

    with open_library(flags) as library:
        held = library.status()
    if as_json:
        print_json(held.to_json())
    else:
        show_status(held)


@click.command()
@options.flag("--count", "-n", type=int, default=5, metavar="N", show_default=True, help="How many chunks.")
@options.flag("--seed", type=int, metavar="N", help="The same seed gives the same sample.")
@options.flag("--suspicious", is_flag=True, help="The most doubtful chunks, in place of random ones.")
@options.flag("--html", metavar="FILE", help="Write them to one file, each beside a crop of its page.")
@options.password
@options.store
@options.config
def sample(count: int, seed: int | None, suspicious: bool, html: str | None, **flags: Any) -> None:
    """Show random or doubtful chunks, to check how the files were read."""
    from chunkwright.app.cli.display import show_chunks

    with open_library(flags) as library:
        picks = chunkwright.pick_chunks(library, count, suspicious=suspicious, seed=seed)
        if not picks:
            say("The store holds no chunks.")
        elif html is None:
            show_chunks(picks)
        else:
            for warning in chunkwright.write_sample(library, picks, html, password=flags["password"]):
                say(f"Warning: {warning}")
            say(f"Wrote {counted(len(picks), 'chunk')} to {html}.")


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
