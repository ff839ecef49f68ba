"""The command `mcp`."""

from typing import Any

import click

from chunkwright.app import options
from chunkwright.app.running import open_library
from chunkwright.app.search_options import audience


@click.command()
@audience
@options.model
@options.store
@options.config
def mcp(audience: tuple[str, ...], **flags: Any) -> None:
    """Let a model search and read a store, by the Model Context Protocol on standard input and output."""
    from chunkwright.app.adapters.mcp_server import make_server

    with open_library(flags) as library:
        library.settings()  # a missing store stops the command here, where the client reports it
        library.ranking.boosts_for(audience)  # and so does a mistyped audience
        make_server(library, audience).run("stdio")
