"""The commands that offer a store to others: serve and mcp."""

from contextlib import suppress
from typing import Any

import click

import chunkwright
from chunkwright.app.cli import options
from chunkwright.app.cli.options import open_library
from chunkwright.app.terminal import say
from chunkwright.model.search_options import SEARCH


@click.command()
@options.flag("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, metavar="N")
@options.flag("--host", default="127.0.0.1", show_default=True, help="Any but loopback needs a token.")
@options.flag("--token", metavar="TEXT", help="That every request must then carry.")
@options.flag(
    "--allow-host",
    type=options.CommaSeparated(),
    multiple=True,
    metavar="NAME",
    help="Another name under which the server is reached.",
)
@options.data
@options.flag(
    "--max-upload",
    type=click.FloatRange(0, 1e6),
    default=100,
    show_default=True,
    metavar="MB",
    help="A file.",
)
@options.flag("--no-vectors", is_flag=True, help="Do not embed uploads.")
@options.query_log
@options.password
@options.keyword_weight
@options.model
@options.store
@options.config
def serve(**flags: Any) -> None:
    """Search, inspect and review a store in a browser, and offer it as an HTTP API."""
    from chunkwright.app.web.application import address_of, listen, make_application, make_server
    from chunkwright.app.web.dependencies import Service
    from chunkwright.app.web.guards import Access

    access = Access(flags["host"], flags["allow_host"], flags["token"])
    with listen(access, flags["port"]) as listener, open_library(flags) as library:
        _warm_up(library)
        folder, largest = library.data_folder(), int(flags["max_upload"] * 1e6)
        log = chunkwright.QueryLog(flags["query_log"]) if flags["query_log"] else None
        service = Service(library, folder, largest, not flags["no_vectors"], flags["password"], log)
        say(f"Serving at {address_of(listener)}. Ctrl-C stops it.")
        with suppress(KeyboardInterrupt):
            make_server(make_application(service, access)).run([listener])


def _warm_up(library: "chunkwright.Library") -> None:
    """A missing store stops the command here, and no client waits for the model to load."""
    library.settings()
    try:
        library.search("ready", k=1)
    except chunkwright.UsageError as error:
        say(f"Only keyword search will work. {error}")


@click.command()
@options.search_flags({"audience": SEARCH["audience"]})
@options.keyword_weight
@options.model
@options.store
@options.config
def mcp(audience: tuple[str, ...], **flags: Any) -> None:
    """Let a model search and read a store, by the Model Context Protocol on standard input and output."""
    from chunkwright.app.mcp.server import make_server

    with open_library(flags) as library:
        library.settings()  # a missing store stops the command here, where the client reports it
        library.ranking.boosts_for(audience)  # and so does a mistyped audience
        make_server(library, audience).run("stdio")
